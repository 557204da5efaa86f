#include "ghc-perf/render/comparison.h"

#include <math.h>

#include "ghc-perf/base/json.h"
#include "ghc-perf/base/text.h"
#include "ghc-perf/render/heap.h"
#include "ghc-perf/results/units.h"
#include "render/by_metric.h"
#include "render/comparison_data.h"
#include "render/comparison_text.h"
#include "render/table.h"

/* Adds the notes that go beneath the table of one benchmark, whose rows run from FIRST to END. */
static void add_notes(struct strbuf *out, const struct style *style,
                      const struct compare_row *first, const struct compare_row *end)
{
    AUTO_STRBUF(needs);
    size_t base_runs = 0;
    size_t new_runs = 0;
    bool are_samples = false;
    for (const struct compare_row *row = first; row < end; row++) {
        const struct judgement *judgement = &row->judgement;
        AUTO_FREE char *remark = comparison_row_remark(row);
        AUTO_FREE char *name = human_metric(row->rule->metric);
        if (remark)
            style_note(out, style, "%s", remark);
        base_runs = judgement->base_runs > base_runs ? judgement->base_runs : base_runs;
        new_runs = judgement->new_runs > new_runs ? judgement->new_runs : new_runs;
        if (row->new_pool && pool_context(row->new_pool, KEY_RUNS_ARE))
            are_samples = true;
        bool no_run_helps = row->misleading || pool_has_bare_mean(row->new_pool, row->rule->metric);
        if (judgement->verdict != VERDICT_INCONCLUSIVE || no_run_helps)
            continue;
        strbuf_list(&needs, ", ", name);
        if (isnan(judgement->runs_needed))
            strbuf_puts(&needs, " (no practical number)");
        else
            strbuf_printf(&needs, " %.0f%s", judgement->runs_needed,
                          judgement->decidable && !judgement->of_summaries ? "" : " or more");
    }
    AUTO_FREE char *made = runs_text(base_runs, new_runs);
    style_note(out, style, "%s: %s.", are_samples ? "Samples within one run" : "Runs made", made);
    if (needs.length)
        style_note(out, style, "Runs needed on each side for a verdict: %s.", needs.data);
}

/* Adds a table of the rows from FIRST on that share its side and benchmark. Returns the row after
 * them. */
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
         row++)
        comparison_add_row(&table, row, NULL);
    table_render(out, style, &table);
    add_notes(out, style, first, row);
    return row;
}

static void add_means(struct strbuf *out, const struct style *style,
                      const struct comparison *comparison, const struct side *side,
                      enum stage stage)
{
    AUTO_TABLE(table, "lrr");
    table_header(&table,
                 stage == STAGE_COMPILING ? "geometric mean of compiling" : "geometric mean");
    table_header(&table, "change|benchmarks");
    for (size_t i = 0; i < comparison->means.count; i++) {
        const struct geometric_mean *mean = &comparison->means.items[i];
        AUTO_STRVEC(cells);
        if (mean->side == side && mean->stage == stage)
            comparison_mean_cells(mean, &cells);
        for (size_t j = 0; j < cells.count; j++)
            table_add(&table, cells.items[j]);
    }
    if (table_rows(&table) > 1)
        table_render(out, style, &table);
}

static void add_heaps(struct strbuf *out, const struct style *style,
                      const struct comparison *comparison, const struct side *side)
{
    for (size_t i = 0; i < comparison->heaps.count; i++) {
        const struct compared_heap *heap = &comparison->heaps.items[i];
        AUTO_FREE char *title = xasprintf("live heap of %s", heap->benchmark);
        if (heap->side == side)
            byte_changes_render(out, style, title, &heap->classes);
    }
}

static void render_tables(struct strbuf *out, const struct style *style,
                          const struct comparison *comparison)
{
    const struct compare_row *row = comparison->rows.items;
    for (size_t i = 1; i < comparison->side_count; i++) {
        const struct side *side = &comparison->sides[i];
        AUTO_FREE char *heading =
            xasprintf("%s (new) against %s (base)", side->name, comparison->sides->name);
        style_heading(out, style, heading);
        if (comparison->by_metric) {
            by_metric_render(out, style, comparison, side);
            add_heaps(out, style, comparison, side);
            continue;
        }
        while (row && row < comparison->rows.items + comparison->rows.count && row->side == side)
            row = add_benchmark(out, style, comparison, row);
        add_heaps(out, style, comparison, side);
        add_means(out, style, comparison, side, STAGE_RUNNING);
        add_means(out, style, comparison, side, STAGE_COMPILING);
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
