/*
 * Decides when censuses are taken, so that they cost a few percent of the run. A census can only
 * follow a major collection. The runtime's own are used, and more are forced if those are rare.
 * Times are in seconds since the process was found.
 */
#pragma once

#include <stdbool.h>

/* The owner sets the first field, and zeroes the rest. */
struct census_pace {
    double interval; /* See struct heap_plan. */
    double spent;    /* In pauses, and by estimate in the collections that we forced. */
    double spent_on_small_peaks;
    double last_at; /* The time of the last census. */
    double most_bytes;
};

enum census_need {
    CENSUS_SKIP,
    CENSUS_IF_IDLE, /* It is not worth a wait for the analysis of the last one. */
    CENSUS_NEEDED,
};

/* A major collection has just left LIVE_BYTES. */
enum census_need census_pace_need(const struct census_pace *pace, double now, double live_bytes);
/* Whether to force a major collection of a heap that has at most BYTES alive. */
bool census_pace_forces(const struct census_pace *pace, double now, double bytes);
void census_pace_note(struct census_pace *pace, double now, double live_bytes, double pause,
                      bool was_forced);
