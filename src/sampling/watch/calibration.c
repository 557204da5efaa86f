#include "sampling/watch/calibration.h"

#include <math.h>

#include "ghc-perf/ghc/stg/storage.h"

/* More at a time would blur a change in the program's behaviour, and fewer would vary in weight. */
enum { SAMPLES_AT_A_TIME = 4 };
/*
 * The bounds of the correction. The upper one is for each turn of a round, as a capability runs
 * faster while the others have their turns.
 */
#define MOST_SCALE 4.0
#define LEAST_SCALE 0.1

/*
 * Returns the bytes that the held samples are to share, and takes those out of the count. What
 * they cannot be scaled to is noted as unsampled.
 */
static double take_bytes(const struct calibration *calibration,
                         struct calibrated_capability *capability)
{
    double estimate = tally_sum(&capability->held);
    double unexplained = capability->latest - capability->counted;
    double most = capability->most_held_bytes;
    capability->counted = capability->latest;
    if (!calibration->is_needed || !calibration->count_offset || isnan(unexplained))
        return estimate;
    double bytes = fmin(fmax(unexplained, LEAST_SCALE * estimate), most);
    if (unexplained > bytes)
        recorder_note(calibration->recorder, QUALITY_UNSAMPLED, unexplained - bytes);
    /* If more has been recorded than was counted, the next samples make up for some of that. */
    capability->counted += fmin(fmax(bytes - unexplained, 0), most);
    return bytes;
}

static void record_held(const struct calibration *calibration,
                        struct calibrated_capability *capability)
{
    double scale = take_bytes(calibration, capability) / tally_sum(&capability->held);
    for (uint32_t i = 0; i < capability->held.weights.count; i++)
        recorder_defer(calibration->recorder, interner_span(&capability->held.names, i),
                       scale * capability->held.weights.items[i]);
    if (capability->held_count)
        recorder_note(calibration->recorder, QUALITY_SQUARED_WEIGHTS,
                      scale * scale * capability->held_squared_weights);
    tally_deinit(&capability->held);
    capability->held_count = 0;
    capability->held_squared_weights = 0;
    capability->most_held_bytes = 0;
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

static struct calibrated_capability *capability_at(struct calibration *calibration, uint64_t base)
{
    for (size_t i = 0; i < calibration->capabilities.count; i++)
        if (calibration->capabilities.items[i].base == base)
            return &calibration->capabilities.items[i];
    ARRAY_PUSH(calibration->capabilities,
               (struct calibrated_capability){.base = base,
                                              .counted = calibration->is_from_start ? 0 : NAN});
    return &calibration->capabilities.items[calibration->capabilities.count - 1];
}

void calibration_update(struct calibration *calibration, const struct stg_memory *memory,
                        const struct stg_capabilities *all)
{
    calibration->is_needed = all->count > 1;
    if (!calibration->count_offset)
        calibration->count_offset = stg_find_allocation_count(memory, all);
    if (!calibration->count_offset)
        return;
    for (size_t i = 0; i < all->count; i++)
        if (all->items[i])
            capability_at(calibration, all->items[i]);
    for (size_t i = 0; i < calibration->capabilities.count; i++) {
        struct calibrated_capability *capability = &calibration->capabilities.items[i];
        read_count(calibration, memory, capability);
        /* If we joined late, bytes count from a reading that no held sample is older than. */
        if (isnan(capability->counted) && !capability->held_count)
            capability->counted = capability->latest;
    }
}

void calibration_add(struct calibration *calibration, const struct stg_memory *memory,
                     uint64_t base, struct weighed_sample sample)
{
    if (!base || sample.is_of_large_objects) {
        if (base)
            capability_at(calibration, base)->counted += sample.bytes;
        recorder_defer(calibration->recorder, sample.packed, sample.bytes);
        recorder_note(calibration->recorder, QUALITY_SQUARED_WEIGHTS, sample.squared_weight);
        return;
    }
    struct calibrated_capability *capability = capability_at(calibration, base);
    if (capability->held_count >= SAMPLES_AT_A_TIME && calibration->count_offset &&
        (!calibration->round || calibration->round > capability->held_since)) {
        read_count(calibration, memory, capability);
        record_held(calibration, capability);
    }
    if (!capability->held_count)
        capability->held_since = calibration->round;
    tally_add(&capability->held, sample.packed, sample.bytes);
    capability->held_squared_weights += sample.squared_weight;
    capability->most_held_bytes += MOST_SCALE * calibration->turns * sample.bytes;
    capability->held_count++;
}
