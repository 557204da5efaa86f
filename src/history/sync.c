#include "ghc-perf/history/sync.h"

#include "ghc-perf/history/notes.h"
#include "ghc-perf/history/store.h"

#define FETCHED "refs/notes/ghc-perf-fetched/"
#define BASE "refs/notes/ghc-perf-base"
enum { MOST_ATTEMPTS = 3 };

static const char *const refs[] = {NOTES_WHOLE, NOTES_LINES};

/* Adds to OUT the lines that THEIRS has gained since BASE. Equal lines are samples of their own. */
static void add_new_lines(struct strbuf *out, struct span base, struct span theirs)
{
    AUTO(interner_deinit) struct interner lines = {0};
    ARRAY(size_t) counts = {0};
    for (struct span line; span_line(&base, &line);) {
        uint32_t id = interner_add(&lines, line);
        if (id == counts.count)
            ARRAY_PUSH(counts, 0);
        counts.items[id]++;
    }
    for (struct span line; span_line(&theirs, &line);) {
        uint32_t id = interner_find(&lines, line);
        if (id < counts.count && counts.items[id])
            counts.items[id]--;
        else if (line.length)
            strbuf_printf(out, "%.*s\n", SPAN_ARG(line));
    }
    free(counts.items);
}

static struct error *merge_note(const struct repository *repository, const char *fetched,
                                const char *id)
{
    AUTO_STRBUF(base);
    AUTO_STRBUF(theirs);
    AUTO_STRBUF(added);
    TRY(note_read(repository, BASE, id, &base));
    TRY(note_read(repository, fetched, id, &theirs));
    add_new_lines(&added, strbuf_span(&base), strbuf_span(&theirs));
    return store_stage(repository, id, strbuf_span(&added), false);
}

/* Each line is a note's blob and its commit. */
static struct error *learn_notes(const struct repository *repository, const char *ref,
                                 struct interner *known)
{
    AUTO_STRBUF(listing);
    TRY(GIT(repository, &listing, "notes", "--ref", ref, "list"));
    for (struct span rest = strbuf_span(&listing), line; span_line(&rest, &line);)
        interner_add(known, line);
    return NULL;
}

/* git has kept our side of the notes that both have changed: those of theirs that are in neither
 * its result nor the base. */
static struct error *merge_conflicts(const struct repository *repository, const char *fetched)
{
    AUTO(interner_deinit) struct interner notes = {0};
    TRY(learn_notes(repository, NOTES_STAGING, &notes));
    TRY(learn_notes(repository, BASE, &notes));
    uint32_t settled = (uint32_t)notes.entries.count;
    TRY(learn_notes(repository, fetched, &notes));
    for (uint32_t i = settled; i < notes.entries.count; i++)
        TRY(merge_note(repository, fetched, strchrnul(interner_text(&notes, i), ' ') + 1));
    return NULL;
}

static struct error *merge_ref(const struct repository *repository, const char *ref)
{
    AUTO_FREE char *fetched = xasprintf(FETCHED "%s", ref + strlen("refs/notes/"));
    AUTO_FREE char *theirs = git_ref_value(repository, fetched);
    AUTO_FREE char *ours = git_ref_value(repository, ref);
    if (!theirs)
        return NULL;
    AUTO_FREE char *base = ours ? GIT_VALUE(repository, "merge-base", ours, theirs) : NULL;
    TRY(git_set_ref(repository, NOTES_STAGING, ours));
    TRY(git_set_ref(repository, BASE, base));
    TRY(GIT(repository, NULL, "notes", "--ref", NOTES_STAGING, "merge", "--quiet", "-s", "ours",
            fetched));
    TRY(merge_conflicts(repository, fetched));
    TRY(GIT(repository, NULL, "update-ref", "-m", "ghc-perf: sync", ref, NOTES_STAGING,
            ours ? ours : ""));
    TRY(git_set_ref(repository, BASE, NULL));
    return git_set_ref(repository, NOTES_STAGING, NULL);
}

static struct error *pull(const struct repository *repository, const char *remote)
{
    TRY(error_at(GIT(repository, NULL, "fetch", "--quiet", "--prune", "--no-tags", "--", remote,
                     "+refs/notes/*perf:" FETCHED "*perf"),
                 "fetching from %s", remote));
    AUTO(store_close) struct store store;
    TRY(store_open(&store, repository));
    for (size_t i = 0; i < COUNT_OF(refs); i++)
        TRY(merge_ref(repository, refs[i]));
    return NULL;
}

static struct error *push_all(const struct repository *repository, const char *remote)
{
    for (size_t i = 0; i < COUNT_OF(refs); i++) {
        AUTO_FREE char *ours = git_ref_value(repository, refs[i]);
        if (ours)
            TRY(GIT(repository, NULL, "push", "--quiet", "--", remote, refs[i]));
    }
    return NULL;
}

/* Another machine may push between our fetch and our push. */
struct error *notes_sync(const struct repository *repository, const char *remote, bool push)
{
    for (int attempt = 1;; attempt++) {
        TRY(pull(repository, remote));
        struct error *error = push ? push_all(repository, remote) : NULL;
        if (!error || attempt == MOST_ATTEMPTS)
            return error_at(error, "pushing to %s", remote);
        error_destroy(error);
    }
}
