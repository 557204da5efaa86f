#include "history/notes/store.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "ghc-perf/base/system/atomic_file.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/words.h"
#include "history/notes/refs.h"

/* Another git may have the refs locked for a moment. The pause grows with each attempt. */
enum { MOST_ATTEMPTS = 12, FIRST_PAUSE_US = 10000 };

/* The path of a lock file of git's that keeps our refs from moving, or NULL. */
static char *find_git_lock(const struct repository *repository)
{
    static const char *const lockable[] = {NOTES_WHOLE, NOTES_LINES, "packed-refs",
                                           "reftable/tables.list"};
    for (size_t i = 0; i < COUNT_OF(lockable); i++) {
        AUTO_FREE char *path = xasprintf("%s/%s.lock", repository->common, lockable[i]);
        if (path_exists(path))
            return TAKE(path);
    }
    return NULL;
}

/*
 * If a lock file explains ERROR, replaces it with an error that names the file. We never remove
 * such a file ourselves: it does not say whose it is, and another git may still be using it.
 */
static struct error *explain_by_git_lock(const struct repository *repository, struct error *error)
{
    AUTO_FREE char *lock = find_git_lock(repository);
    if (!lock)
        return error;
    error_destroy(error);
    AUTO_FREE char *cure = words_quote((char *[]){"rm", lock, NULL});
    return error_new("git's lock %s is taken; if no git is running in this repository, one that "
                     "was killed left it, so run: %s",
                     lock, cure);
}

/* Writes commands for `git update-ref`, which fail unless each ref still has its old value. */
static void write_ref_updates(struct strbuf *commands, const struct notes_tips *before,
                              const struct notes_tips *after)
{
    for (size_t kind = 0; kind < NOTES_KINDS; kind++) {
        if (equal_or_null(before->of[kind], after->of[kind]))
            continue;
        if (before->of[kind])
            strbuf_printf(commands, "update %s %s %s\n", notes_refs[kind], after->of[kind],
                          before->of[kind]);
        else
            strbuf_printf(commands, "create %s %s\n", notes_refs[kind], after->of[kind]);
    }
}

struct error *store_move(const struct store *store, const struct notes_tips *before,
                         const struct notes_tips *after, bool *lost_race)
{
    AUTO_STRBUF(commands);
    write_ref_updates(&commands, before, after);
    *lost_race = false;
    if (!commands.length)
        return NULL;
    for (unsigned attempt = 1;; attempt++) {
        struct error *error =
            git_update_refs(store->repository, "ghc-perf", strbuf_span(&commands));
        if (!error)
            return NULL;
        AUTO_NOTES_TIPS(now);
        notes_tips_read(&now, store->repository);
        if (!notes_tips_equal(&now, before)) {
            error_destroy(error);
            *lost_race = true;
            return NULL;
        }
        if (attempt == MOST_ATTEMPTS)
            return explain_by_git_lock(store->repository, error);
        error_destroy(error);
        usleep(FIRST_PAUSE_US * attempt);
    }
}

static bool note_contains(const struct strbuf *note, struct span text)
{
    return memmem(strbuf_text(note), note->length, text.data, text.length) != NULL;
}

/*
 * Makes one attempt to append TEXTS to the two notes of the commit ID.
 *
 * When REPLAYING a killed writer's journal, that writer may have stored the record already, or the
 * record and its lines. Equal lines can be different samples, so the lines count as stored only if
 * the record, which is looked at first, is there too.
 */
static struct error *try_append(const struct store *store, const char *id,
                                const struct span texts[NOTES_KINDS], bool replaying,
                                bool *lost_race)
{
    AUTO_NOTES_TIPS(before);
    AUTO_NOTES_TIPS(after);
    notes_tips_read(&before, store->repository);
    bool is_stored = replaying;
    for (size_t kind = 0; kind < NOTES_KINDS; kind++) {
        AUTO_STRBUF(note);
        TRY(note_read(store->repository, notes_refs[kind], id, &note));
        is_stored = is_stored && note_contains(&note, texts[kind]);
        if (is_stored || !texts[kind].length) {
            after.of[kind] = xstrdup_or_null(before.of[kind]);
            continue;
        }
        AUTO_STRBUF(edits);
        note_add_lines(&note, texts[kind]);
        notes_edit_text(&edits, id, strbuf_span(&note));
        TRY(notes_commit(store->repository, before.of[kind], NULL, strbuf_span(&edits),
                         &after.of[kind]));
    }
    return store_move(store, &before, &after, lost_race);
}

static char *journal_path(const struct store *store)
{
    return xasprintf("%s/journal", store->folder);
}

/*
 * Stores what JOURNAL says, and then removes its file, which is at PATH. A journal has the commit's
 * ID on its first line and the record on its second. The rest is the lines.
 */
static struct error *apply_journal(const struct store *store, const char *path, struct span journal,
                                   bool replaying)
{
    struct span rest = journal;
    struct span commit = {0};
    struct span record = {0};
    if (!span_split(&rest, "\n", &commit) || !span_split(&rest, "\n", &record) || !rest.data)
        return error_new("%s is damaged; remove it", path);
    record.length += strlen("\n");

    AUTO_FREE char *id = span_dup(commit);
    const struct span texts[NOTES_KINDS] = {[KIND_RECORDS] = record, [KIND_LINES] = rest};
    bool lost_race;
    do {
        TRY(try_append(store, id, texts, replaying, &lost_race));
    } while (lost_race);
    if (unlink(path) != 0)
        return error_errno("cannot remove %s", path);
    return NULL;
}

static struct error *lock_and_recover(struct store *store)
{
    /*
     * The descriptor is not closed on exec, so git inherits it. If we are killed, the lock is then
     * held until the last git that we started has ended.
     */
    store->lock = open(store->folder, O_RDONLY | O_DIRECTORY);
    if (store->lock < 0 || flock(store->lock, LOCK_EX) != 0)
        return error_errno("cannot lock %s", store->folder);

    AUTO_FREE char *path = journal_path(store);
    if (!path_exists(path))
        return NULL;
    AUTO_STRBUF(journal);
    TRY(file_read(path, &journal));
    struct error *error = apply_journal(store, path, strbuf_span(&journal), true);
    return error_at(error, "completing an earlier write, from %s", path);
}

struct error *store_open(struct store *store, const struct repository *repository)
{
    *store = (struct store){.repository = repository};
    TRY(repository_folder(repository, "store", &store->folder));
    struct error *error = lock_and_recover(store);
    if (error)
        store_close(store);
    return error;
}

void store_close(struct store *store)
{
    if (!store->folder)
        return;
    /* Closing is not enough, since a child that is still running may share the descriptor. */
    if (store->lock >= 0)
        flock(store->lock, LOCK_UN);
    fd_close(&store->lock);
    free(store->folder);
    *store = (struct store){0};
}

struct error *store_append(struct store *store, const char *id, struct span record,
                           struct span lines)
{
    AUTO_FREE char *path = journal_path(store);
    AUTO_STRBUF(journal);
    strbuf_printf(&journal, "%s\n", id);
    strbuf_add(&journal, record);
    strbuf_add(&journal, lines);
    TRY(atomic_file_write(path, strbuf_span(&journal)));
    struct error *error = apply_journal(store, path, strbuf_span(&journal), false);
    return error_at(
        error, "the results are kept, and the next write will store them, but this one failed");
}
