/* Finds why commits of a timeline have no readings. Only the whole records say, not the lines. */
#include "ghc-perf/history/notes/notes.h"
#include "ghc-perf/history/notes/records.h"
#include "ghc-perf/history/timeline/timeline.h"

/* Returns, for each commit, whether it has no reading. The caller frees the array. */
static bool *find_unmeasured(const struct timeline *timeline)
{
    bool *unmeasured = xcalloc(timeline->commits->count, sizeof *unmeasured);
    for (size_t i = 0; i < timeline->commits->count; i++)
        unmeasured[i] = true;
    for (size_t i = 0; i < timeline->series.count; i++) {
        const struct history_series *series = &timeline->series.items[i];
        for (size_t j = 0; j < series->readings.count; j++)
            unmeasured[series->readings.items[j].commit] = false;
    }
    return unmeasured;
}

struct error *timeline_find_broken(struct timeline *timeline, const struct repository *repository,
                                   const struct history_series_filter *filter)
{
    const struct commits *commits = timeline->commits;
    if (filter->ci || timeline->measured == commits->count)
        return NULL;
    struct note_scope scope = {.env = filter->env, .way = filter->way};
    AUTO_FREE bool *unmeasured = find_unmeasured(timeline);
    AUTO(note_reader_close) struct note_reader reader = {0};
    TRY(note_reader_open(&reader, repository, NOTES_WHOLE, commits, unmeasured, false));
    for (;;) {
        uint32_t index;
        TRY(note_reader_next(&reader, &index));
        if (index == NO_COMMIT)
            return NULL;
        const struct commit *commit = &commits->items[index];
        char *reason = records_breakage(strbuf_span(&reader.note), scope, commit->tree);
        if (reason) {
            interner_add(&timeline->broken, span_of(commit->id));
            strvec_adopt(&timeline->breakages, reason);
        }
    }
}

const char *timeline_breakage(const struct timeline *timeline, const struct commit *commit)
{
    uint32_t id = interner_find(&timeline->broken, span_of(commit->id));
    return id == NOT_INTERNED ? NULL : timeline->breakages.items[id];
}
