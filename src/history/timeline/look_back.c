/* Compares the first readings of a range of commits with their ancestors before the range. */
#include <math.h>

#include "ghc-perf/history/timeline/timeline.h"
#include "history/timeline/levels.h"

/* A reading that has no measured ancestor within the range. */
struct first_reading {
    struct history_series *series;
    struct reading *reading;
};

typedef ARRAY(struct first_reading) first_readings;

static char *history_series_key(const struct history_series *series)
{
    return xasprintf("%s\t%s\t%s\t%s", series->env, series->way, series->metric, series->test);
}

/* Compares FIRST with the last reading of EARLIER, its history series in the timeline BEFORE. */
static void continue_from(struct first_reading first, const struct timeline *timeline,
                          const struct timeline *before, const struct history_series *earlier)
{
    struct reading last = *history_series_last(earlier);
    first.reading->change = change_between(last.mean, first.reading->mean);
    if (!timeline->commits->items[first.reading->commit].mainline)
        return;
    first.series->earlier = (struct earlier_reading){
        .commit = xstrdup(before->commits->items[last.commit].id),
        .reading = last,
        .gap = before->commits->count - 1 - last.commit,
    };
    first.series->earlier.reading.commit = NO_COMMIT;
    history_series_find_levels(first.series, timeline->commits);
}

/* Compares each of WAITING whose history series BEFORE has too, and takes it off the list. */
static void continue_all(first_readings *waiting, const struct timeline *timeline,
                         const struct timeline *before)
{
    AUTO(interner_deinit) struct interner keys = {0};
    size_t left = 0;
    for (size_t i = 0; i < before->series.count; i++) {
        AUTO_FREE char *key = history_series_key(&before->series.items[i]);
        interner_add(&keys, span_of(key));
    }
    for (size_t i = 0; i < waiting->count; i++) {
        AUTO_FREE char *key = history_series_key(waiting->items[i].series);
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
                                 const struct history_series_filter *filter,
                                 const struct commit *root)
{
    static const unsigned depths[] = {2, 50, 1000};
    AUTO_FREE char *parent = xstrndup(root->parents, strcspn(root->parents, " "));
    for (size_t i = 0; i < COUNT_OF(depths) && *parent && waiting->count; i++) {
        AUTO_COMMITS(commits);
        AUTO(timeline_deinit) struct timeline before = {0};
        TRY(commits_list(&commits, repository, (char *[]){parent, NULL},
                         COMMITS_ANCESTORS | COMMITS_FIRST_PARENT, depths[i]));
        TRY(timeline_load(&before, repository, &commits, filter));
        continue_all(waiting, timeline, &before);
        if (commits.count < depths[i])
            break;
    }
    return NULL;
}

struct error *timeline_look_back(struct timeline *timeline, const struct repository *repository,
                                 const struct history_series_filter *filter)
{
    const struct commits *commits = timeline->commits;
    /* A root is a commit whose first parent is outside the list. Each commit leads back to one. */
    AUTO_FREE uint32_t *root_of = xcalloc(commits->count, sizeof *root_of);
    AUTO_FREE first_readings *by_root = xcalloc(commits->count, sizeof *by_root);
    for (uint32_t i = 0; i < commits->count; i++) {
        uint32_t parent = commits->items[i].parent;
        root_of[i] = parent == NO_COMMIT ? i : root_of[parent];
    }
    for (size_t i = 0; i < timeline->series.count; i++) {
        struct history_series *series = &timeline->series.items[i];
        for (size_t j = 0; j < series->readings.count; j++) {
            struct reading *reading = &series->readings.items[j];
            if (isnan(reading->change))
                ARRAY_PUSH(by_root[root_of[reading->commit]],
                           (struct first_reading){.series = series, .reading = reading});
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
