/*
 * What an executable says about the GHC runtime in it, found without running it.
 *
 * A way is a variant of the runtime, such as the threaded or the profiling one. The link mode is
 * the value of GHC's -rtsopts, which decides which RTS flags the program accepts, and from where.
 */
#pragma once

#include "ghc-perf/ghc/harness/harness.h"
#include "ghc-perf/linux/elf_file.h"

enum link_mode {
    LINK_UNKNOWN,
    LINK_SOME,       /* GHC's default: only a few harmless flags are accepted. */
    LINK_ALL,        /* Every flag is accepted. */
    LINK_NONE,       /* Flags are refused. */
    LINK_IGNORE,     /* +RTS is an ordinary argument, but GHCRTS is read. */
    LINK_IGNORE_ALL, /* +RTS is an ordinary argument, and GHCRTS is not read. */
};

struct ghc_binary {
    bool haskell;  /* It has GHC's runtime. If not, the other fields are all zero. */
    bool compiler; /* It is GHC itself. */
    bool dynamic;  /* The runtime is a shared library. */
    bool forks;    /* It may call forkProcess, whose children write reports too. */
    enum link_mode mode;
    const struct harness *harness; /* The library of benchmarks that it uses, or NULL. */
    /* Each of these is NULL if the file does not say. */
    char *version;      /* GHC's version, such as "9.6.6". */
    char *way;          /* The way, as +RTS --info names it: rts_v, rts_thr_p, ... */
    char *with_rtsopts; /* The RTS flags that were built in when it was linked. */
};

/* NAME is the file's base name, by which the compiler itself is recognised. */
void ghc_binary_init(struct ghc_binary *binary, const struct elf_file *file, const char *name);
/*
 * Fills in what follows from the name alone of one of GHC's shared libraries, such as
 * libHSbase-4.15.1.0-ghc9.0.2.so.
 */
void ghc_binary_init_library(struct ghc_binary *binary, const char *name);
void ghc_binary_deinit(struct ghc_binary *binary);
/* Sets the link mode and the built-in flags from the text of a .debug-ghc-link-info note. */
void ghc_binary_read_link_info(struct ghc_binary *binary, struct span info);

/* These two tell from the base NAME of a shared library whether GHC built it. */
bool is_haskell_library(const char *name);
bool is_runtime_library(const char *name);

/* Names MODE as -rtsopts does. Results store this as "link mode". */
const char *link_mode_name(enum link_mode mode);
/* Whether the name WAY has a part such as "debug", "thr" or "p". WAY may be NULL. */
bool ghc_way_has(const char *way, const char *part);
