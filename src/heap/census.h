/*
 * Turns snapshots of one process into the censuses of a heap profile. Each is scanned. Only one
 * that may be the largest is marked, and that is put off, since a larger one often follows.
 */
#pragma once

#include "heap/scan.h"

/* With this share of a heap under evaluation, a chain of thunks has turned into a stack. */
#define LEAST_EVALUATING_SHARE 0.05

struct census_taker {
    struct heap_profile profile;
    struct tables tables;
    size_t described; /* The index of the census whose details the profile has. */
    double described_bytes;
    bool described_is_evaluating;
    /* The last census is still to be marked, from this scan. Its snapshot must be left as it is. */
    bool has_unmarked;
    struct scan unmarked;
    double scan_seconds;
    unsigned dropped;
    const char *problem; /* Why the last of those was dropped. The text is static. */
    /* If marking has once contradicted a scan, the scans that were not marked are in doubt too. */
    const char *contradiction;
};

/* CODE must outlast it, and TAKER must not move. */
void census_taker_init(struct census_taker *taker, const struct program_code *code,
                       bool is_threaded);
void census_taker_deinit(struct census_taker *taker);

/*
 * Adds the census of SNAPSHOT, which this overwrites. CENSUS has its times and its resident bytes.
 * The runtime itself has counted at least LEAST_BYTES. A census that fails a check is dropped.
 */
void census_take(struct census_taker *taker, struct heap_snapshot *snapshot,
                 struct heap_census census, uint64_t least_bytes);
void census_drop(struct census_taker *taker, const char *problem);
/* One of these two must deal with an unmarked census before the next is taken. */
void census_mark(struct census_taker *taker);
void census_leave_unmarked(struct census_taker *taker);
/* Completes the profile. Returns false if it has no census that can be trusted. */
bool census_finish(struct census_taker *taker);
