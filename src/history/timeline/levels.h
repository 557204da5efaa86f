/* Analyses the readings of one history series: their changes, their noise and their levels. */
#pragma once

#include "ghc-perf/history/timeline/history_series.h"

/* Returns the change as a fraction of BEFORE. It is NaN if BEFORE is. */
float change_between(double before, double after);
/* Fills in the change of each reading. */
void history_series_find_changes(struct history_series *series, const struct commits *commits);
/* Fills in the noise, threshold and change points. Call it again if an earlier reading is added. */
void history_series_find_levels(struct history_series *series, const struct commits *commits);
