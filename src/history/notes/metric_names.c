/* Translates between our labels and the names that metrics have in the lines of notes. */
#include "history/notes/metric_names.h"

#include <math.h>

#include "ghc-perf/results/label.h"

#define NANOSECONDS_SUFFIX "_ns"
/* One iteration of a harness's benchmark may take only a few nanoseconds. */
#define PICOSECONDS_SUFFIX "_ps"

/* The units for values that are neither whole numbers nor times, from the largest down. */
static const struct note_unit fractions[] = {
    {.suffix = "_millionths", .parts = 1e6},
    {.suffix = "_trillionths", .parts = 1e12},
    {.suffix = "_quintillionths", .parts = 1e18},
};

/* The metrics that GHC's test driver records too. It names each by the last part of our label. */
static const struct ghc_metric {
    const char *label;
    bool compiler_only; /* The driver records it only for compiles. */
} ghc_metrics[] = {
    {.label = METRIC_ALLOCATED},
    {.label = PATH_RTS "//max_bytes_used"},
    {.label = PATH_RTS "//peak_megabytes_allocated"},
    {.label = PATH_PERF "//instructions:u", .compiler_only = true},
};

const char *note_stage_prefix(enum stage stage)
{
    switch (stage) {
    case STAGE_RUNNING:
        return "runtime/";
    case STAGE_COMPILING:
        return "compile_time/";
    case STAGE_EITHER:
        break;
    }
    return "";
}

static enum stage take_stage_prefix(struct span *name)
{
    if (span_eat(name, note_stage_prefix(STAGE_RUNNING)))
        return STAGE_RUNNING;
    if (span_eat(name, note_stage_prefix(STAGE_COMPILING)))
        return STAGE_COMPILING;
    return STAGE_EITHER;
}

/* Removes SUFFIX from *NAME if it is there, and is not the whole name. */
static bool take_suffix(struct span *name, const char *suffix)
{
    if (name->length <= strlen(suffix) || !span_ends(*name, suffix))
        return false;
    name->length -= strlen(suffix);
    return true;
}

/* Removes a fraction's suffix from *NAME. Returns the fraction's parts, or 1 if there is none. */
static double take_fraction_suffix(struct span *name)
{
    for (size_t i = 0; i < COUNT_OF(fractions); i++)
        if (take_suffix(name, fractions[i].suffix))
            return fractions[i].parts;
    return 1;
}

static double nanoseconds_per(enum unit unit)
{
    return unit == UNIT_MILLISECONDS ? 1e6 : 1e9;
}

/* Our label for NAME if that is one of GHC's names, and otherwise NAME itself. */
static struct span expand_ghc_name(struct span name)
{
    for (size_t i = 0; i < COUNT_OF(ghc_metrics); i++)
        if (span_is(name, label_last_part(ghc_metrics[i].label)))
            return span_of(ghc_metrics[i].label);
    return name;
}

struct note_metric note_metric_parse(struct span name)
{
    struct note_metric metric = {.stage = take_stage_prefix(&name)};
    if (metric.stage != STAGE_EITHER)
        name = expand_ghc_name(name);
    /* A user's metric that ends in _ps is not a time, unless its name says so too. */
    bool in_picoseconds =
        span_ends(name, "_seconds" PICOSECONDS_SUFFIX) && take_suffix(&name, PICOSECONDS_SUFFIX);
    metric.timed = in_picoseconds || take_suffix(&name, NANOSECONDS_SUFFIX);
    if (!metric.timed)
        metric.parts = take_fraction_suffix(&name);

    struct strbuf label = {0};
    label_canonical(&label, name);
    metric.label = strbuf_take(&label);
    if (metric.timed)
        metric.parts = in_picoseconds ? 1e12 : nanoseconds_per(metric_info(metric.label)->unit);
    return metric;
}

static bool has_ghc_name(const char *label, enum stage stage)
{
    for (size_t i = 0; i < COUNT_OF(ghc_metrics); i++)
        if (equal(label, ghc_metrics[i].label))
            return stage == STAGE_COMPILING || !ghc_metrics[i].compiler_only;
    return false;
}

char *note_metric_name(const char *metric, enum stage stage, bool always_prefixed)
{
    if (has_ghc_name(metric, stage)) {
        enum stage known_stage = stage == STAGE_EITHER ? STAGE_RUNNING : stage;
        return xasprintf("%s%s", note_stage_prefix(known_stage), label_last_part(metric));
    }
    return xasprintf("%s%s", always_prefixed ? note_stage_prefix(stage) : "", metric);
}

/* Whether each value, when counted in PARTS, is either exact or at least LEAST in size. */
static bool is_precise_enough(const struct column *column, double parts, double least)
{
    for (size_t i = 0; i < column->values.count; i++) {
        double value = column->values.items[i];
        bool is_exact = round(value * parts) / parts == value;
        bool is_large = fabs(value) * parts >= least;
        if (!is_exact && !is_large)
            return false;
    }
    return true;
}

struct note_unit note_unit_choose(const struct column *column, enum unit unit, const char *name)
{
    enum { LEAST_WITH_FOUR_DIGITS = 1000 };
    if (unit == UNIT_SECONDS && span_ends(span_of(name), "_seconds") &&
        !is_precise_enough(column, 1e9, LEAST_WITH_FOUR_DIGITS))
        return (struct note_unit){.suffix = PICOSECONDS_SUFFIX, .parts = 1e12};
    if (unit == UNIT_SECONDS || unit == UNIT_MILLISECONDS)
        return (struct note_unit){.suffix = NANOSECONDS_SUFFIX, .parts = nanoseconds_per(unit)};

    /* A name that happens to end like a suffix would be misread, unless a real one follows it. */
    struct note_metric as_read = note_metric_parse(span_of(name));
    free(as_read.label);
    bool ends_like_suffix = as_read.parts != 1;
    bool are_integers = is_precise_enough(column, 1, INFINITY);
    if (unit != UNIT_FRACTION && are_integers && !ends_like_suffix)
        return (struct note_unit){.suffix = "", .parts = 1};

    size_t smallest = COUNT_OF(fractions) - 1;
    for (size_t i = 0; i < smallest; i++)
        if (is_precise_enough(column, fractions[i].parts, LEAST_WITH_FOUR_DIGITS))
            return fractions[i];
    return fractions[smallest];
}
