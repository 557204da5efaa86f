/* What a timeline's own lines cannot tell: what came before a range, and why a commit has none. */
#include <math.h>

#include "ghc-perf/history/notes/notes.h"
#include "ghc-perf/history/notes/records.h"
#include "ghc-perf/history/timeline/timeline.h"

/* A reading that has no ancestor with one in the range. */
struct first_reading {
    struct history_series *series;
    struct reading *reading;
};

typedef ARRAY(struct first_reading) first_readings;

static char *series_key(const struct history_series *series)
{
    return xasprintf("%s\t%s\t%s\t%s", series->env, series->way, series->metric, series->test);
}

static void continue_from(struct first_reading first, const struct timeline *timeline,
                          const struct timeline *before, const struct history_series *earlier)
{
    struct reading last = earlier->readings.items[earlier->readings.count - 1];
    first.reading->change = change_between(last.mean, first.reading->mean);
    if (!timeline->commits->items[first.reading->commit].mainline)
        return;
    first.series->earlier = (struct earlier_reading){
        .commit = xstrdup(before->commits->items[last.commit].id),
        .reading = last,
        .gap = before->commits->count - 1 - last.commit,
    };
    first.series->earlier.reading.commit = NO_COMMIT;
    series_find_levels(first.series, timeline->commits);
}

/* Settles those of WAITING that BEFORE has a series for, and takes them off the list. */
static void settle(first_readings *waiting, const struct timeline *timeline,
                   const struct timeline *before)
{
    AUTO(interner_deinit) struct interner keys = {0};
    size_t left = 0;
    for (size_t i = 0; i < before->series.count; i++) {
        AUTO_FREE char *key = series_key(&before->series.items[i]);
        interner_add(&keys, span_of(key));
    }
    for (size_t i = 0; i < waiting->count; i++) {
        AUTO_FREE char *key = series_key(waiting->items[i].series);
        uint32_t id = interner_find(&keys, span_of(key));
        if (id == NOT_INTERNED)
            waiting->items[left++] = waiting->items[i];
        else
            continue_from(waiting->items[i], timeline, before, &before->series.items[id]);
    }
    waiting->count = left;
}

/* The parent is nearly always measured, so the search begins with a few commits, and widens. */
static struct error *look_before(first_readings *waiting, const struct timeline *timeline,
                                 const struct repository *repository,
                                 const struct series_filter *filter, const struct commit *root)
{
    static const unsigned depths[] = {2, 50, 1000};
    AUTO_FREE char *parent = xstrndup(root->parents, strcspn(root->parents, " "));
    for (size_t i = 0; i < COUNT_OF(depths) && *parent && waiting->count; i++) {
        AUTO_COMMITS(commits);
        AUTO(timeline_deinit) struct timeline before = {0};
        TRY(commits_list(&commits, repository, (char *[]){parent, NULL},
                         COMMITS_ANCESTORS | COMMITS_FIRST_PARENT, depths[i]));
        TRY(timeline_load(&before, repository, &commits, filter));
        settle(waiting, timeline, &before);
        if (commits.count < depths[i])
            break;
    }
    return NULL;
}

struct error *timeline_look_back(struct timeline *timeline, const struct repository *repository,
                                 const struct series_filter *filter)
{
    const struct commits *commits = timeline->commits;
    /* A root is a commit whose first parent is outside the list. Each commit leads back to one. */
    AUTO_FREE uint32_t *root_of = xcalloc(commits->count, sizeof *root_of);
    AUTO_FREE first_readings *by_root = xcalloc(commits->count, sizeof *by_root);
    for (uint32_t i = 0; i < commits->count; i++)
        root_of[i] = commits->items[i].parent == NO_COMMIT ? i : root_of[commits->items[i].parent];
    for (size_t i = 0; i < timeline->series.count; i++) {
        struct history_series *series = &timeline->series.items[i];
        for (size_t j = 0; j < series->readings.count; j++) {
            struct reading *reading = &series->readings.items[j];
            if (isnan(reading->change))
                ARRAY_PUSH(by_root[root_of[reading->commit]],
                           (struct first_reading){series, reading});
        }
    }
    struct error *error = NULL;
    for (size_t i = 0; i < commits->count; i++) {
        if (!error && by_root[i].count)
            error = look_before(&by_root[i], timeline, repository, filter, &commits->items[i]);
        free(by_root[i].items);
    }
    return error;
}

struct error *timeline_find_broken(struct timeline *timeline, const struct repository *repository,
                                   const struct series_filter *filter)
{
    const struct commits *commits = timeline->commits;
    if (filter->ci || timeline->measured == commits->count)
        return NULL;
    AUTO(note_reader_close) struct note_reader reader = {0};
    AUTO_FREE bool *unmeasured = xcalloc(commits->count, sizeof *unmeasured);
    uint32_t place;
    for (size_t i = 0; i < commits->count; i++)
        unmeasured[i] = true;
    for (size_t i = 0; i < timeline->series.count; i++)
        for (size_t j = 0; j < timeline->series.items[i].readings.count; j++)
            unmeasured[timeline->series.items[i].readings.items[j].commit] = false;
    TRY(note_reader_open(&reader, repository, NOTES_WHOLE, commits, unmeasured, false));
    TRY(note_reader_next(&reader, &place));
    while (place != NO_COMMIT) {
        const struct commit *commit = &commits->items[place];
        char *reason = records_breakage(
            strbuf_span(&reader.note), (struct note_scope){filter->env, filter->way}, commit->tree);
        if (reason) {
            interner_add(&timeline->broken, span_of(commit->id));
            strvec_adopt(&timeline->breakages, reason);
        }
        TRY(note_reader_next(&reader, &place));
    }
    return NULL;
}

const char *timeline_breakage(const struct timeline *timeline, const struct commit *commit)
{
    uint32_t id = interner_find(&timeline->broken, span_of(commit->id));
    return id == NOT_INTERNED ? NULL : timeline->breakages.items[id];
}
