/* Knows which commands of ghc and cabal build a source (source.h). The caller runs them. */
#pragma once

#include "ghc-perf/base/strbuf.h"
#include "ghc-perf/base/system/process_env.h"
#include "ghc-perf/ghc/build/source.h"

/* The word of a build command that stands for the flags of a trial. */
#define FLAGS_PLACEHOLDER "{flags}"

/* A trial builds a program from scratch with further flags, and leaves the cache alone. */
struct build_trial {
    const char *folder; /* An empty folder, which gets all that is built. */
    char *const *flags; /* They overrule all others, and apply to the user's own modules only. */
    /*
     * A shell command that holds FLAGS_PLACEHOLDER, or NULL. It takes the place of ghc and cabal,
     * and runs in a copy of the working folder. The recipe's source is then the program it builds.
     */
    const char *command;
    const char *compiler; /* That of an earlier trial, which saves asking cabal; or NULL. */
};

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
    const struct build_trial *trial; /* NULL for an ordinary build. */
};

struct built_program {
    char *path;
    char *description; /* The tool and the flags that decide its code. Results store this. */
    char *compiler;    /* The program that a trial's flags were meant for. */
    /* The folder in which `cabal bench` would run it, if that is not the working one; or NULL. */
    char *usual_folder;
};

/* Splits the value of --ghc into the compiler and its flags. */
MUST_USE struct error *compiler_words(const char *ghc, struct strvec *words);

/* Builds the source, in a folder of the user's cache or in that of its trial. */
MUST_USE struct error *recipe_build(const struct recipe *recipe, struct built_program *built);
void built_program_deinit(struct built_program *built);
/* Returns the path of the copy in which the command of a trial in FOLDER runs. Free it. */
char *trial_copy_path(const char *folder);
