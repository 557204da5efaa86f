/*
 * Reads the variables of one of nofib's Makefiles, without make. It follows comments, continued
 * lines and conditionals. It follows no `include`, and expands nothing outside a condition. As in
 * nofib-run, every assignment adds to what the variable holds, whether it is = or +=.
 */
#pragma once

#include "ghc-perf/base/interner.h"
#include "ghc-perf/base/strvec.h"

struct makefile {
    struct interner names;
    ARRAY(struct strvec) values; /* The words of each variable. */
};

/* MODE is the value of $(mode) in conditions. */
void makefile_init(struct makefile *makefile, struct span text, const char *mode);
void makefile_deinit(struct makefile *makefile);
/* Returns the variable's words, which end with NULL. One that is not set has none. */
char *const *makefile_words(const struct makefile *makefile, const char *name);
