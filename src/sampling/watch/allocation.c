#include "sampling/watch/allocation.h"

#include <math.h>

#include "ghc-perf/base/random.h"
#include "ghc-perf/base/system/clock.h"
#include "ghc-perf/linux/arch.h"
#include "sampling/watch/calibration.h"
#include "sampling/watch/lanes.h"

enum { LEAST_STRETCH = 16, MOST_PERIOD = 1 << 20 };
/* A stop changes a pace by this fraction at most, so the pace follows some thirty of them. */
#define PACE_GAIN 0.03
/* Until the code that counts large objects is known, collections hit their watchpoint too. */
#define SEARCH_STOPS_PER_SECOND 30.0
/* A wait counts as no more than this many stops, so a server's bursts are not sampled densely. */
#define LONGEST_WAIT 3.0
/* After a lull, this many large objects count one by one, however fast they come. */
#define LARGE_OBJECTS_IN_A_BURST 300

/* How much one stop stands for. It grows while stops come too often, and shrinks otherwise. */
struct pace {
    double value;
    double least; /* A value below 1 counts as 1, and is credit for a burst of stops. */
    double updated_at;
};

/* The state of one process. */
struct allocating {
    struct pace blocks, large_objects;
    uint64_t collections; /* Their number in the cycle that is being sampled. */
    double stops;         /* How many the lanes have made in that cycle. */
    struct lanes lanes;
    struct calibration calibration;
};

struct allocation_watcher {
    struct watcher base;
    struct capturer *capturer;
    struct recorder *recorder;
    struct stack_sample sample;
    struct strbuf packed;
};

/* There have been STOPS since the last update. The time since counts as MOST_WANTED at most. */
static void pace_update(struct pace *pace, double stops, double per_second, double most_wanted)
{
    double now = clock_seconds();
    double wanted = fmin((now - pace->updated_at) * per_second, most_wanted);
    pace->value = fmax(pace->value * exp(PACE_GAIN * (stops - wanted)), pace->least);
    pace->updated_at = now;
}

/* Returns a whole number near MEAN. It varies, so that it keeps step with nothing. */
static uint32_t period_around(double mean)
{
    double fraction = (double)random_bits() / (double)UINT64_MAX;
    double spread = fmin(fmax(mean - 1, 0), fmax(mean / 4, 1));
    double period = mean + spread * (2 * fraction - 1);
    return (uint32_t)fmin(fmax(round(period), 1), MOST_PERIOD);
}

/* Takes the stack of the thread that has stopped, and returns its BaseReg, or 0. */
static uint64_t take_stack(struct allocation_watcher *watcher, const struct watch_visit *visit,
                           const struct user_regs_struct *registers)
{
    capture_allocation(watcher->capturer, visit->tracee, registers, &watcher->sample);
    return watcher->sample.haskell.link == LINK_BENEATH ? watcher->sample.native.stg.base : 0;
}

enum estimate {
    OF_LARGE_OBJECTS,
    OF_BLOCKS,
    /* It lies close to other samples, and together they may say no more than one. */
    OF_CLUSTERED_BLOCKS,
};

/* Records the stack that has been taken, of the capability at BASE. */
static void record(struct allocation_watcher *watcher, const struct watch_visit *visit,
                   uint64_t base, double bytes, enum estimate estimate)
{
    struct allocating *state = visit->process->state;
    strbuf_resize(&watcher->packed, 0);
    stack_sample_pack(&watcher->packed, &watcher->sample);
    struct weighed_sample sample = {
        .packed = strbuf_span(&watcher->packed),
        .bytes = bytes,
        .squared_weight = (estimate == OF_CLUSTERED_BLOCKS ? LEAST_STRETCHES : 1) * bytes * bytes,
        .is_of_large_objects = estimate == OF_LARGE_OBJECTS};
    state->calibration.turns = lanes_turns_in_round(&state->lanes);
    state->calibration.round = lanes_round(&state->lanes);
    calibration_add(&state->calibration, visit->memory, state->lanes.nurseries.count > 1 ? base : 0,
                    sample);
    recorder_note(watcher->recorder, QUALITY_SAMPLES, 1);
}

/* A collection gives a capability its own nursery, and that begins a cycle. */
static struct watchpoint watch_nursery(const struct watch_visit *visit, uint32_t period)
{
    uint64_t address = visit->process->base + visit->memory->layout.at.nursery;
    return (struct watchpoint){.address = address, .period = period};
}

/*
 * The nursery also changes with each move to a spare one. Cycles are then counted at a word that
 * each collection writes once, shortly before it hands out the nurseries.
 */
static struct watchpoint watch_collections(const struct watch_visit *visit, uint32_t period)
{
    uint64_t address = visit->process->youngest + offsetof(struct stg_generation, large_words);
    return (struct watchpoint){.address = address, .period = period};
}

static void await_cycle(const struct watch_visit *visit, uint32_t period)
{
    const struct allocating *state = visit->process->state;
    visit->process->points[CYCLE_SLOT] = lanes_have_spares(&state->lanes)
                                             ? watch_collections(visit, period)
                                             : watch_nursery(visit, period);
}

static void read_counts(const struct watch_visit *visit)
{
    struct allocating *state = visit->process->state;
    if (state->lanes.nurseries.count < 2)
        return;
    calibration_update(&state->calibration, visit->memory, &state->lanes.turns.capabilities);
    turns_read_progress(&state->lanes.turns, visit->memory, state->calibration.count_offset);
}

/* A running process may not collect for a long time, so the rest of its cycle is sampled. */
static void join_cycle(const struct watch_visit *visit)
{
    struct watched_process *process = visit->process;
    struct allocating *state = process->state;
    struct stg_nurseries all = stg_all_nurseries(visit->memory, process->youngest, process->base);
    if (!all.count)
        return;
    state->collections = stg_read_generations(visit->memory, process->youngest).collections;
    lanes_set_nurseries(&state->lanes, visit, all);
    read_counts(visit);
    await_cycle(visit, 1);
    state->lanes.cycles = 1;
    lanes_start(&state->lanes, visit, FROM_CURRENT_BLOCKS);
}

/*
 * Starts on a cycle that comes COUNT after the last that was sampled. It stands for half of the way
 * back to that, and half of the way to the next.
 */
static void sample_cycle(const struct watch_visit *visit, uint64_t count)
{
    struct watched_process *process = visit->process;
    struct allocating *state = process->state;
    struct lanes *lanes = &state->lanes;
    struct stg_nurseries all = stg_empty_nurseries(visit->memory, process->youngest, process->base);
    if (!all.count)
        return;
    uint64_t collections = stg_read_generations(visit->memory, process->youngest).collections;
    if (lanes_have_spares(lanes))
        count = collections - state->collections;
    state->collections = collections;
    if (lanes->nurseries.count == 1)
        state->calibration.is_from_start = false; /* Should more be added, they come too late. */
    lanes_set_nurseries(lanes, visit, all);
    read_counts(visit);

    uint32_t period = period_around(lanes_wanted_cycles(lanes));
    await_cycle(visit, period);
    lanes->cycles = (double)(count + period) / 2;
    lanes_start(lanes, visit, FROM_EMPTY_NURSERIES);
}

static bool is_in_sampled_cycle(const struct watch_visit *visit)
{
    const struct allocating *state = visit->process->state;
    return stg_read_generations(visit->memory, visit->process->youngest).collections ==
           state->collections;
}

static void at_block(struct allocation_watcher *watcher, const struct watch_visit *visit,
                     size_t index, const struct user_regs_struct *registers)
{
    struct allocating *state = visit->process->state;
    struct lane *lane = &state->lanes.items[index];
    enum estimate estimate = lane->scale > 1 ? OF_CLUSTERED_BLOCKS : OF_BLOCKS;
    if (lane->others_scale > 0) {
        double bytes =
            fmax((double)lane->others_bytes, (double)stg_block_bytes(visit->memory, lane->block));
        record(watcher, visit, take_stack(watcher, visit, registers), lane->others_scale * bytes,
               estimate);
        lane->block = 0;
    } else {
        uint64_t base = take_stack(watcher, visit, registers);
        struct stg_opening opening =
            stg_opening_of(visit->memory, base, lane->block, lane->earlier);
        double scale = lane->scale * lane->blocks;
        uint64_t bytes =
            opening.bytes + lanes_await_others(&state->lanes, visit->process, opening, scale);
        record(watcher, visit, base, scale * (double)bytes, estimate);
        if (opening.added_bytes) {
            /* We did not see who filled them, so they stay with the runtime, which added them. */
            stack_sample_drop_haskell(&watcher->sample);
            record(watcher, visit, base, scale * (double)opening.added_bytes, estimate);
        }
    }
    lanes_advance(&state->lanes, visit, index);
}

static void at_lane(struct allocation_watcher *watcher, const struct watch_visit *visit,
                    size_t index, const struct user_regs_struct *registers)
{
    struct allocating *state = visit->process->state;
    if (!is_in_sampled_cycle(visit))
        lanes_stop(&state->lanes, visit->process); /* It ended before the lane's block. */
    else if (state->lanes.items[index].wait != FOR_BLOCK)
        lanes_find_place(&state->lanes, visit, index);
    else
        at_block(watcher, visit, index, registers);
}

static double large_stops_per_second(const struct allocation_watcher *watcher,
                                     const struct watched_process *process)
{
    if (!process->points[LARGE_SLOT].is_code)
        return SEARCH_STOPS_PER_SECOND;
    return watcher->capturer->plan->frequency;
}

/*
 * If the code that counts large objects was not found, we watch the word that it counts them in.
 * Every collection writes that too, so once it has led us to the code, we watch that. The thread
 * stops there next.
 */
static void at_large_object(struct allocation_watcher *watcher, const struct watch_visit *visit,
                            uint64_t count, const struct user_regs_struct *registers)
{
    struct watched_process *process = visit->process;
    struct allocating *state = process->state;
    struct watchpoint *point = &process->points[LARGE_SLOT];
    uint64_t values[MOST_SAMPLED_REGISTERS];
    arch_sample_registers(registers, values);
    uint64_t bytes =
        stg_new_large_bytes(visit->memory, process->youngest, values, COUNT_OF(values));
    if (bytes && !point->is_code) {
        *point =
            (struct watchpoint){.address = values[arch_program_counter_index], .is_code = true};
        state->large_objects.value = state->large_objects.least;
    } else if (bytes) {
        uint64_t base = take_stack(watcher, visit, registers);
        record(watcher, visit, base, (double)(count * bytes), OF_LARGE_OBJECTS);
    }
    pace_update(&state->large_objects, 1, large_stops_per_second(watcher, process), INFINITY);
    point->period = period_around(state->large_objects.value);
}

static void at_cycle(const struct watch_visit *visit, uint64_t count)
{
    struct watchpoint *point = &visit->process->points[CYCLE_SLOT];
    struct watchpoint start = watch_nursery(visit, 1);
    if (point->address == start.address) {
        sample_cycle(visit, count);
        return;
    }
    /* A lane may be watching the same word, and two hits at once would give only one signal. */
    struct allocating *state = visit->process->state;
    lanes_stop(&state->lanes, visit->process);
    *point = start;
}

/* The wait through the cycles that are not sampled makes up for all stops of the one before. */
static void pace_blocks(const struct allocation_watcher *watcher, struct allocating *state,
                        bool is_at_cycle)
{
    double longest_wait = is_at_cycle ? fmax(LONGEST_WAIT, 1 + state->stops) : LONGEST_WAIT;
    state->stops = is_at_cycle ? 0 : state->stops + 1;
    pace_update(&state->blocks, 1, watcher->capturer->plan->frequency, longest_wait);
    state->lanes.stretch = LEAST_STRETCH * state->blocks.value;
}

static void hit(struct watcher *base, const struct watch_visit *visit, struct watchpoint_hit hit)
{
    struct allocation_watcher *watcher = (struct allocation_watcher *)base;
    struct allocating *state = visit->process->state;
    struct user_regs_struct registers;
    if (hit.slot != LARGE_SLOT)
        pace_blocks(watcher, state, hit.slot == CYCLE_SLOT);
    if (hit.slot == CYCLE_SLOT)
        at_cycle(visit, hit.count);
    else if (!tracee_get_registers(visit->tracee, &registers))
        return;
    else if (hit.slot == LARGE_SLOT)
        at_large_object(watcher, visit, hit.count, &registers);
    else
        at_lane(watcher, visit, hit.slot - FIRST_LANE_SLOT, &registers);
}

/* When a rush of large objects is over, each counts by itself again, as the next may be huge. */
static void tick(struct watcher *base, const struct watch_visit *visit)
{
    struct watched_process *process = visit->process;
    struct allocating *state = process->state;
    struct pace *pace = &state->large_objects;
    read_counts(visit);
    if (state->lanes.nurseries.count > 1 && is_in_sampled_cycle(visit))
        lanes_tick(&state->lanes, visit);
    struct watchpoint *point = &process->points[LARGE_SLOT];
    pace_update(pace, 0, large_stops_per_second((struct allocation_watcher *)base, process),
                INFINITY);
    if (point->period > 1 && pace->value < fmax(point->period / 4.0, 1.1)) {
        point->period = period_around(pace->value);
        process->resets_periods = true;
    }
}

/* The code of a thread's info table is the runtime's, and the rest of that lies around it. */
static uint64_t find_large_counting(const struct allocation_watcher *watcher,
                                    const struct watch_visit *visit)
{
    enum { RUNTIME_SIZE = 1 << 20 };
    struct processes *processes = watcher->capturer->processes;
    const struct process *process = processes_get(processes, (uint32_t)visit->process->pid);
    uint64_t inside =
        stg_word(visit->memory, stg_any_thread(visit->memory, visit->process->youngest));
    const struct mapping *mapping = process_mapping_at(process, inside);
    if (!mapping)
        return 0;
    uint64_t start =
        inside - mapping->start > RUNTIME_SIZE ? inside - RUNTIME_SIZE : mapping->start;
    struct location location = process_locate(processes, process, start);
    if (!location.readable)
        return 0;
    struct span code =
        object_bytes_at(processes->objects.items.items[location.object], location.address);
    return stg_find_large_counting(span_head(code, inside - start + RUNTIME_SIZE), start);
}

static void found(struct watcher *base, const struct watch_visit *visit)
{
    struct watched_process *process = visit->process;
    struct allocating *state = xcalloc(1, sizeof *state);
    double credit = exp(-PACE_GAIN * LARGE_OBJECTS_IN_A_BURST);
    state->blocks = (struct pace){.value = 1, .least = 1, .updated_at = clock_seconds()};
    state->large_objects =
        (struct pace){.value = credit, .least = credit, .updated_at = clock_seconds()};
    state->lanes.stretch = LEAST_STRETCH;
    state->calibration =
        (struct calibration){.recorder = ((struct allocation_watcher *)base)->recorder,
                             .is_from_start = process->is_from_start};
    process->state = state;
    process->points[CYCLE_SLOT] = watch_nursery(visit, 1);
    process->points[LARGE_SLOT] = (struct watchpoint){
        .address = process->youngest + offsetof(struct stg_generation, new_large_words),
        .period = 1};
    uint64_t counting = find_large_counting((struct allocation_watcher *)base, visit);
    if (counting)
        process->points[LARGE_SLOT] =
            (struct watchpoint){.address = counting, .is_code = true, .period = 1};
    if (process->is_from_start)
        sample_cycle(visit, 1);
    else
        join_cycle(visit);
}

static void lost(struct watcher *base, struct watched_process *process)
{
    struct allocating *state = process->state;
    calibration_deinit(&state->calibration);
    turns_deinit(&state->lanes.turns);
    free(state);
}

struct watcher *allocation_watcher_create(struct capturer *capturer, struct recorder *recorder)
{
    static const struct watcher_ops ops = {.found = found, .hit = hit, .tick = tick, .lost = lost};
    struct allocation_watcher *watcher = xcalloc(1, sizeof *watcher);
    watcher->base.ops = &ops;
    watcher->capturer = capturer;
    watcher->recorder = recorder;
    return &watcher->base;
}
