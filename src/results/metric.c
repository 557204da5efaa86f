#include "ghc-perf/results/metric.h"

#include <fnmatch.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/span.h"
#include "ghc-perf/results/label.h"

#define HEADLINE METRIC_HEADLINE
#define STEADY METRIC_STEADY
#define HIGHER METRIC_HIGHER_IS_BETTER
#define NEITHER METRIC_NO_DIRECTION

/* The first row that matches applies. */
static const struct metric_info metrics[] = {
    {METRIC_WALL, UNIT_SECONDS, HEADLINE},
    {METRIC_CPU, UNIT_SECONDS, HEADLINE},
    {PATH_PROCESS "//max_rss_bytes", UNIT_BYTES, HEADLINE},
    {PATH_PROCESS "//*_seconds", UNIT_SECONDS, 0},
    {PATH_PROCESS "//*_faults", UNIT_COUNT, 0},
    {PATH_PROCESS "//*_switches", UNIT_COUNT, 0},

    {METRIC_ALLOCATED, UNIT_BYTES, HEADLINE | STEADY},
    {PATH_RTS "//max_bytes_used", UNIT_BYTES, HEADLINE},
    {PATH_RTS "//mut_cpu_seconds", UNIT_SECONDS, HEADLINE},
    {PATH_RTS "//GC_cpu_seconds", UNIT_SECONDS, HEADLINE},
    {PATH_RTS "//nonmoving_concurrent_cpu_seconds", UNIT_SECONDS, HEADLINE},
    {PATH_RTS "//allocated_bytes", UNIT_BYTES, STEADY},
    {"*//rts stats//bytes allocated", UNIT_BYTES, STEADY},
    /* GHC computes these two by integer division, so they read 0 whatever the GC took. */
    {"*//rts stats//gc_*_percent", UNIT_FRACTION, METRIC_HIDDEN},
    {"*//rts stats//*_seconds", UNIT_SECONDS, 0},
    {"*//rts stats//*_bytes*", UNIT_BYTES, 0},
    {"*//rts stats//peak_megabytes_allocated", UNIT_MEBIBYTES, 0},
    {"*//rts stats//alloc_rate", UNIT_BYTES_PER_SECOND, NEITHER},
    {"*//rts stats//productivity_*_percent", UNIT_FRACTION, HIGHER},
    {"*//rts stats//work_balance", UNIT_FRACTION, HIGHER},
    {"*//rts stats//*_collections", UNIT_COUNT, 0},
    {"*//rts stats//*_[gG][cC]s", UNIT_COUNT, 0},
    {"*//rts stats//*", UNIT_COUNT, NEITHER},

    {PATH_PERF "//instructions", UNIT_COUNT, HEADLINE | STEADY},
    {PATH_PERF "//instructions:u", UNIT_COUNT, HEADLINE | STEADY},
    {PATH_PERF "//task-clock*", UNIT_MILLISECONDS, HEADLINE},
    {PATH_PERF "//cpu-clock*", UNIT_MILLISECONDS, HEADLINE},
    {PATH_PERF "//duration_time*", UNIT_MILLISECONDS, HEADLINE},
    {PATH_PERF "//user_time*", UNIT_MILLISECONDS, HEADLINE},
    {PATH_PERF "//system_time*", UNIT_MILLISECONDS, HEADLINE},
    {PATH_PERF "//*", UNIT_COUNT, HEADLINE},
    {PATH_COVERAGE "//*", UNIT_FRACTION, METRIC_HIDDEN | NEITHER},

    {PATH_CACHEGRIND "//Ir", UNIT_COUNT, HEADLINE | STEADY},
    {PATH_CACHEGRIND "//D1mr", UNIT_COUNT, HEADLINE | STEADY},
    {PATH_CACHEGRIND "//DLmr", UNIT_COUNT, HEADLINE | STEADY},
    {PATH_CACHEGRIND "//*", UNIT_COUNT, STEADY},

    {PATH_USER "//*", UNIT_NONE, HEADLINE},
    {"executable size", UNIT_BYTES, HEADLINE | STEADY},
    {"size", UNIT_BYTES, HEADLINE | STEADY},
    {"size//*", UNIT_BYTES, HEADLINE | STEADY},
    {"objects//*//size", UNIT_BYTES, STEADY},
    {"profile//event//*", UNIT_COUNT, 0},
    {"profile//quality//*samples", UNIT_COUNT, NEITHER},
    {"profile//*", UNIT_SECONDS, 0},
    {"*", UNIT_NONE, 0},
};

static const struct metric_info *first_match(const char *metric, int flags)
{
    const struct metric_info *info = metrics;
    while (!equal(info->pattern, "*") && fnmatch(info->pattern, metric, flags) != 0)
        info++;
    return info;
}

const struct metric_info *metric_info(const char *metric)
{
    return first_match(metric, 0);
}

/* An event may be named in any case. */
bool metric_is_miscased(const char *metric)
{
    return strncasecmp(metric, "run//", strlen("run//")) == 0 && !starts_with(metric, PATH_PERF) &&
           strpbrk(metric, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") &&
           first_match(metric, 0) != first_match(metric, FNM_CASEFOLD);
}

bool event_is_in_milliseconds(const char *name)
{
    AUTO_FREE char *metric = xasprintf(PATH_PERF LABEL_SEPARATOR "%s", name);
    return metric_info(metric)->unit == UNIT_MILLISECONDS;
}

unsigned metric_rank(const struct metric_info *info)
{
    unsigned rank = 0;
    while (metrics[rank].pattern != info->pattern)
        rank++;
    return rank;
}

const char *unit_name(enum unit unit)
{
    static const char *const names[] = {
        [UNIT_NONE] = "",
        [UNIT_COUNT] = "count",
        [UNIT_SECONDS] = "seconds",
        [UNIT_MILLISECONDS] = "milliseconds",
        [UNIT_BYTES] = "bytes",
        [UNIT_MEBIBYTES] = "mebibytes",
        [UNIT_BYTES_PER_SECOND] = "bytes/second",
        [UNIT_FRACTION] = "fraction",
    };
    return names[unit];
}

const char *metric_unit_name(const struct metric_info *info)
{
    return info->own_unit ? info->own_unit : unit_name(info->unit);
}

double metric_threshold(const struct metric_info *info)
{
    return info->flags & METRIC_STEADY ? 0.001 : 0.01;
}

bool metric_has_name(const char *metric, const char *name)
{
    AUTO_FREE char *last = label_decoded(span_of(label_last_part(metric)));
    return equal(name, metric) || equal(name, last);
}

bool metric_is_named(const char *metric, const char *name)
{
    AUTO_FREE char *user_only = xasprintf("%s:u", name);
    return metric_has_name(metric, name) || metric_has_name(metric, user_only);
}

bool metric_matches(const char *metric, const char *glob)
{
    AUTO_FREE char *last = label_decoded(span_of(label_last_part(metric)));
    return equal(glob, metric) || equal(glob, last) || fnmatch(glob, metric, 0) == 0 ||
           fnmatch(glob, last, 0) == 0;
}
