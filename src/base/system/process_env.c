#include "ghc-perf/base/system/process_env.h"

#include <unistd.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/system/file.h"

void process_env_init(struct process_env *env, const char *folder)
{
    *env = (struct process_env){0};
    strvec_extend(&env->variables, environ);
    if (folder)
        process_env_move(env, folder);
}

void process_env_move(struct process_env *env, const char *folder)
{
    free(env->folder);
    env->folder = xstrdup(folder);
    variables_set(&env->variables, xasprintf("PWD=%s", folder));
}

void process_env_init_copy(struct process_env *env, const struct process_env *original)
{
    *env = (struct process_env){.folder = xstrdup_or_null(original->folder)};
    strvec_extend(&env->variables, original->variables.items);
}

void process_env_deinit(struct process_env *env)
{
    free(TAKE(env->folder));
    strvec_deinit(&env->variables);
}

/* Returns the index of the first entry that is called NAME, or the count if there is none. */
static size_t find_variable(const struct strvec *variables, struct span name)
{
    for (size_t i = 0; i < variables->count; i++) {
        const char *entry = variables->items[i];
        if (strncmp(entry, name.data, name.length) == 0 && entry[name.length] == '=')
            return i;
    }
    return variables->count;
}

const char *process_env_get(const struct process_env *env, const char *name)
{
    size_t index = find_variable(&env->variables, span_of(name));
    if (index == env->variables.count)
        return NULL;
    return env->variables.items[index] + strlen(name) + 1;
}

void variables_set(struct strvec *variables, char *entry)
{
    size_t index = find_variable(variables, span_between(entry, strchrnul(entry, '=')));
    if (index == variables->count) {
        strvec_adopt(variables, entry);
        return;
    }
    free(variables->items[index]);
    variables->items[index] = entry;
}

struct error *process_env_check_folder(const struct process_env *env)
{
    if (!env->folder)
        return NULL;
    /* Looking up "." inside a folder fails for the same reasons as chdir. */
    AUTO_FREE char *inside = path_in(env->folder, ".");
    return path_exists(inside) ? NULL : error_errno("cannot enter %s", env->folder);
}

struct error *process_env_find_program(const struct process_env *env, const char *name, char **path)
{
    return path_find_program_in(env->folder, process_env_get(env, "PATH"), name, path);
}
