#include "ghc/build/links.h"

#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/folder.h"

/* Every build makes its own copies, so a link may lead to no more than this. */
enum { MOST_MEGABYTES = 1000, MOST_FILES = 100000 };
/* The kernel takes a longer chain of links for a cycle. */
enum { LONGEST_CHAIN = 40 };

struct confinement {
    const struct recipe *recipe;
    struct strvec originals, copies; /* What has been copied, and where to, in the same order. */
};

/*
 * Returns where the absolute PATH leads, even if nothing is there yet; or NULL for a cycle. The
 * caller frees it. *FOLLOWED counts the links on the way.
 */
static char *destination_of(const char *path, unsigned *followed)
{
    char *resolved = realpath(path, NULL);
    if (resolved)
        return resolved;
    const char *name = path_base(path);
    AUTO_FREE char *above = xstrndup(path, (size_t)(name - path - 1));
    AUTO_FREE char *parent = destination_of(*above ? above : "/", followed);
    if (!parent || !*name || equal(name, "."))
        return TAKE(parent);
    if (equal(name, "..")) {
        size_t length = (size_t)(path_base(parent) - parent - 1);
        return xstrndup(parent, length ? length : 1);
    }
    AUTO_FREE char *place = xasprintf("%s/%s", equal(parent, "/") ? "" : parent, name);
    char text[PATH_MAX] = {0};
    if (readlink(place, text, sizeof text - 1) < 0)
        return TAKE(place);
    if (++*followed > LONGEST_CHAIN)
        return NULL;
    AUTO_FREE char *next = text[0] == '/' ? xstrdup(text) : xasprintf("%s/%s", parent, text);
    return destination_of(next, followed);
}

/* Root could write to these places, but no build does. For other users, permissions decide. */
static bool is_installed_software(const char *path)
{
    static const char *const places[] = {"/nix/store", "/gnu/store", "/usr",  "/bin",
                                         "/sbin",      "/lib",       "/lib64"};
    if (geteuid() != 0 || path_within(path, "/usr/src") || path_within(path, "/usr/local") ||
        path_within(path, "/usr/home"))
        return false;
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (path_within(path, places[i]))
            return true;
    return false;
}

struct contents {
    bool is_writable; /* At least one of the files or folders is. */
    double megabytes;
    size_t files;
};

static bool is_too_large(const struct contents *contents)
{
    return contents->megabytes > MOST_MEGABYTES || contents->files > MOST_FILES;
}

/* Adds up what is at PATH. It stops once that is known to be both writable and too large. */
static void add_contents(struct contents *contents, const char *path)
{
    struct stat status;
    if ((contents->is_writable && is_too_large(contents)) || lstat(path, &status) != 0)
        return;
    contents->is_writable |= access(path, W_OK) == 0;
    contents->megabytes += (double)status.st_size / 1e6;
    contents->files++;
    AUTO_STRVEC(names);
    if (S_ISDIR(status.st_mode))
        folder_list_all(path, &names);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *inner = xasprintf("%s/%s", path, names.items[i]);
        add_contents(contents, inner);
    }
}

/* The link's folder is a copy, and may be read-only because its original is. */
static struct error *remove_link(const char *link)
{
    AUTO_FREE char *folder = path_folder(link);
    struct stat status;
    if (stat(folder, &status) == 0)
        chmod(folder, status.st_mode | S_IWUSR);
    return unlink(link) == 0 ? NULL : error_errno("cannot remove %s", link);
}

static struct error *point_link(const char *link, const char *target)
{
    TRY(remove_link(link));
    return symlink(target, link) == 0 ? NULL : error_errno("cannot create %s", link);
}

/* Returns the place in the copies that stands for PATH, or NULL. The caller frees it. */
static char *copy_of(const struct confinement *confinement, const char *path)
{
    for (size_t i = 0; i < confinement->originals.count; i++) {
        const char *rest = path_within(path, confinement->originals.items[i]);
        if (rest)
            return xasprintf("%s%s", confinement->copies.items[i], rest);
    }
    return NULL;
}

/*
 * A part of TARGET may have been copied for an earlier link. A build must see one file by both
 * ways, so that link now leads into COPY. The first copy is the working folder's, which stays.
 */
static struct error *merge_earlier_copies(const struct confinement *confinement, const char *copy,
                                          const char *target)
{
    for (size_t i = 1; i < confinement->originals.count; i++) {
        char *earlier = confinement->copies.items[i];
        const char *rest = path_within(confinement->originals.items[i], target);
        if (!rest || path_within(copy, earlier))
            continue;
        AUTO_FREE char *place = xasprintf("%s%s", copy, rest);
        char *rm[] = {"rm", "-rf", "--", earlier, NULL};
        TRY(confinement->recipe->run(confinement->recipe->data, rm, NULL));
        if (symlink(place, earlier) != 0)
            return error_errno("cannot create %s", earlier);
    }
    return NULL;
}

/* Puts a copy of TARGET in the place of LINK, unless a build could not change TARGET. */
static struct error *replace_link(struct confinement *confinement, char *link, char *target)
{
    struct stat status;
    /* A write through a dangling link would create its target. Now it creates a file here. */
    if (stat(target, &status) != 0)
        return remove_link(link);
    bool is_device = !S_ISDIR(status.st_mode) && !S_ISREG(status.st_mode);
    if (is_device || is_installed_software(target))
        return point_link(link, target);
    if (path_within(link, target) || equal(target, "/"))
        return error_new("it leads to %s, which holds TMPDIR and so cannot be copied there",
                         target);
    struct contents contents = {0};
    add_contents(&contents, target);
    if (!contents.is_writable)
        return point_link(link, target);
    if (is_too_large(&contents))
        return error_new("it leads to %s, which a build could write to, and which is too large to "
                         "copy (over %d MB or %d files); move the link away, or narrow it",
                         target, MOST_MEGABYTES, MOST_FILES);
    TRY(remove_link(link));
    char *cp[] = {"cp", "-a", "--reflink=auto", "--", target, link, NULL};
    TRY(confinement->recipe->run(confinement->recipe->data, cp, NULL));
    TRY(merge_earlier_copies(confinement, link, target));
    strvec_add(&confinement->originals, target);
    strvec_add(&confinement->copies, link);
    return NULL;
}

static struct error *confine_link(struct confinement *confinement, const char *original, char *link)
{
    AUTO_FREE char *target = destination_of(original, &(unsigned){0});
    if (!target)
        return point_link(link, path_base(link));
    AUTO_FREE char *copied = copy_of(confinement, target);
    if (!copied)
        return replace_link(confinement, link, target);
    AUTO_FREE char *present = destination_of(link, &(unsigned){0});
    return equal_or_null(present, copied) ? NULL : point_link(link, copied);
}

static struct error *confine_folder(struct confinement *confinement, const char *original,
                                    const char *copy)
{
    AUTO_STRVEC(names);
    folder_list_all(copy, &names);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *from = xasprintf("%s/%s", original, names.items[i]);
        AUTO_FREE char *to = xasprintf("%s/%s", copy, names.items[i]);
        struct stat status;
        if (lstat(to, &status) != 0)
            return error_errno("cannot read %s", to);
        if (S_ISDIR(status.st_mode))
            TRY(confine_folder(confinement, from, to));
        else if (S_ISLNK(status.st_mode))
            TRY(error_at(confine_link(confinement, from, to), "the link %s", from));
    }
    return NULL;
}

static void confinement_deinit(struct confinement *confinement)
{
    strvec_deinit(&confinement->originals);
    strvec_deinit(&confinement->copies);
}

struct error *links_confine(const struct recipe *recipe, const char *original, const char *copy)
{
    AUTO(confinement_deinit) struct confinement confinement = {.recipe = recipe};
    strvec_add(&confinement.originals, original);
    strvec_add(&confinement.copies, copy);
    /* The lists grow on the way, since what is copied for a link may hold links too. */
    for (size_t i = 0; i < confinement.copies.count; i++)
        TRY(confine_folder(&confinement, confinement.originals.items[i],
                           confinement.copies.items[i]));
    return NULL;
}
