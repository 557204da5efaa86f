#include "ghc-perf/base/system/scratch.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/folder.h"
#include "ghc-perf/base/system/subprocess.h"

/* The pause lets the spawner end the programs that may still be writing there. */
#define HELPER_SCRIPT "read -r line; sleep 2; chmod -R u+rwx \"$1\"; rm -rf \"$1\""

/* A lock on a folder is not seen by other machines that share it, so each machine has a prefix. */
static char *name_prefix(void)
{
    struct utsname system = {0};
    uname(&system);
    return xasprintf("ghc-perf-%08x.", span_hash(span_of(system.nodename)));
}

static int open_folder(const char *path)
{
    return open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

static void remove_abandoned(const char *parent, const char *prefix)
{
    AUTO_STRVEC(names);
    folder_list(parent, &names);
    for (size_t i = 0; i < names.count; i++) {
        if (!starts_with(names.items[i], prefix))
            continue;
        AUTO_FREE char *path = xasprintf("%s/%s", parent, names.items[i]);
        AUTO_CLOSE int folder = open_folder(path);
        struct stat status;
        bool ours = folder >= 0 && fstat(folder, &status) == 0 && status.st_uid == geteuid();
        if (ours && flock(folder, LOCK_EX | LOCK_NB) == 0)
            folder_remove(path);
    }
}

/* Until it is locked, another ghc-perf may take a new folder for an abandoned one and remove it. */
static struct error *create_locked(struct scratch *scratch, const char *parent, const char *prefix)
{
    for (;;) {
        AUTO_FREE char *name = xasprintf("%s/%sXXXXXX", parent, prefix);
        if (!mkdtemp(name))
            return error_errno("cannot create a folder in %s", parent);
        AUTO_CLOSE int folder = open_folder(name);
        struct error *error = folder < 0 ? error_errno("cannot open %s", name) : NULL;
        flock(folder, LOCK_EX);
        if (!path_exists(name)) {
            error_destroy(error);
            continue;
        }
        if (error) {
            folder_remove(name);
            return error;
        }
        *scratch =
            (struct scratch){.path = path_absolute(name), .lock = fd_take(&folder), .lifeline = -1};
        return NULL;
    }
}

/* Without a helper the folder is only removed later, so a failure here is no error. */
static void start_helper(struct scratch *scratch)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return;
    AUTO_CLOSE int reader = ends[0];
    scratch->lifeline = ends[1];
    char *argv[] = {"/bin/sh", "-c", HELPER_SCRIPT, "ghc-perf-clean-up", scratch->path, NULL};
    if (failed(subprocess_detach(argv, reader, &scratch->helper)))
        scratch->helper = 0;
}

struct error *scratch_create(struct scratch *scratch, const char *parent)
{
    AUTO_FREE char *prefix = name_prefix();
    *scratch = (struct scratch){0};
    remove_abandoned(parent, prefix);
    TRY(create_locked(scratch, parent, prefix));
    start_helper(scratch);
    return NULL;
}

void scratch_remove(struct scratch *scratch)
{
    if (!scratch->path)
        return;
    folder_remove(scratch->path);
    if (scratch->helper) {
        kill(scratch->helper, SIGKILL);
        waitpid(scratch->helper, NULL, 0);
    }
    fd_close(&scratch->lifeline);
    fd_close(&scratch->lock);
    free(scratch->path);
    *scratch = (struct scratch){0};
}
