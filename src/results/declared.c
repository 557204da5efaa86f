#include "ghc-perf/results/declared.h"

#include <math.h>

#include "ghc-perf/results/context.h"

void results_declare(struct results *results, const char *benchmark, const char *metric,
                     enum context_key property, const char *value)
{
    AUTO_FREE char *name =
        xasprintf("%s" DECLARATION_SEPARATOR "%s", context_key_info(property)->name, metric);
    results_add_named_context(results, benchmark, name, value);
}

static const char *declared(const struct batch *batch, const char *metric,
                            enum context_key property)
{
    for (size_t i = 0; i < batch->context.count; i++) {
        const struct context_row *row = &batch->context.items[i];
        if (row->key == property && equal(row->about, metric))
            return row->value;
    }
    return "";
}

static struct metric_info *make_info(const struct metric_info *row, const char *unit,
                                     unsigned flags)
{
    struct metric_info *info = xcalloc(1, sizeof *info);
    *info = (struct metric_info){row->pattern, UNIT_NONE, flags};
    while (info->unit <= UNIT_FRACTION && !equal(unit, unit_name(info->unit)))
        info->unit++;
    if (info->unit > UNIT_FRACTION)
        *info = (struct metric_info){row->pattern, UNIT_COUNT, flags, xstrdup(unit)};
    return info;
}

/* In a compile the executable is ghc, or make, and not what they built. So it is no headline. */
static const struct metric_info *size_of_build_tool(const struct metric_info *row)
{
    static struct metric_info info;
    info = *row;
    info.flags &= ~(unsigned)METRIC_HEADLINE;
    return &info;
}

const struct metric_info *batch_metric_info(const struct batch *batch, const char *metric)
{
    static struct interner keys;
    static ARRAY(struct metric_info *) made;
    const struct metric_info *row = metric_info(metric);
    if (equal(metric, METRIC_EXECUTABLE_SIZE) && batch_stage(batch) == STAGE_COMPILING)
        return size_of_build_tool(row);
    if (!starts_with(metric, PATH_USER))
        return row;
    const char *unit = declared(batch, metric, KEY_DECLARED_UNIT);
    const char *direction = declared(batch, metric, KEY_DECLARED_DIRECTION);
    unsigned flags =
        row->flags | (equal(direction, "higher") ? METRIC_HIGHER_IS_BETTER : 0U) |
        (equal(direction, "neither") ? METRIC_NO_DIRECTION : 0U) |
        (equal(declared(batch, metric, KEY_DECLARED_STEADINESS), "true") ? METRIC_STEADY : 0U);
    if (!*unit && flags == row->flags)
        return row;
    AUTO_FREE char *key = xasprintf("%u %s", flags, unit);
    uint32_t id = interner_add(&keys, span_of(key));
    if (id == made.count)
        ARRAY_PUSH(made, make_info(row, unit, flags));
    return made.items[id];
}

double batch_tolerance(const struct batch *batch, const char *metric)
{
    struct number percent;
    return number_parse(span_of(declared(batch, metric, KEY_DECLARED_TOLERANCE)), &percent)
               ? fabs(number_value(percent)) / 100
               : NAN;
}
