#include "ghc-perf/run/launch.h"

#include <unistd.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/ghc/binary/target.h"
#include "ghc-perf/ghc/binary/wrapper.h"

void launch_init(struct launch *launch, const char *folder)
{
    *launch = (struct launch){.stdout_fd = STDOUT_FILENO, .stderr_fd = STDERR_FILENO};
    process_env_init(&launch->env, folder);
}

void launch_init_copy(struct launch *launch, const struct launch *base)
{
    *launch = (struct launch){.stdout_fd = base->stdout_fd, .stderr_fd = base->stderr_fd};
    process_env_init_copy(&launch->env, &base->env);
}

struct error *launch_init_program(struct launch *launch, const struct launch *base,
                                  char *const *words)
{
    *launch = (struct launch){0};
    char *path;
    TRY(process_env_find_program(&base->env, words[0], &path));
    launch_init_copy(launch, base);
    launch->path = path;
    strvec_extend(&launch->arguments, words);
    return NULL;
}

void launch_deinit(struct launch *launch)
{
    free(launch->path);
    strvec_deinit(&launch->arguments);
    process_env_deinit(&launch->env);
    *launch = (struct launch){0};
}

char *launch_resolve(const struct launch *launch, const char *path)
{
    return path_in(launch->env.folder, path);
}

char *launch_shell_command(const struct launch *launch)
{
    return wrapper_shell_command(launch->path, &launch->env);
}

void launch_inspect(const struct launch *launch, struct target *target)
{
    target_init(target, launch->path, &launch->env);
}
