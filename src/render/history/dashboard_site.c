#include "ghc-perf/render/dashboard_site.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "ghc-perf/base/random.h"
#include "ghc-perf/base/system/atomic_file.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/folder.h"

#define DATA_PREFIX "ghc-perf-data-"

char *dashboard_site_page(const char *site)
{
    return xasprintf("%s/index.html", site);
}

static struct error *write_part(void *folder, const char *name, struct span text)
{
    AUTO_FREE char *path = xasprintf("%s/%s.js", (const char *)folder, name);
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0 || !fd_write_all(fd, text))
        return error_errno("cannot write %s", path);
    return NULL;
}

static void remove_old_data(const char *site, const char *kept)
{
    AUTO_STRVEC(names);
    folder_list(site, &names);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *path = xasprintf("%s/%s", site, names.items[i]);
        if (starts_with(names.items[i], DATA_PREFIX) && !equal(names.items[i], kept))
            folder_remove(path);
    }
}

/* The data goes in a new folder and the page comes last, so that the site is whole at all times. */
struct error *dashboard_site_write(const struct dashboard *dashboard, const char *site)
{
    AUTO_FREE char *unique = random_id();
    AUTO_FREE char *name = xasprintf(DATA_PREFIX "%s", unique);
    AUTO_FREE char *folder = xasprintf("%s/%s", site, name);
    AUTO_FREE char *index = dashboard_site_page(site);
    AUTO_STRBUF(page);
    if (mkdir(site, 0777) != 0 && errno != EEXIST)
        return error_errno("cannot create %s", site);
    /* Two writers take turns, since each removes every data folder but its own. */
    AUTO_CLOSE int lock = open(site, O_RDONLY | O_CLOEXEC);
    flock(lock, LOCK_EX);
    if (mkdir(folder, 0777) != 0)
        return error_errno("cannot write in %s", site);
    struct error *error = dashboard_render(&page, dashboard, name, write_part, folder);
    if (!error)
        error = atomic_file_write(index, strbuf_span(&page));
    if (error)
        folder_remove(folder);
    else
        remove_old_data(site, name);
    return error;
}
