#include "ghc-perf/ghc/rts/report.h"

/* A real report has under a hundred, and a few more for each generation. */
enum { MOST_FIGURES = 2000 };

const char *rts_key_current(const char *key)
{
    if (equal(key, "mutator_cpu_seconds"))
        return "mut_cpu_seconds";
    return equal(key, "mutator_wall_seconds") ? "mut_wall_seconds" : key;
}

bool rts_key_is_wall_time(const char *key)
{
    return strstr(key, "_wall_") || strstr(key, "_pause_");
}

bool rts_figure_underflowed(struct number value)
{
    return number_value(value) < 0 || number_value(value) >= 0x1p63;
}

bool rts_decimal_parse(struct span text, int exponent, struct number *value)
{
    AUTO_FREE char *plain =
        exponent ? xasprintf("%.*se%d", SPAN_ARG(text), exponent) : span_dup(text);
    char *comma = strchr(plain, ',');
    if (comma)
        *comma = '.';
    return number_parse(span_of(plain), value);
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

void rts_report_add(struct rts_report *report, const char *key, const struct number *value)
{
    key = rts_key_current(key);
    if (report->figures.count + report->dropped.count >= MOST_FIGURES ||
        rts_report_find(report, key) || strvec_contains(&report->dropped, key))
        return;
    if (!value || rts_figure_underflowed(*value))
        strvec_add(&report->dropped, key);
    else
        ARRAY_PUSH(report->figures, (struct rts_figure){xstrdup(key), *value});
}

void rts_report_deinit(struct rts_report *report)
{
    for (size_t i = 0; i < report->figures.count; i++)
        free(report->figures.items[i].key);
    free(report->figures.items);
    strvec_deinit(&report->dropped);
    *report = (struct rts_report){0};
}

static int by_position(const void *a, const void *b)
{
    const char *left = ((const struct rts_report *)a)->start;
    const char *right = ((const struct rts_report *)b)->start;
    return (left > right) - (left < right);
}

void rts_reports_init(struct rts_reports *reports, struct span text)
{
    *reports = (struct rts_reports){0};
    rts_parse_machine(text, reports);
    rts_parse_human(text, reports);
    if (reports->count)
        qsort(reports->items, reports->count, sizeof *reports->items, by_position);
}

void rts_reports_deinit(struct rts_reports *reports)
{
    for (size_t i = 0; i < reports->count; i++)
        rts_report_deinit(&reports->items[i]);
    free(reports->items);
    *reports = (struct rts_reports){0};
}
