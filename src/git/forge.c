#include "ghc-perf/git/forge.h"

char *forge_commit_prefix(const struct repository *repository)
{
    AUTO_FREE char *remote = GIT_VALUE(repository, "remote", "get-url", "origin");
    if (!remote)
        return NULL;
    struct span rest = span_of(remote);
    bool is_web = span_eat(&rest, "https://") || span_eat(&rest, "http://");
    bool is_url = is_web || span_eat(&rest, "ssh://") || span_eat(&rest, "git://");

    /* A user's name and password must not get into a page. */
    const char *at_sign = memrchr(rest.data, '@', strcspn(rest.data, "/"));
    if (at_sign)
        rest = span_of(at_sign + 1);
    /* Only the port of a web address is kept, since any other is not the web server's. */
    struct span host = span_head(rest, strcspn(rest.data, is_web ? "/" : ":/"));
    struct span path = span_of(is_url ? strchrnul(rest.data, '/') : span_end(host));
    if (!host.length || !span_eat(&path, is_url ? "/" : ":") || span_starts(path, "/"))
        return NULL;
    if (span_ends(path, ".git"))
        path.length -= strlen(".git");
    else if (span_ends(path, "/"))
        path.length--;
    return xasprintf("https://%.*s/%.*s/commit/", SPAN_ARG(host), SPAN_ARG(path));
}
