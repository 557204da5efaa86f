#include "sampling/watch/calibration.h"

#include <math.h>

#include "ghc-perf/ghc/stg/storage.h"

/* With more, a change in the program's behaviour would be blurred; with fewer, weights would vary.
 */
enum { SAMPLES_AT_A_TIME = 4 };

static void record_held(struct recorder *recorder, struct calibrated_capability *capability)
{
    double scale = (capability->latest - capability->counted) / tally_sum(&capability->held);
    if (!(scale > 0))
        scale = 1;
    capability->counted = capability->latest;
    for (uint32_t i = 0; i < capability->held.weights.count; i++)
        recorder_defer(recorder, interner_span(&capability->held.names, i),
                       scale * capability->held.weights.items[i]);
    tally_deinit(&capability->held);
    capability->held_count = 0;
}

void calibration_deinit(struct calibration *calibration)
{
    for (size_t i = 0; i < calibration->capabilities.count; i++)
        record_held(calibration->recorder, &calibration->capabilities.items[i]);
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
        /* If large objects were overrated, the held samples wait until that is made up for. */
        if (!(capability->latest <= capability->counted))
            record_held(calibration->recorder, capability);
    }
    tally_add(&capability->held, packed, bytes);
    capability->held_count++;
}
