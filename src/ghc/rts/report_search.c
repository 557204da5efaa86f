/* Finds the reports in a text, by running the parser of each form over all of it. */
#include "ghc-perf/ghc/rts/report.h"
#include "ghc/rts/report_builder.h"
#include "ghc/rts/report_human.h"
#include "ghc/rts/report_machine.h"

static int by_position(const void *a, const void *b)
{
    const char *left = ((const struct rts_report *)a)->start;
    const char *right = ((const struct rts_report *)b)->start;
    if (left == right)
        return 0;
    return left < right ? -1 : 1;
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
