#include "ghc-perf/git/source_state.h"

#include <inttypes.h>
#include <time.h>
#include <unistd.h>

#include "ghc-perf/base/system/file.h"
#include "ghc-perf/git/commits.h"
#include "ghc-perf/git/uncommitted.h"
#include "ghc-perf/results/context.h"

/* How the checkout differs from a commit. */
struct changes {
    char *hash;            /* NULL if no file differs */
    char *example;         /* the path of one that does */
    struct strvec added;   /* the files that the commit lacks, and that are in the hash */
    struct strvec unknown; /* those that are not, as git did not track them when it was taken */
};

static void changes_deinit(struct changes *changes)
{
    free(changes->hash);
    free(changes->example);
    strvec_deinit(&changes->added);
    strvec_deinit(&changes->unknown);
}

static void add_contents(struct strbuf *all, char *path)
{
    const struct repository submodule = {.top = path};
    if (!path_is_folder(path)) {
        file_fingerprint(all, path);
        return;
    }
    failed(GIT(&submodule, all, "rev-parse", "HEAD"));
    failed(GIT(&submodule, all, "diff", "--no-ext-diff", "--no-color", "--binary", "HEAD", "--"));
}

/* stack writes NAME.cabal afresh from the package.yaml beside it, which is the source. */
static bool is_made_by_hpack(const char *path)
{
    AUTO_FREE char *folder = path_folder(path);
    AUTO_FREE char *package = xasprintf("%s/package.yaml", folder);
    return span_ends(span_of(path), ".cabal") && path_exists(package);
}

/* Of the files that COMMIT lacks, only those in KNOWN go in the hash; if that is NULL, all do. */
static struct error *changes_read(struct changes *changes, const struct repository *repository,
                                  const char *commit, const struct strvec *outputs,
                                  const struct strvec *known)
{
    AUTO_STRBUF(listing);
    AUTO_STRBUF(all);
    TRY(GIT(repository, &listing, "diff", "--name-status", "-z", "--no-renames",
            "--ignore-submodules=untracked", commit, "--"));
    const char *end = span_end(strbuf_span(&listing));
    for (const char *status = strbuf_text(&listing), *name; status + strlen(status) < end;
         status = name + strlen(name) + 1) {
        name = status + strlen(status) + 1;
        AUTO_FREE char *path = xasprintf("%s/%s", repository->top, name);
        if (strvec_contains(outputs, name) || is_made_by_hpack(path) ||
            file_is_ours(path, (char *[]){NULL}))
            continue;
        if (*status == 'A' && known && !strvec_contains(known, name)) {
            strvec_add(&changes->unknown, name);
            continue;
        }
        if (*status == 'A')
            strvec_add(&changes->added, name);
        if (!changes->example)
            changes->example = xstrdup(name);
        strbuf_printf(&all, "\n%s", name);
        add_contents(&all, path);
    }
    changes->hash = all.length ? xasprintf("%08x", span_hash(strbuf_span(&all))) : NULL;
    return NULL;
}

static void find_tracked(const struct repository *repository, const struct strvec *paths,
                         struct strvec *tracked)
{
    AUTO(interner_deinit) struct interner wanted = {0};
    AUTO_STRBUF(listing);
    for (size_t i = 0; i < paths->count; i++) {
        AUTO_FREE char *path = path_absolute(paths->items[i]);
        const char *within = path_within(path, repository->top);
        if (within && *within)
            interner_add(&wanted, span_of(within + 1));
    }
    if (!wanted.entries.count || failed(GIT(repository, &listing, "ls-files", "-z")))
        return;
    for (size_t at = 0; at < listing.length; at += strlen(listing.data + at) + 1)
        if (interner_has(&wanted, listing.data + at))
            strvec_add(tracked, listing.data + at);
}

void source_state_read(struct source_state *state, const struct repository *repository,
                       const struct strvec *written)
{
    AUTO(changes_deinit) struct changes changes = {0};
    AUTO_FREE char *commit = NULL;
    *state = (struct source_state){0};
    if (repository->bare || failed(git_resolve(repository, "HEAD", &commit)))
        return;
    find_tracked(repository, written, &state->outputs);
    if (failed(changes_read(&changes, repository, commit, &state->outputs, NULL)))
        return;
    state->commit = TAKE(commit);
    state->changes = TAKE(changes.hash);
    strvec_extend(&state->added, changes.added.items);
}

void source_state_deinit(struct source_state *state)
{
    free(state->commit);
    free(state->changes);
    strvec_deinit(&state->added);
    strvec_deinit(&state->outputs);
}

static uint64_t nanoseconds_of(int64_t seconds, int64_t nanoseconds)
{
    return (uint64_t)seconds * 1000000000 + (uint64_t)nanoseconds;
}

void source_state_record(const struct source_state *state, struct results *results,
                         const char *benchmark)
{
    struct timespec now;
    if (!state->commit)
        return;
    clock_gettime(CLOCK_REALTIME, &now);
    AUTO_FREE char *time = xasprintf("%" PRIu64, nanoseconds_of(now.tv_sec, now.tv_nsec));
    results_add_context(results, benchmark, KEY_SOURCE_COMMIT, state->commit);
    results_add_context(results, benchmark, KEY_SOURCE_CHANGES, state->changes);
    results_add_context(results, benchmark, KEY_SOURCE_TIME, time);
    for (size_t i = 0; i < state->added.count; i++)
        results_add_context(results, benchmark, KEY_SOURCE_ADDED, state->added.items[i]);
    for (size_t i = 0; i < state->outputs.count; i++)
        results_add_context(results, benchmark, KEY_SOURCE_OUTPUT, state->outputs.items[i]);
}

uint64_t source_end_of(const struct batches *batches)
{
    uint64_t latest = 0;
    for (size_t i = 0; i < batches->count; i++) {
        const char *text = batch_context(&batches->items[i], KEY_SOURCE_TIME);
        uint64_t time;
        if (text && natural_parse(span_of(text), &time) && time > latest)
            latest = time;
    }
    return latest;
}

/* The kernel dates files by a clock that moves only every few milliseconds. */
void source_state_settle(const struct source_state *state)
{
    struct timespec tick;
    if (state->commit && clock_getres(CLOCK_REALTIME_COARSE, &tick) == 0)
        usleep((useconds_t)(2 * tick.tv_nsec / 1000));
}

static const char *first_written_since(const struct source_check *check, const struct strvec *names)
{
    for (size_t i = 0; check->ended && i < names->count; i++) {
        AUTO_FREE char *path = xasprintf("%s/%s", check->repository->top, names->items[i]);
        struct file_stamp written = file_stamp_of(path);
        if (nanoseconds_of(written.seconds, written.nanoseconds) > check->ended)
            return names->items[i];
    }
    return NULL;
}

static void list_context(const struct batch *batch, enum context_key key, struct strvec *values)
{
    for (size_t i = 0; i < batch->context.count; i++)
        if (batch->context.items[i].key == key)
            strvec_add(values, batch->context.items[i].value);
}

/* "" if it does not differ. A commit of another repository says nothing of this one's code. */
static char *describe_difference(const struct source_check *check, const struct batch *batch,
                                 const char *commit, const char *hash)
{
    AUTO(changes_deinit) struct changes now = {0};
    AUTO_STRVEC(outputs);
    AUTO_STRVEC(added);
    AUTO_FREE char *id = NULL;
    list_context(batch, KEY_SOURCE_OUTPUT, &outputs);
    list_context(batch, KEY_SOURCE_ADDED, &added);
    if (failed(git_resolve(check->repository, commit, &id)))
        return check->repository->shallow
                   ? xasprintf("at %.*s, which this shallow clone lacks", SHORT_ID, commit)
                   : xstrdup("");
    if (failed(changes_read(&now, check->repository, id, &outputs, &added)))
        return xstrdup("");
    if (hash && !equal_or_null(hash, now.hash))
        return xasprintf("at %.*s, with other uncommitted changes than the checkout has now",
                         SHORT_ID, id);
    const char *changed = hash ? NULL : now.example;
    if (!changed)
        changed = first_written_since(check, &now.unknown);
    return changed ? xasprintf("at %.*s, and %s has changed since", SHORT_ID, id, changed)
                   : xstrdup("");
}

const char *source_check_batch(struct source_check *check, const struct batch *batch)
{
    const char *commit = batch_context(batch, KEY_SOURCE_COMMIT);
    const char *hash = batch_context(batch, KEY_SOURCE_CHANGES);
    if (!commit || check->repository->bare)
        return NULL;
    AUTO_FREE char *state = xasprintf("%s %s", commit, hash ? hash : "");
    uint32_t id = interner_add(&check->states, span_of(state));
    if (id == check->answers.count)
        strvec_adopt(&check->answers, describe_difference(check, batch, commit, hash));
    return *check->answers.items[id] ? check->answers.items[id] : NULL;
}

void source_check_deinit(struct source_check *check)
{
    interner_deinit(&check->states);
    strvec_deinit(&check->answers);
}
