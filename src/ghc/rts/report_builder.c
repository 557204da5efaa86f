#include "ghc/rts/report_builder.h"

/* A real report has under a hundred figures, and a few more for each generation. */
enum { MOST_FIGURES = 2000 };

void rts_report_add(struct rts_report *report, const char *key, const struct number *value)
{
    if (report->figures.count + report->dropped.count >= MOST_FIGURES)
        return;
    key = rts_key_current(key);
    if (rts_report_find(report, key) || strvec_contains(&report->dropped, key))
        return;
    if (!value || rts_figure_underflowed(*value))
        strvec_add(&report->dropped, key);
    else
        ARRAY_PUSH(report->figures, (struct rts_figure){.key = xstrdup(key), .value = *value});
}

void rts_report_deinit(struct rts_report *report)
{
    for (size_t i = 0; i < report->figures.count; i++)
        free(report->figures.items[i].key);
    free(report->figures.items);
    strvec_deinit(&report->dropped);
    *report = (struct rts_report){0};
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
