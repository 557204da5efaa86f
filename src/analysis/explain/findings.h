/* Runs the finders. finder.h says how to write one. */
#pragma once

#include "ghc-perf/analysis/explain/explain.h"

/* Fills in the findings of EXPLANATION, whose other fields must be complete. */
void explanation_add_findings(struct explanation *explanation);
