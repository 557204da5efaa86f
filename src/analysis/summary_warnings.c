/* Reasons not to take a summary's figures at face value. */
#include "analysis/summary_parts.h"
#include "ghc-perf/base/text.h"
#include "ghc-perf/ghc/binary/binary.h"
#include "ghc-perf/results/context.h"

/* Allocation repeats exactly, but for the threaded runtime's own bookkeeping. */
#define ALLOCATION_TOLERANCE 0.01
#define ALLOCATION_SLACK_BYTES 16384

static void warn_of_timing(struct summary *summary)
{
    const struct column *wall = pool_column(summary->pool, METRIC_WALL);
    /* The advice below is about runs of a program, and not about a harness's samples. */
    if (!wall || pool_context(summary->pool, KEY_RUNS_ARE))
        return;
    const double *times = wall->values.items;
    size_t count = wall->values.count;
    size_t outliers = stats_count_outliers(times, count);
    double change;
    if (outliers) {
        bool only_first = outliers == 1 && times[0] == stats_describe(times, count).max;
        const char *advice = "the median is safer than the mean, and a quieter machine safer still";
        if (only_first)
            advice = "it was the first, so try --warmup 1";
        char *warning =
            xasprintf("%zu of %zu runs took a wall time far from the rest (outlier%s); %s",
                      outliers, count, plural(outliers), advice);
        strvec_adopt(&summary->warnings, warning);
    }
    if (stats_drift(times, count, &change))
        strvec_adopt(
            &summary->warnings,
            xasprintf(
                "wall time drifted by %+.0f%% from the first runs to the last, so its interval "
                "is too narrow; look for other load, heat, or state that the program keeps",
                change * 100));
}

static void warn_of_runtime(struct summary *summary)
{
    const char *way = pool_context(summary->pool, KEY_RTS_WAY);
    if (ghc_way_has(way, "debug"))
        strvec_adopt(
            &summary->warnings,
            xasprintf("this is the debug runtime (%s), whose checks slow the GC severalfold; link "
                      "without -debug to measure speed",
                      way));
    if (pool_is_of_profiling_build(summary->pool))
        strvec_add(
            &summary->warnings,
            "this is a profiling build, which allocates more and is optimised differently; build "
            "without -prof to measure speed");
}

static void warn_of_allocation(struct summary *summary)
{
    const struct column *column = pool_column(summary->pool, METRIC_ALLOCATED);
    if (!column)
        return;
    struct description bytes = stats_describe(column->values.items, column->values.count);
    if (bytes.max - bytes.min > bytes.max * ALLOCATION_TOLERANCE + ALLOCATION_SLACK_BYTES)
        strvec_adopt(
            &summary->warnings,
            xasprintf(
                "allocation differs between runs (%.0f to %.0f bytes), so they did different work; "
                "if one left a warm cache for the next, clear it with --prepare",
                bytes.min, bytes.max));
}

/* A runtime that is to report reads the clocks around each collection, for about 5 microseconds. */
static void warn_of_frequent_collections(struct summary *summary)
{
    enum { MOST_PER_SECOND = 10000, FEWEST_TO_MATTER = 1000 };
    double collections = pool_mean(summary->pool, PATH_RTS "//num_GCs");
    double per_second = collections / pool_mean(summary->pool, METRIC_CPU);
    if (collections >= FEWEST_TO_MATTER && per_second > MOST_PER_SECOND)
        strvec_adopt(
            &summary->warnings,
            xasprintf("it collects garbage %.0f times a second, and timing each for the RTS "
                      "figures slows it by 5%% or more; for true times, measure it with "
                      "--rts off and no +RTS -s",
                      per_second));
}

static void warn_of_rounded_pauses(struct summary *summary)
{
    static const char metric[] = PATH_PAUSES "//median_pause_seconds";
    const struct column *column = pool_column(summary->pool, metric);
    if (column && stats_describe(column->values.items, column->values.count).min <
                      pool_rounding(summary->pool, metric))
        strvec_add(&summary->warnings, "+RTS -S rounds pauses under 0.5 ms to 0; for their true "
                                       "lengths, link the program with -eventlog");
}

void summary_add_warnings(struct summary *summary)
{
    warn_of_rounded_pauses(summary);
    warn_of_runtime(summary);
    warn_of_frequent_collections(summary);
    warn_of_allocation(summary);
    warn_of_timing(summary);
}
