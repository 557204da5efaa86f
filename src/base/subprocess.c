#include "ghc-perf/base/subprocess.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ghc-perf/base/file.h"

static struct error *start(char *const *argv, int output, pid_t *pid)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    int code = posix_spawnp(pid, argv[0], &actions, NULL, argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    errno = code;
    return code ? error_errno("cannot run %s", argv[0]) : NULL;
}

struct error *subprocess_capture(char *const *argv, struct strbuf *out)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_errno("cannot create a pipe");
    AUTO_CLOSE int reader = ends[0];
    AUTO_CLOSE int writer = ends[1];
    pid_t pid;
    TRY(start(argv, writer, &pid));
    fd_close(&writer);
    fd_read_all(reader, out);
    int status = 0;
    waitpid(pid, &status, 0);
    return status ? error_new("%s failed", argv[0]) : NULL;
}
