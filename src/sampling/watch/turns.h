/*
 * A process may have more capabilities than there are lanes to follow them, so they take turns.
 * One that has been idle all along has no turn, which leaves the lanes to those that allocate.
 */
#pragma once

#include "ghc-perf/ghc/stg/nursery.h"
#include "ghc-perf/sampling/watcher.h"

/* A capability's count of bytes when it was first read, and what it has allocated since. */
struct progress {
    bool is_known;
    double first, bytes;
};

/* All zeroes is the state before the first search. */
struct turns {
    struct stg_capabilities capabilities;
    size_t search_gap; /* The shallow searches for those between two full ones. */
    size_t shallow_searches_left;
    ARRAY(struct progress) progress; /* It goes by the capability's number, and may be shorter. */
    double bytes;                    /* The sum of those. */
    size_t next;                     /* The number of the capability whose turn comes next. */
    size_t round;                    /* How often that has come back to 0. */
};

void turns_deinit(struct turns *turns);
/* Call it when the number of nurseries changes, as that of the capabilities may have too. */
void turns_forget_capabilities(struct turns *turns);
/* Searches for up to MOST capabilities. Returns whether one was seen for the first time. */
bool turns_find_capabilities(struct turns *turns, const struct watch_visit *visit, size_t most);
/* Reads the counts at the COUNT_OFFSET of stg_find_allocation_count, unless that is 0. */
void turns_read_progress(struct turns *turns, const struct stg_memory *memory,
                         unsigned count_offset);

/* Returns how many capabilities take turns. After a search, that is at least one. */
size_t turns_busy_count(const struct turns *turns);
/* Returns the number of the capability whose turn it is. */
size_t turns_take(struct turns *turns);
