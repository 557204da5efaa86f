#include "ghc-perf/history/baselines/stale.h"

#include "ghc-perf/git/source_check.h"
#include "ghc-perf/history/notes/notes.h"
#include "ghc-perf/history/notes/records.h"
#include "ghc-perf/results/context.h"

/* Older baselines are held against the results by the gate. */
enum { ANCESTORS_SEARCHED = 200 };

/* For each batch of a side: why it is stale, or NULL. */
struct reasons {
    const struct batches *batches;
    char **of;
};

static void reasons_deinit(struct reasons *reasons)
{
    for (size_t i = 0; i < reasons->batches->count; i++)
        free(reasons->of[i]);
    free(reasons->of);
}

/* This spares parsing the many notes that share no batch's ID with the results. */
static bool mentions_any(struct span note, const struct interner *ids)
{
    struct span piece;
    span_split(&note, "//meta//batch//", &piece);
    while (span_split(&note, "//meta//batch//", &piece)) {
        struct span id = piece;
        span_split(&piece, "\\t", &id);
        if (interner_find(ids, id) != NOT_INTERNED)
            return true;
    }
    return false;
}

static void mark_copies(struct reasons *reasons, struct span note, const char *place)
{
    AUTO_STORED_RESULTS(held);
    AUTO(interner_deinit) struct interner identities = {0};
    failed(records_parse(note, (struct note_scope){0}, NULL, &held));
    side_arrange(&held.side);
    side_list_identities(&held.side, &identities);
    for (size_t i = 0; i < reasons->batches->count; i++) {
        const struct batch *batch = &reasons->batches->items[i];
        AUTO_FREE char *identity = batch_identity(batch);
        if (!reasons->of[i] && identity && interner_has(&identities, identity))
            reasons->of[i] = xasprintf("the runs of %s are stored on %s already, so they are the "
                                       "baseline's own runs or older",
                                       batch->benchmark, place);
    }
}

static struct error *find_on_ancestors(struct reasons *reasons, const struct repository *repository,
                                       const char *head)
{
    AUTO_COMMITS(commits);
    AUTO(interner_deinit) struct interner ids = {0};
    AUTO(note_reader_close) struct note_reader reader = {0};
    for (size_t i = 0; i < reasons->batches->count; i++)
        if (reasons->batches->items[i].id)
            interner_add(&ids, span_of(reasons->batches->items[i].id));
    TRY(commits_list(&commits, repository, (char *[]){(char *)head, NULL}, COMMITS_ANCESTORS,
                     ANCESTORS_SEARCHED));
    uint32_t last = (uint32_t)commits.count - 1;
    uint32_t place;
    TRY(note_reader_open(&reader, repository, NOTES_WHOLE, &commits, NULL, true));
    TRY(note_reader_next(&reader, &place));
    while (place != NO_COMMIT) {
        AUTO_FREE char *name = place == commits.items[last].parent
                                   ? xstrdup("HEAD's parent")
                                   : xasprintf("%.*s", SHORT_ID, commits.items[place].id);
        if (place != last && mentions_any(strbuf_span(&reader.note), &ids))
            mark_copies(reasons, strbuf_span(&reader.note), name);
        TRY(note_reader_next(&reader, &place));
    }
    return NULL;
}

static void find_by_checkout(struct reasons *reasons, const struct repository *repository,
                             const struct stale_search *search)
{
    AUTO(source_check_deinit) struct source_check check = {.repository = repository};
    /* Notes are read in other checkouts too, where the dates of files mean nothing. */
    check.ended = search->stored ? 0 : source_end_of(reasons->batches);
    for (size_t i = 0; i < reasons->batches->count; i++) {
        const struct batch *batch = &reasons->batches->items[i];
        /* Uncommitted changes are stored on their own commit only because the user insisted. */
        bool vouched_for =
            search->stored && batch_has_context(batch, KEY_SOURCE_COMMIT, search->head);
        const char *difference =
            reasons->of[i] || vouched_for ? NULL : source_check_batch(&check, batch);
        if (difference)
            reasons->of[i] = xasprintf("%s was measured %s", batch->benchmark, difference);
    }
}

static struct error *find_reasons(struct reasons *reasons, const struct repository *repository,
                                  const struct stale_search *search)
{
    TRY(find_on_ancestors(reasons, repository, search->head));
    if (search->by_checkout)
        find_by_checkout(reasons, repository, search);
    return NULL;
}

/* Marks the entry's batches that are FRESH. If it has none, this gives a reason; else NULL. */
static const char *mark_fresh(const struct reasons *reasons, const struct side_entry *entry,
                              bool *fresh, size_t *stale_count)
{
    const char *reason = NULL;
    bool any_fresh = false;
    for (size_t i = 0; i < entry->pools.count; i++) {
        for (size_t j = 0; j < entry->pools.items[i]->batches.count; j++) {
            size_t place =
                (size_t)(entry->pools.items[i]->batches.items[j] - reasons->batches->items);
            fresh[place] = !reasons->of[place];
            any_fresh |= fresh[place];
            *stale_count += !fresh[place];
            reason = reasons->of[place];
        }
    }
    return any_fresh ? NULL : reason;
}

/* Fills FRESH and *STALE_COUNT, unless there is a *REASON to refuse. */
static struct error *sort_out(const struct side *side, const struct repository *repository,
                              const struct stale_search *search, bool *fresh, size_t *stale_count,
                              char **reason)
{
    const struct batches *batches = &side->pools.batches;
    AUTO(reasons_deinit)
    struct reasons reasons = {batches, xcalloc(batches->count, sizeof(char *))};
    TRY(find_reasons(&reasons, repository, search));
    AUTO_FREE const char **whys = xcalloc(side->entries.count, sizeof *whys);
    AUTO(interner_deinit) struct interner with_fresh = {0};
    for (size_t i = 0; i < side->entries.count; i++) {
        whys[i] = mark_fresh(&reasons, &side->entries.items[i], fresh, stale_count);
        if (!whys[i])
            interner_add(&with_fresh, span_of(side_entry_benchmark(&side->entries.items[i])));
    }
    *reason = NULL;
    if (search->allow_partial && with_fresh.entries.count)
        return NULL;
    for (size_t i = 0; i < side->entries.count && !*reason; i++) {
        /* Notes cannot be taken back, so there a fresh batch makes up for one of an older command.
         */
        bool replaced = search->stored &&
                        interner_has(&with_fresh, side_entry_benchmark(&side->entries.items[i]));
        if (whys[i] && !replaced)
            *reason = xstrdup(whys[i]);
    }
    return NULL;
}

struct error *stale_remove(struct side *side, const struct repository *repository,
                           const struct stale_search *search, const struct warner *warner,
                           char **reason)
{
    AUTO_FREE bool *fresh = xcalloc(side->pools.batches.count, sizeof *fresh);
    size_t stale_count = 0;
    TRY(sort_out(side, repository, search, fresh, &stale_count, reason));
    if (*reason || !stale_count)
        return NULL;
    warner_say(warner, "%zu batch%s of earlier code in %s %s left out", stale_count,
               stale_count == 1 ? "" : "es", side->name, stale_count == 1 ? "is" : "are");
    AUTO(results_deinit) struct results all = side->results;
    side->results = (struct results){0};
    results_copy_batches(&side->results, &all, fresh);
    side_arrange(side);
    return NULL;
}
