/*
 * Finds out what kind of program a command starts, without running anything.
 *
 * The target is the program that runs in the end. If the command names a wrapper script (see
 * wrapper.h), the target is the program behind it.
 */
#pragma once

#include "ghc-perf/base/system/process_env.h"
#include "ghc-perf/ghc/binary/binary.h"

enum target_kind {
    TARGET_HASKELL,  /* An executable built by GHC. */
    TARGET_NATIVE,   /* An executable in another language. */
    TARGET_LAUNCHER, /* A program that starts the one of interest: cabal, env, sh, ... */
    TARGET_SCRIPT,   /* A script that could do anything. */
};

struct target {
    enum target_kind kind;
    char *name;       /* The target's base name. */
    char *executable; /* The path of a Haskell or native program's ELF file, or else NULL. */
    /*
     * A text that changes when that file is rebuilt, or when a script on the way to it is edited.
     * Results store it as "executable id". It is NULL if there is neither.
     */
    char *identity;
    uint64_t size;   /* The size of the executable, in bytes. */
    bool wrapped;    /* The executable is behind a wrapper script. */
    bool set_id;     /* It is set-user-ID or set-group-ID. */
    bool privileged; /* It is so to a user or group that is not ours. */
    struct ghc_binary binary;
};

/* Looks at the file PATH, and follows wrapper scripts as they would run in ENV. */
void target_init(struct target *target, const char *path, const struct process_env *env);
void target_deinit(struct target *target);
