#include "ghc-perf/history/measuring/commit_log.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "ghc-perf/base/system/clock.h"
#include "ghc-perf/base/system/file.h"

char *commit_log_path(const struct repository *repository, const char *id)
{
    return xasprintf("%s/ghc-perf/logs/%s.log", repository->common, id);
}

struct error *commit_log_open(struct commit_log *log, const struct repository *repository,
                              const char *id, const char *env)
{
    AUTO_FREE char *folder = NULL;
    TRY(repository_folder(repository, "logs", &folder));
    AUTO_FREE char *now = clock_timestamp();
    AUTO_FREE char *path = commit_log_path(repository, id);
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (fd < 0)
        return error_errno("cannot write %s", path);
    off_t start = lseek(fd, 0, SEEK_END);
    if (dprintf(fd, "== %s, in %s\n", now, env) < 0)
        return error_errno("cannot write %s", path);
    *log = (struct commit_log){.path = TAKE(path), .fd = fd_take(&fd), .start = start};
    return NULL;
}

void commit_log_close(struct commit_log *log)
{
    if (log->path)
        fd_close(&log->fd);
    free(TAKE(log->path));
}

void commit_log_read_added(const struct commit_log *log, struct strbuf *out)
{
    AUTO_CLOSE int fd = open(log->path, O_RDONLY | O_CLOEXEC);
    if (fd >= 0 && lseek(fd, log->start, SEEK_SET) >= 0)
        fd_read_all(fd, out);
}
