/*
 * The working folder and the environment variables in which a program is to be started.
 *
 * ghc-perf never changes its own folder or variables for a program's sake. Whatever looks at a file
 * or a variable on the program's behalf goes through the program's process_env instead.
 */
#pragma once

#include "ghc-perf/base/error.h"
#include "ghc-perf/base/strvec.h"

struct process_env {
    char *folder;            /* NULL for our own. It suits the _in functions of file.h. */
    struct strvec variables; /* Each is NAME=VALUE. */
};

/* Starts with a copy of our variables. Unless FOLDER is NULL, PWD is set to it. */
void process_env_init(struct process_env *env, const char *folder);
void process_env_init_copy(struct process_env *env, const struct process_env *original);
void process_env_deinit(struct process_env *env);
/* Changes the working folder, and PWD with it. */
void process_env_move(struct process_env *env, const char *folder);

/* Returns the variable's value, or NULL if it is not set. */
const char *process_env_get(const struct process_env *env, const char *name);
/* Fails if a process could not enter the folder. */
MUST_USE struct error *process_env_check_folder(const struct process_env *env);
/* Finds a program as a shell in ENV would. A relative result is relative to ENV's folder. */
MUST_USE struct error *process_env_find_program(const struct process_env *env, const char *name,
                                                char **path);

/*
 * Puts ENTRY, which is NAME=VALUE, in the place of any entry of that name. The list then owns it.
 */
void variables_set(struct strvec *variables, char *entry);
