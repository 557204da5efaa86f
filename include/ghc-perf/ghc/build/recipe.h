/* Knows which commands of ghc and cabal build a source (source.h). The caller runs them. */
#pragma once

#include "ghc-perf/base/strbuf.h"
#include "ghc-perf/base/system/process_env.h"
#include "ghc-perf/ghc/build/source.h"

struct recipe {
    const char *source; /* The first word of the user's command. */
    const char *ghc;    /* The value of --ghc, or NULL. */
    /* The program gets the flags that name its code, and leave the optimised code as it is. */
    bool for_profile;
    bool verbose; /* The tools may show their progress. */
    struct process_env
        *env; /* Where the tools run. It gets the variables that the program needs. */
    /* Runs a tool. Its stdout is added to OUT, or shown to the user if that is NULL. */
    struct error *(*run)(void *data, char *const *words, struct strbuf *out);
    void *data;
    const struct warner *warner;
};

struct built_program {
    char *path;
    char *description; /* The tool and the flags that decide its code. Results store this. */
};

/* Builds the source, in a folder of the user's cache. */
MUST_USE struct error *recipe_build(const struct recipe *recipe, struct built_program *built);
void built_program_deinit(struct built_program *built);
