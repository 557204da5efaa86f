#include "git/checkout_diff.h"

#include "ghc-perf/base/system/file.h"
#include "ghc-perf/git/uncommitted.h"

/* Appends a text that changes whenever the file or submodule at PATH does. */
static void add_fingerprint(struct strbuf *out, char *path)
{
    if (!path_is_folder(path)) {
        file_fingerprint(out, path);
        return;
    }
    const struct repository submodule = {.top = path};
    failed(GIT(&submodule, out, "rev-parse", "HEAD"));
    failed(GIT(&submodule, out, "diff", "--no-ext-diff", "--no-color", "--binary", "HEAD", "--"));
}

/* stack generates NAME.cabal from a package.yaml beside it, so only the latter is source code. */
static bool is_made_by_hpack(const char *path)
{
    AUTO_FREE char *folder = path_folder(path);
    AUTO_FREE char *package = xasprintf("%s/package.yaml", folder);
    return span_ends(span_of(path), ".cabal") && path_exists(package);
}

struct error *checkout_diff_read(struct checkout_diff *diff, const struct repository *repository,
                                 const char *commit, const struct strvec *outputs,
                                 const struct strvec *hashed_additions)
{
    AUTO_STRBUF(listing);
    AUTO_STRBUF(fingerprints);
    TRY(GIT(repository, &listing, "diff", "--name-status", "-z", "--no-renames",
            "--ignore-submodules=untracked", commit, "--"));
    for (struct span rest = strbuf_span(&listing); rest.length;) {
        const char *status = git_take_field(&rest);
        const char *name = git_take_field(&rest);
        AUTO_FREE char *path = xasprintf("%s/%s", repository->top, name);
        if (strvec_contains(outputs, name) || is_made_by_hpack(path) || file_is_our_output(path))
            continue;
        bool is_added = *status == 'A';
        if (is_added && hashed_additions && !strvec_contains(hashed_additions, name)) {
            strvec_add(&diff->unhashed, name);
            continue;
        }
        if (is_added)
            strvec_add(&diff->added, name);
        if (!diff->example)
            diff->example = xstrdup(name);
        strbuf_printf(&fingerprints, "\n%s", name);
        add_fingerprint(&fingerprints, path);
    }
    if (fingerprints.length)
        diff->hash = xasprintf("%08x", span_hash(strbuf_span(&fingerprints)));
    return NULL;
}

void checkout_diff_deinit(struct checkout_diff *diff)
{
    free(diff->hash);
    free(diff->example);
    strvec_deinit(&diff->added);
    strvec_deinit(&diff->unhashed);
}
