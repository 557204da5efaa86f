/*
 * The work of `history check`: comparing new results with their baselines, and deciding whether
 * they pass. It goes in these steps.
 *
 * 1. The new results are a file's, or those stored on HEAD. Batches that were measured on earlier
 *    code are removed from them (stale.h).
 * 2. The baseline is the nearest ancestor whose notes have one of their benchmarks (baseline.h).
 *    Benchmarks that it lacks get older baselines, and together these form a set (set.h).
 * 3. The batches to compare are chosen on both sides (batches.h). Noisy figures get thresholds from
 *    their history (drift.h). The comparison then goes through the gate.
 * 4. On a branch, a measured commit could hide a regression from those after it. So steps 2 and 3
 *    are repeated from the branch point (branch.h), and step 3 for baselines within the branch,
 *    where it has added a benchmark or accepted a change (branch_walk.h).
 *
 * A regression is accepted if a commit since its baseline has a Metric block for it (blocks.h).
 */
#pragma once

#include "ghc-perf/analysis/compare/gate.h"
#include "ghc-perf/history/baselines/branch.h"
#include "ghc-perf/history/baselines/set.h"

/* The texts are borrowed. */
struct check_plan {
    struct compare_plan compare;
    struct note_scope scope;
    const char *baseline;       /* the revision to search from, or NULL for HEAD's ancestors */
    const char *ci_env;         /* the environment of CI's to use, or NULL to choose one */
    const char *default_branch; /* or NULL to guess it */
    bool allow_new;             /* A figure without a baseline may pass. */
    bool allow_dirty;           /* The results need not be of the code in the checkout. */
};

/* The results that are to be checked. */
struct check_input {
    struct stored_results results;
    const char *head;   /* the ID of the commit that they are of, or that their code is built on */
    bool from_notes;    /* They are stored on that commit, and not read from files. */
    bool head_is_older; /* They include uncommitted changes, so HEAD may be their baseline. */
};

/*
 * Prepares INPUT for check_init. The caller sets its head, and loads the NULL-terminated FILES into
 * input->results.side. If there are none, this loads HEAD's stored results instead. It fails if the
 * results are not of the present code. NARRATOR gets remarks that are not warnings.
 */
MUST_USE struct error *check_input_prepare(struct check_input *input,
                                           const struct repository *repository,
                                           const struct check_plan *plan, char *const *files,
                                           const struct warner *warner,
                                           const struct warner *narrator);
void check_input_deinit(struct check_input *input);

/* The comparison of the new results with one set of baselines. */
struct baseline_comparison {
    struct baseline_set baselines; /* If this is empty, so is all the rest. */
    struct note_scope scope;
    struct side sides[2]; /* the chosen batches of the baselines, and those of the new results */
    char *base_name;      /* the name of the first of those sides */
    struct comparison comparison;
    bool *accepted; /* for each row, whether it is a regression that a Metric block accepts */
};

struct check {
    struct baseline_comparison nearest;
    struct branch_point branch_point;
    /* This is empty if there is no branch point, or if its baselines are the nearest ones. */
    struct baseline_comparison whole_branch;
    ARRAY(struct baseline_comparison *) within_branch;
    struct gate gate; /* the reasons, from all those comparisons, not to pass */
    /* These count regressions. One that shows in several comparisons counts once. */
    size_t accepted, unaccepted;
    struct strbuf block; /* the Metric blocks that would accept the unaccepted ones */
};

/*
 * Makes the comparisons. CHECK must not move afterwards, and INPUT must outlive it. Having no
 * baseline is an error, unless the plan allows it or the gate has something else to report.
 */
MUST_USE struct error *check_init(struct check *check, const struct repository *repository,
                                  const struct check_plan *plan, const struct check_input *input,
                                  const struct warner *warner);
void check_deinit(struct check *check);
/* Gives WARNER the warnings about the comparisons. */
void check_report_warnings(const struct check *check, const struct check_input *input,
                           const struct warner *warner);
/* Whether the answer is no, because of a failed run or a regression that is not accepted. */
bool check_has_failed(const struct check *check);
/* Whether the answer is yes: the check has not failed, and its evidence is complete. */
bool check_has_passed(const struct check *check);
