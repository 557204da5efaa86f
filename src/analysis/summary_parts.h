/* The steps of summary_init that have files of their own. */
#pragma once

#include "ghc-perf/analysis/summary.h"

/* Adds ratios such as the GC's share of CPU time, each taken run by run. */
void summary_add_ratios(struct summary *summary);
void summary_add_warnings(struct summary *summary);
