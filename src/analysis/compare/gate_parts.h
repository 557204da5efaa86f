/* What the files of the gate share. */
#pragma once

#include "ghc-perf/analysis/compare/gate.h"

/* Whether the policy gates this row. */
bool gate_covers(const struct gate_policy *policy, const struct compare_row *row);
/* Adds an obstacle for each gated figure of SIDE that lacks sound evidence. */
void gate_check_evidence(struct gate *gate, const struct comparison *comparison,
                         const struct side *side, const struct gate_policy *policy);
