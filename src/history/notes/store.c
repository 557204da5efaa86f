#include "ghc-perf/history/notes/store.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ghc-perf/base/system/atomic_file.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/words.h"
#include "ghc-perf/history/notes/notes.h"

enum { MOST_ATTEMPTS = 12, PAUSE_US = 10000 };

/* The path of a lock of git's that keeps our refs from moving, or NULL. */
static char *find_git_lock(const struct repository *repository)
{
    static const char *const locked[] = {NOTES_WHOLE, NOTES_LINES, "packed-refs",
                                         "reftable/tables.list"};
    for (size_t i = 0; i < COUNT_OF(locked); i++) {
        AUTO_FREE char *path = xasprintf("%s/%s.lock", repository->common, locked[i]);
        if (path_exists(path))
            return TAKE(path);
    }
    return NULL;
}

/* Nothing in a lock says whose it is, and another git may be using it, so we never remove one. */
static struct error *name_git_lock(const struct repository *repository, struct error *refusal)
{
    AUTO_FREE char *lock = find_git_lock(repository);
    if (!lock)
        return refusal;
    error_destroy(refusal);
    AUTO_FREE char *cure = words_quote((char *[]){"rm", lock, NULL});
    return error_new("git's lock %s is taken; if no git is running in this repository, one that "
                     "was killed left it, so run: %s",
                     lock, cure);
}

static void write_orders(struct strbuf *orders, const struct notes_tips *before,
                         const struct notes_tips *after)
{
    for (size_t kind = 0; kind < NOTES_KINDS; kind++) {
        if (equal_or_null(before->of[kind], after->of[kind]))
            continue;
        if (before->of[kind])
            strbuf_printf(orders, "update %s %s %s\n", notes_refs[kind], after->of[kind],
                          before->of[kind]);
        else
            strbuf_printf(orders, "create %s %s\n", notes_refs[kind], after->of[kind]);
    }
}

struct error *store_move(const struct store *store, const struct notes_tips *before,
                         const struct notes_tips *after, bool *overtaken)
{
    AUTO_STRBUF(orders);
    write_orders(&orders, before, after);
    *overtaken = false;
    for (unsigned attempt = 1; orders.length; attempt++) {
        struct error *error = git_update_refs(store->repository, "ghc-perf", strbuf_span(&orders));
        if (!error)
            return NULL;
        AUTO_NOTES_TIPS(now);
        notes_tips_read(&now, store->repository);
        *overtaken = !notes_tips_equal(&now, before);
        if (!*overtaken && attempt == MOST_ATTEMPTS)
            return name_git_lock(store->repository, error);
        error_destroy(error);
        if (*overtaken)
            return NULL;
        usleep(PAUSE_US * attempt);
    }
    return NULL;
}

/* When REPLAYING, a dead writer may have stored the record, or the record and its lines. */
static struct error *try_append(const struct store *store, const char *id,
                                const struct span texts[NOTES_KINDS], bool replaying,
                                bool *overtaken)
{
    AUTO_NOTES_TIPS(before);
    AUTO_NOTES_TIPS(after);
    bool stored = replaying;
    notes_tips_read(&before, store->repository);
    for (size_t kind = 0; kind < NOTES_KINDS; kind++) {
        AUTO_STRBUF(note);
        AUTO_STRBUF(edits);
        TRY(note_read(store->repository, notes_refs[kind], id, &note));
        stored =
            stored && memmem(strbuf_text(&note), note.length, texts[kind].data, texts[kind].length);
        if (stored || !texts[kind].length) {
            after.of[kind] = before.of[kind] ? xstrdup(before.of[kind]) : NULL;
            continue;
        }
        note_add_lines(&note, texts[kind]);
        notes_edit_text(&edits, id, strbuf_span(&note));
        TRY(notes_commit(store->repository, before.of[kind], NULL, strbuf_span(&edits),
                         &after.of[kind]));
    }
    return store_move(store, &before, &after, overtaken);
}

/* The journal is the commit's name on a line, the record on a line, and then the lines. */
static struct error *carry_out(const struct store *store, const char *path, struct span journal,
                               bool replaying)
{
    struct span name = journal;
    struct span record = journal;
    if (!span_split(&journal, "\n", &name) || !span_split(&journal, "\n", &record) || !journal.data)
        return error_new("%s is damaged; remove it", path);
    AUTO_FREE char *id = span_dup(name);
    record.length++;
    const struct span texts[NOTES_KINDS] = {[KIND_RECORDS] = record, [KIND_LINES] = journal};
    for (bool overtaken = true; overtaken;)
        TRY(try_append(store, id, texts, replaying, &overtaken));
    return unlink(path) == 0 ? NULL : error_errno("cannot remove %s", path);
}

struct error *store_open(struct store *store, const struct repository *repository)
{
    *store = (struct store){repository, .lock = -1};
    TRY(repository_folder(repository, "store", &store->folder));
    /* git inherits it, so that the lock is held until a killed writer's last git has ended. */
    store->lock = open(store->folder, O_RDONLY | O_DIRECTORY);
    if (store->lock < 0 || flock(store->lock, LOCK_EX) != 0)
        return error_errno("cannot lock %s", store->folder);
    AUTO_FREE char *path = xasprintf("%s/journal", store->folder);
    AUTO_STRBUF(journal);
    if (!path_exists(path))
        return NULL;
    TRY(file_read(path, &journal));
    return error_at(carry_out(store, path, strbuf_span(&journal), true),
                    "completing an earlier write, from %s", path);
}

void store_close(struct store *store)
{
    if (store->lock >= 0)
        flock(store->lock, LOCK_UN);
    fd_close(&store->lock);
    free(TAKE(store->folder));
}

struct error *store_append(struct store *store, const char *id, struct span record,
                           struct span lines)
{
    AUTO_FREE char *path = xasprintf("%s/journal", store->folder);
    AUTO_STRBUF(journal);
    strbuf_printf(&journal, "%s\n", id);
    strbuf_add(&journal, record);
    strbuf_add(&journal, lines);
    TRY(atomic_file_write(path, strbuf_span(&journal)));
    return error_at(
        carry_out(store, path, strbuf_span(&journal), false),
        "the results are kept, and the next write will store them, but this one failed");
}
