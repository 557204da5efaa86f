/* What an executable says about the GHC runtime in it, found without running it. */
#pragma once

#include "ghc-perf/linux/elf_file.h"

/* GHC's -rtsopts, which decides what the runtime may be asked. */
enum link_mode { LINK_UNKNOWN, LINK_SOME, LINK_ALL, LINK_NONE, LINK_IGNORE, LINK_IGNORE_ALL };

struct ghc_binary {
    bool haskell;
    bool compiler; /* it is GHC itself */
    bool dynamic;  /* the runtime is a shared library */
    bool forks;    /* may call forkProcess, whose children write reports too */
    enum link_mode mode;
    /* Each of these is NULL where the file does not say. */
    char *version;
    char *way;          /* as +RTS --info names it: rts_v, rts_thr_p, ... */
    char *with_rtsopts; /* flags built in at link time */
};

/* NAME is the file's base name, by which the compiler itself is known. */
void ghc_binary_init(struct ghc_binary *binary, const struct elf_file *file, const char *name);
/* From the name alone of one of GHC's shared libraries, such as libHSbase-4.15.1.0-ghc9.0.2.so. */
void ghc_binary_init_library(struct ghc_binary *binary, const char *name);
void ghc_binary_deinit(struct ghc_binary *binary);
/* Takes the link mode and built-in flags from the text of a .debug-ghc-link-info note. */
void ghc_binary_read_link_info(struct ghc_binary *binary, struct span info);

const char *link_mode_name(enum link_mode mode);
/* Whether WAY has a part such as "debug", "thr" or "p". WAY may be NULL. */
bool ghc_way_has(const char *way, const char *part);
