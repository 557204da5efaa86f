#include "ghc-perf/history/origin.h"

#include <errno.h>

#include "ghc-perf/base/system/clock.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/git/repository.h"

enum { ID_DIGITS = 40, ORDER_DIGITS = 10 };

/* Sets *FIELD to VALUE unless it is set already. VALUE may be NULL; otherwise TEXTS adopts it. */
static void set_default(const char **field, char *value, struct strvec *texts)
{
    if (!value)
        return;
    strvec_adopt(texts, value);
    if (!*field)
        *field = value;
}

/* The current branch if it holds the commit, or else the only branch that does, or else NULL. */
static char *branch_of(const struct repository *repository, const char *id)
{
    AUTO_FREE char *current = GIT_VALUE(repository, "symbolic-ref", "--quiet", "--short", "HEAD");
    if (current && !failed(GIT(repository, NULL, "merge-base", "--is-ancestor", id, "HEAD")))
        return TAKE(current);
    AUTO_FREE char *branches = GIT_VALUE(repository, "for-each-ref", "--format=%(refname:short)",
                                         "--contains", id, "refs/heads");
    bool is_only_one = branches && !strchr(branches, '\n');
    return is_only_one ? TAKE(branches) : NULL;
}

/*
 * The commit's date for Codespeed, which fails on a time zone, or NULL. Codespeed sorts by date, so
 * the number of ANCESTORS, if known, goes in the microseconds and orders the commits of one second.
 */
static char *date_of(const struct repository *repository, const char *id, const char *ancestors)
{
    enum { MICROSECONDS_IN_A_SECOND = 1000000 };
    AUTO_FREE char *time =
        GIT_VALUE(repository, "log", "-1", "--no-show-signature", "--format=%ct", id, "--");
    AUTO_FREE char *stamp = time ? clock_timestamp_of(strtoll(time, NULL, 10)) : NULL;
    if (!stamp)
        return NULL;
    unsigned long count = ancestors ? strtoul(ancestors, NULL, 10) : 0;
    return xasprintf("%.*s.%06lu", (int)strcspn(stamp, "Z"), stamp,
                     count % MICROSECONDS_IN_A_SECOND);
}

static void complete_from_commit(struct origin *origin, const struct repository *repository,
                                 const char *id, struct strvec *texts)
{
    if (!origin->branch)
        set_default(&origin->branch, branch_of(repository, id), texts);
    /* The ID replaces whatever name the user gave the commit. */
    origin->commit = NULL;
    set_default(&origin->commit, xstrndup(id, ID_DIGITS), texts);

    /* LNT sorts orders by the numbers in them, and a commit has more ancestors than its parents. */
    AUTO_FREE char *ancestors = NULL;
    if (!repository->shallow)
        ancestors = GIT_VALUE(repository, "rev-list", "--count", id, "--");
    if (ancestors)
        set_default(&origin->order, xasprintf("%s-%.*s", ancestors, ORDER_DIGITS, id), texts);
    set_default(&origin->date, date_of(repository, id, ancestors), texts);
}

struct error *origin_complete(struct origin *origin, struct strvec *texts)
{
    AUTO_REPOSITORY(repository);
    struct error *error = repository_open(&repository);
    if (error) {
        bool lacks_git = error_has_errno(error, ENOENT);
        if (!error_is(error, ERROR_NO_REPOSITORY) && !lacks_git && !origin->commit)
            return error;
        error_destroy(error);
        return NULL;
    }
    set_default(&origin->project, xstrdup(path_base(repository.top)), texts);

    AUTO_FREE char *id = NULL;
    error = git_resolve(&repository, origin->commit ? origin->commit : "HEAD", &id);
    if (error) {
        if (origin->commit && strspn(origin->commit, "0123456789abcdef") < ID_DIGITS)
            return error_at(error, "--commit");
        error_destroy(error);
        return NULL;
    }
    complete_from_commit(origin, &repository, id, texts);
    return NULL;
}
