#include "ghc-perf/results/units.h"

#include <math.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/results/label.h"
#include "ghc-perf/results/results.h"

/* The limits lie where rounding would add a digit: 9.9995 is written as 10.00. */
static int decimals_for_four_digits(double size)
{
    if (size >= 999.95 || size == 0)
        return 0;
    if (size >= 99.995)
        return 1;
    return size >= 9.9995 ? 2 : 3;
}

static int decimals_for_two_digits(double size)
{
    if (size >= 9.95 || size == 0)
        return 0;
    return size >= 0.995 ? 1 : 2;
}

static char *four_digits(double value, const char *suffix)
{
    double size = fabs(value);
    if (size >= 1e5 || (size < 0.01 && size > 0))
        return xasprintf("%.3g%s", value, suffix);
    return xasprintf("%.*f%s", decimals_for_four_digits(size), value, suffix);
}

/* SUFFIXES go up in steps of 1000 from the unit that VALUE is in. A whole number under WHOLE_BELOW
 * is written as it is. */
static char *scaled(double value, const char *const *suffixes, double whole_below)
{
    if (fabs(value) < whole_below && value == trunc(value))
        return xasprintf("%.0f%s", value, *suffixes);
    for (; fabs(value) >= 999.95 && suffixes[1]; suffixes++)
        value /= 1000;
    return four_digits(value, *suffixes);
}

char *human_value(double value, enum unit unit)
{
    static const char *const times[] = {" ns", " µs", " ms", " s", NULL};
    static const char *const sizes[] = {" B", " kB", " MB", " GB", " TB", " PB", NULL};
    static const char *const rates[] = {" B/s", " kB/s", " MB/s", " GB/s", " TB/s", NULL};
    static const char *const counts[] = {"", " k", " M", " G", " T", " P", NULL};
    switch (unit) {
    case UNIT_SECONDS:
        return value == 0 || fabs(value) >= 1 ? four_digits(value, " s")
                                              : scaled(value * 1e9, times, 0);
    case UNIT_MILLISECONDS:
        return human_value(value / 1000, UNIT_SECONDS);
    case UNIT_BYTES:
        return scaled(value, sizes, 1000);
    case UNIT_MEBIBYTES:
        return scaled(value, (const char *const[]){" MiB", NULL}, 1e5);
    case UNIT_BYTES_PER_SECOND:
        return scaled(value, rates, 1000);
    case UNIT_FRACTION:
        return fabs(value) >= 0.01 && fabs(value) < 1000 ? xasprintf("%.1f%%", value * 100)
                                                         : xasprintf("%.2Lg%%", value * 100.0L);
    default:
        return scaled(value, fabs(value) < 1e5 ? (const char *const[]){"", NULL} : counts, 1e5);
    }
}

char *human_figure(double value, const struct metric_info *info)
{
    AUTO_FREE char *text = human_value(value, info->unit);
    if (!info->own_unit)
        return TAKE(text);
    return xasprintf("%s %s", text, info->own_unit);
}

char *human_percent(double fraction)
{
    double percent = fabs(fraction) * 100;
    if (percent > 0 && percent < 0.005)
        return xstrdup("<0.01%");
    if (percent >= 9999.5)
        return xstrdup(">9999%");
    return xasprintf("%.*f%%", decimals_for_two_digits(percent), percent);
}

/* A fall to a tenth or less reads badly as a percentage, and soon rounds to 100. */
static bool is_steep_fall(double fraction)
{
    return fraction > -1 && fraction <= -0.9;
}

/* A fall that stops short of zero gets enough digits not to read as -100%. */
char *human_signed_percent(double fraction)
{
    enum { MOST_DECIMALS = 6 };
    double size = fabs(fraction) * 100;
    if (size == 0)
        return xstrdup("0%");
    if (size >= 1e6)
        return xasprintf("%+.1Le%%", fraction * 100.0L);
    int decimals = decimals_for_two_digits(size);
    while (is_steep_fall(fraction) && 100 - size <= 0.5 * pow(10, -decimals) &&
           decimals < MOST_DECIMALS)
        decimals++;
    return xasprintf("%+.*f%%", decimals, fraction * 100);
}

char *human_change(double fraction)
{
    if (!is_steep_fall(fraction))
        return human_signed_percent(fraction);
    AUTO_FREE char *ratio = human_ratio(1, 1 + fraction);
    return xasprintf("%s less", ratio);
}

char *human_interval(double low, double high)
{
    if (is_steep_fall(low) && is_steep_fall(high))
        return xasprintf("%.0f..%.0f times", 1 / (1 + high), 1 / (1 + low));
    AUTO_FREE char *from = human_signed_percent(low);
    AUTO_FREE char *to = human_signed_percent(high);
    return xasprintf("%.*s..%s", (int)strlen(from) - 1, from, to);
}

char *human_ratio(double larger, double smaller)
{
    double ratio = larger / smaller;
    if (!(ratio < 1e9))
        return xstrdup("many times");
    int decimals = ratio < 2 ? 2 : decimals_for_two_digits(ratio);
    return xasprintf("%.*f times", decimals, ratio);
}

char *human_duration(double seconds)
{
    if (seconds < 100)
        return xasprintf("%.0f s", ceil(seconds));
    return seconds < 6000 ? xasprintf("%.0f min", seconds / 60)
                          : xasprintf("%.1f h", seconds / 3600);
}

char *human_metric(const char *metric)
{
    static const char *const understood[] = {
        PATH_PROCESS, PATH_RTS,      PATH_PERF,   PATH_CACHEGRIND, PATH_USER,        PATH_SERIES,
        PATH_PAUSES,  PATH_CENSUSES, PATH_PHASES, PATH_HARNESS,    PATH_COST_CENTRES};
    for (size_t i = 0; i < COUNT_OF(understood); i++) {
        struct span rest = span_of(metric);
        if (span_eat(&rest, understood[i]) && span_eat(&rest, LABEL_SEPARATOR))
            return label_decoded(rest);
    }
    return label_decoded(span_of(metric));
}

char *human_metric_apart(const char *metric)
{
    AUTO_FREE char *name = human_metric(metric);
    return xasprintf("%s%s", starts_with(metric, PATH_USER) ? "user/" : "", name);
}
