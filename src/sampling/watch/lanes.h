/*
 * A lane follows a capability through one cycle, from a collection to the next. It divides the
 * nursery into stretches, and has a watchpoint on a random block of one stretch at a time.
 */
#pragma once

#include "sampling/watch/turns.h"

/* The watchpoints of an allocation profile. */
enum { CYCLE_SLOT, LARGE_SLOT, FIRST_LANE_SLOT, LANES = WATCHPOINTS - FIRST_LANE_SLOT };

/* The stop at the start of a cycle gives no sample, so a lane takes at least this many after it. */
enum { LEAST_STRETCHES = 2 };

/* What a lane's watchpoint waits for. */
enum lane_wait {
    FOR_BLOCK,     /* The opening of the block that gives the next sample. */
    FOR_MOVE,      /* The capability's move to the spare nursery that has that block. */
    FOR_ANY_BLOCK, /* A stop at which to learn where a running capability is. */
};

struct lane {
    enum lane_wait wait;
    uint64_t base;    /* The BaseReg of its capability, or 0 if that is not known. */
    uint64_t block;   /* The one that is watched. */
    uint64_t earlier; /* What came before that when it was chosen. */
    double scale;     /* For how many cycles and capabilities the lane stands. */
    double blocks;    /* For how many blocks of its own the watched one stands. */
    uint64_t rest;    /* How many of its stretch come after it. */
    uint64_t steps_after_move;
    /* Unless this is 0, the lane only awaits the first array in a block opened for others. */
    double others_scale;
    uint64_t others_bytes;
};

/* The lanes of one process. All zeroes is the state before the first cycle. */
struct lanes {
    /* Each capability begins a cycle with the nursery of its number. The others are spare. */
    struct stg_nurseries nurseries;
    uint64_t nursery_blocks; /* The size of each. */
    struct turns turns;
    size_t busy_count; /* How many capabilities took turns when the lanes started. */
    unsigned ticks;    /* Their number since the lanes started. */
    struct lane items[LANES];
    /* The owner sets these two. */
    double cycles;  /* For how many cycles this one stands. */
    double stretch; /* The length that is wanted if every cycle and capability has a lane. */
};

/* Call it with the NURSERIES of the cycle that is to be sampled, before the lanes start. */
void lanes_set_nurseries(struct lanes *lanes, const struct watch_visit *visit,
                         struct stg_nurseries nurseries);
bool lanes_have_spares(const struct lanes *lanes);
/* Returns after how many cycles the next is to be sampled, so that stretches average the wanted. */
double lanes_wanted_cycles(const struct lanes *lanes);
/* A round gives every capability a turn. Returns its number, or 0 if no turns are needed. */
size_t lanes_round(const struct lanes *lanes);
double lanes_turns_in_round(const struct lanes *lanes);

enum lanes_start { FROM_EMPTY_NURSERIES, FROM_CURRENT_BLOCKS };
/* Gives the lanes to the capabilities whose turn it is. */
void lanes_start(struct lanes *lanes, const struct watch_visit *visit, enum lanes_start from);
void lanes_stop(struct lanes *lanes, struct watched_process *process);
/* Call it at each tick within the sampled cycle, so that all capabilities get a turn in it. */
void lanes_tick(struct lanes *lanes, const struct watch_visit *visit);

/* Moves a lane on to a random block of its next stretch. */
void lanes_advance(struct lanes *lanes, const struct watch_visit *visit, size_t index);
/* Call it at the hit of a lane that does not wait FOR_BLOCK. */
void lanes_find_place(struct lanes *lanes, const struct watch_visit *visit, size_t index);
/*
 * Unpinned arrays that are made among pinned ones never open a block. So if the second lane is
 * free, it waits to see who fills the one that the first has just seen opened, with that SCALE.
 * Returns the bytes that are left for the opener to bear.
 */
uint64_t lanes_await_others(struct lanes *lanes, struct watched_process *process,
                            struct stg_opening opening, double scale);
