/* Judging results against their baseline, with what the commits since then accept. */
#pragma once

#include "ghc-perf/analysis/compare.h"
#include "ghc-perf/history/baseline.h"
#include "ghc-perf/history/blocks.h"
#include "ghc-perf/history/timeline.h"

struct check_plan {
    struct compare_plan compare;
    struct shelf shelf;
    const char *baseline; /* a revision, or NULL */
    const char *ci_env;
    const char *head;   /* the commit that the results are of, or are built on */
    bool head_is_older; /* they have changes of their own, so HEAD may be their baseline */
};

/* For the tests that the baseline lacks, and an older commit has. */
struct fallback {
    struct baseline baseline;
    size_t distance;
    struct strvec tests;
    struct blocks blocks;
};

struct check {
    struct baseline baseline; /* if its id is NULL, the rest is empty */
    size_t distance;          /* in commits */
    ARRAY(struct fallback) fallbacks;
    struct shelf shelf;
    struct side sides[2];
    char *names[2];
    struct interner tests;
    struct comparison comparison;
    bool *accepted;         /* by row */
    size_t unaccepted;      /* regressions */
    struct strbuf block;    /* that would accept them */
    struct strvec failures; /* benchmarks that had failed runs */
};

/* CHECK must not move afterwards, and must be deinitialised even if this fails. */
MUST_USE struct error *check_init(struct check *check, const struct repository *repository,
                                  const struct check_plan *plan, const struct side *new);
void check_deinit(struct check *check);
