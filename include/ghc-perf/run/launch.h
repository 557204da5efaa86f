/*
 * A launch is all that it takes to start a process: the program, its arguments, its environment
 * variables, its working folder, and the descriptors for its output.
 *
 * All the launches of one command (the program itself, its --prepare, the program under valgrind)
 * start as copies of a base launch, which has no program.
 */
#pragma once

#include "ghc-perf/base/system/process_env.h"

struct launch {
    char *path;              /* What is given to execve. If relative, it starts at env.folder. */
    struct strvec arguments; /* They start with argv[0]. */
    struct process_env env;
    /* The process gets these unless a run redirects its output. The launch does not close them. */
    int stdout_fd, stderr_fd;
};

/* Makes a base launch with our own variables, stdout and stderr. A NULL FOLDER is our own too. */
void launch_init(struct launch *launch, const char *folder);
/* Copies the base launch BASE. */
void launch_init_copy(struct launch *launch, const struct launch *base);
/*
 * Copies BASE, and makes the copy run WORDS. The program is looked for in BASE's PATH and folder.
 */
MUST_USE struct error *launch_init_program(struct launch *launch, const struct launch *base,
                                           char *const *words);
void launch_deinit(struct launch *launch);

/* Returns a path by which we reach a file that the program calls PATH. The caller frees it. */
char *launch_resolve(const struct launch *launch, const char *path);
/*
 * The kernel cannot start a wrapper script that has no #! line. If the program is one, this returns
 * a command for `sh -c` that does the same, which the caller frees. Otherwise it returns NULL.
 */
char *launch_shell_command(const struct launch *launch);

struct target;

/* Finds out what kind of program the launch starts. */
void launch_inspect(const struct launch *launch, struct target *target);
