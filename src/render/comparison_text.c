#include "render/comparison_text.h"

#include <math.h>

#include "ghc-perf/base/strbuf.h"
#include "ghc-perf/render/comparison.h"
#include "ghc-perf/results/units.h"

static char *value_text(double value, const struct metric_info *info)
{
    return isfinite(value) ? human_figure(value, info) : xstrdup("");
}

/* From a base of 0 a change has no percentage, so it is given in the metric's own unit. */
static char *change_text(const struct compare_row *row)
{
    const struct judgement *judgement = &row->judgement;
    /* "Times less" makes no sense of a figure that is negative. */
    if (isfinite(judgement->change) && judgement->base < 0)
        return human_signed_percent(judgement->change);
    if (isfinite(judgement->change))
        return human_change(judgement->change);
    AUTO_FREE char *amount = value_text(judgement->new - judgement->base, row->info);
    bool is_rise = *amount && judgement->new > judgement->base;
    return xasprintf("%s%s", is_rise ? "+" : "", amount);
}

static char *interval_text(double low, double high)
{
    if (!isfinite(low) || !isfinite(high))
        return xstrdup("");
    return low == high ? xstrdup("exact") : human_interval(low, high);
}

void comparison_row_cells(const struct compare_row *row, struct strvec *cells)
{
    const struct judgement *judgement = &row->judgement;
    AUTO_FREE char *name = human_metric(row->rule->metric);
    strvec_adopt(cells, xasprintf("%s%s", row->estimated ? "~" : "", name));
    strvec_adopt(cells, value_text(judgement->base, row->info));
    strvec_adopt(cells, value_text(judgement->new, row->info));
    strvec_adopt(cells, change_text(row));
    strvec_adopt(cells, interval_text(judgement->low, judgement->high));
    strvec_add(cells, verdict_name(judgement->verdict));
}

enum tone verdict_tone(enum verdict verdict)
{
    switch (verdict) {
    case VERDICT_REGRESSED:
    case VERDICT_MIXED:
        return TONE_BAD;
    case VERDICT_IMPROVED:
        return TONE_GOOD;
    case VERDICT_UNCHANGED:
        return TONE_FAINT;
    default:
        return TONE_PLAIN;
    }
}

void comparison_add_row(struct table *table, const struct compare_row *row, char *name)
{
    AUTO_STRVEC(cells);
    comparison_row_cells(row, &cells);
    table_adopt(table, TONE_PLAIN, name ? name : xstrdup(cells.items[CELL_METRIC]));
    for (size_t i = CELL_METRIC + 1; i < ROW_CELLS; i++) {
        bool shows_verdict = i == CELL_VERDICT || i == CELL_CHANGE;
        table_adopt(table, shows_verdict ? verdict_tone(row->judgement.verdict) : TONE_PLAIN,
                    xstrdup(cells.items[i]));
    }
}

char *comparison_row_remark(const struct compare_row *row)
{
    const struct judgement *judgement = &row->judgement;
    if (!judgement_changes_disagree(judgement) || !isfinite(judgement->mean_change))
        return NULL;
    AUTO_FREE char *name = human_metric(row->rule->metric);
    AUTO_FREE char *typical = change_text(row);
    AUTO_FREE char *mean = human_change(judgement->mean_change);
    AUTO_FREE char *interval = interval_text(judgement->mean_low, judgement->mean_high);
    struct strbuf remark = {0};
    strbuf_printf(&remark, "%s: %s is the typical change, in which extreme runs count less; ", name,
                  typical);
    strbuf_printf(&remark, "that of the mean is %s", mean);
    if (*interval)
        strbuf_printf(&remark, " (%s)", interval);
    strbuf_putc(&remark, '.');
    if (judgement->by_means)
        strbuf_puts(&remark, " The verdict is on the mean.");
    return strbuf_take(&remark);
}

char *runs_text(size_t base, size_t new)
{
    if (!base || !new)
        return xasprintf("%zu", base + new);
    return base == new ? xasprintf("%zu a side", base) : xasprintf("%zu and %zu", base, new);
}

void comparison_mean_cells(const struct geometric_mean *mean, struct strvec *cells)
{
    strvec_adopt(cells, human_metric(mean->metric));
    strvec_adopt(cells, human_change(mean->change));
    strvec_adopt(cells, mean->modules
                            ? xasprintf("%zu (%zu modules)", mean->benchmarks, mean->modules)
                            : xasprintf("%zu", mean->benchmarks));
}

char *comparison_closing(const struct comparison *comparison)
{
    static const enum verdict order[] = {VERDICT_REGRESSED, VERDICT_IMPROVED,     VERDICT_CHANGED,
                                         VERDICT_UNCHANGED, VERDICT_INCONCLUSIVE, VERDICT_ADDED,
                                         VERDICT_REMOVED};
    AUTO_STRBUF(counts);
    for (size_t i = 0; i < COUNT_OF(order); i++)
        if (comparison->counts[order[i]])
            strbuf_printf(&counts, "%s%zu %s", counts.length ? ", " : "",
                          comparison->counts[order[i]], verdict_name(order[i]));
    return xasprintf("Verdict: %s (%s).", verdict_name(comparison->verdict),
                     counts.length ? counts.data : "no rows");
}
