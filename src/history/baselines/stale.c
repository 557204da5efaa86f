#include "history/baselines/stale.h"

#include "ghc-perf/git/source_state.h"
#include "ghc-perf/history/notes/notes.h"
#include "ghc-perf/history/notes/records.h"
#include "ghc-perf/results/context.h"

/* If a baseline is older than this, the gate still notices that the two sides share a batch. */
enum { ANCESTORS_SEARCHED = 200 };

struct staleness {
    const struct batch *batches; /* those of the side */
    size_t count;
    char **reasons; /* for each batch, why it is stale; NULL if it is fresh */
};

static void staleness_deinit(struct staleness *staleness)
{
    for (size_t i = 0; i < staleness->count; i++)
        free(staleness->reasons[i]);
    free(staleness->reasons);
}

/*
 * Whether the records in NOTE have a batch with one of these IDS. Most notes have none, and this
 * saves parsing them. The results are TSV within a JSON string, so an ID ends at an escaped tab.
 */
static bool mentions_any(struct span note, const struct interner *ids)
{
    static const char marker[] = "//meta//batch//";
    struct span before_first;
    span_split(&note, marker, &before_first);
    for (struct span after_marker; span_split(&note, marker, &after_marker);) {
        struct span id = after_marker;
        span_split(&after_marker, "\\t", &id);
        if (interner_find(ids, id) != NOT_INTERNED)
            return true;
    }
    return false;
}

/* Marks the batches that NOTE holds too, in any scope. COMMIT_NAME says whose note it is. */
static void mark_stored_batches(struct staleness *staleness, struct span note,
                                const char *commit_name)
{
    AUTO_STORED_RESULTS(stored);
    AUTO(interner_deinit) struct interner identities = {0};
    failed(records_parse(note, (struct note_scope){0}, NULL, &stored));
    side_arrange(&stored.side);
    side_list_identities(&stored.side, &identities);
    for (size_t i = 0; i < staleness->count; i++) {
        const struct batch *batch = &staleness->batches[i];
        AUTO_FREE char *identity = batch_identity(batch);
        if (staleness->reasons[i] || !identity || !interner_has(&identities, identity))
            continue;
        staleness->reasons[i] = xasprintf("the runs of %s are stored on %s already, so they are "
                                          "the baseline's own runs or older",
                                          batch->benchmark, commit_name);
    }
}

static struct error *mark_by_ancestors(struct staleness *staleness,
                                       const struct repository *repository, const char *head)
{
    AUTO(interner_deinit) struct interner ids = {0};
    for (size_t i = 0; i < staleness->count; i++)
        if (staleness->batches[i].id)
            interner_add(&ids, span_of(staleness->batches[i].id));

    AUTO_COMMITS(commits);
    AUTO(note_reader_close) struct note_reader reader = {0};
    TRY(commits_list(&commits, repository, (char *[]){(char *)head, NULL}, COMMITS_ANCESTORS,
                     ANCESTORS_SEARCHED));
    TRY(note_reader_open(&reader, repository, NOTES_WHOLE, &commits, NULL, true));
    size_t head_index = commits.count - 1;
    for (;;) {
        uint32_t index;
        TRY(note_reader_next(&reader, &index));
        if (index == NO_COMMIT)
            return NULL;
        struct span note = strbuf_span(&reader.note);
        if (index == head_index || !mentions_any(note, &ids))
            continue;
        AUTO_FREE char *short_id = xstrndup(commits.items[index].id, SHORT_ID);
        bool is_parent = index == commits.items[head_index].parent;
        mark_stored_batches(staleness, note, is_parent ? "HEAD's parent" : short_id);
    }
}

static void mark_by_checkout(struct staleness *staleness, const struct side *side,
                             const struct repository *repository, const struct stale_search *search)
{
    AUTO(source_check_deinit) struct source_check check = {.repository = repository};
    /* Notes are read in other checkouts too, where the dates of files mean nothing. */
    if (!search->from_notes)
        check.ended = source_end_of(&side->pools.batches);
    for (size_t i = 0; i < staleness->count; i++) {
        const struct batch *batch = &staleness->batches[i];
        if (staleness->reasons[i])
            continue;
        /*
         * A batch that is stored on the commit where it was measured is trusted. If it had
         * uncommitted changes, the user insisted on storing it.
         */
        if (search->from_notes && batch_has_context(batch, KEY_SOURCE_COMMIT, search->head))
            continue;
        const char *difference = source_check_batch(&check, batch);
        if (difference)
            staleness->reasons[i] = xasprintf("%s was measured %s", batch->benchmark, difference);
    }
}

/* If all the batches of ENTRY are stale, returns the reason of the last. Otherwise returns NULL. */
static const char *why_entry_is_stale(const struct staleness *staleness,
                                      const struct side_entry *entry)
{
    const char *reason = NULL;
    for (size_t i = 0; i < entry->pools.count; i++) {
        const struct pool *pool = entry->pools.items[i];
        for (size_t j = 0; j < pool->batches.count; j++) {
            reason = staleness->reasons[pool->batches.items[j] - staleness->batches];
            if (!reason)
                return NULL;
        }
    }
    return reason;
}

/* Why SIDE cannot be used even without its stale batches, or NULL if it can. */
static const char *why_side_is_stale(const struct staleness *staleness, const struct side *side,
                                     const struct stale_search *search)
{
    AUTO(interner_deinit) struct interner fresh_benchmarks = {0};
    for (size_t i = 0; i < side->entries.count; i++) {
        const struct side_entry *entry = &side->entries.items[i];
        if (!why_entry_is_stale(staleness, entry))
            interner_add(&fresh_benchmarks, span_of(side_entry_benchmark(entry)));
    }
    if (search->allow_partial && fresh_benchmarks.entries.count)
        return NULL;

    for (size_t i = 0; i < side->entries.count; i++) {
        const struct side_entry *entry = &side->entries.items[i];
        /*
         * Measuring again replaces a file, but only adds to notes. So in notes, a fresh batch makes
         * up for stale ones of its benchmark, even if they ran another command.
         */
        if (search->from_notes && interner_has(&fresh_benchmarks, side_entry_benchmark(entry)))
            continue;
        const char *reason = why_entry_is_stale(staleness, entry);
        if (reason)
            return reason;
    }
    return NULL;
}

/* Sets FRESH for each fresh batch of ENTRY, and returns how many of its batches are stale. */
static size_t mark_fresh(const struct staleness *staleness, const struct side_entry *entry,
                         bool *fresh)
{
    size_t stale_count = 0;
    for (size_t i = 0; i < entry->pools.count; i++) {
        const struct pool *pool = entry->pools.items[i];
        for (size_t j = 0; j < pool->batches.count; j++) {
            ptrdiff_t index = pool->batches.items[j] - staleness->batches;
            if (staleness->reasons[index])
                stale_count++;
            else
                fresh[index] = true;
        }
    }
    return stale_count;
}

static void keep_only(struct side *side, const bool *kept)
{
    AUTO(results_deinit) struct results all = side->results;
    side->results = (struct results){0};
    results_copy_batches(&side->results, &all, kept);
    side_arrange(side);
}

struct error *stale_remove(struct side *side, const struct repository *repository,
                           const struct stale_search *search, const struct warner *warner,
                           char **reason)
{
    const struct batches *batches = &side->pools.batches;
    AUTO(staleness_deinit)
    struct staleness staleness = {.batches = batches->items, .count = batches->count};
    staleness.reasons = xcalloc(batches->count, sizeof *staleness.reasons);
    TRY(mark_by_ancestors(&staleness, repository, search->head));
    if (search->by_checkout)
        mark_by_checkout(&staleness, side, repository, search);
    const char *why = why_side_is_stale(&staleness, side, search);
    *reason = xstrdup_or_null(why);
    if (why)
        return NULL;

    AUTO_FREE bool *fresh = xcalloc(batches->count, sizeof *fresh);
    size_t stale_count = 0;
    for (size_t i = 0; i < side->entries.count; i++)
        stale_count += mark_fresh(&staleness, &side->entries.items[i], fresh);
    if (!stale_count)
        return NULL;
    if (stale_count == 1)
        warner_say(warner, "1 batch of earlier code in %s is left out", side->name);
    else
        warner_say(warner, "%zu batches of earlier code in %s are left out", stale_count,
                   side->name);
    keep_only(side, fresh);
    return NULL;
}
