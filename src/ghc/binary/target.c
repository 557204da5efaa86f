#include "ghc-perf/ghc/binary/target.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/ghc/binary/wrapper.h"

enum { DEEPEST_WRAPPER = 4 };

/* Some of these are Haskell programs, whose own figures must not pass for those of what they run.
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
    target->privileged = ((status.st_mode & S_ISUID) && status.st_uid != getuid()) ||
                         ((status.st_mode & S_ISGID) && status.st_gid != getgid());
    target->identity = elf_file_build_id(file);
    if (!target->identity)
        target->identity = xasprintf("%jd bytes, modified %jd.%09ld", (intmax_t)status.st_size,
                                     (intmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

/* The path of the program behind the wrapper script at PATH, or NULL. */
static char *unwrap(const char *path, struct strbuf *scripts)
{
    AUTO_STRBUF(text);
    bool whole = wrapper_read(path, &text);
    strbuf_add(scripts, strbuf_span(&text));
    AUTO_FREE char *name = whole ? wrapper_target(strbuf_span(&text)) : NULL;
    char *found = NULL;
    return !name || failed(path_find_program(name, &found)) ? NULL : found;
}

/* SCRIPTS gets the text of the scripts on the way. */
static void follow(struct target *target, const char *path, struct strbuf *scripts)
{
    AUTO_FREE char *current = xstrdup(path);
    for (int depth = 0; current && depth <= DEEPEST_WRAPPER; depth++) {
        free(target->name);
        target->name = xstrdup(path_base(current));
        AUTO(elf_file_close) struct elf_file file = {0};
        bool is_elf = elf_file_open(current, &file);
        /* A user's own program may happen to be called "stack" or "time"; it is not in a bin
         * folder. */
        if (is_launcher(target->name) && (!is_elf || strstr(current, "bin/"))) {
            target->kind = TARGET_LAUNCHER;
            return;
        }
        if (is_elf) {
            inspect_elf(target, &file, current);
            return;
        }
        AUTO_FREE char *script = current;
        current = unwrap(script, scripts);
    }
}

void target_init(struct target *target, const char *path)
{
    *target = (struct target){.kind = TARGET_SCRIPT};
    AUTO_STRBUF(scripts);
    follow(target, path, &scripts);
    if (!scripts.length)
        return;
    target->wrapped = target->executable != NULL;
    AUTO_FREE char *inner = target->identity;
    target->identity = xasprintf("script %08x%s%s", span_hash(strbuf_span(&scripts)),
                                 inner ? ", " : "", inner ? inner : "");
}

void target_deinit(struct target *target)
{
    free(target->name);
    free(target->executable);
    free(target->identity);
    ghc_binary_deinit(&target->binary);
    *target = (struct target){0};
}
