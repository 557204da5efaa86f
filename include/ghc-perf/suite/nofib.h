/*
 * A nofib tree as a source of benchmarks. Each is a folder with a Makefile and Haskell sources, and
 * is named by its path in the tree. Unlike a suite's other benchmarks, it is built as a part of
 * being measured, and its batch gets the figures of each module's compile. docs/nofib.md has the
 * rules.
 */
#pragma once

#include "ghc-perf/base/option.h"
#include "ghc-perf/suite/suite.h"

/* In the order of NOFIB_MODES. Without a choice, the mode is norm. */
enum nofib_mode { MODE_UNCHOSEN, MODE_FAST, MODE_NORM, MODE_SLOW };
#define NOFIB_MODES "fast|norm|slow"

/* The benchmarks that are wanted. */
struct nofib_choice {
    const char *tree;      /* A relative path starts at the suite's folder. */
    char *const *names;    /* Benchmarks or sets, ending with NULL. With none, the default sets. */
    char *const *skipped;  /* Those among them to leave out, in the same form. It may be NULL. */
    bool may_skip_unknown; /* A skipped name need not be in the tree, as in an older commit's. */
    enum nofib_mode mode;
};

/* Makes a suite of the chosen benchmarks, in our working folder. Each gets a copy of PLAN. */
MUST_USE struct error *suite_init_nofib(struct suite *suite, const struct nofib_choice *choice,
                                        const struct plan *plan);
