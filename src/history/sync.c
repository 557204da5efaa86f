#include "ghc-perf/history/sync.h"

#include <unistd.h>

#include "ghc-perf/base/random.h"
#include "ghc-perf/history/notes.h"
#include "ghc-perf/history/records.h"

#define BASE "refs/notes/ghc-perf-base"
enum { WHOLE, LINES, KINDS, MOST_ATTEMPTS = 12, LONGEST_PAUSE_US = 500000 };

static const struct {
    const char *ours, *theirs, *merged;
} refs[KINDS] = {
    {NOTES_WHOLE, "refs/notes/ghc-perf-fetched/ghc-perf", "refs/notes/ghc-perf-merged/ghc-perf"},
    {NOTES_LINES, "refs/notes/ghc-perf-fetched/perf", "refs/notes/ghc-perf-merged/perf"},
};

/* Equal lines are samples of their own, so each is counted. */
struct line_bag {
    struct interner lines;
    size_t *counts;
};

static void line_bag_init(struct line_bag *bag, struct span text)
{
    *bag = (struct line_bag){.counts =
                                 xcalloc(span_line_number(text, span_end(text)), sizeof(size_t))};
    for (struct span line; span_line(&text, &line);)
        bag->counts[interner_add(&bag->lines, line)]++;
}

static void line_bag_deinit(struct line_bag *bag)
{
    interner_deinit(&bag->lines);
    free(bag->counts);
}

static bool line_bag_take(struct line_bag *bag, struct span line)
{
    uint32_t id = interner_find(&bag->lines, line);
    if (id == NOT_INTERNED || !bag->counts[id])
        return false;
    bag->counts[id]--;
    return true;
}

/* Adds THEIRS that are of FRESH records, even if we have their like; and any others that we lack.
 */
static void add_lines(struct strbuf *ours, struct span theirs, struct span fresh)
{
    AUTO(line_bag_deinit) struct line_bag had;
    AUTO(line_bag_deinit) struct line_bag new;
    line_bag_init(&had, strbuf_span(ours));
    line_bag_init(&new, fresh);
    for (struct span line; span_line(&theirs, &line);)
        if (line.length && (line_bag_take(&new, line) || !line_bag_take(&had, line)))
            note_add_lines(ours, line);
}

static struct error *read_both(const struct repository *repository, size_t kind, const char *id,
                               struct strbuf *ours, struct strbuf *theirs)
{
    TRY(note_read(repository, refs[kind].ours, id, ours));
    return note_read(repository, refs[kind].theirs, id, theirs);
}

static struct error *merge_commit(const struct repository *repository, const char *id)
{
    AUTO_STRBUF(records);
    AUTO_STRBUF(lines);
    AUTO_STRBUF(their_records);
    AUTO_STRBUF(their_lines);
    AUTO_STRBUF(fresh);
    TRY(read_both(repository, WHOLE, id, &records, &their_records));
    TRY(read_both(repository, LINES, id, &lines, &their_lines));
    TRY(records_merge(&records, strbuf_span(&their_records), &fresh));
    add_lines(&lines, strbuf_span(&their_lines), strbuf_span(&fresh));
    TRY(note_write(repository, refs[WHOLE].merged, id, strbuf_span(&records)));
    return note_write(repository, refs[LINES].merged, id, strbuf_span(&lines));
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

/* Adds the commits whose note is theirs in neither git's result nor the base: both sides changed
 * it. */
static struct error *find_conflicts(const struct repository *repository, size_t kind,
                                    struct interner *conflicts)
{
    AUTO(interner_deinit) struct interner notes = {0};
    TRY(learn_notes(repository, refs[kind].merged, &notes));
    TRY(learn_notes(repository, BASE, &notes));
    uint32_t settled = (uint32_t)notes.entries.count;
    TRY(learn_notes(repository, refs[kind].theirs, &notes));
    for (uint32_t i = settled; i < notes.entries.count; i++)
        interner_add(conflicts, span_of(strchrnul(interner_text(&notes, i), ' ') + 1));
    return NULL;
}

static struct error *merge_by_git(const struct repository *repository, size_t kind,
                                  const char *ours, struct interner *conflicts)
{
    AUTO_FREE char *theirs = git_ref_value(repository, refs[kind].theirs);
    AUTO_FREE char *base =
        ours && theirs ? GIT_VALUE(repository, "merge-base", ours, theirs) : NULL;
    TRY(git_set_ref(repository, refs[kind].merged, ours));
    if (!theirs)
        return NULL;
    TRY(git_set_ref(repository, BASE, base));
    TRY(GIT(repository, NULL, "notes", "--ref", refs[kind].merged, "merge", "--quiet", "-s", "ours",
            refs[kind].theirs));
    TRY(find_conflicts(repository, kind, conflicts));
    return git_set_ref(repository, BASE, NULL);
}

/* Both refs move together, and only if no one else has moved them. */
static struct error *adopt(const struct repository *repository, const char *const before[KINDS])
{
    AUTO_STRBUF(orders);
    for (size_t kind = 0; kind < KINDS; kind++) {
        AUTO_FREE char *merged = git_ref_value(repository, refs[kind].merged);
        if (merged)
            strbuf_printf(&orders, "%s %s %s%s%s\ndelete %s\n", before[kind] ? "update" : "create",
                          refs[kind].ours, merged, before[kind] ? " " : "",
                          before[kind] ? before[kind] : "", refs[kind].merged);
    }
    return git_run(repository->top, GIT_WORDS("update-ref", "-m", "ghc-perf: sync", "--stdin"),
                   strbuf_span(&orders), NULL);
}

static struct error *merge(const struct repository *repository)
{
    AUTO(store_close) struct store store;
    AUTO(interner_deinit) struct interner conflicts = {0};
    TRY(store_open(&store, repository));
    AUTO_FREE char *whole = git_ref_value(repository, NOTES_WHOLE);
    AUTO_FREE char *lines = git_ref_value(repository, NOTES_LINES);
    TRY(merge_by_git(repository, WHOLE, whole, &conflicts));
    TRY(merge_by_git(repository, LINES, lines, &conflicts));
    for (uint32_t i = 0; i < conflicts.entries.count; i++)
        TRY(error_at(merge_commit(repository, interner_text(&conflicts, i)), "commit %.*s",
                     SHORT_ID, interner_text(&conflicts, i)));
    return adopt(repository, (const char *const[]){whole, lines});
}

/* *STATE gets a text that changes when the remote's notes do. Without --refmap, the user's own
 * rules for fetching could overwrite ours. */
static struct error *fetch(const struct repository *repository, const char *remote,
                           struct strbuf *state)
{
    TRY(error_at(GIT(repository, NULL, "fetch", "--quiet", "--prune", "--no-tags", "--refmap=",
                     "--", remote, "+refs/notes/*perf:refs/notes/ghc-perf-fetched/*perf"),
                 "fetching from %s", remote));
    return GIT(repository, state, "for-each-ref", refs[WHOLE].theirs, refs[LINES].theirs);
}

static struct error *push_both(const struct repository *repository, const char *remote)
{
    AUTO_FREE char *setting = xasprintf("remote.%s.mirror=false", remote);
    AUTO_FREE char *whole = git_ref_value(repository, NOTES_WHOLE);
    AUTO_FREE char *lines = git_ref_value(repository, NOTES_LINES);
    return whole || lines
               ? error_at(GIT(repository, NULL, "-c", setting, "push", "--quiet", "--atomic", "--",
                              remote, whole ? NOTES_WHOLE : NOTES_LINES,
                              whole && lines ? NOTES_LINES : NULL),
                          "pushing to %s", remote)
               : NULL;
}

/* A push is tried again if another machine's came between our fetch and it. */
struct error *notes_sync(const struct repository *repository, const char *remote, bool push)
{
    AUTO_STRBUF(state);
    TRY(fetch(repository, remote, &state));
    for (int attempt = 1;; attempt++) {
        AUTO_FREE char *before = strbuf_take(&state);
        TRY(merge(repository));
        struct error *error = push ? push_both(repository, remote) : NULL;
        if (!error || attempt == MOST_ATTEMPTS)
            return error;
        usleep((useconds_t)(LONGEST_PAUSE_US / 2 + random_bits() % (LONGEST_PAUSE_US / 2)));
        if (failed(fetch(repository, remote, &state)) ||
            (attempt > 1 && equal(before, strbuf_text(&state))))
            return error;
        error_destroy(error);
    }
}
