/*
 * The one rule of every gate, for `compare`, `ab` and `history check`. A gate passes only if every
 * gated figure was measured in full on both sides, each side was measured on the code that it
 * stands for, and no figure is worse than its limit allows.
 *
 * A figure that is worse is a regression, and the answer is no. Missing or unsound evidence is an
 * obstacle, and the gate then cannot be judged at all.
 */
#pragma once

#include "ghc-perf/analysis/compare/compare.h"

/* All zeroes gates the metrics of --fail-above, and allows nothing. */
struct gate_policy {
    bool every_row;     /* All rows are gated, each at its threshold. */
    bool same_source;   /* The user named one file or commit for both sides. */
    bool allow_new;     /* A figure that the base lacks may pass. */
    bool allow_partial; /* So may a benchmark that was left out on purpose. */
    bool allow_changed; /* A benchmark is the same one whatever its command. */
    /* Unless NULL, it tells whether a row may get worse by any amount, and so needs no evidence. */
    bool (*is_accepted)(const void *data, const struct compare_row *row);
    const void *data;
    const char *remeasuring; /* Advice on how to measure the base again, or NULL. */
    const char *accepting;   /* Advice on how to accept a change, or NULL. */
};

/* The reasons why the gate does not pass. If it is all zeroes, there are none. */
struct gate {
    struct strvec regressions; /* A sentence for each row that is worse by too much. */
    struct strvec failures;    /* The new side's benchmarks that had failed runs. */
    /* Why it cannot be judged, each with its cure. Failures are among them. JSON says "doubts". */
    struct interner obstacles;
    /* The user is told of the rest, which does not stop the gate. */
    struct strvec warnings;
    struct interner added, removed; /* Names of benchmarks. */
};

enum { MOST_OBSTACLES_SHOWN = 10 };

void gate_deinit(struct gate *gate);
#define AUTO_GATE(name) AUTO(gate_deinit) struct gate name = {0}

/* Checks that a new side made all of its planned runs, and that none failed. */
void gate_examine_side(struct gate *gate, const struct side *side);
/* Judges the gated rows. Each new side must be examined too. */
void gate_judge(struct gate *gate, const struct comparison *comparison,
                const struct gate_policy *policy);
/* The obstacles as one error, or NULL if there are none. */
MUST_USE struct error *gate_error(const struct gate *gate);

/* Adds an obstacle, unless the gate has it already. */
void gate_add_obstacle(struct gate *gate, const char *format, ...) PRINTF_LIKE(2, 3);
