/* Turns the lines of the perf notes into readings. */
#pragma once

#include "ghc-perf/history/timeline/timeline.h"

/*
 * Reads the notes in REF on the timeline's commits. It adds each history series that FILTER takes,
 * in no order and with only its readings, and counts the bad lines and the measured commits.
 */
MUST_USE struct error *timeline_read_notes(struct timeline *timeline,
                                           const struct repository *repository, const char *ref,
                                           const struct history_series_filter *filter);
