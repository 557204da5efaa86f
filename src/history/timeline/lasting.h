/* Works out how much of each change point's step is still there at the end of the history. */
#pragma once

#include "ghc-perf/history/timeline/history_series.h"

/* Fills in `lasting` and `recovery` of each change point. */
void history_series_find_lasting(struct history_series *series);
