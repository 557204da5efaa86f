#include "sampling/watch/lanes.h"

#include <math.h>

#include "ghc-perf/base/random.h"

/* In a long cycle, a turn lasts for this many ticks. */
enum { TICKS_OF_TURN = 3 };

bool lanes_have_spares(const struct lanes *lanes)
{
    return lanes->nurseries.count > lanes->turns.capabilities.count;
}

void lanes_set_nurseries(struct lanes *lanes, const struct watch_visit *visit,
                         struct stg_nurseries nurseries)
{
    if (nurseries.count != lanes->nurseries.count)
        turns_forget_capabilities(&lanes->turns);
    lanes->nurseries = nurseries;
    lanes->nursery_blocks = stg_nursery_at(visit->memory, nurseries, 0).block_count;
    turns_find_capabilities(&lanes->turns, visit, nurseries.count);
}

/* With more capabilities than lanes, shorter stretches make up for those that have none. */
static double wanted_stretch(const struct lanes *lanes)
{
    return lanes->stretch / lanes_turns_in_round(lanes);
}

/* In a cycle, a busy capability fills its own nursery and its share of the spare ones. */
static double longest_stretch(const struct lanes *lanes)
{
    double spares = (double)lanes->nurseries.count - (double)lanes->turns.capabilities.count;
    double nurseries = 1 + spares / (double)turns_busy_count(&lanes->turns);
    return fmax(floor(nurseries * (double)lanes->nursery_blocks / LEAST_STRETCHES), 1);
}

double lanes_wanted_cycles(const struct lanes *lanes)
{
    return wanted_stretch(lanes) / longest_stretch(lanes);
}

double lanes_turns_in_round(const struct lanes *lanes)
{
    return fmax((double)turns_busy_count(&lanes->turns) / LANES, 1);
}

size_t lanes_round(const struct lanes *lanes)
{
    return lanes->busy_count > LANES ? 1 + lanes->turns.round : 0;
}

/* The first block of a nursery is opened by the runtime, so only the others can give a sample. */
static uint64_t sampled_blocks(const struct lanes *lanes)
{
    return lanes->nursery_blocks > 1 ? lanes->nursery_blocks - 1 : 1;
}

static struct watchpoint watch_block(uint64_t block)
{
    uint64_t address = block ? block + offsetof(struct stg_block, free) : 0;
    return (struct watchpoint){.address = address, .period = 1};
}

/* Watches the block that is STEPS after the lane's, or else for the move that leads to it. */
static void step(struct lanes *lanes, const struct watch_visit *visit, size_t index, uint64_t steps)
{
    struct lane *lane = &lanes->items[index];
    struct watchpoint *point = &visit->process->points[FIRST_LANE_SLOT + index];
    lane->block = stg_block_after(visit->memory, lane->block, &steps);
    lane->earlier = stg_block_before(visit->memory, lane->block);
    lane->wait = FOR_BLOCK;
    *point = watch_block(lane->block);
    if (lane->block || !lane->base || !lanes_have_spares(lanes))
        return;
    lane->wait = FOR_MOVE;
    lane->steps_after_move = 1 + steps % sampled_blocks(lanes);
    *point = (struct watchpoint){.address = lane->base + visit->memory->layout.at.nursery,
                                 .period = (uint32_t)(1 + steps / sampled_blocks(lanes))};
}

void lanes_advance(struct lanes *lanes, const struct watch_visit *visit, size_t index)
{
    struct lane *lane = &lanes->items[index];
    uint64_t stretch = (uint64_t)fmax(fmin(wanted_stretch(lanes), longest_stretch(lanes)), 1);
    uint64_t within = 1 + random_bits() % stretch;
    step(lanes, visit, index, lane->rest + within);
    lane->rest = stretch - within;
    lane->blocks = (double)(stretch * lanes->nursery_blocks) / (double)sampled_blocks(lanes);
}

/* A block becomes the current one just before it is opened, so it can still give a sample. */
void lanes_find_place(struct lanes *lanes, const struct watch_visit *visit, size_t index)
{
    struct lane *lane = &lanes->items[index];
    if (lane->wait == FOR_MOVE) {
        lane->block = stg_first_block_of(visit->memory, lane->base);
        step(lanes, visit, index, lane->steps_after_move);
        return;
    }
    uint64_t current = stg_word(visit->memory, lane->base + visit->memory->layout.at.haskell_block);
    uint64_t before = stg_block_before(visit->memory, current);
    lane->block = before ? before : current;
    lanes_advance(lanes, visit, index);
}

void lanes_stop(struct lanes *lanes, struct watched_process *process)
{
    for (size_t i = 0; i < LANES; i++) {
        lanes->items[i] = (struct lane){0};
        process->points[FIRST_LANE_SLOT + i] = watch_block(0);
    }
}

void lanes_start(struct lanes *lanes, const struct watch_visit *visit, enum lanes_start from)
{
    size_t all = turns_busy_count(&lanes->turns);
    size_t used = all < LANES ? all : LANES;
    lanes_stop(lanes, visit->process);
    lanes->busy_count = all;
    lanes->ticks = 0;
    for (size_t i = 0; i < used; i++) {
        struct lane *lane = &lanes->items[i];
        size_t number = turns_take(&lanes->turns);
        lane->base = lanes->turns.capabilities.items[number];
        lane->scale = lanes->cycles * (double)all / (double)used;
        if (from == FROM_EMPTY_NURSERIES) {
            lane->block = stg_nursery_at(visit->memory, lanes->nurseries, number).first_block;
            lanes_advance(lanes, visit, i);
        } else if (lane->base) {
            lane->wait = FOR_ANY_BLOCK;
            visit->process->points[FIRST_LANE_SLOT + i] = (struct watchpoint){
                .address = lane->base + visit->memory->layout.at.haskell_block, .period = 1};
        }
    }
}

/* The first cycle of a program begins before the threads that show its capabilities. */
void lanes_tick(struct lanes *lanes, const struct watch_visit *visit)
{
    lanes->ticks++;
    bool has_found = turns_find_capabilities(&lanes->turns, visit, lanes->nurseries.count);
    bool has_changed = turns_busy_count(&lanes->turns) != lanes->busy_count;
    bool is_turn_over = lanes->busy_count > LANES && lanes->ticks >= TICKS_OF_TURN;
    if (has_found || has_changed || is_turn_over)
        lanes_start(lanes, visit, FROM_CURRENT_BLOCKS);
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
