#include "sampling/watch/calibration.h"

#include <math.h>

#include "ghc-perf/ghc/stg/storage.h"

/* With more, a change in the program's behaviour would be blurred; with fewer, weights would vary.
 */
enum { SAMPLES_AT_A_TIME = 4 };
/*
 * A count that grows by more than this many times the samples of all capabilities has bytes of
 * another kind, such as compact regions.
 */
#define MOST_SCALE 3.0

static void record_held(const struct calibration *calibration,
                        struct calibrated_capability *capability)
{
    double bytes = capability->latest - capability->counted;
    double most_bytes = MOST_SCALE * (calibration->sampled - capability->sampled_before);
    double scale = 1;
    if (bytes > 0 && calibration->is_needed && !capability->saw_rush)
        scale = fmin(bytes, most_bytes) / tally_sum(&capability->held);
    capability->sampled_before = calibration->sampled;
    capability->counted = capability->latest;
    for (uint32_t i = 0; i < capability->held.weights.count; i++)
        recorder_defer(calibration->recorder, interner_span(&capability->held.names, i),
                       scale * capability->held.weights.items[i]);
    tally_deinit(&capability->held);
    capability->held_count = 0;
    capability->saw_rush = calibration->is_in_rush;
}

void calibration_deinit(struct calibration *calibration)
{
    for (size_t i = 0; i < calibration->capabilities.count; i++)
        record_held(calibration, &calibration->capabilities.items[i]);
    free(calibration->capabilities.items);
}

/* The runtime frees its capabilities as it ends, so a count that falls or leaps is not believed. */
static void read_count(const struct calibration *calibration, const struct stg_memory *memory,
                       struct calibrated_capability *capability)
{
    static const double absurd_bytes = 1e13;
    double count =
        (double)stg_word(memory, capability->base + calibration->count_offset) * STG_WORD;
    if (count > capability->latest &&
        (capability->latest == 0 || count < capability->latest + absurd_bytes))
        capability->latest = count;
}

void calibration_update(struct calibration *calibration, const struct stg_memory *memory)
{
    for (size_t i = 0; calibration->count_offset && i < calibration->capabilities.count; i++)
        read_count(calibration, memory, &calibration->capabilities.items[i]);
}

void calibration_set_rush(struct calibration *calibration, bool is_in_rush)
{
    calibration->is_in_rush = is_in_rush;
    if (!is_in_rush)
        return;
    calibration->has_seen_rush = true;
    for (size_t i = 0; i < calibration->capabilities.count; i++)
        calibration->capabilities.items[i].saw_rush = true;
}

static struct calibrated_capability *capability_at(struct calibration *calibration, uint64_t base)
{
    for (size_t i = 0; i < calibration->capabilities.count; i++)
        if (calibration->capabilities.items[i].base == base)
            return &calibration->capabilities.items[i];
    ARRAY_PUSH(calibration->capabilities,
               (struct calibrated_capability){.base = base,
                                              .counted = calibration->is_from_start ? 0 : NAN,
                                              .saw_rush = calibration->has_seen_rush});
    return &calibration->capabilities.items[calibration->capabilities.count - 1];
}

void calibration_add(struct calibration *calibration, const struct stg_memory *memory,
                     uint64_t base, struct span packed, double bytes, bool is_of_large_objects)
{
    struct calibrated_capability *capability = capability_at(calibration, base);
    if (is_of_large_objects) {
        capability->counted += bytes;
        recorder_defer(calibration->recorder, packed, bytes);
        return;
    }
    if (capability->held_count >= SAMPLES_AT_A_TIME && calibration->count_offset) {
        read_count(calibration, memory, capability);
        /* The count may lag behind the samples, which then wait for it. */
        if (capability->saw_rush || !(capability->latest <= capability->counted))
            record_held(calibration, capability);
    }
    tally_add(&capability->held, packed, bytes);
    capability->held_count++;
    calibration->sampled += bytes;
}
