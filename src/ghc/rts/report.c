/* Looks up the figures of one report, and knows what their keys mean. */
#include "ghc-perf/ghc/rts/report.h"

const char *rts_key_current(const char *key)
{
    if (equal(key, "mutator_cpu_seconds"))
        return "mut_cpu_seconds";
    if (equal(key, "mutator_wall_seconds"))
        return "mut_wall_seconds";
    return key;
}

static bool is_pause(const char *key)
{
    return strstr(key, "_pause_") != NULL;
}

bool rts_key_is_wall_time(const char *key)
{
    return strstr(key, "_wall_") || is_pause(key);
}

double rts_key_rounding(const char *key)
{
    if (!span_ends(span_of(key), "_seconds"))
        return 0;
    return is_pause(key) ? 0.0001 : 0.001;
}

bool rts_figure_underflowed(struct number value)
{
    return number_value(value) < 0 || number_value(value) >= 0x1p63;
}

struct number *rts_report_find(const struct rts_report *report, const char *key)
{
    for (size_t i = 0; i < report->figures.count; i++)
        if (equal(report->figures.items[i].key, key))
            return &report->figures.items[i].value;
    return NULL;
}

double rts_report_get(const struct rts_report *report, const char *key, double otherwise)
{
    const struct number *value = rts_report_find(report, key);
    return value ? number_value(*value) : otherwise;
}
