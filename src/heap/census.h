/* Turns snapshots of one process into the censuses of a heap profile. */
#pragma once

#include "heap/snapshot.h"
#include "heap/tables.h"

struct census_taker {
    struct heap_profile profile;
    struct tables tables;
    size_t described; /* The index of the census whose details the profile has. */
    double described_bytes;
    unsigned dropped;
    const char *problem; /* Why the last of those was dropped. The text is static. */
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
/* Completes the profile. Returns false if it has no census. */
bool census_finish(struct census_taker *taker);
