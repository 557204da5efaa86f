#include "ghc-perf/results/metric.h"

#include <fnmatch.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/span.h"
#include "ghc-perf/results/estimate.h"
#include "ghc-perf/results/label.h"
#include "ghc-perf/results/results.h"

#define HEADLINE METRIC_HEADLINE
#define STEADY METRIC_STEADY
#define HIGHER METRIC_HIGHER_IS_BETTER
#define NEITHER METRIC_NO_DIRECTION

#define MODULE_RTS PATH_MODULES "//*//rts stats//"
#define MODULE_PHASES PATH_MODULES "//*//ghc timings//*//"

/* The bytes that GHC counts for a module or a phase differ between runs by tens of kilobytes. */
#define COMPILER_JITTER 1e5

/*
 * The runtime's figures that are no headlines. GHC computes the two gc_*_percent by integer
 * division, so they read 0 whatever the collector took, and are hidden.
 */
// clang-format off
#define OTHER_RTS_FIGURES(path, stage)                             \
    {path "bytes allocated", UNIT_BYTES, STEADY, stage},           \
    {path "gc_*_percent", UNIT_FRACTION, METRIC_HIDDEN, stage},    \
    {path "*_seconds", UNIT_SECONDS, 0, stage},                    \
    {path "*_bytes*", UNIT_BYTES, 0, stage},                       \
    {path "*_megabytes*", UNIT_MEBIBYTES, 0, stage},               \
    {path "alloc_rate", UNIT_BYTES_PER_SECOND, NEITHER, stage},    \
    {path "productivity_*_percent", UNIT_FRACTION, HIGHER, stage}, \
    {path "work_balance", UNIT_FRACTION, HIGHER, stage},           \
    {path "gc_speedup", UNIT_NONE, HIGHER, stage},                 \
    {path "*_collections", UNIT_COUNT, 0, stage},                  \
    {path "*_[gG][cC]s", UNIT_COUNT, 0, stage},                    \
    {path "*", UNIT_COUNT, NEITHER, stage}
// clang-format on

/* The first row that matches applies. A row without a stage has that of its batch. */
static const struct metric_info metrics[] = {
    /* A deviation is in the unit of the figure that it accompanies. */
    {PATH_RUN "//*//*//" DEVIATION_PART, UNIT_NONE, METRIC_HIDDEN | NEITHER},
    {PATH_RUN "//*//*//" MEAN_OF_PART, UNIT_COUNT, METRIC_HIDDEN | NEITHER},
    {METRIC_ALLOCATION_JITTER, UNIT_BYTES, METRIC_HIDDEN | STEADY | NEITHER},
    {METRIC_BENCHMARKS, UNIT_COUNT, STEADY | NEITHER},
    {METRIC_HARNESS_SECONDS, UNIT_SECONDS, METRIC_HIDDEN | NEITHER},

    {METRIC_WALL, UNIT_SECONDS, HEADLINE},
    {METRIC_CPU, UNIT_SECONDS, HEADLINE},
    {PATH_PROCESS "//max_rss_bytes", UNIT_BYTES, HEADLINE},
    {PATH_PROCESS "//*_seconds", UNIT_SECONDS, 0},
    {PATH_PROCESS "//*_bytes", UNIT_BYTES, 0},
    {PATH_PROCESS "//*_faults", UNIT_COUNT, 0},
    {PATH_PROCESS "//*_switches", UNIT_COUNT, 0},

    {METRIC_ALLOCATED, UNIT_BYTES, HEADLINE | STEADY},
    {PATH_RTS "//max_bytes_used", UNIT_BYTES, HEADLINE},
    {PATH_RTS "//mut_cpu_seconds", UNIT_SECONDS, HEADLINE},
    {PATH_RTS "//GC_cpu_seconds", UNIT_SECONDS, HEADLINE},
    {PATH_RTS "//nonmoving_concurrent_cpu_seconds", UNIT_SECONDS, HEADLINE},
    {PATH_RTS "//allocated_bytes", UNIT_BYTES, STEADY},
    /* nofib-compare shows these of each module's compile. */
    {MODULE_RTS "bytes allocated", UNIT_BYTES, HEADLINE | STEADY, STAGE_COMPILING,
     .jitter = COMPILER_JITTER},
    {MODULE_RTS "mut_cpu_seconds", UNIT_SECONDS, HEADLINE, STAGE_COMPILING},
    {MODULE_RTS "GC_cpu_seconds", UNIT_SECONDS, HEADLINE, STAGE_COMPILING},

    OTHER_RTS_FIGURES(MODULE_RTS, STAGE_COMPILING),
    OTHER_RTS_FIGURES("*//rts stats//", STAGE_EITHER),

    {PATH_PHASES "//*//" PHASE_BYTES, UNIT_BYTES, HEADLINE | STEADY, STAGE_COMPILING,
     .jitter = COMPILER_JITTER},
    {PATH_PHASES "//*//" PHASE_SECONDS, UNIT_SECONDS, 0, STAGE_COMPILING},
    {MODULE_PHASES PHASE_BYTES, UNIT_BYTES, HEADLINE | STEADY, STAGE_COMPILING,
     .jitter = COMPILER_JITTER},
    {MODULE_PHASES PHASE_SECONDS, UNIT_SECONDS, 0, STAGE_COMPILING},
    {PATH_MODULE_PHASES "//*//" MODULE_PHASE_BYTES, UNIT_BYTES, METRIC_HIDDEN | STEADY,
     STAGE_COMPILING, .jitter = COMPILER_JITTER},
    {PATH_MODULE_PHASES "//*", UNIT_SECONDS, METRIC_HIDDEN, STAGE_COMPILING},

    {PATH_PAUSES "//*_pause_seconds", UNIT_SECONDS, HEADLINE},
    {METRIC_LIVE_HEAP, UNIT_BYTES, HEADLINE},

    {PATH_COST_CENTRES "//alloc_bytes", UNIT_BYTES, HEADLINE | STEADY},
    {PATH_COST_CENTRES "//*_bytes", UNIT_BYTES, HEADLINE},
    {PATH_COST_CENTRES "//*_seconds", UNIT_SECONDS, HEADLINE},
    {PATH_COST_CENTRES "//*", UNIT_COUNT, NEITHER},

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
    {PATH_MODULES "//*//size", UNIT_BYTES, HEADLINE | STEADY, STAGE_COMPILING},
    {PATH_MODULES "//*", UNIT_NONE, METRIC_MAY_REPEAT, STAGE_COMPILING},

    {PATH_SERIES "//*_seconds", UNIT_SECONDS, METRIC_HIDDEN | METRIC_MAY_REPEAT},
    {PATH_SERIES "//*_bytes", UNIT_BYTES, METRIC_HIDDEN | METRIC_MAY_REPEAT},
    {PATH_SERIES "//*", UNIT_NONE, METRIC_HIDDEN | METRIC_MAY_REPEAT},
    {"profile//event//*", UNIT_COUNT, 0},
    {"profile//quality//*samples", UNIT_COUNT, NEITHER},
    {"profile//*", UNIT_SECONDS, 0},
    /* This row matches every metric, so it must be the last. */
    {"*", UNIT_NONE, METRIC_MAY_REPEAT},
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

/* A counter's metric without its PMU, and with its privilege levels in one spelling, so that
 * cpu_core/instructions/u becomes instructions:u. It is NULL for other metrics. The caller frees
 * it. */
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
        continue;
    const char *pmu_end = span_find(event, "/");
    if (pmu_end)
        event = span_between(pmu_end + 1, span_end(event));
    const char *levels = user ? ":u" : ":k";
    return xasprintf(PATH_PERF LABEL_SEPARATOR "%.*s%s", SPAN_ARG(event),
                     user == kernel ? "" : levels);
}

/*
 * A count of instructions is steady however it is spelt. Other counters go by their own spelling,
 * since that decides the unit in which a clock is stored.
 */
const struct metric_info *metric_info(const char *metric)
{
    AUTO_FREE char *counter = plain_counter(metric);
    const struct metric_info *plain = counter ? first_match(counter, 0) : NULL;
    if (plain && (plain->flags & METRIC_STEADY))
        return plain;
    return first_match(metric, 0);
}

char *metric_module(const char *metric)
{
    struct span rest = span_of(metric);
    struct span module;
    if (!span_eat(&rest, PATH_MODULES LABEL_SEPARATOR) ||
        !span_split(&rest, LABEL_SEPARATOR, &module))
        return NULL;
    return label_decoded(module);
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

char *metric_title(const char *metric)
{
    const char *phase = strstr(metric, PHASES_MARK);
    if (phase)
        return label_decoded(span_of(phase + strlen(PHASES_MARK)));
    AUTO_FREE char *of_modules = metric_of_all_modules(metric);
    if (!of_modules)
        return NULL;
    struct span figure = span_of(of_modules + strlen(PATH_MODULES "//*//"));
    if (span_is(figure, "size"))
        return xstrdup("module size");
    span_eat(&figure, "rts stats" LABEL_SEPARATOR);
    AUTO_FREE char *name = label_decoded(figure);
    return xasprintf("compile %s", name);
}

bool metric_occurs_once_per_run(const char *metric)
{
    return !(metric_info(metric)->flags & METRIC_MAY_REPEAT);
}

bool metric_is_of_a_run(const char *metric)
{
    return starts_with(metric, PATH_RUN LABEL_SEPARATOR);
}

bool metric_is_a_timed_series(const char *metric)
{
    return starts_with(metric, PATH_SERIES LABEL_SEPARATOR);
}

bool metric_is_of_a_module(const char *metric)
{
    return starts_with(metric, PATH_MODULES LABEL_SEPARATOR);
}

bool metric_is_of_a_phase(const char *metric)
{
    return starts_with(metric, PATH_PHASES LABEL_SEPARATOR);
}

bool metric_is_miscased(const char *metric)
{
    static const char run[] = PATH_RUN LABEL_SEPARATOR;
    bool is_counter = starts_with(metric, PATH_PERF); /* Events may be named in any case. */
    bool has_capitals = strpbrk(metric, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != NULL;
    if (strncasecmp(metric, run, strlen(run)) != 0 || is_counter || !has_capitals)
        return false;
    return first_match(metric, 0) != first_match(metric, FNM_CASEFOLD);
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

/* The shorter names by which a user may call a metric. */
struct short_names {
    char *last_part;
    char *title; /* NULL if it has none. */
};

static struct short_names short_names_of(const char *metric)
{
    return (struct short_names){.last_part = label_decoded(span_of(label_last_part(metric))),
                                .title = metric_title(metric)};
}

static void short_names_deinit(struct short_names *names)
{
    free(names->last_part);
    free(names->title);
}

static bool has_name(const char *metric, const struct short_names *names, const char *name)
{
    return equal(name, metric) || equal(name, names->last_part) ||
           equal_or_null(name, names->title);
}

/* A name stands for the counter of user space too. */
static bool has_name_or_user_only(const char *metric, const char *name)
{
    AUTO(short_names_deinit) struct short_names names = short_names_of(metric);
    AUTO_FREE char *user_only = xasprintf("%s:u", name);
    return has_name(metric, &names, name) || has_name(metric, &names, user_only);
}

bool metric_is_named(const char *metric, const char *name)
{
    AUTO_FREE char *counter = plain_counter(metric);
    return has_name_or_user_only(metric, name) || (counter && has_name_or_user_only(counter, name));
}

bool metric_matches(const char *metric, const char *glob)
{
    AUTO(short_names_deinit) struct short_names names = short_names_of(metric);
    return has_name(metric, &names, glob) || fnmatch(glob, metric, 0) == 0 ||
           fnmatch(glob, names.last_part, 0) == 0;
}
