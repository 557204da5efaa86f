/* Tells whether the checkout still holds the code that a batch measured. */
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/git/commits.h"
#include "ghc-perf/git/source_state.h"
#include "ghc-perf/results/context.h"
#include "git/checkout_diff.h"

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

/* The first of the files NAMES that was written after the last batch ended, or NULL. */
static const char *first_written_since(const struct source_check *check, const struct strvec *names)
{
    if (!check->ended)
        return NULL;
    for (size_t i = 0; i < names->count; i++) {
        AUTO_FREE char *path = xasprintf("%s/%s", check->repository->top, names->items[i]);
        struct file_stamp written = file_stamp_of(path);
        if (source_time_of(written.seconds, written.nanoseconds) > check->ended)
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

/* COMMIT and HASH are what BATCH recorded. Returns a phrase for the caller to free, or NULL. */
static char *describe_difference(const struct source_check *check, const struct batch *batch,
                                 const char *commit, const char *hash)
{
    AUTO_FREE char *id = NULL;
    if (failed(git_resolve(check->repository, commit, &id))) {
        if (check->repository->shallow)
            return xasprintf("at %.*s, which this shallow clone lacks", SHORT_ID, commit);
        /* The commit is another repository's, and says nothing about the code in this one. */
        return NULL;
    }

    AUTO(checkout_diff_deinit) struct checkout_diff diff = {0};
    AUTO_STRVEC(outputs);
    AUTO_STRVEC(added);
    list_context(batch, KEY_SOURCE_OUTPUT, &outputs);
    list_context(batch, KEY_SOURCE_ADDED, &added);
    if (failed(checkout_diff_read(&diff, check->repository, id, &outputs, &added)))
        return NULL;
    if (hash && !equal_or_null(hash, diff.hash))
        return xasprintf("at %.*s, with other uncommitted changes than the checkout has now",
                         SHORT_ID, id);

    /* If there is a hash, the files that differ from the commit are as the batch measured them. */
    const char *changed = hash ? NULL : diff.example;
    if (!changed)
        changed = first_written_since(check, &diff.unhashed);
    if (!changed)
        return NULL;
    return xasprintf("at %.*s, and %s has changed since", SHORT_ID, id, changed);
}

const char *source_check_batch(struct source_check *check, const struct batch *batch)
{
    const char *commit = batch_context(batch, KEY_SOURCE_COMMIT);
    const char *hash = batch_context(batch, KEY_SOURCE_CHANGES);
    if (!commit || check->repository->bare)
        return NULL;
    AUTO_FREE char *state = xasprintf("%s %s", commit, or_empty(hash));
    uint32_t index = interner_add(&check->states, span_of(state));
    if (index == check->differences.count) {
        AUTO_FREE char *found = describe_difference(check, batch, commit, hash);
        strvec_add(&check->differences, or_empty(found));
    }
    const char *difference = check->differences.items[index];
    return *difference ? difference : NULL;
}

void source_check_deinit(struct source_check *check)
{
    interner_deinit(&check->states);
    strvec_deinit(&check->differences);
}
