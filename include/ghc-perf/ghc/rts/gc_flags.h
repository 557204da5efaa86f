/*
 * The flags of GHC's garbage collector: which of them a runtime takes, which go together, and how
 * they are built into a program. It follows rts/RtsFlags.c of GHC 8.10 to 9.10.
 */
#pragma once

#include "ghc-perf/ghc/binary/binary.h"

/* The runtime answers this flag without entering the program's main function. */
#define RTS_INFO_FLAG "--info"
#define NONMOVING_FLAG "--nonmoving-gc"

enum gc_setting {
    GC_NURSERY,        /* -A */
    GC_FACTOR,         /* -F */
    GC_COLLECTOR,      /* -c, --nonmoving-gc and --copying-gc */
    GC_CHUNKS,         /* -n */
    GC_PARALLEL,       /* -qg */
    GC_LOAD_BALANCING, /* -qb */
    GC_THREADS,        /* -qn */
    GC_IDLE,           /* -I */
    GC_SETTINGS,
};

enum { GC_FLAG_SIZE = 24 };

/* The flag that is added for each setting, or "" to leave it as it is. */
struct gc_choice {
    char flags[GC_SETTINGS][GC_FLAG_SIZE];
};

/* A program's runtime before any flag is added. */
struct gc_runtime {
    unsigned release; /* See ghc_release_of. */
    bool threaded;
    bool knows_built_in;   /* If not, `flags` may lack those of -with-rtsopts. */
    struct strvec flags;   /* Those in force. The built-in ones come first. */
    size_t built_in_count; /* How many of those come first, and are built in. */
    unsigned capabilities; /* The caller may correct it from the runtime's report. */
};

/* INFO is the answer to RTS_INFO_FLAG. GIVEN holds the user's own flags, or is NULL. */
void gc_runtime_init(struct gc_runtime *runtime, const struct ghc_binary *binary, struct span info,
                     const char *given);
void gc_runtime_deinit(struct gc_runtime *runtime);

/* These three give what is in force under CHOICE. The nursery is that of each capability. */
double gc_nursery_bytes(const struct gc_runtime *runtime, const struct gc_choice *choice);
double gc_factor(const struct gc_runtime *runtime, const struct gc_choice *choice);
bool gc_is_nonmoving(const struct gc_runtime *runtime, const struct gc_choice *choice);

/*
 * Each of these returns CHOICE with one setting changed. A flag that the runtime has already is
 * left out, and so are those that the change leaves without effect.
 */
struct gc_choice gc_choose(const struct gc_runtime *runtime, struct gc_choice choice,
                           enum gc_setting setting, const char *flag);
struct gc_choice gc_choose_nursery(const struct gc_runtime *runtime, struct gc_choice choice,
                                   double bytes);
/*
 * Adds the flags of SETTING that the runtime takes beside the rest of CHOICE, and that can have an
 * effect there. SETTING is not GC_NURSERY, which takes any size.
 */
void gc_list_flags(const struct gc_runtime *runtime, const struct gc_choice *choice,
                   enum gc_setting setting, struct strvec *flags);

/* Adds the flags of CHOICE to FLAGS. */
void gc_choice_list(const struct gc_choice *choice, struct strvec *flags);
/*
 * Returns GHC's argument that builds CHOICE into the program, for the caller to free. GHC obeys
 * only its last -with-rtsopts, so this holds the runtime's other flags too.
 */
char *gc_with_rtsopts(const struct gc_runtime *runtime, const struct gc_choice *choice);
