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

/* A unit that is not one of ours is a count under the user's name for it. */
static struct metric_info *make_info(const struct metric_info *row, const char *unit,
                                     unsigned flags)
{
    struct metric_info *info = xcalloc(1, sizeof *info);
    *info = *row;
    info->flags = flags;
    for (info->unit = UNIT_NONE; info->unit <= UNIT_FRACTION; info->unit++)
        if (equal(unit, unit_name(info->unit)))
            return info;
    info->unit = UNIT_COUNT;
    info->own_unit = xstrdup(unit);
    return info;
}

static unsigned declared_flags(const struct batch *batch, const char *metric)
{
    const char *direction = declared(batch, metric, KEY_DECLARED_DIRECTION);
    unsigned flags = 0;
    if (equal(direction, "higher"))
        flags |= METRIC_HIGHER_IS_BETTER;
    if (equal(direction, "neither"))
        flags |= METRIC_NO_DIRECTION;
    if (equal(declared(batch, metric, KEY_DECLARED_STEADINESS), "true"))
        flags |= METRIC_STEADY;
    return flags;
}

/* When compiling is measured, the executable is ghc or make, and not what they built. Its size is
 * then no headline. */
static const struct metric_info *size_of_build_tool(const struct metric_info *row)
{
    static struct metric_info info;
    info = *row;
    info.flags &= ~(unsigned)METRIC_HEADLINE;
    return &info;
}

const struct metric_info *batch_metric_info(const struct batch *batch, const char *metric)
{
    /* Each distinct declaration gets one row, which all batches share. */
    static struct interner keys;
    static ARRAY(struct metric_info *) made;
    const struct metric_info *row = metric_info(metric);
    if (equal(metric, METRIC_EXECUTABLE_SIZE) && batch_stage(batch) == STAGE_COMPILING)
        return size_of_build_tool(row);
    if (!starts_with(metric, PATH_USER))
        return row;
    const char *unit = declared(batch, metric, KEY_DECLARED_UNIT);
    unsigned flags = row->flags | declared_flags(batch, metric);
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
    if (!number_parse(span_of(declared(batch, metric, KEY_DECLARED_TOLERANCE)), &percent))
        return NAN;
    return fabs(number_value(percent)) / 100;
}
