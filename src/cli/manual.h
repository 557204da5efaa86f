/* The man page and completions. They come from the tables of commands, as --help does. */
#pragma once

#include "ghc-perf/base/strbuf.h"

/* The paragraphs that --help and the man page share. */
#define MANUAL_INTRODUCTION                                                                        \
    "ghc-perf measures a Haskell program as it is, shows where its time and memory go, and says "  \
    "whether a change made it slower, and why. A PROGRAM may also be a .hs file or a cabal "       \
    "target (--cabal TARGET), which is built first."
#define MANUAL_EXIT_STATUS                                                                         \
    "The exit status is 0 if the job was done, 1 if the answer is no (the program failed, or a "   \
    "gate found a regression), 2 if the job could not be done, and 128+N after signal N."

void manual_write_man(struct strbuf *out);
void manual_write_bash(struct strbuf *out);
void manual_write_zsh(struct strbuf *out);
void manual_write_fish(struct strbuf *out);
