#include "ghc-perf/analysis/explain/figures.h"

#include <fnmatch.h>
#include <math.h>

#include "ghc-perf/base/number.h"
#include "ghc-perf/results/metric.h"

/* A thread that loses its CPU to another waits for about one time slice of the kernel's. */
#define TIME_SLICE 0.003
/* But short interruptions count as such switches too, so the wait is capped by the time it ran. */
#define MOST_QUEUEING_PER_CPU_SECOND 3

/* Less CPU time than this outside the runtime's report is that of starting and ending a process. */
#define LEAST_SHARE_OF_CHILDREN 0.2
#define LEAST_SECONDS_OF_CHILDREN 0.02

static double or_else(double value, double otherwise)
{
    return isnan(value) ? otherwise : value;
}

static double rts_mean(const struct pool *pool, const char *key)
{
    AUTO_FREE char *metric = xasprintf(PATH_RTS "//%s", key);
    return pool_mean(pool, metric);
}

/* CLOCK is "cpu" or "wall", here and below. */
static double rts_seconds(const struct pool *pool, const char *part, const char *clock)
{
    AUTO_FREE char *key = xasprintf("%s_%s_seconds", part, clock);
    return rts_mean(pool, key);
}

static double of_generation(const struct pool *pool, unsigned generation, const char *figure)
{
    AUTO_FREE char *key = xasprintf("gen_%u_%s", generation, figure);
    return rts_mean(pool, key);
}

static unsigned oldest_generation(const struct pool *pool)
{
    unsigned generation = 1;
    while (!isnan(of_generation(pool, generation + 1, "collections")))
        generation++;
    return generation;
}

static double of_young_generations(const struct pool *pool, const char *figure)
{
    double sum = 0;
    for (unsigned generation = 0; generation < oldest_generation(pool); generation++)
        sum += of_generation(pool, generation, figure);
    return sum;
}

static double of_oldest_generation(const struct pool *pool, const char *figure)
{
    return of_generation(pool, oldest_generation(pool), figure);
}

static double profiling_seconds(const struct pool *pool, const char *clock)
{
    return or_else(rts_seconds(pool, "hc", clock), 0) + or_else(rts_seconds(pool, "rp", clock), 0);
}

/* Returns the share of GC as the report states it, or else as its productivity implies it. */
static double stated_gc_share(const struct pool *pool, const char *clock)
{
    AUTO_FREE char *key = xasprintf("gc_%s_percent", clock);
    if (rts_mean(pool, key) > 0)
        return rts_mean(pool, key);
    /* The productivity in elapsed time was long computed from CPU time, so it is of no use. */
    return equal(clock, "cpu") ? 1 - rts_mean(pool, "productivity_cpu_percent") : NAN;
}

static double gc_seconds(const struct pool *pool, const char *clock)
{
    AUTO_FREE char *figure = xasprintf("%s_seconds", clock);
    double total = rts_seconds(pool, "total", clock);
    double profiling = profiling_seconds(pool, clock);
    const double sources[] = {
        rts_seconds(pool, "GC", clock),
        of_young_generations(pool, figure) + of_oldest_generation(pool, figure) - profiling,
        total * stated_gc_share(pool, clock),
        total - rts_seconds(pool, "mut", clock) - profiling,
    };
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        if (!isnan(sources[i]))
            return fmax(sources[i], 0);
    return NAN;
}

static double total_seconds(const struct pool *pool, const char *clock)
{
    double gc = gc_seconds(pool, clock);
    double parts = or_else(rts_seconds(pool, "init", clock), 0) + rts_seconds(pool, "mut", clock) +
                   gc + profiling_seconds(pool, clock);
    double total = or_else(rts_seconds(pool, "total", clock), parts);
    return isnan(total) && stated_gc_share(pool, clock) > 0 ? gc / stated_gc_share(pool, clock)
                                                            : total;
}

static void read_times(struct figures *figures, const struct pool *pool)
{
    double reported = total_seconds(pool, "cpu");
    figures->cpu = or_else(pool_mean(pool, METRIC_CPU), reported);
    figures->wall = or_else(pool_mean(pool, METRIC_WALL), total_seconds(pool, "wall"));
    figures->system = pool_mean(pool, PATH_PROCESS "//system_seconds");
    double unreported = figures->cpu - reported;
    if (unreported > LEAST_SHARE_OF_CHILDREN * figures->cpu + LEAST_SECONDS_OF_CHILDREN)
        figures->children = unreported;

    figures->concurrent_gc = rts_seconds(pool, "nonmoving_concurrent", "cpu");
    figures->gc = gc_seconds(pool, "cpu") + or_else(figures->concurrent_gc, 0);
    figures->gc_wall = gc_seconds(pool, "wall");
    figures->gc_share = or_else(figures->gc / figures->cpu, stated_gc_share(pool, "cpu"));
    figures->profiling = profiling_seconds(pool, "cpu");
    figures->profiling_wall = profiling_seconds(pool, "wall");
    figures->mutator = rts_seconds(pool, "mut", "cpu");
    double exit = rts_seconds(pool, "exit", "cpu");
    figures->exit_repeats_profiling = fabs(exit / figures->profiling - 1) < 0.05;
}

static void read_collections(struct figures *figures, const struct pool *pool)
{
    figures->minors = of_young_generations(pool, "collections");
    figures->majors =
        or_else(of_oldest_generation(pool, "collections"), rts_mean(pool, "major_gcs"));
    figures->collections = or_else(rts_mean(pool, "num_GCs"), figures->minors + figures->majors);
    figures->minors = or_else(figures->minors, figures->collections - figures->majors);
    figures->minor_gc = of_young_generations(pool, "cpu_seconds");
    figures->major_gc = of_oldest_generation(pool, "cpu_seconds");
    const char *pause = longest_pause_metric(pool);
    figures->longest_pause = pause ? pool_mean(pool, pause) : NAN;
    figures->longest_major_pause = of_oldest_generation(pool, "max_pause_seconds");
    figures->longest_sync = pool_mean(pool, METRIC_LONGEST_SYNC);

    figures->parallel_collections = of_young_generations(pool, "par_collections") +
                                    or_else(of_oldest_generation(pool, "par_collections"), 0);
    figures->capabilities = rts_mean(pool, "n_capabilities");
    /* A work balance of 0 means that one thread copied everything, and 1 that all did alike. */
    double speedup = 1 + rts_mean(pool, "work_balance") * (figures->capabilities - 1);
    figures->gc_speedup = or_else(rts_mean(pool, "gc_speedup"), speedup);
}

/* The figures of one run, or their means, from which its time in the queue is known. */
struct scheduling {
    double wall, cpu, preemptions, main_running, main_queued, other_programs;
    double capabilities, idle;
};

static double cpu_of_other_threads(struct scheduling run)
{
    return fmax(run.cpu - or_else(run.main_running, 0), 0);
}

static bool has_several_threads(struct scheduling run)
{
    return cpu_of_other_threads(run) > run.cpu / 10;
}

/* Of one thread, the kernel's own accounts say better for how long it slept. */
static double idle_seconds(struct scheduling run)
{
    return has_several_threads(run) ? or_else(run.idle, 0) : 0;
}

/* The kernel's count is exact for the main thread. For other threads and processes, it is gone. */
static double queued_seconds(struct scheduling run)
{
    double other_cpu = cpu_of_other_threads(run);
    double by_switches = run.preemptions * TIME_SLICE * other_cpu / run.cpu;
    double of_others = fmin(or_else(by_switches, 0), MOST_QUEUEING_PER_CPU_SECOND * other_cpu);
    /* No thread is queued while it runs, and a program has about one thread for each capability. */
    double off_cpu = fmax(run.capabilities, 1) * (run.wall - idle_seconds(run)) - run.cpu;
    double queued = fmin(or_else(run.main_queued, 0) + of_others, fmax(off_cpu, 0));
    /* Behind its own threads, a program is queued through no fault of the machine's. */
    return has_several_threads(run) ? fmin(queued, run.other_programs) : queued;
}

/* While threads run side by side, one that is queued need not hold the program up. */
static double delay_seconds(struct scheduling run)
{
    double queued = queued_seconds(run);
    /* If its sleep was not watched, that must not pass for the queueing of several threads. */
    if (isnan(run.idle))
        queued /= fmax(run.capabilities, 1);
    return fmin(queued, fmax(run.wall - run.cpu - idle_seconds(run), 0));
}

#define METRIC_PREEMPTIONS PATH_PROCESS "//involuntary_switches"

struct figures figures_of(const struct pool *pool)
{
    struct figures figures = {0};
    read_times(&figures, pool);
    read_collections(&figures, pool);
    const struct scheduling scheduling = {
        .idle = pool_mean(pool, METRIC_IDLE),
        .wall = figures.wall,
        .cpu = figures.cpu,
        .capabilities = figures.capabilities,
        .other_programs = pool_mean(pool, METRIC_OTHER_PROGRAMS),
        .preemptions = pool_mean(pool, METRIC_PREEMPTIONS),
        .main_running = pool_mean(pool, METRIC_MAIN_RUNNING),
        .main_queued = pool_mean(pool, METRIC_MAIN_QUEUED),
    };
    figures.queued = queued_seconds(scheduling);
    figures.delay = delay_seconds(scheduling);
    figures.idle = idle_seconds(scheduling);
    figures.sleeps = pool_mean(pool, PATH_PROCESS "//voluntary_switches");
    /* The runtime holds at least a mebibyte, which some releases report as 0. */
    double megabytes = rts_mean(pool, "peak_megabytes_allocated");
    figures.held = (megabytes == 0 ? 1 : megabytes) * MIB;
    figures.memory = or_else(pool_mean(pool, METRIC_RESIDENT), figures.held);
    figures.allocated = pool_mean(pool, METRIC_ALLOCATED);
    figures.copied = rts_mean(pool, "copied_bytes");
    figures.residency = pool_mean(pool, METRIC_RESIDENCY);
    figures.slop = rts_mean(pool, "max_slop_bytes");
    figures.fragmentation = or_else(rts_mean(pool, "fragmentation_bytes"),
                                    rts_mean(pool, "fragmentation_megabytes") * MIB);
    return figures;
}

static double value_in_run(const struct pool *pool, const char *metric, uint64_t run)
{
    const struct column *column = pool_column(pool, metric);
    size_t cursor = 0;
    return column ? column_value_in_run(column, run, &cursor) : NAN;
}

double *wall_times_without_queueing(const struct pool *pool)
{
    const struct column *walls = pool_column(pool, METRIC_WALL);
    double *times = xcalloc(walls->values.count, sizeof *times);
    for (size_t i = 0; i < walls->values.count; i++) {
        uint64_t run = walls->runs.items[i];
        struct scheduling scheduling = {
            .wall = walls->values.items[i],
            .cpu = value_in_run(pool, METRIC_CPU, run),
            .capabilities = rts_mean(pool, "n_capabilities"),
            .idle = value_in_run(pool, METRIC_IDLE, run),
            .other_programs = value_in_run(pool, METRIC_OTHER_PROGRAMS, run),
            .preemptions = value_in_run(pool, METRIC_PREEMPTIONS, run),
            .main_running = value_in_run(pool, METRIC_MAIN_RUNNING, run),
            .main_queued = value_in_run(pool, METRIC_MAIN_QUEUED, run),
        };
        times[i] = scheduling.wall - delay_seconds(scheduling);
    }
    return times;
}

const char *longest_pause_metric(const struct pool *pool)
{
    const char *longest = NULL;
    for (size_t i = 0; pool && i < pool->columns.count; i++) {
        const char *metric = pool->columns.items[i].metric;
        /* The non-moving collector marks while the program runs, so that is no pause. */
        if (fnmatch(PATH_RUN "//*max_pause_seconds", metric, 0) != 0 ||
            strstr(metric, "concurrent"))
            continue;
        if (!longest || pool_mean(pool, metric) > pool_mean(pool, longest))
            longest = metric;
    }
    return longest;
}

double nursery_of(const struct figures *figures)
{
    return figures->allocated / figures->collections;
}

/*
 * Estimates how many major collections a heap sets off by growing steadily to its peak. The first
 * comes at a mebibyte, and each further one when the old generation has doubled. Some of that is
 * garbage, so the live data takes up to half as many again to double.
 */
static double majors_of_growth(const struct figures *figures)
{
    double doublings = log2(figures->residency / MIB);
    return doublings < 0 ? 2 : 1.5 * doublings + 2;
}

bool heap_kept_growing(const struct figures *figures)
{
    /* Each byte of such a heap is copied twice while it is young, and about twice later. */
    static const double most_copies = 8;
    if (isnan(figures->majors))
        return figures->copied < most_copies * figures->residency;
    return figures->majors <= majors_of_growth(figures);
}
