#include "ghc-perf/base/system/subprocess.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/signals.h"

/* Makes a nameless file that holds CONTENTS, and that is ready to be read from its start. */
static struct error *create_file_of(struct span contents, int *fd)
{
    AUTO_CLOSE int file = memfd_create("ghc-perf", MFD_CLOEXEC);
    if (file < 0)
        TRY(file_create_scratch(&file));
    if (!fd_write_all(file, contents) || lseek(file, 0, SEEK_SET) != 0)
        return error_errno("cannot write a temporary file");
    *fd = fd_take(&file);
    return NULL;
}

/* In a session of its own, a process is out of reach of signals to our process group. */
static struct error *start(char *const *argv, char *const *variables, const int streams[3],
                           bool own_session, pid_t *pid)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSIGMASK | (own_session ? POSIX_SPAWN_SETSID : 0));
    posix_spawn_file_actions_init(&actions);
    for (int fd = 0; fd < 3; fd++)
        posix_spawn_file_actions_adddup2(&actions, streams[fd], fd);
    signals_keep_children();
    int code = posix_spawnp(pid, argv[0], &actions, &attributes, argv, variables);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    errno = code;
    return code ? error_errno("cannot run %s", argv[0]) : NULL;
}

static struct error *open_process(char *const *argv, char *const *variables, struct span input,
                                  bool own_session, struct subprocess *process)
{
    AUTO_CLOSE int stdin_file = -1;
    AUTO_CLOSE int stderr_file = -1;
    int ends[2];
    TRY(create_file_of(input, &stdin_file));
    TRY(create_file_of(span_of(""), &stderr_file));
    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_errno("cannot create a pipe");
    AUTO_CLOSE int reader = ends[0];
    AUTO_CLOSE int writer = ends[1];
    pid_t pid;
    TRY(start(argv, variables, (int[]){stdin_file, writer, stderr_file}, own_session, &pid));
    *process = (struct subprocess){.name = argv[0],
                                   .pid = pid,
                                   .output = fdopen(fd_take(&reader), "r"),
                                   .stderr_file = fd_take(&stderr_file)};
    if (!process->output)
        out_of_memory();
    return NULL;
}

struct error *subprocess_open(char *const *argv, struct span input, struct subprocess *process)
{
    return open_process(argv, environ, input, false, process);
}

struct error *subprocess_complete(char *const *argv, struct span input)
{
    AUTO_STRBUF(unwanted);
    struct subprocess process = {0};
    TRY(open_process(argv, environ, input, true, &process));
    fd_read_all(fileno(process.output), &unwanted);
    return subprocess_close(&process);
}

struct error *subprocess_detach(char *const *argv, int input, pid_t *pid)
{
    AUTO_CLOSE int nowhere = -1;
    TRY(file_open("/dev/null", O_WRONLY, &nowhere));
    return start(argv, environ, (int[]){input, nowhere, nowhere}, true, pid);
}

/*
 * Joins the lines of a program's stderr. The cause may be on any of them: git gives a server's
 * reason before its own, and its advice after. Only git's hints are left out, as they are meant for
 * people who run git themselves.
 */
static char *stderr_as_one_line(struct span text)
{
    enum { LONGEST = 1000 };
    struct strbuf joined = {0};
    if (text.length > LONGEST) {
        text = span_skip(text, text.length - LONGEST);
        strbuf_puts(&joined, "...");
    }
    for (struct span line; span_line(&text, &line);) {
        line = span_trim(line);
        if (!span_eat(&line, "fatal: "))
            span_eat(&line, "error: ");
        if (!line.length || span_starts(line, "hint:") || span_is(line, "remote:"))
            continue;
        if (joined.length)
            strbuf_puts(&joined, strchr(".:,", joined.data[joined.length - 1]) ? " " : "; ");
        strbuf_add(&joined, line);
    }
    return strbuf_take(&joined);
}

struct error *subprocess_close(struct subprocess *process)
{
    int status = 0;
    if (!process->output)
        return NULL;
    AUTO_CLOSE int stderr_file = process->stderr_file;
    AUTO_STRBUF(text);
    fclose(TAKE(process->output));
    waitpid(process->pid, &status, 0);
    if (!status)
        return NULL;
    if (lseek(stderr_file, 0, SEEK_SET) == 0)
        fd_read_all(stderr_file, &text);
    AUTO_FREE char *words = stderr_as_one_line(strbuf_span(&text));
    struct error *error = error_new("%s failed%s%s", process->name, *words ? ": " : "", words);
    error->kind = ERROR_HELPER_FAILED;
    error->exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
    return error;
}

struct error *subprocess_capture_with(char *const *argv, char *const *variables, struct span input,
                                      struct strbuf *out)
{
    struct subprocess process = {0};
    TRY(open_process(argv, variables, input, false, &process));
    fd_read_all(fileno(process.output), out);
    return subprocess_close(&process);
}

struct error *subprocess_capture(char *const *argv, struct span input, struct strbuf *out)
{
    return subprocess_capture_with(argv, environ, input, out);
}
