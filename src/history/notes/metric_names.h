/* The prefixes and suffixes of the names of metrics in the lines of notes; see lines.h. */
#pragma once

#include "ghc-perf/history/notes/lines.h"

/* The integer unit in which lines count a metric. */
struct note_unit {
    const char *suffix; /* which ends the metric's name */
    double parts;       /* how many of this unit make one unit of our label */
};

/* The prefix that names a stage, which is "" for STAGE_EITHER. */
const char *note_stage_prefix(enum stage stage);
/* Chooses the unit for the values of COLUMN, which are in UNIT and will be written under NAME. */
struct note_unit note_unit_choose(const struct column *column, enum unit unit, const char *name);
