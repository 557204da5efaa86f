/*
 * The figures of an average run that `explain` reasons from. A pasted report may be partial, so
 * each is worked out from whatever there is. Times are in seconds and sizes in bytes. A figure that
 * is not known is NaN, so any comparison with it is false.
 */
#pragma once

#include "ghc-perf/analysis/pool.h"

/* Less live data than this is not worth a finding, or a heap profile. */
#define LEAST_LIVE_BYTES 4e6

struct figures {
    double wall, cpu, system;
    double queued;   /* How long its threads were ready but had no CPU, in sum; 0 if not known. */
    double delay;    /* The wall time that this cost. */
    double idle;     /* How long all of several threads were seen to sleep; 0 if not known. */
    double children; /* The CPU time that the runtime's report does not cover; or 0. */
    double sleeps;   /* How often a thread gave up its CPU. */
    double memory;   /* The peak resident size, or else the most that the runtime held. */

    /* The rest are the runtime's, and say nothing of child processes. Times are CPU times. */
    double mutator, gc, profiling;
    double gc_wall, profiling_wall;
    double gc_share; /* Of the CPU time. */
    bool exit_repeats_profiling;
    double held; /* The most memory that the runtime took from the system. */
    double allocated, copied, residency, slop, fragmentation;
    double collections, minors, majors, minor_gc, major_gc;
    double concurrent_gc; /* The part of `gc` that ran beside the program. */
    double longest_pause, longest_major_pause;
    double longest_sync; /* The same for the non-moving collector's marking. NaN for any other. */
    double parallel_collections, capabilities;
    double gc_speedup; /* How many of the parallel collector's threads have work, on average. */
};

/* POOL may be NULL, and then nothing is known. */
struct figures figures_of(const struct pool *pool);
/*
 * Returns the wall time of each of the pool's runs, less what it lost in the queue for a CPU. The
 * caller frees the array, which is as long as the pool's column of wall times.
 */
double *wall_times_without_queueing(const struct pool *pool);
/* Returns the metric that holds the pool's longest pause, or NULL. */
const char *longest_pause_metric(const struct pool *pool);

/* Estimates the size of the nursery as the bytes that are allocated between two collections. */
double nursery_of(const struct figures *figures);
/* Whether the live data was still growing at about the last major collection. */
bool heap_kept_growing(const struct figures *figures);
