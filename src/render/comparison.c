#include "ghc-perf/render/comparison.h"

#include <math.h>

#include "ghc-perf/base/json.h"
#include "ghc-perf/base/text.h"
#include "ghc-perf/results/units.h"
#include "render/table.h"

static char *value_text(double value, const struct metric_info *info)
{
    return isfinite(value) ? human_figure(value, info) : xstrdup("");
}

/* From a base of 0 a change has no percentage, so it is given in the metric's own unit. */
static char *change_text(const struct compare_row *row)
{
    const struct judgement *judgement = &row->judgement;
    if (isfinite(judgement->change))
        return human_change(judgement->change);
    AUTO_FREE char *amount = value_text(judgement->new - judgement->base, row->info);
    return xasprintf("%s%s", judgement->new > judgement->base &&*amount ? "+" : "", amount);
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

char *comparison_row_remark(const struct compare_row *row)
{
    const struct judgement *judgement = &row->judgement;
    if (!judgement_changes_disagree(judgement) || !isfinite(judgement->mean_change))
        return NULL;
    AUTO_FREE char *name = human_metric(row->rule->metric);
    AUTO_FREE char *typical = change_text(row);
    AUTO_FREE char *mean = human_change(judgement->mean_change);
    AUTO_FREE char *interval = interval_text(judgement->mean_low, judgement->mean_high);
    return xasprintf("%s: %s is the typical change, in which extreme runs count less; that of the "
                     "mean is %s%s%s%s.%s",
                     name, typical, mean, *interval ? " (" : "", interval, *interval ? ")" : "",
                     judgement->by_means ? " The verdict is on the mean." : "");
}

char *runs_text(size_t base, size_t new)
{
    if (!base || !new)
        return xasprintf("%zu", base + new);
    return base == new ? xasprintf("%zu a side", base) : xasprintf("%zu and %zu", base, new);
}

/* What the rows of one benchmark need said beneath them. */
static void add_notes(struct strbuf *out, const struct style *style,
                      const struct compare_row *first, const struct compare_row *end)
{
    AUTO_STRBUF(needs);
    size_t base_runs = 0;
    size_t new_runs = 0;
    for (const struct compare_row *row = first; row < end; row++) {
        const struct judgement *judgement = &row->judgement;
        AUTO_FREE char *remark = comparison_row_remark(row);
        AUTO_FREE char *name = human_metric(row->rule->metric);
        if (remark)
            style_note(out, style, "%s", remark);
        base_runs = judgement->base_runs > base_runs ? judgement->base_runs : base_runs;
        new_runs = judgement->new_runs > new_runs ? judgement->new_runs : new_runs;
        if (judgement->verdict != VERDICT_INCONCLUSIVE)
            continue;
        strbuf_list(&needs, ", ", name);
        if (isnan(judgement->runs_needed))
            strbuf_puts(&needs, " (no practical number)");
        else
            strbuf_printf(&needs, " %.0f%s", judgement->runs_needed,
                          judgement->decidable ? "" : " or more");
    }
    AUTO_FREE char *made = runs_text(base_runs, new_runs);
    style_note(out, style, "Runs made: %s.", made);
    if (needs.length)
        style_note(out, style, "Runs needed on each side for a verdict: %s.", needs.data);
}

enum tone verdict_tone(enum verdict verdict)
{
    return verdict == VERDICT_REGRESSED || verdict == VERDICT_MIXED ? TONE_BAD
           : verdict == VERDICT_IMPROVED                            ? TONE_GOOD
           : verdict == VERDICT_UNCHANGED                           ? TONE_FAINT
                                                                    : TONE_PLAIN;
}

/* The rows from FIRST that share its side and benchmark. Returns the one after them. */
static const struct compare_row *add_benchmark(struct strbuf *out, const struct style *style,
                                               const struct comparison *comparison,
                                               const struct compare_row *first)
{
    AUTO_TABLE(table, "lrrrrl");
    table_adopt(&table, TONE_STRONG, xstrdup(first->benchmark));
    table_header(&table, "base|new|change|95% CI|verdict");
    const struct compare_row *row = first;
    for (; row < comparison->rows.items + comparison->rows.count && row->side == first->side &&
           row->benchmark == first->benchmark;
         row++) {
        AUTO_STRVEC(cells);
        comparison_row_cells(row, &cells);
        for (size_t i = 0; i < ROW_CELLS; i++)
            table_adopt(&table,
                        i == CELL_VERDICT || i == CELL_CHANGE ? verdict_tone(row->judgement.verdict)
                                                              : TONE_PLAIN,
                        xstrdup(cells.items[i]));
    }
    table_render(out, style, &table);
    add_notes(out, style, first, row);
    return row;
}

void comparison_mean_cells(const struct geometric_mean *mean, struct strvec *cells)
{
    strvec_adopt(cells, human_metric(mean->metric));
    strvec_adopt(cells, human_change(mean->change));
    strvec_adopt(cells, mean->modules
                            ? xasprintf("%zu (%zu modules)", mean->benchmarks, mean->modules)
                            : xasprintf("%zu", mean->benchmarks));
}

static void add_means(struct strbuf *out, const struct style *style,
                      const struct comparison *comparison, const struct side *side,
                      bool of_compiling)
{
    AUTO_TABLE(table, "lrr");
    table_header(&table, of_compiling ? "geometric mean of compiling" : "geometric mean");
    table_header(&table, "change|benchmarks");
    for (size_t i = 0; i < comparison->means.count; i++) {
        const struct geometric_mean *mean = &comparison->means.items[i];
        AUTO_STRVEC(cells);
        if (mean->side == side && mean->of_compiling == of_compiling)
            comparison_mean_cells(mean, &cells);
        for (size_t j = 0; j < cells.count; j++)
            table_add(&table, cells.items[j]);
    }
    if (table_rows(&table) > 1)
        table_render(out, style, &table);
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

static void render_tables(struct strbuf *out, const struct style *style,
                          const struct comparison *comparison)
{
    const struct compare_row *row = comparison->rows.items;
    for (const struct side *side = comparison->sides + 1;
         side < comparison->sides + comparison->side_count; side++) {
        AUTO_FREE char *heading =
            xasprintf("%s (new) against %s (base)", side->name, comparison->sides->name);
        style_heading(out, style, heading);
        while (row && row < comparison->rows.items + comparison->rows.count && row->side == side)
            row = add_benchmark(out, style, comparison, row);
        add_means(out, style, comparison, side, false);
        add_means(out, style, comparison, side, true);
    }
    AUTO_FREE char *closing = comparison_closing(comparison);
    style_heading(out, style, closing);
    /* In a document the warnings must travel with the figures. */
    for (size_t i = 0; style->format > REPORT_TEXT && i < comparison->warnings.count; i++)
        style_note(out, style, "Warning: %s.", comparison->warnings.items[i]);
}

void comparison_render(struct strbuf *out, const struct style *style,
                       const struct comparison *comparison)
{
    if (style->format == REPORT_JSON)
        json_render(out, comparison_json(comparison));
    else if (style->format == REPORT_CSV)
        comparison_render_csv(out, comparison);
    else if (style->format == REPORT_HTML)
        comparison_render_page(out, comparison);
    else
        render_tables(out, style, comparison);
}
