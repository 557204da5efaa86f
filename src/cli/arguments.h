/* The command line. */
#pragma once

#include "cli/command.h"
#include "ghc-perf/base/strvec.h"

struct arguments {
    struct strvec operands;
    bool help, version;
};

/* Applies the options among the NULL-terminated WORDS to OPTIONS, and collects the rest. */
MUST_USE struct error *arguments_parse(const struct command *command, char **words, void *options,
                                       struct arguments *arguments);
