#include "ghc-perf/history/notes/sync.h"

#include <unistd.h>

#include "ghc-perf/base/random.h"
#include "ghc-perf/history/notes/store.h"

enum { MOST_ATTEMPTS = 12, LONGEST_PAUSE_US = 500000 };

const char *remote_title(const char *remote)
{
    const char *user_end = strrchr(remote, '@');
    return user_end ? user_end + 1 : remote;
}

static struct error *list_remote(const struct repository *repository, const char *remote,
                                 struct notes_tips *tips)
{
    AUTO_STRBUF(listing);
    TRY(GIT(repository, &listing, "ls-remote", "--", remote, NOTES_WHOLE, NOTES_LINES));
    for (struct span rest = strbuf_span(&listing), line; span_line(&rest, &line);) {
        struct span id = line;
        span_split(&line, "\t", &id);
        for (size_t kind = 0; kind < NOTES_KINDS; kind++)
            if (line.data && span_is(line, notes_refs[kind]) && !tips->of[kind])
                tips->of[kind] = span_dup(id);
    }
    return NULL;
}

/* Only the objects are fetched. Without --refmap, the user's rules could overwrite our notes. */
static struct error *fetch(const struct repository *repository, const char *remote,
                           struct notes_tips *theirs)
{
    AUTO_NOTES_TIPS(ours);
    AUTO_STRVEC(words);
    TRY(list_remote(repository, remote, theirs));
    notes_tips_read(&ours, repository);
    strvec_extend(&words, (char *[]){"fetch", "--quiet", "--no-tags", "--no-prune",
                                     "--no-recurse-submodules", "--no-write-fetch-head",
                                     "--refmap=", NULL});
    /* The merge needs the notes' whole history. --unshallow would fetch that of the code too. */
    if (repository->shallow)
        strvec_add(&words, "--depth=1000000000");
    strvec_extend(&words, (char *[]){"--", (char *)remote, NULL});
    size_t without_refs = words.count;
    for (size_t kind = 0; kind < NOTES_KINDS; kind++)
        if (theirs->of[kind] && !equal_or_null(theirs->of[kind], ours.of[kind]))
            strvec_add(&words, notes_refs[kind]);
    if (words.count == without_refs)
        return NULL;
    return git_run(repository, (const char *const *)words.items, span_of(""), NULL);
}

/*
 * A mirror would send every ref. And under a rule that fetches the notes, git would set our own
 * refs to what it has pushed, and so undo what another writer has added meanwhile.
 */
static void override_remote(const struct repository *repository, const char *remote,
                            struct strvec *words)
{
    AUTO_FREE char *key = xasprintf("remote.%s.url", remote);
    AUTO_FREE char *url = GIT_VALUE(repository, "config", "--get", key);
    if (!url)
        return;
    strvec_add(words, "-c");
    strvec_adopt(words, xasprintf("remote.%s.mirror=false", remote));
    strvec_add(words, "-c");
    strvec_adopt(words, xasprintf("remote.%s.fetch=^refs/notes/*", remote));
}

/* The options undo each setting of the user's that would send more than the two refs. */
static struct error *push_tips(const struct repository *repository, const char *remote,
                               const struct notes_tips *tips)
{
    AUTO_STRVEC(words);
    override_remote(repository, remote, &words);
    strvec_extend(&words, (char *[]){"push", "--quiet", "--atomic", "--no-follow-tags",
                                     "--recurse-submodules=no", "--", (char *)remote, NULL});
    for (size_t kind = 0; kind < NOTES_KINDS; kind++)
        if (tips->of[kind])
            strvec_adopt(&words, xasprintf("%s:%s", tips->of[kind], notes_refs[kind]));
    return git_run(repository, (const char *const *)words.items, span_of(""), NULL);
}

/* Release 0.1.0 kept refs of its own for merging, and left some. */
static void remove_working_refs(const struct repository *repository)
{
    AUTO_STRBUF(orders);
    failed(GIT(repository, &orders, "for-each-ref", "--format=delete %(refname)",
               NOTES_WHOLE "-fetched", NOTES_WHOLE "-merged", NOTES_WHOLE "-base",
               NOTES_WHOLE "-staging"));
    if (orders.length)
        failed(git_update_refs(repository, "ghc-perf", strbuf_span(&orders)));
}

/* Moves our refs to the merge with THEIRS, which *MERGED gets too. */
static struct error *merge(const struct repository *repository, const struct notes_tips *theirs,
                           struct notes_tips *merged, struct merge_counts *moved)
{
    AUTO(store_close) struct store store;
    struct merge_counts counts = {0};
    TRY(store_open(&store, repository));
    remove_working_refs(repository);
    for (bool overtaken = true; overtaken;) {
        AUTO_NOTES_TIPS(ours);
        notes_tips_read(&ours, repository);
        notes_tips_deinit(merged);
        TRY(notes_merge(repository, &ours, theirs, merged, &counts));
        TRY(store_move(&store, &ours, merged, &overtaken));
    }
    moved->received += counts.received;
    moved->sent = counts.sent;
    return NULL;
}

/* A push is tried again if another machine's came between our fetch and it. */
struct error *notes_sync(const struct repository *repository, const char *remote, bool push,
                         struct merge_counts *moved)
{
    AUTO_NOTES_TIPS(theirs);
    *moved = (struct merge_counts){0};
    TRY(error_at(fetch(repository, remote, &theirs), "fetching from %s", remote_title(remote)));
    for (int attempt = 1;; attempt++) {
        AUTO_NOTES_TIPS(merged);
        TRY(merge(repository, &theirs, &merged, moved));
        if (!push || notes_tips_equal(&merged, &theirs))
            return NULL;
        /* The store is not locked now, as the user's hook may run ghc-perf. */
        struct error *refusal =
            error_at(push_tips(repository, remote, &merged), "pushing to %s", remote_title(remote));
        if (!refusal || attempt == MOST_ATTEMPTS)
            return refusal;
        usleep((useconds_t)(LONGEST_PAUSE_US / 2 + random_bits() % (LONGEST_PAUSE_US / 2)));
        AUTO(notes_tips_deinit) struct notes_tips before = theirs;
        theirs = (struct notes_tips){0};
        if (failed(fetch(repository, remote, &theirs)) ||
            (attempt > 1 && notes_tips_equal(&before, &theirs)))
            return refusal;
        error_destroy(refusal);
    }
}
