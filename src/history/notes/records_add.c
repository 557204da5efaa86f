/* Adds results to a commit, leaving out those that it holds already. */
#include "ghc-perf/ghc/harness/harness.h"
#include "ghc-perf/history/notes/notes.h"
#include "ghc-perf/history/notes/records.h"
#include "history/notes/record.h"
#include "history/notes/store.h"

/* Batches share this key if their lines would be filed together. The caller frees it. */
static char *test_key(const struct batch *batch)
{
    return xasprintf("%d %s", note_stage_of_batch(batch), batch->benchmark);
}

/* Only the copies of one batch share this key, which the caller frees. NULL if it has no ID. */
static char *batch_key(const struct batch *batch)
{
    AUTO_FREE char *identity = batch_identity(batch);
    if (!identity)
        return NULL;
    return xasprintf("%d %s %s", note_stage_of_batch(batch), identity, batch->benchmark);
}

/* An index of the batches that a commit holds. */
struct batch_index {
    struct interner batches; /* by batch_key */
    struct interner tests;   /* by test_key */
    ARRAY(const struct batch *)
    latest; /* for each of those tests, the batch that was stored last */
};

static void batch_index_add(struct batch_index *index, const struct batch *batch)
{
    AUTO_FREE char *key = batch_key(batch);
    if (key)
        interner_add(&index->batches, span_of(key));
    AUTO_FREE char *test = test_key(batch);
    uint32_t number = interner_add(&index->tests, span_of(test));
    if (number == index->latest.count)
        ARRAY_PUSH(index->latest, batch);
    else
        index->latest.items[number] = batch;
}

static void batch_index_deinit(struct batch_index *index)
{
    interner_deinit(&index->batches);
    interner_deinit(&index->tests);
    free(index->latest.items);
}

/* Lines carry no context, so their readers will average BATCH with the stored ones of its test. */
static void warn_if_unlike_stored(const struct batch_index *stored, const struct batch *batch,
                                  const struct warner *warner)
{
    AUTO_FREE char *test = test_key(batch);
    uint32_t number = interner_find(&stored->tests, span_of(test));
    if (number >= stored->latest.count)
        return;
    const struct context_row *difference = batch_difference(batch, stored->latest.items[number]);
    /* What differs in a part differs in its owner too, which gets the warning. */
    if (difference && !batch_context(batch, KEY_PART_OF))
        warner_say(warner,
                   "the commit has results of %s that differ in %s, and perf notes average "
                   "them all; to keep them apart, use --test-env or --way",
                   batch->benchmark, difference->name);
}

/* Copies to OUT each batch of SIDE that EARLIER does not hold. */
static void copy_new_batches(const struct side *side, const struct side *earlier,
                             struct results *out, const struct warner *warner)
{
    AUTO(batch_index_deinit) struct batch_index stored = {0};
    for (size_t i = 0; i < earlier->pools.batches.count; i++)
        batch_index_add(&stored, &earlier->pools.batches.items[i]);

    const struct batches *batches = &side->pools.batches;
    AUTO_FREE bool *is_new = xcalloc(batches->count, sizeof *is_new);
    for (size_t i = 0; i < batches->count; i++) {
        AUTO_FREE char *key = batch_key(&batches->items[i]);
        is_new[i] = !key || !interner_has(&stored.batches, key);
        if (is_new[i])
            warn_if_unlike_stored(&stored, &batches->items[i], warner);
    }
    results_copy_batches(out, &side->results, is_new);
}

/* Batches without an ID, and reasons why a commit is broken, are known only by their text. */
static bool has_equal_record(struct span note, const struct record *wanted)
{
    for (struct span line; record_next_line(&note, &line);) {
        AUTO_RECORD(record);
        if (failed(record_parse(&record, line)))
            continue;
        if (!record_is_in_scope(&record, wanted->scope) || record_is_copy(&record, wanted->tree))
            continue;
        if (equal(record.results, wanted->results) && equal(record.broken, wanted->broken))
            return true;
    }
    return false;
}

static void warn_of_harnesses(const struct side *side, const struct warner *warner)
{
    for (size_t i = 0; i < side->pools.count; i++) {
        const struct pool *pool = &side->pools.items[i];
        if (pool_context(pool, KEY_PACED_BY))
            warner_say(warner,
                       "%s uses %s, so the figures of its whole process mislead, and the history "
                       "does not show them; " HARNESS_CURE,
                       pool->benchmark, pool_context(pool, KEY_PACED_BY));
    }
}

struct error *records_add(const struct repository *repository, const char *id,
                          struct note_scope scope, const struct side *side, const char *broken,
                          const struct warner *warner, bool *added)
{
    /* The store is locked before the note is read, so that no other writer adds the same results.
     */
    AUTO(store_close) struct store store = {0};
    AUTO_STRBUF(note);
    AUTO_STORED_RESULTS(earlier);
    AUTO_FREE char *tree = git_tree_of(repository, id);
    TRY(store_open(&store, repository));
    TRY(note_read(repository, NOTES_WHOLE, id, &note));
    TRY(records_parse(strbuf_span(&note), scope, tree, &earlier));
    side_arrange(&earlier.side);

    AUTO(side_deinit) struct side addition = {0};
    if (!broken)
        copy_new_batches(side, &earlier.side, &addition.results, warner);
    side_arrange(&addition);
    AUTO_FREE char *results = record_encode_results(&addition.results);
    struct record record = {.scope = scope, .results = results, .broken = "", .tree = ""};
    if (broken)
        record.broken = broken;
    if (tree)
        record.tree = tree;
    *added = (broken || *results) && !has_equal_record(strbuf_span(&note), &record);
    if (!*added)
        return NULL;

    warn_of_harnesses(&addition, warner);
    AUTO_STRBUF(record_text);
    AUTO_STRBUF(lines);
    AUTO(interner_deinit) struct interner earlier_stages = {0};
    record_write(&record, &record_text);
    note_stages_add(&earlier_stages, scope, &earlier.side);
    TRY(note_lines_write(&lines, scope, &addition, &earlier_stages));
    return store_append(&store, id, strbuf_span(&record_text), strbuf_span(&lines));
}
