#include "ghc-perf/history/origin.h"

#include <errno.h>

#include "ghc-perf/base/system/clock.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/git/repository.h"

enum { ID_DIGITS = 40, ORDER_DIGITS = 10 };

/* Takes VALUE, which may be NULL, over. */
static void fill(const char **field, char *value, struct strvec *texts)
{
    if (value)
        strvec_adopt(texts, value);
    *field = *field ? *field : value;
}

/* The current branch if it holds the commit; else the only one that does, or NULL. */
static char *branch_of(const struct repository *repository, const char *id)
{
    AUTO_FREE char *current = GIT_VALUE(repository, "symbolic-ref", "--quiet", "--short", "HEAD");
    if (current && !failed(GIT(repository, NULL, "merge-base", "--is-ancestor", id, "HEAD")))
        return TAKE(current);
    AUTO_FREE char *holders = GIT_VALUE(repository, "for-each-ref", "--format=%(refname:short)",
                                        "--contains", id, "refs/heads");
    return holders && !strchr(holders, '\n') ? TAKE(holders) : NULL;
}

struct error *origin_complete(struct origin *origin, struct strvec *texts)
{
    AUTO_REPOSITORY(repository);
    AUTO_FREE char *id = NULL;
    struct error *error = repository_open(&repository);
    bool lacks_git = error_has_errno(error, ENOENT);
    if (error && !error_is(error, ERROR_NO_REPOSITORY) && !lacks_git && !origin->commit)
        return error;
    if (failed(error))
        return NULL;
    fill(&origin->project, xstrdup(path_base(repository.top)), texts);
    struct error *unknown = git_resolve(&repository, origin->commit ? origin->commit : "HEAD", &id);
    if (unknown && origin->commit && strspn(origin->commit, "0123456789abcdef") < ID_DIGITS)
        return error_at(unknown, "--commit");
    if (failed(unknown))
        return NULL;
    if (!origin->branch)
        fill(&origin->branch, branch_of(&repository, id), texts);
    origin->commit = NULL;
    fill(&origin->commit, xstrndup(id, ID_DIGITS), texts);
    /* LNT sorts orders by their runs of digits, and a commit has more ancestors than its parents.
     */
    AUTO_FREE char *count =
        repository.shallow ? NULL : GIT_VALUE(&repository, "rev-list", "--count", id, "--");
    fill(&origin->order, count ? xasprintf("%s-%.*s", count, ORDER_DIGITS, id) : NULL, texts);
    AUTO_FREE char *time =
        GIT_VALUE(&repository, "log", "-1", "--no-show-signature", "--format=%ct", id, "--");
    AUTO_FREE char *stamp = time ? clock_timestamp_of(strtoll(time, NULL, 10)) : NULL;
    /* Codespeed fails on a zone. It sorts by date, so the count orders the commits of one second.
     */
    fill(&origin->date,
         stamp ? xasprintf("%.*s.%06lu", (int)strcspn(stamp, "Z"), stamp,
                           count ? strtoul(count, NULL, 10) % 1000000 : 0)
               : NULL,
         texts);
    return NULL;
}
