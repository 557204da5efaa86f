#include "heap/watcher.h"

#include <math.h>

#include "ghc-perf/base/system/clock.h"
#include "heap/analyser.h"
#include "heap/pace.h"
#include "heap/roots.h"

/* Before we leave a process, we wait this long for a last census, and longer for a large heap. */
#define PATIENCE_SECONDS 2.0
#define PATIENCE_PER_BYTE 1e-8
/* A forced collection that has not come after this long is hurried. */
#define HURRY_SECONDS 0.5

struct heap_watcher {
    struct watcher base;
    double interval;
    bool is_free;      /* It will follow the next process that is found. */
    pid_t pid;         /* The one that it follows, or 0. */
    bool was_replaced; /* That process went on to run another Haskell program. */
    uint64_t oldest;   /* The address of that generation. */
    uint64_t stable_table;
    double found_at;
    double forced_at;  /* When the collection that we await was forced, or 0. */
    double leaving_at; /* When we began to wind up, or 0. */
    struct census_pace pace;
    struct analyser analyser; /* It is set up while there is a PID. */
};

static void begin(struct watcher *base)
{
    struct heap_watcher *watcher = (struct heap_watcher *)base;
    if (watcher->pid)
        analyser_deinit(&watcher->analyser);
    *watcher = (struct heap_watcher){.base = *base, .interval = watcher->interval, .is_free = true};
}

static bool set_word(const struct watch_visit *visit, uint64_t address, uint64_t word)
{
    return tracee_write_all(visit->tracee, address, &word, sizeof word);
}

/* The next collection finds the oldest generation over its limit, and then sets the limit again. */
static void force_major_collection(struct heap_watcher *watcher, const struct watch_visit *visit)
{
    if (watcher->forced_at == 0)
        watcher->forced_at = clock_seconds();
    set_word(visit, watcher->oldest + offsetof(struct stg_generation, most_blocks), 0);
}

/* A runtime that has allocated this much in large objects collects when it next makes an array. */
static void hurry_collection(const struct watch_visit *visit)
{
    static const uint64_t plenty = UINT64_C(1) << 40;
    set_word(visit, visit->process->youngest + offsetof(struct stg_generation, new_large_words),
             plenty);
}

static void found(struct watcher *base, const struct watch_visit *visit)
{
    struct heap_watcher *watcher = (struct heap_watcher *)base;
    struct stg_generations generations =
        stg_read_generations(visit->memory, visit->process->youngest);
    if (watcher->pid == visit->process->pid)
        watcher->was_replaced = true;
    if (!watcher->is_free || !generations.count)
        return;
    watcher->is_free = false;
    watcher->pid = visit->process->pid;
    watcher->oldest = generations.oldest;
    watcher->found_at = clock_seconds();
    watcher->pace.interval = watcher->interval;
    analyser_init(&watcher->analyser, watcher->pid, visit->memory->layout, generations.is_threaded);
    if (generations.count == 1 || visit->memory->layout.header != STG_WORD) {
        analyser_finish(&watcher->analyser);
        census_drop(&watcher->analyser.taker,
                    "the program runs with +RTS -G1, or was built with -prof");
        return;
    }
    visit->process->points[0] = (struct watchpoint){
        .address = watcher->oldest + offsetof(struct stg_generation, most_blocks), .period = 1};
}

static bool is_followed(const struct watch_visit *visit)
{
    return visit->process->points[0].address != 0;
}

static bool read_directly(void *tracee, uint64_t address, void *bytes, size_t size)
{
    return tracee_read_all(tracee, address, bytes, size);
}

/* Returns NULL, or why there is no snapshot. */
static const char *take_snapshot(struct heap_watcher *watcher, const struct watch_visit *visit,
                                 struct heap_snapshot *snapshot)
{
    struct stg_memory direct = {.read = read_directly, .data = (void *)visit->tracee};
    uint64_t nursery =
        stg_word(visit->memory, visit->process->base + visit->memory->layout.at.haskell_block);
    AUTO(process_areas_deinit) struct process_areas areas;
    process_areas_init(&areas, visit->tracee->tid, nursery);
    if (!areas.heap.end)
        return "the heap could not be found";
    const char *problem = heap_snapshot_take(snapshot, &direct, areas.heap.start, areas.heap.end);
    if (problem)
        return problem;
    copy_static_data(snapshot, &direct, visit->tracee->tid, &areas);
    copy_stable_pointers(snapshot, visit->memory, &areas, &watcher->stable_table);
    return NULL;
}

static double resident_bytes(pid_t pid)
{
    AUTO_FREE char *kibibytes = thread_status_field(pid, "VmRSS");
    return kibibytes ? 1024 * strtod(kibibytes, NULL) : NAN;
}

static void hit(struct watcher *base, const struct watch_visit *visit, struct watchpoint_hit hit)
{
    struct heap_watcher *watcher = (struct heap_watcher *)base;
    double stopped_at = clock_seconds();
    double now = stopped_at - watcher->found_at;
    uint64_t bytes = stg_read_generations(visit->memory, visit->process->youngest).bytes;
    bool was_forced = watcher->forced_at != 0;
    enum census_need need = census_pace_need(&watcher->pace, now, (double)bytes);
    if (!was_forced &&
        (need == CENSUS_SKIP || (need == CENSUS_IF_IDLE && !analyser_clear(&watcher->analyser))))
        return;
    struct heap_size counted = {
        .bytes = bytes, .stack_bytes = stg_stack_bytes(visit->memory, visit->process->youngest)};
    struct heap_copy *copy = analyser_make_room(&watcher->analyser, counted);
    if (copy) {
        copy->problem = take_snapshot(watcher, visit, &copy->snapshot);
        copy->is_taken = true;
        copy->counted = counted;
        copy->census = (struct heap_census){.seconds = now,
                                            .resident_bytes = resident_bytes(watcher->pid),
                                            .pause_seconds = clock_seconds() - stopped_at};
    }
    analyser_poll(&watcher->analyser);
    watcher->forced_at = 0;
    census_pace_note(&watcher->pace, clock_seconds() - watcher->found_at, (double)bytes,
                     clock_seconds() - stopped_at, was_forced);
}

static void tick(struct watcher *base, const struct watch_visit *visit)
{
    struct heap_watcher *watcher = (struct heap_watcher *)base;
    if (!is_followed(visit))
        return;
    double now = clock_seconds();
    uint64_t bytes = stg_read_generations(visit->memory, visit->process->youngest).bytes;
    bool wants_first = !visit->process->is_from_start && watcher->pace.last_at == 0;
    if (watcher->forced_at != 0 && now > watcher->forced_at + HURRY_SECONDS)
        hurry_collection(visit);
    analyser_poll(&watcher->analyser);
    bool is_due =
        wants_first || census_pace_forces(&watcher->pace, now - watcher->found_at, (double)bytes);
    if (watcher->forced_at == 0 && is_due && analyser_clear(&watcher->analyser))
        force_major_collection(watcher, visit);
}

static bool wind_up(struct watcher *base, const struct watch_visit *visit)
{
    struct heap_watcher *watcher = (struct heap_watcher *)base;
    if (!is_followed(visit))
        return true;
    if (watcher->leaving_at == 0) {
        watcher->leaving_at = clock_seconds();
        force_major_collection(watcher, visit);
        hurry_collection(visit);
    }
    double bytes = (double)stg_read_generations(visit->memory, visit->process->youngest).bytes;
    double deadline = watcher->leaving_at + PATIENCE_SECONDS + PATIENCE_PER_BYTE * bytes;
    return watcher->forced_at == 0 || clock_seconds() > deadline;
}

static struct error *save(struct watcher *base, struct results *rows, const struct warner *warner)
{
    struct heap_watcher *watcher = (struct heap_watcher *)base;
    struct census_taker *taker = &watcher->analyser.taker;
    if (!watcher->pid)
        return error_new("there is no census, as no runtime of GHC's was seen to start");
    analyser_finish(&watcher->analyser);
    bool has_census = census_finish(taker);
    if (!has_census && taker->problem)
        return error_new("no census can be trusted, as %s; start the program with 'ghc-perf heap "
                         "--by-runtime'",
                         taker->problem);
    if (!has_census)
        return error_new("there is no census, as the program made no major collection that we "
                         "could see; an idle one must be given work, and one with the non-moving "
                         "collector must be started with 'ghc-perf heap --by-runtime'");
    if (taker->problem)
        warner_say(warner, "%u of the censuses cannot be trusted and are left out, as %s",
                   taker->dropped, taker->problem);
    if (watcher->was_replaced)
        warner_say(warner, "the program replaced itself by exec, and only its first heap is shown");
    heap_profile_save(&taker->profile, "", rows);
    return NULL;
}

struct watcher *heap_watcher_create(const struct heap_plan *plan)
{
    static const struct watcher_ops ops = {
        .found = found, .hit = hit, .tick = tick, .begin = begin, .wind_up = wind_up, .save = save};
    struct heap_watcher *watcher = xcalloc(1, sizeof *watcher);
    watcher->base.ops = &ops;
    watcher->interval = plan->interval;
    return &watcher->base;
}
