/*
 * Scales the samples of each capability to that capability's own count of bytes, a few at a time.
 *
 * A program with several capabilities needs this. While one is stopped for a sample, the others run
 * on, so the cycles that are sampled do not allocate quite as the others do.
 *
 * The count may also have bytes that no sample shows: compact regions, or a huge object that was
 * missed in a rush of large ones. So the correction is bounded, and the rest is unsampled.
 */
#pragma once

#include "ghc-perf/ghc/stg/nursery.h"
#include "sampling/recorder.h"

struct weighed_sample {
    struct span packed;
    double bytes;
    double squared_weight; /* What it adds to QUALITY_SQUARED_WEIGHTS, from which errors follow. */
    bool is_of_large_objects;
};

struct calibrated_capability {
    uint64_t base;  /* Its BaseReg. */
    double counted; /* Its count of bytes that the recorded samples account for; NaN if unknown. */
    double latest;  /* Its count when that was last read. */
    struct tally held; /* The estimated weights of the packed samples since then. */
    size_t held_count;
    double held_squared_weights;
    double most_held_bytes; /* The most that they may be scaled to. */
    size_t held_since;      /* The round of the first of them. */
};

/* The owner sets the first two fields, and zeroes the rest. */
struct calibration {
    struct recorder *recorder;
    bool is_from_start;
    unsigned count_offset; /* See stg_find_allocation_count. Samples are held until it is set. */
    bool is_needed;        /* Whether a second capability has been seen. */
    /*
     * The owner keeps this at the number of the round in which the capabilities take turns to be
     * sampled, or 0. Samples also stand for the time until the next turn, so they wait for that.
     */
    size_t round;
    double turns; /* Their number in a round, which the owner sets too. */
    ARRAY(struct calibrated_capability) capabilities;
};

/* Records the samples that are still held. */
void calibration_deinit(struct calibration *calibration);
/* Reads the counts. Call it often, as the last ones are what those samples are scaled to. */
void calibration_update(struct calibration *calibration, const struct stg_memory *memory,
                        const struct stg_capabilities *all);
/*
 * Adds a sample of the capability at BASE. Samples of large objects are not scaled, because they
 * are drawn from all cycles and nurseries. Those of blocks share the bytes that are left. If BASE
 * is 0, the sample is recorded as it is.
 */
void calibration_add(struct calibration *calibration, const struct stg_memory *memory,
                     uint64_t base, struct weighed_sample sample);
