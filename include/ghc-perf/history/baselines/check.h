/* Judging results against their baselines, with what the commits since then accept. */
#pragma once

#include "ghc-perf/analysis/compare/gate.h"
#include "ghc-perf/history/baselines/branch.h"
#include "ghc-perf/history/baselines/set.h"

struct check_plan {
    struct compare_plan compare;
    struct note_scope scope;
    const char *baseline; /* a revision, or NULL */
    const char *ci_env, *default_branch;
    const char *head;   /* the commit that the results are of, or are built on */
    bool head_is_older; /* they have changes of their own, so HEAD may be their baseline */
    bool stored;        /* they are HEAD's own notes, and not a file */
    bool allow_new;
};

/* The results beside the baselines that are nearest to one commit. */
struct baseline_comparison {
    struct baseline_set set; /* if it is empty, so is the rest */
    struct note_scope scope;
    struct side sides[2];
    char *base_name;
    struct comparison comparison;
    bool *accepted; /* by row: it regressed, and a commit message allows that */
};

struct check {
    struct baseline_comparison nearest;
    struct branch_point branch_point;
    struct baseline_comparison branch; /* empty also if its baselines are the nearest ones */
    ARRAY(struct baseline_comparison *) within; /* see branch_walk.h */
    struct gate gate;
    size_t accepted, unaccepted; /* regressions, each counted once */
    struct strbuf block;         /* that would accept the latter */
};

/* CHECK must not move afterwards, and must be deinitialised even if this fails. */
MUST_USE struct error *check_init(struct check *check, const struct repository *repository,
                                  const struct check_plan *plan, const struct side *new,
                                  const struct warner *warner);
void check_deinit(struct check *check);
/* Whether any figure had a baseline. */
bool baseline_comparison_has_rows(const struct baseline_comparison *against);
/* Whether the answer is no: there is a regression that is not accepted, or a failed run. */
bool check_has_failed(const struct check *check);
