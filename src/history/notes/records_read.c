/* Reads the results that are stored on one commit. */
#include "ghc-perf/history/notes/notes.h"
#include "ghc-perf/history/notes/records.h"
#include "ghc-perf/results/context.h"
#include "history/notes/record.h"

void stored_results_deinit(struct stored_results *stored)
{
    side_deinit(&stored->side);
    free(stored->broken);
    interner_deinit(&stored->measured);
    *stored = (struct stored_results){0};
}

void stored_results_arrange(struct stored_results *stored)
{
    side_arrange(&stored->side);
    const struct batches *batches = &stored->side.pools.batches;
    for (size_t i = 0; i < batches->count; i++) {
        const struct batch *batch = &batches->items[i];
        if (batch->columns.count && batch_is_whole(batch))
            interner_add(&stored->measured, span_of(batch->benchmark));
    }
}

bool stored_results_has(const struct stored_results *stored, const char *benchmark)
{
    return interner_has(&stored->measured, benchmark);
}

struct error *records_parse(struct span note, struct note_scope scope, const char *tree,
                            struct stored_results *stored)
{
    for (struct span line; record_next_line(&note, &line);) {
        AUTO_RECORD(record);
        TRY(record_parse(&record, line));
        if (!record_is_in_scope(&record, scope))
            continue;
        if (record_is_copy(&record, tree)) {
            stored->has_copies = true;
            continue;
        }
        AUTO_RESULTS(results);
        TRY(record_read_results(&record, &results));
        results_merge(&stored->side.results, &results, NULL);
        if (*record.broken && !stored->broken)
            stored->broken = xstrdup(record.broken);
    }
    /* A commit that has been measured at any time is not broken. */
    if (stored->side.results.samples.count)
        free(TAKE(stored->broken));
    return NULL;
}

char *records_breakage(struct span note, struct note_scope scope, const char *tree)
{
    /* Results can be long, so a note is parsed only if it could hold a reason. */
    if (!span_find(note, "\"broken\""))
        return NULL;
    AUTO_STORED_RESULTS(stored);
    if (failed(records_parse(note, scope, tree, &stored)))
        return NULL;
    return TAKE(stored.broken);
}

/* Adds the samples in the note LINES of each test that RESULTS does not have yet. */
static void add_unrecorded_tests(struct results *results, struct span lines,
                                 struct note_scope scope)
{
    AUTO_RESULTS(from_lines);
    note_lines_read(lines, scope, false, &from_lines);
    /* Benchmarks are numbered in order of arrival, so those that are added here come after these.
     */
    size_t recorded_count = results->benchmarks.entries.count;
    for (size_t i = 0; i < from_lines.samples.count; i++) {
        const struct sample *sample = &from_lines.samples.items[i];
        struct span test =
            interner_span(&from_lines.benchmarks, sample_label(&from_lines, sample)->benchmark);
        uint32_t index = interner_find(&results->benchmarks, test);
        if (index == NOT_INTERNED || index >= recorded_count)
            results_copy(results, &from_lines, sample);
    }
}

static struct error *read_both_notes(struct stored_results *stored,
                                     const struct repository *repository, const char *id,
                                     struct note_scope scope)
{
    AUTO_STRBUF(records);
    AUTO_FREE char *tree = git_tree_of(repository, id);
    TRY(note_read(repository, NOTES_WHOLE, id, &records));
    struct error *error = records_parse(strbuf_span(&records), scope, tree, stored);
    if (error)
        return error_at(error, "commit %.*s", SHORT_ID, id);

    /* If git copied the records, it copied the lines too, and lines do not name their tree. */
    if (stored->has_copies)
        return NULL;
    AUTO_STRBUF(lines);
    TRY(note_read(repository, NOTES_LINES, id, &lines));
    add_unrecorded_tests(&stored->side.results, strbuf_span(&lines), scope);
    return NULL;
}

struct error *stored_results_load(struct stored_results *stored,
                                  const struct repository *repository, const char *id,
                                  struct note_scope scope)
{
    struct error *error = read_both_notes(stored, repository, id, scope);
    if (error)
        stored_results_deinit(stored);
    else
        stored_results_arrange(stored);
    return error;
}
