/* An invocation is a command that the user gave on the command line, ready to be measured. */
#pragma once

#include "ghc-perf/run/runner.h"

struct invocation {
    struct strvec words; /* The program and its arguments. */
    char *text;          /* The command as the user would type it. */
    char *name;          /* The benchmark's name. */
    char *path;          /* The program's file, which --prepare may have yet to create. */
};

/*
 * Takes PROGRAM [ARG...], at least one word. Under --shell they are joined into one shell command.
 * Under --cabal there is no PROGRAM, and there may be no words at all.
 */
MUST_USE struct error *invocation_init_words(struct invocation *invocation, const struct plan *plan,
                                             char **words);
/* Takes a whole command in one text, as `ab` does. */
MUST_USE struct error *invocation_init_text(struct invocation *invocation, const struct plan *plan,
                                            const char *text, const struct warner *warner);
void invocation_deinit(struct invocation *invocation);

/* Returns SETUP with the invocation's name and command filled in. */
struct runner_setup invocation_setup(const struct invocation *invocation,
                                     struct runner_setup setup);
