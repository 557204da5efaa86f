#include "ghc-perf/render/comparison.h"

#include <math.h>

#include "ghc-perf/base/json.h"
#include "ghc-perf/base/text.h"
#include "ghc-perf/render/table.h"
#include "ghc-perf/results/units.h"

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

void comparison_row_cells(const struct compare_row *row, struct strvec *cells)
{
    const struct judgement *judgement = &row->judgement;
    AUTO_FREE char *name = human_metric(row->rule->metric);
    bool bounded = isfinite(judgement->low) && isfinite(judgement->high);
    AUTO_FREE char *low = bounded ? human_change(judgement->low) : NULL;
    AUTO_FREE char *high = bounded ? human_change(judgement->high) : NULL;
    strvec_adopt(cells, xasprintf("%s%s", row->estimated ? "~" : "", name));
    strvec_adopt(cells, value_text(judgement->base, row->info));
    strvec_adopt(cells, value_text(judgement->new, row->info));
    strvec_adopt(cells, change_text(row));
    strvec_adopt(cells, !bounded ? xstrdup("")
                        : judgement->low == judgement->high
                            ? xstrdup("exact")
                            : xasprintf("%.*s..%s", (int)strlen(low) - 1, low, high));
    strvec_add(cells, verdict_name(judgement->verdict));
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
    AUTO_STRBUF(needs);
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
        if (row->judgement.verdict != VERDICT_INCONCLUSIVE)
            continue;
        strbuf_list(&needs, ", ", cells.items[CELL_METRIC]);
        if (isnan(row->judgement.runs_needed))
            strbuf_puts(&needs, " (no practical number)");
        else
            strbuf_printf(&needs, " %.0f%s", row->judgement.runs_needed,
                          row->judgement.decidable ? "" : " or more");
    }
    table_render(out, style, &table);
    if (needs.length)
        style_note(out, style, "Runs a side that a verdict would take: %s.", needs.data);
    return row;
}

static void add_means(struct strbuf *out, const struct style *style,
                      const struct comparison *comparison, const struct side *side)
{
    AUTO_TABLE(table, "lrr");
    table_header(&table, "geometric mean|change|benchmarks");
    for (size_t i = 0; i < comparison->means.count; i++) {
        const struct geometric_mean *mean = &comparison->means.items[i];
        if (mean->side != side)
            continue;
        table_adopt(&table, TONE_PLAIN, human_metric(mean->rule->metric));
        table_adopt(&table, TONE_PLAIN, human_change(mean->change));
        table_printf(&table, "%zu", mean->benchmarks);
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
        add_means(out, style, comparison, side);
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
