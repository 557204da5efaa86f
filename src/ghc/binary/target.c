#include "ghc-perf/ghc/binary/target.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/ghc/binary/wrapper.h"

/* The most wrapper scripts that are followed, one behind another. */
enum { DEEPEST_WRAPPER = 4 };

/*
 * Some launchers are Haskell programs themselves. Their figures must not be taken for those of the
 * program that they start.
 */
static bool is_launcher(const char *name)
{
    static const char *const launchers[] = {
        "cabal",  "stack", "runghc",  "runhaskell", "nix",     "nix-shell", "sh",
        "bash",   "dash",  "zsh",     "env",        "time",    "timeout",   "nice",
        "ionice", "chrt",  "taskset", "numactl",    "setarch", "setsid",    "nohup",
        "stdbuf", "sudo",  "xargs",   "valgrind",   "strace",  "perf",      NULL};
    return one_of(name, launchers) || starts_with(name, "runghc-") || starts_with(name, "cabal-3.");
}

static void inspect_elf(struct target *target, const struct elf_file *file, const char *path)
{
    struct stat status = {0};
    fstat(file->fd, &status);
    ghc_binary_init(&target->binary, file, target->name);
    target->kind = target->binary.haskell ? TARGET_HASKELL : TARGET_NATIVE;
    target->executable = xstrdup(path);
    target->size = (uint64_t)status.st_size;
    bool changes_user = (status.st_mode & S_ISUID) && status.st_uid != getuid();
    bool changes_group = (status.st_mode & S_ISGID) && status.st_gid != getgid();
    target->set_id = status.st_mode & (S_ISUID | S_ISGID);
    target->privileged = changes_user || changes_group;
    target->identity = elf_file_build_id(file);
    if (!target->identity)
        target->identity = xasprintf("%jd bytes, modified %jd.%09ld", (intmax_t)status.st_size,
                                     (intmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

/*
 * Adds the text of the script at PATH to SCRIPTS. If the script is a wrapper, returns the path of
 * the program behind it as ENV sees it, for the caller to free. Otherwise returns NULL.
 */
static char *unwrap(const char *path, const struct process_env *env, struct strbuf *scripts)
{
    AUTO_STRBUF(text);
    bool whole = wrapper_read(path, &text);
    strbuf_add(scripts, strbuf_span(&text));
    if (!whole)
        return NULL;
    AUTO_FREE char *name = wrapper_target(strbuf_span(&text), env);
    char *found = NULL;
    if (!name || failed(process_env_find_program(env, name, &found)))
        return NULL;
    return found;
}

/* Follows wrappers from PATH to the target. SCRIPTS gets the text of the scripts on the way. */
static void follow(struct target *target, const char *path, const struct process_env *env,
                   struct strbuf *scripts)
{
    AUTO_FREE char *current = xstrdup(path);
    for (int depth = 0; current && depth <= DEEPEST_WRAPPER; depth++) {
        free(target->name);
        target->name = xstrdup(path_base(current));
        AUTO(elf_file_close) struct elf_file file = {0};
        AUTO_FREE char *reachable = path_in(env->folder, current);
        bool is_elf = elf_file_open(reachable, &file);
        /*
         * A user's own executable may happen to be called "stack" or "time", so an executable
         * counts as a launcher only if it lies in a bin folder.
         */
        if (is_launcher(target->name) && (!is_elf || strstr(current, "bin/"))) {
            target->kind = TARGET_LAUNCHER;
            return;
        }
        if (is_elf) {
            inspect_elf(target, &file, reachable);
            return;
        }
        free(current);
        current = unwrap(reachable, env, scripts);
    }
}

void target_init(struct target *target, const char *path, const struct process_env *env)
{
    *target = (struct target){.kind = TARGET_SCRIPT};
    AUTO_STRBUF(scripts);
    follow(target, path, env, &scripts);
    if (!scripts.length)
        return;
    target->wrapped = target->executable != NULL;
    AUTO_FREE char *executable_identity = target->identity;
    uint32_t hash = span_hash(strbuf_span(&scripts));
    if (executable_identity)
        target->identity = xasprintf("script %08x, %s", hash, executable_identity);
    else
        target->identity = xasprintf("script %08x", hash);
}

void target_deinit(struct target *target)
{
    free(target->name);
    free(target->executable);
    free(target->identity);
    ghc_binary_deinit(&target->binary);
    *target = (struct target){0};
}
