/* What kind of program a command starts. */
#pragma once

#include "ghc-perf/ghc/binary/binary.h"

enum target_kind {
    TARGET_HASKELL,  /* built by GHC, perhaps behind a wrapper script */
    TARGET_NATIVE,   /* in another language */
    TARGET_LAUNCHER, /* starts the program of interest: cabal, env, sh, ... */
    TARGET_SCRIPT,   /* a script that could do anything */
};

struct target {
    enum target_kind kind;
    char *name;       /* the base name of what finally runs */
    char *executable; /* the ELF file of a Haskell or native program; else NULL */
    char *identity;   /* changes when that file is rebuilt, or a script is edited */
    uint64_t size;
    bool wrapped;    /* it is behind a plain wrapper script */
    bool privileged; /* set-user-ID or set-group-ID */
    struct ghc_binary binary;
};

/* Looks at the file PATH, following wrapper scripts. Nothing is run. */
void target_init(struct target *target, const char *path);
void target_deinit(struct target *target);
