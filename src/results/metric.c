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
    /* What nofib-compare shows of each module's compile. */
    {PATH_MODULES "//*//rts stats//bytes allocated", UNIT_BYTES, HEADLINE | STEADY},
    {PATH_MODULES "//*//rts stats//mut_cpu_seconds", UNIT_SECONDS, HEADLINE},
    {PATH_MODULES "//*//rts stats//GC_cpu_seconds", UNIT_SECONDS, HEADLINE},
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
    {METRIC_EXECUTABLE_SIZE, UNIT_BYTES, HEADLINE | STEADY},
    {"size", UNIT_BYTES, HEADLINE | STEADY},
    {"size//*", UNIT_BYTES, HEADLINE | STEADY},
    {PATH_MODULES "//*//size", UNIT_BYTES, HEADLINE | STEADY},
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

/* Takes perf's modifiers, which follow a ':' or a '/', off the end of *EVENT. */
static bool take_modifiers(struct span *event, bool *user, bool *kernel)
{
    size_t start = event->length;
    while (start && strchr("ukhIGHpPSDWe", event->data[start - 1]))
        start--;
    if (!start || !strchr(":/", event->data[start - 1]))
        return false;
    struct span letters = span_skip(*event, start);
    *user |= span_find(letters, "u") != NULL;
    *kernel |= span_find(letters, "k") != NULL;
    event->length = start - 1;
    return true;
}

/*
 * A counter's metric without its PMU, and with its levels in one spelling: that of
 * cpu_core/instructions/u is that of instructions:u. NULL for other metrics. The caller frees it.
 */
static char *plain_counter(const char *metric)
{
    struct span encoded = span_of(metric);
    if (!span_eat(&encoded, PATH_PERF LABEL_SEPARATOR))
        return NULL;
    AUTO_FREE char *spelling = label_decoded(encoded);
    struct span event = span_of(spelling);
    bool user = false;
    bool kernel = false;
    while (take_modifiers(&event, &user, &kernel))
        ;
    const char *pmu_end = span_find(event, "/");
    if (pmu_end)
        event = span_between(pmu_end + 1, span_end(event));
    const char *levels = user ? ":u" : ":k";
    return xasprintf(PATH_PERF LABEL_SEPARATOR "%.*s%s", SPAN_ARG(event),
                     user == kernel ? "" : levels);
}

const struct metric_info *metric_info(const char *metric)
{
    AUTO_FREE char *counter = plain_counter(metric);
    const struct metric_info *plain = counter ? first_match(counter, 0) : NULL;
    /* A clock keeps the unit that its own spelling is stored in. */
    return plain && (plain->flags & METRIC_STEADY) ? plain : first_match(metric, 0);
}

char *metric_of_all_modules(const char *metric)
{
    struct span rest = span_of(metric);
    struct span module;
    if (!span_eat(&rest, PATH_MODULES LABEL_SEPARATOR) ||
        !span_split(&rest, LABEL_SEPARATOR, &module) || !rest.data)
        return NULL;
    return xasprintf(PATH_MODULES "//*//%s", rest.data);
}

bool metric_occurs_once_per_run(const char *metric)
{
    return !equal(metric_info(metric)->pattern, "*");
}

bool metric_is_of_a_module(const char *metric)
{
    return starts_with(metric, PATH_MODULES LABEL_SEPARATOR);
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
    AUTO_FREE char *counter = plain_counter(metric);
    return metric_has_name(metric, name) || metric_has_name(metric, user_only) ||
           (counter && (metric_has_name(counter, name) || metric_has_name(counter, user_only)));
}

bool metric_matches(const char *metric, const char *glob)
{
    AUTO_FREE char *last = label_decoded(span_of(label_last_part(metric)));
    return equal(glob, metric) || equal(glob, last) || fnmatch(glob, metric, 0) == 0 ||
           fnmatch(glob, last, 0) == 0;
}
