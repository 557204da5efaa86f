/*
 * Finds the live CAFs. Static closures point only at each other, and the code of each lists those
 * that it needs. A CAF that this does not reach is dead, and its pointer into the heap is stale.
 */
#pragma once

#include "heap/snapshot.h"

struct live_caf {
    uint64_t value;
    uint64_t code; /* That which computed the value. */
};

enum { RECENT_STATICS = 1024 };

struct statics {
    const struct heap_snapshot *snapshot;
    const struct stg_memory *code;
    uint64_t *seen;                  /* A bit for each of the snapshot's static words. */
    uint64_t recent[RECENT_STATICS]; /* Some that were reached of late. Most pointers repeat one. */
    ARRAY(uint64_t) waiting;
    uint64_t caf_header; /* That of an evaluated CAF, once one has been met. */
};

void statics_init(struct statics *statics, const struct heap_snapshot *snapshot,
                  const struct stg_memory *code);
void statics_deinit(struct statics *statics);

/* Notes that the closure at ADDRESS is alive. Any other address does no harm. */
void statics_reach(struct statics *statics, uint64_t address);
/* Reaches the CAFs that the runtime never frees, as in a program that may load code. */
void statics_reach_kept_cafs(struct statics *statics);
/* Follows the closures that have been reached, until that leads to another evaluated CAF. */
bool statics_next_caf(struct statics *statics, struct live_caf *caf);
