/*
 * The one rule of every gate, for `compare`, `ab` and `history check`: it passes only if every
 * gated figure was measured whole, on both sides, of the code that it claims to be, and none is
 * worse. gate_evidence.c holds the first half of that, and gate.c the second.
 */
#pragma once

#include "ghc-perf/analysis/compare/compare.h"

/* All zeroes gates the metrics of --fail-above, and allows nothing. */
struct gate_policy {
    bool every_row;     /* gates all rows, each at its threshold */
    bool same_source;   /* the user named one file or commit for both sides */
    bool allow_new;     /* a figure that the base lacks needs none */
    bool allow_partial; /* nor does a benchmark that was left out on purpose */
    bool allow_changed; /* a benchmark is the same one whatever its command */
    /* If not NULL: whether the row may get worse by any amount, and so needs no evidence. */
    bool (*is_accepted)(const void *data, const struct compare_row *row);
    const void *data;
    const char *remeasuring; /* how to measure the base again, as a next step; or NULL */
    const char *accepting;   /* how to accept a change, likewise */
};

/* What stands against passing. All zeroes is nothing. */
struct gate {
    struct strvec regressions; /* a sentence for each row that is worse by too much */
    struct strvec failures;    /* the new side's benchmarks that had failed runs */
    struct interner doubts;    /* why it cannot be judged, each with its cure; failures too */
    /* These are said, and do not stop it. */
    struct strvec warnings;
    struct interner added, removed; /* benchmarks */
};

enum { MOST_DOUBTS_TOLD = 10 };

void gate_deinit(struct gate *gate);
#define AUTO_GATE(name) AUTO(gate_deinit) struct gate name = {0}

/* Holds a new side to having run all that it set out to, without failures. */
void gate_examine_side(struct gate *gate, const struct side *side);
/* Judges the gated rows. Each new side must be examined too. */
void gate_judge(struct gate *gate, const struct comparison *comparison,
                const struct gate_policy *policy);
/* The doubts as one error, or NULL if there are none. */
MUST_USE struct error *gate_error(const struct gate *gate);

/* For the two files of the gate. */
void gate_doubt(struct gate *gate, const char *format, ...) PRINTF_LIKE(2, 3);
bool gate_covers(const struct gate_policy *policy, const struct compare_row *row);
void gate_weigh_evidence(struct gate *gate, const struct comparison *comparison,
                         const struct side *side, const struct gate_policy *policy);
