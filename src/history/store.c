#include "ghc-perf/history/store.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ghc-perf/base/atomic_file.h"
#include "ghc-perf/base/file.h"
#include "ghc-perf/history/notes.h"

#define STAGING "refs/notes/ghc-perf-staging"
enum { MOST_ATTEMPTS = 20 };

/* A commit of notes needs an author, and a CI machine often has none set. */
static void ensure_identity(const struct repository *repository)
{
    AUTO_FREE char *known = GIT_VALUE(repository, "var", "GIT_COMMITTER_IDENT");
    if (known)
        return;
    setenv("GIT_AUTHOR_NAME", "ghc-perf", 0);
    setenv("GIT_COMMITTER_NAME", "ghc-perf", 0);
    setenv("GIT_AUTHOR_EMAIL", "ghc-perf@localhost", 0);
    setenv("GIT_COMMITTER_EMAIL", "ghc-perf@localhost", 0);
}

/* `git notes` would overwrite another writer's change, so it works on a copy of the ref. */
static struct error *try_append(const struct repository *repository, const char *ref,
                                const char *id, struct span text, bool replaying)
{
    AUTO_FREE char *before = git_ref_value(repository, ref);
    AUTO_STRBUF(note);
    TRY(git_set_ref(repository, STAGING, before));
    TRY(note_read(repository, STAGING, id, &note));
    if (replaying && memmem(strbuf_text(&note), note.length, text.data, text.length))
        return NULL;
    note_add_lines(&note, text);
    TRY(note_write(repository, STAGING, id, strbuf_span(&note)));
    return GIT(repository, NULL, "update-ref", "-m", "ghc-perf: results", ref, STAGING,
               before ? before : "");
}

static struct error *append(const struct repository *repository, const char *ref, const char *id,
                            struct span text, bool replaying)
{
    struct error *error = NULL;
    for (unsigned attempt = 1; text.length && attempt <= MOST_ATTEMPTS; attempt++) {
        error_destroy(error);
        error = try_append(repository, ref, id, text, replaying);
        if (!error || !strstr(error->message, "lock"))
            break;
        usleep(10000 * attempt);
    }
    return error;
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
    TRY(append(store->repository, NOTES_WHOLE, id, record, replaying));
    TRY(append(store->repository, NOTES_LINES, id, journal, replaying));
    TRY(git_set_ref(store->repository, STAGING, NULL));
    return unlink(path) == 0 ? NULL : error_errno("cannot remove %s", path);
}

/* One that was taken just after the journal was written, and outlasts a second, is the dead
 * writer's. */
static void remove_stale_locks(const struct repository *repository, const char *journal)
{
    struct stat written = {0};
    struct stat taken;
    stat(journal, &written);
    static const char *const names[] = {STAGING, NOTES_WHOLE, NOTES_LINES, "packed-refs"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        AUTO_FREE char *path = xasprintf("%s/%s.lock", repository->common, names[i]);
        for (int waited = 0; waited < 50 && path_exists(path); waited++)
            usleep(20000);
        if (stat(path, &taken) == 0 && labs(taken.st_mtime - written.st_mtime) <= 10)
            unlink(path);
    }
}

struct error *store_open(struct store *store, const struct repository *repository)
{
    *store = (struct store){repository, .lock = -1};
    ensure_identity(repository);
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
    remove_stale_locks(repository, path);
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
    return error_hint(carry_out(store, path, strbuf_span(&journal), false),
                      "the results are kept, and the next write will store them");
}
