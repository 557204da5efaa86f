#include "sampling/watch/allocation.h"

#include <math.h>

#include "ghc-perf/base/random.h"
#include "ghc-perf/base/system/clock.h"
#include "ghc-perf/ghc/stg/nursery.h"
#include "ghc-perf/linux/arch.h"
#include "sampling/watch/calibration.h"

/* The watchpoints. A lane is one nursery that is being followed. */
enum { CYCLE_SLOT, LARGE_SLOT, FIRST_LANE_SLOT, LANES = WATCHPOINTS - FIRST_LANE_SLOT };

enum { LEAST_STRETCH = 16, MOST_PERIOD = 1 << 20 };
/* The stop at the start of a cycle gives no sample, so a lane takes at least this many after it. */
enum { LEAST_STRETCHES = 2 };
/* The capabilities are counted until so many nurseries have had their turn in a lane. */
enum { TURNS_OF_COUNTING = 8 };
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

struct lane {
    uint64_t block;   /* The one that is watched. */
    uint64_t earlier; /* What came before that when it was chosen. */
    double scale;     /* For how many cycles and nurseries the lane stands. */
    /* A lane of spare nurseries goes on from each to the next that has this number; others have 0.
     */
    size_t next_spare;
    uint64_t stretch; /* The number of blocks that it stands for. */
    uint64_t rest;    /* How many of those come after it. */
    uint64_t longest; /* The longest stretch that its nursery allows. */
    /* If this is not 0, the lane only awaits the first array in a block that was opened for others.
     */
    double others_scale;
    uint64_t others_bytes;
};

/* The state of one process. */
struct allocating {
    struct pace blocks, large_objects;
    uint64_t collections; /* Their number in the cycle that is being sampled. */
    double cycles;        /* For how many cycles that stands. */
    /* Each capability begins a cycle with the nursery of its number. The others are spare. */
    struct stg_nurseries nurseries;
    size_t capabilities, turn;
    struct lane lanes[LANES];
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
    struct span packed = strbuf_span(&watcher->packed);
    if (base && state->nurseries.count > 1)
        calibration_add(&state->calibration, visit->memory, base, packed, bytes,
                        estimate == OF_LARGE_OBJECTS);
    else
        recorder_defer(watcher->recorder, packed, bytes);
    recorder_note(watcher->recorder, QUALITY_SAMPLES, 1);
    recorder_note(watcher->recorder, QUALITY_SQUARED_WEIGHTS,
                  (estimate == OF_CLUSTERED_BLOCKS ? LEAST_STRETCHES : 1) * bytes * bytes);
}

/* The stretch that a lane would have if every cycle were sampled. */
static double wanted_stretch(const struct allocating *state)
{
    double share = fmin(1, (double)LANES / (double)state->capabilities);
    return LEAST_STRETCH * state->blocks.value * share;
}

static struct watchpoint watch_block(uint64_t block)
{
    uint64_t address = block ? block + offsetof(struct stg_block, free) : 0;
    return (struct watchpoint){.address = address, .period = 1};
}

/* Moves the lane on to a random block of its next stretch. */
static void advance_lane(const struct watch_visit *visit, size_t index)
{
    struct allocating *state = visit->process->state;
    struct lane *lane = &state->lanes[index];
    lane->stretch = (uint64_t)fmax(fmin(wanted_stretch(state), (double)lane->longest), 1);
    uint64_t within = 1 + random_bits() % lane->stretch;
    uint64_t steps = lane->rest + within;
    lane->block = stg_block_after(visit->memory, lane->block, &steps);
    while (!lane->block && lane->next_spare && lane->next_spare < state->nurseries.count) {
        struct stg_nursery next = stg_nursery_at(visit->memory, state->nurseries, lane->next_spare);
        steps++;
        lane->block = stg_block_after(visit->memory, next.first_block, &steps);
        lane->next_spare += state->capabilities;
    }
    lane->earlier = stg_block_before(visit->memory, lane->block);
    lane->rest = lane->stretch - within;
    visit->process->points[FIRST_LANE_SLOT + index] = watch_block(lane->block);
}

/*
 * The capabilities' own nurseries take turns in the lanes. If there are spare ones, the last lane
 * is theirs. They are handed out in order, so it skips those that are being filled side by side.
 */
static void start_lanes(const struct watch_visit *visit)
{
    struct allocating *state = visit->process->state;
    size_t own = state->capabilities;
    size_t spares = state->nurseries.count - own;
    size_t own_lanes = spares || own == 1 ? 1 : LANES;
    for (size_t i = 0; i < LANES; i++) {
        struct lane *lane = &state->lanes[i];
        struct stg_nursery first = {0};
        *lane = (struct lane){.scale = state->cycles * (double)own / (double)own_lanes};
        if (i < own_lanes) {
            first = stg_nursery_at(visit->memory, state->nurseries, state->turn++ % own);
        } else if (spares) {
            size_t number = own + random_bits() % own;
            if (number < state->nurseries.count)
                first = stg_nursery_at(visit->memory, state->nurseries, number);
            lane->next_spare = number + own;
        }
        size_t followed = lane->next_spare && spares > own ? spares / own : 1;
        lane->block = first.first_block;
        lane->longest = followed * first.block_count / LEAST_STRETCHES;
        advance_lane(visit, i);
    }
}

/* Returns whether there prove to be more capabilities than was known. */
static bool count_capabilities(const struct watch_visit *visit)
{
    struct allocating *state = visit->process->state;
    if (state->capabilities == state->nurseries.count)
        return false;
    size_t seen = stg_capabilities_seen(visit->memory, visit->process->youngest);
    if (seen <= state->capabilities || seen > state->nurseries.count)
        return false;
    state->capabilities = seen;
    return true;
}

/*
 * Starts on a cycle that comes COUNT after the last that was sampled. It stands for half of the way
 * back to that, and half of the way to the next.
 */
static void sample_cycle(const struct watch_visit *visit, uint64_t count)
{
    struct watched_process *process = visit->process;
    struct allocating *state = process->state;
    struct stg_nurseries all = stg_empty_nurseries(visit->memory, process->youngest, process->base);
    if (!all.count)
        return;
    if (state->nurseries.count == 1)
        state->calibration.is_from_start = false; /* Should more be added, they come too late. */
    bool has_changed = all.count != state->nurseries.count;
    state->nurseries = all;
    if (has_changed) {
        state->capabilities = 1;
        state->turn = 0;
    }
    if (state->turn < TURNS_OF_COUNTING)
        count_capabilities(visit);
    state->collections = stg_read_generations(visit->memory, process->youngest).collections;
    if (state->collections && !state->calibration.count_offset)
        state->calibration.count_offset = stg_find_allocation_count(visit->memory, process->base);
    calibration_update(&state->calibration, visit->memory);

    double blocks = (double)stg_nursery_at(visit->memory, all, 0).block_count;
    double cycles = wanted_stretch(state) / fmax(blocks / LEAST_STRETCHES, 1);
    uint32_t period = period_around(cycles);
    process->points[CYCLE_SLOT].period = period;
    state->cycles = (double)(count + period) / 2;
    start_lanes(visit);
}

/*
 * Unpinned arrays that are made among pinned ones never open a block. So if the second lane is
 * free, it waits to see who fills this one. Returns the bytes that are left for the opener to bear.
 */
static uint64_t await_others(struct watched_process *process, struct stg_opening opening,
                             double scale)
{
    struct allocating *state = process->state;
    if (!opening.is_for_others || state->nurseries.count > 1)
        return opening.others_bytes;
    state->lanes[1] = (struct lane){.block = state->lanes[0].block,
                                    .scale = state->lanes[0].scale,
                                    .others_scale = scale,
                                    .others_bytes = opening.others_bytes};
    process->points[FIRST_LANE_SLOT + 1] = watch_block(state->lanes[1].block);
    return 0;
}

static void at_block(struct allocation_watcher *watcher, const struct watch_visit *visit,
                     size_t index, const struct user_regs_struct *registers)
{
    struct allocating *state = visit->process->state;
    struct lane *lane = &state->lanes[index];
    enum estimate estimate = lane->scale > 1 ? OF_CLUSTERED_BLOCKS : OF_BLOCKS;
    if (stg_read_generations(visit->memory, visit->process->youngest).collections !=
        state->collections) {
        *lane = (struct lane){0}; /* The cycle ended before it reached the block. */
    } else if (lane->others_scale > 0) {
        double bytes =
            fmax((double)lane->others_bytes, (double)stg_block_bytes(visit->memory, lane->block));
        record(watcher, visit, take_stack(watcher, visit, registers), lane->others_scale * bytes,
               estimate);
        lane->block = 0;
    } else {
        uint64_t base = take_stack(watcher, visit, registers);
        struct stg_opening opening =
            stg_opening_of(visit->memory, base, lane->block, lane->earlier);
        double scale = lane->scale * (double)lane->stretch;
        uint64_t bytes = opening.bytes + await_others(visit->process, opening, scale);
        record(watcher, visit, base, scale * (double)bytes, estimate);
        if (opening.added_bytes) {
            /* We did not see who filled them, so they stay with the runtime, which added them. */
            stack_sample_drop_haskell(&watcher->sample);
            record(watcher, visit, base, scale * (double)opening.added_bytes, estimate);
        }
    }
    advance_lane(visit, index);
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

static void hit(struct watcher *base, const struct watch_visit *visit, struct watchpoint_hit hit)
{
    struct allocation_watcher *watcher = (struct allocation_watcher *)base;
    struct allocating *state = visit->process->state;
    struct user_regs_struct registers;
    if (hit.slot != LARGE_SLOT)
        pace_update(&state->blocks, 1, watcher->capturer->plan->frequency, LONGEST_WAIT);
    if (hit.slot == CYCLE_SLOT)
        sample_cycle(visit, hit.count);
    else if (!tracee_get_registers(visit->tracee, &registers))
        return;
    else if (hit.slot == LARGE_SLOT)
        at_large_object(watcher, visit, hit.count, &registers);
    else
        at_block(watcher, visit, hit.slot - FIRST_LANE_SLOT, &registers);
}

/* When a rush of large objects is over, each counts by itself again, as the next may be huge. */
static void tick(struct watcher *base, const struct watch_visit *visit)
{
    struct watched_process *process = visit->process;
    struct allocating *state = process->state;
    struct pace *pace = &state->large_objects;
    calibration_update(&state->calibration, visit->memory);
    /* The first cycle begins before the threads that show the capabilities. */
    if (state->nurseries.count && !state->collections && count_capabilities(visit))
        start_lanes(visit);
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
    state->calibration =
        (struct calibration){.recorder = ((struct allocation_watcher *)base)->recorder,
                             .is_from_start = process->is_from_start};
    process->state = state;
    process->points[CYCLE_SLOT] = (struct watchpoint){
        .address = process->base + visit->memory->layout.at.nursery, .period = 1};
    process->points[LARGE_SLOT] = (struct watchpoint){
        .address = process->youngest + offsetof(struct stg_generation, new_large_words),
        .period = 1};
    uint64_t counting = find_large_counting((struct allocation_watcher *)base, visit);
    if (counting)
        process->points[LARGE_SLOT] =
            (struct watchpoint){.address = counting, .is_code = true, .period = 1};
    if (process->is_from_start)
        sample_cycle(visit, 1);
}

static void lost(struct watcher *base, struct watched_process *process)
{
    struct allocating *state = process->state;
    calibration_deinit(&state->calibration);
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
