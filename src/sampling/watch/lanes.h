/*
 * A lane follows a nursery through one cycle, from a collection to the next. It divides the nursery
 * into stretches, and has a watchpoint on a random block of one stretch at a time.
 */
#pragma once

#include "ghc-perf/ghc/stg/nursery.h"
#include "ghc-perf/sampling/watcher.h"

/* The watchpoints of an allocation profile. */
enum { CYCLE_SLOT, LARGE_SLOT, FIRST_LANE_SLOT, LANES = WATCHPOINTS - FIRST_LANE_SLOT };

/* The stop at the start of a cycle gives no sample, so a lane takes at least this many after it. */
enum { LEAST_STRETCHES = 2 };

struct lane {
    uint64_t block;    /* The one that is watched. */
    uint64_t earlier;  /* What came before that when it was chosen. */
    double scale;      /* For how many cycles and nurseries the lane stands. */
    size_t next_spare; /* The number of the spare nursery that it goes on to, or 0. */
    uint64_t stretch;  /* The number of blocks that it stands for. */
    uint64_t rest;     /* How many of those come after it. */
    uint64_t longest;  /* The longest stretch that its nursery allows. */
    /* Unless this is 0, the lane only awaits the first array in a block opened for others. */
    double others_scale;
    uint64_t others_bytes;
};

/* The lanes of one process. All zeroes is the state before the first cycle. */
struct lanes {
    /* Each capability begins a cycle with the nursery of its number. The others are spare. */
    struct stg_nurseries nurseries;
    struct stg_capabilities capabilities;
    size_t turn; /* How many nurseries have had a lane. */
    struct lane items[LANES];
    /* The owner sets these two. */
    double cycles;  /* For how many cycles this one stands. */
    double stretch; /* The length that is wanted if every cycle and nursery has a lane. */
};

void lanes_deinit(struct lanes *lanes);

/* Call it as a cycle begins with these NURSERIES, and then lanes_start. */
void lanes_set_nurseries(struct lanes *lanes, const struct watch_visit *visit,
                         struct stg_nurseries nurseries);
/* Returns whether there prove to be more capabilities than was known. */
bool lanes_count_capabilities(struct lanes *lanes, const struct watch_visit *visit);
bool lanes_have_spares(const struct lanes *lanes);
/* Returns after how many cycles the next is to be sampled, so that stretches average the wanted. */
double lanes_wanted_cycles(const struct lanes *lanes, const struct stg_memory *memory);

void lanes_start(struct lanes *lanes, const struct watch_visit *visit);
/* Moves a lane on to a random block of its next stretch. */
void lanes_advance(struct lanes *lanes, const struct watch_visit *visit, size_t index);
/* Moves the lane of spare nurseries on, if the program has left it behind in this cycle. */
void lanes_catch_up(struct lanes *lanes, const struct watch_visit *visit);
/*
 * Unpinned arrays that are made among pinned ones never open a block. So if the second lane is
 * free, it waits to see who fills the one that the first has just seen opened, with that SCALE.
 * Returns the bytes that are left for the opener to bear.
 */
uint64_t lanes_await_others(struct lanes *lanes, struct watched_process *process,
                            struct stg_opening opening, double scale);
