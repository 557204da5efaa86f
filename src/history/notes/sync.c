#include "ghc-perf/history/notes/sync.h"

#include <unistd.h>

#include "ghc-perf/base/random.h"
#include "history/notes/ref_merge.h"
#include "history/notes/store.h"

enum { MOST_PUSHES = 12, SHORTEST_PAUSE_US = 250000 };

const char *remote_title(const char *remote)
{
    const char *user_end = strrchr(remote, '@');
    return user_end ? user_end + 1 : remote;
}

static struct error *read_remote_tips(const struct repository *repository, const char *remote,
                                      struct notes_tips *tips)
{
    AUTO_STRBUF(listing);
    TRY(GIT(repository, &listing, "ls-remote", "--", remote, NOTES_WHOLE, NOTES_LINES));
    /* Each line is an ID, a tab and a ref. git also lists refs whose names merely end like ours. */
    for (struct span rest = strbuf_span(&listing), line; span_line(&rest, &line);) {
        struct span id;
        struct span ref = line;
        if (!span_split(&ref, "\t", &id) || !ref.data)
            continue;
        for (size_t kind = 0; kind < NOTES_KINDS; kind++)
            if (span_is(ref, notes_refs[kind]) && !tips->of[kind])
                tips->of[kind] = span_dup(id);
    }
    return NULL;
}

/* Fills THEIRS, which is empty, with the remote's tips, and fetches their objects. No ref moves. */
static struct error *fetch(const struct repository *repository, const char *remote,
                           struct notes_tips *theirs)
{
    AUTO_NOTES_TIPS(ours);
    AUTO_STRVEC(refs);
    TRY(read_remote_tips(repository, remote, theirs));
    notes_tips_read(&ours, repository);
    for (size_t kind = 0; kind < NOTES_KINDS; kind++)
        if (theirs->of[kind] && !equal_or_null(theirs->of[kind], ours.of[kind]))
            strvec_add(&refs, notes_refs[kind]);
    if (!refs.count)
        return NULL;

    /* Without the empty --refmap, the user's fetch rules could overwrite our notes. */
    AUTO_STRVEC(args);
    strvec_extend(&args, (char *[]){"fetch", "--quiet", "--no-tags", "--no-prune",
                                    "--no-recurse-submodules", "--no-write-fetch-head",
                                    "--refmap=", NULL});
    /* The merge needs the notes' whole history. --unshallow would fetch that of the code too. */
    if (repository->shallow)
        strvec_add(&args, "--depth=1000000000");
    strvec_extend(&args, (char *[]){"--", (char *)remote, NULL});
    strvec_extend(&args, refs.items);
    return git_run_list(repository, &args, NULL);
}

/*
 * Adds options that override two settings of a configured remote. A push to a mirror would send
 * every ref. And if a fetch rule covers the notes, git would reset our own refs to what it has
 * pushed, which would undo whatever another writer has added meanwhile.
 */
static void override_remote_settings(const struct repository *repository, const char *remote,
                                     struct strvec *args)
{
    AUTO_FREE char *key = xasprintf("remote.%s.url", remote);
    AUTO_FREE char *url = GIT_VALUE(repository, "config", "--get", key);
    if (!url)
        return;
    strvec_add(args, "-c");
    strvec_adopt(args, xasprintf("remote.%s.mirror=false", remote));
    strvec_add(args, "-c");
    strvec_adopt(args, xasprintf("remote.%s.fetch=^refs/notes/*", remote));
}

/* The options override each setting of the user's that would send more than the two refs. */
static struct error *push_tips(const struct repository *repository, const char *remote,
                               const struct notes_tips *tips)
{
    AUTO_STRVEC(args);
    override_remote_settings(repository, remote, &args);
    strvec_extend(&args, (char *[]){"push", "--quiet", "--atomic", "--no-follow-tags",
                                    "--recurse-submodules=no", "--", (char *)remote, NULL});
    for (size_t kind = 0; kind < NOTES_KINDS; kind++)
        if (tips->of[kind])
            strvec_adopt(&args, xasprintf("%s:%s", tips->of[kind], notes_refs[kind]));
    return error_at(git_run_list(repository, &args, NULL), "pushing to %s", remote_title(remote));
}

/* Release 0.1.0 merged through refs of its own, and a repository may still have some of them. */
static void remove_obsolete_refs(const struct repository *repository)
{
    AUTO_STRBUF(commands);
    failed(GIT(repository, &commands, "for-each-ref", "--format=delete %(refname)",
               NOTES_WHOLE "-fetched", NOTES_WHOLE "-merged", NOTES_WHOLE "-base",
               NOTES_WHOLE "-staging"));
    if (commands.length)
        failed(git_update_refs(repository, "ghc-perf", strbuf_span(&commands)));
}

/* Merges THEIRS into our refs, and sets MERGED to their new tips. */
static struct error *merge_into_ours(const struct repository *repository,
                                     const struct notes_tips *theirs, struct notes_tips *merged,
                                     struct merge_counts *totals)
{
    AUTO(store_close) struct store store = {0};
    TRY(store_open(&store, repository));
    remove_obsolete_refs(repository);
    struct merge_counts counts = {0};
    bool lost_race;
    do {
        AUTO_NOTES_TIPS(ours);
        notes_tips_read(&ours, repository);
        notes_tips_deinit(merged);
        TRY(notes_merge(repository, &ours, theirs, merged, &counts));
        TRY(store_move(&store, &ours, merged, &lost_race));
    } while (lost_race);
    /* Each merge changes our refs, but only the last one reaches the remote. */
    totals->received += counts.received;
    totals->sent = counts.sent;
    return NULL;
}

/*
 * A push is refused if another machine's came between our fetch and it. This fetches THEIRS again
 * after the refusal of push number ATTEMPT, and tells whether another push is worth trying. The
 * first is always repeated, and later ones only if the remote has changed.
 */
static bool prepare_retry(const struct repository *repository, const char *remote, int attempt,
                          struct notes_tips *theirs)
{
    if (attempt == MOST_PUSHES)
        return false;
    /* The pause is random, so that machines that collided once do not collide again. */
    usleep((useconds_t)(SHORTEST_PAUSE_US + random_bits() % SHORTEST_PAUSE_US));
    AUTO(notes_tips_deinit) struct notes_tips before = *theirs;
    *theirs = (struct notes_tips){0};
    if (failed(fetch(repository, remote, theirs)))
        return false;
    return attempt == 1 || !notes_tips_equal(&before, theirs);
}

struct error *notes_sync(const struct repository *repository, const char *remote, bool push,
                         struct merge_counts *counts)
{
    AUTO_NOTES_TIPS(theirs);
    *counts = (struct merge_counts){0};
    TRY(error_at(fetch(repository, remote, &theirs), "fetching from %s", remote_title(remote)));
    for (int attempt = 1;; attempt++) {
        AUTO_NOTES_TIPS(merged);
        TRY(merge_into_ours(repository, &theirs, &merged, counts));
        if (!push || notes_tips_equal(&merged, &theirs))
            return NULL;
        /* The store must not be locked during the push, as the user's hook may run ghc-perf. */
        struct error *error = push_tips(repository, remote, &merged);
        if (!error || !prepare_retry(repository, remote, attempt, &theirs))
            return error;
        error_destroy(error);
    }
}
