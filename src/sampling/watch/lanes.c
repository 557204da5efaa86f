#include "sampling/watch/lanes.h"

#include <math.h>

#include "ghc-perf/base/random.h"

/* The capabilities are counted until so many nurseries have had their turn in a lane. */
enum { TURNS_OF_COUNTING = 8 };

void lanes_deinit(struct lanes *lanes)
{
    free(lanes->capabilities.items);
}

bool lanes_have_spares(const struct lanes *lanes)
{
    return lanes->nurseries.count > lanes->capabilities.count;
}

bool lanes_count_capabilities(struct lanes *lanes, const struct watch_visit *visit)
{
    size_t known = lanes->capabilities.count;
    if (lanes_have_spares(lanes))
        stg_add_capabilities(visit->memory, visit->process->youngest, lanes->nurseries.count,
                             &lanes->capabilities);
    return lanes->capabilities.count > known;
}

void lanes_set_nurseries(struct lanes *lanes, const struct watch_visit *visit,
                         struct stg_nurseries nurseries)
{
    if (nurseries.count != lanes->nurseries.count) {
        lanes->capabilities.count = 0;
        ARRAY_PUSH(lanes->capabilities, visit->process->base);
        lanes->turn = 0;
    }
    lanes->nurseries = nurseries;
    if (lanes->turn < TURNS_OF_COUNTING)
        lanes_count_capabilities(lanes, visit);
}

/* With more capabilities than lanes, shorter stretches make up for the nurseries that have none. */
static double wanted_stretch(const struct lanes *lanes)
{
    return lanes->stretch * fmin(1, (double)LANES / (double)lanes->capabilities.count);
}

double lanes_wanted_cycles(const struct lanes *lanes, const struct stg_memory *memory)
{
    double each = (double)stg_nursery_at(memory, lanes->nurseries, 0).block_count;
    double blocks = each * (double)lanes->nurseries.count / (double)lanes->capabilities.count;
    return wanted_stretch(lanes) / fmax(blocks / LEAST_STRETCHES, 1);
}

static struct watchpoint watch_block(uint64_t block)
{
    uint64_t address = block ? block + offsetof(struct stg_block, free) : 0;
    return (struct watchpoint){.address = address, .period = 1};
}

static size_t first_unused_spare(const struct lanes *lanes, const struct stg_memory *memory)
{
    return stg_first_unused_nursery(memory, lanes->nurseries, &lanes->capabilities);
}

/* It averages the number of capabilities. It varies, or the lane would stay with one of them. */
static size_t spare_stride(const struct lanes *lanes)
{
    return 1 + random_bits() % (2 * lanes->capabilities.count - 1);
}

/* Returns the block that is STEPS into the lane's next spare nurseries, or 0. */
static uint64_t block_in_spares(const struct lanes *lanes, const struct stg_memory *memory,
                                struct lane *lane, uint64_t steps)
{
    size_t unused = first_unused_spare(lanes, memory);
    if (lane->next_spare < unused)
        lane->next_spare = unused;
    uint64_t block = 0;
    while (!block && lane->next_spare < lanes->nurseries.count) {
        struct stg_nursery next = stg_nursery_at(memory, lanes->nurseries, lane->next_spare);
        steps++;
        block = stg_block_after(memory, next.first_block, &steps);
        lane->next_spare += spare_stride(lanes);
    }
    return block;
}

void lanes_advance(struct lanes *lanes, const struct watch_visit *visit, size_t index)
{
    struct lane *lane = &lanes->items[index];
    lane->stretch = (uint64_t)fmax(fmin(wanted_stretch(lanes), (double)lane->longest), 1);
    uint64_t within = 1 + random_bits() % lane->stretch;
    uint64_t steps = lane->rest + within;
    lane->block = stg_block_after(visit->memory, lane->block, &steps);
    if (!lane->block && lane->next_spare)
        lane->block = block_in_spares(lanes, visit->memory, lane, steps);
    lane->earlier = stg_block_before(visit->memory, lane->block);
    lane->rest = lane->stretch - within;
    visit->process->points[FIRST_LANE_SLOT + index] = watch_block(lane->block);
}

/*
 * The capabilities' own nurseries take turns in the lanes. If there are spare ones, the last lane
 * is theirs. They are handed out in order, so it skips those that are being filled side by side.
 */
void lanes_start(struct lanes *lanes, const struct watch_visit *visit)
{
    size_t own = lanes->capabilities.count;
    size_t spares = lanes->nurseries.count - own;
    size_t own_lanes = spares || own == 1 ? 1 : LANES;
    for (size_t i = 0; i < LANES; i++) {
        struct lane *lane = &lanes->items[i];
        struct stg_nursery first = {0};
        *lane = (struct lane){.scale = lanes->cycles * (double)own / (double)own_lanes};
        if (i < own_lanes) {
            first = stg_nursery_at(visit->memory, lanes->nurseries, lanes->turn++ % own);
        } else if (spares) {
            size_t number = own + random_bits() % own;
            if (number < lanes->nurseries.count)
                first = stg_nursery_at(visit->memory, lanes->nurseries, number);
            lane->next_spare = number + spare_stride(lanes);
        }
        size_t followed = lane->next_spare && spares > own ? spares / own : 1;
        lane->block = first.first_block;
        lane->longest = followed * first.block_count / LEAST_STRETCHES;
        lanes_advance(lanes, visit, i);
    }
}

/* A lane's nursery may go to a capability that falls idle, or be filled before it is watched. */
void lanes_catch_up(struct lanes *lanes, const struct watch_visit *visit)
{
    struct lane *lane = &lanes->items[LANES - 1];
    size_t far_ahead = lane->next_spare + lanes->capabilities.count;
    if (!lane->next_spare || first_unused_spare(lanes, visit->memory) < far_ahead)
        return;
    lane->block = 0;
    lanes_advance(lanes, visit, LANES - 1);
}

uint64_t lanes_await_others(struct lanes *lanes, struct watched_process *process,
                            struct stg_opening opening, double scale)
{
    if (!opening.is_for_others || lanes->nurseries.count > 1)
        return opening.others_bytes;
    lanes->items[1] = (struct lane){.block = lanes->items[0].block,
                                    .scale = lanes->items[0].scale,
                                    .others_scale = scale,
                                    .others_bytes = opening.others_bytes};
    process->points[FIRST_LANE_SLOT + 1] = watch_block(lanes->items[1].block);
    return 0;
}
