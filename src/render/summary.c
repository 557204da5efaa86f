#include "ghc-perf/render/summary.h"

#include <math.h>

#include "ghc-perf/base/text.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/units.h"
#include "render/phases.h"
#include "render/table.h"

static void add_heading(struct strbuf *out, const struct style *style, const struct pool *pool)
{
    size_t runs = pool_runs(pool);
    size_t failures = pool_context_count(pool, KEY_FAILED_RUN);
    const char *command = pool_context(pool, KEY_COMMAND);
    AUTO_STRBUF(text);
    const char *noun = pool_context(pool, KEY_RUNS_ARE) ? "sample" : "run";
    strbuf_printf(&text, "%s: %zu %s%s", pool->benchmark, runs, noun, plural(runs));
    if (pool->batches.count > 1)
        strbuf_printf(&text, " in %zu batches", pool->batches.count);
    if (failures)
        strbuf_printf(&text, " (and %zu failed)", failures);
    if (command)
        strbuf_printf(&text, " of %.300s%s", command, strlen(command) > 300 ? "..." : "");
    style_heading(out, style, text.data);
}

static const char *value_of_named_key(const struct pool *pool, const char *name)
{
    const struct batch *batch = pool->batches.items[0];
    for (size_t i = 0; i < batch->context.count; i++)
        if (equal(batch->context.items[i].name, name))
            return batch->context.items[i].value;
    return "it has none";
}

static void add_setting(struct strbuf *out, const struct style *style, const struct pool *pool)
{
    static const struct {
        enum context_key key;
        const char *prefix;
    } parts[] = {{KEY_HARNESS, "One iteration, as timed by "},
                 {KEY_GHC_VERSION, "GHC "},
                 {KEY_RTS_WAY, ""},
                 {KEY_RTS_FLAGS, "RTS flags "},
                 {KEY_RTS_SOURCE, "RTS figures from "},
                 {KEY_SAMPLED, "taken while sampling at "}};
    AUTO_STRBUF(text);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        const char *value = pool_context(pool, parts[i].key);
        if (value) {
            strbuf_list(&text, ", ", parts[i].prefix);
            strbuf_puts(&text, value);
        }
    }
    if (text.length)
        style_note(out, style, "%s", text.data);
    if (pool->apart)
        style_note(out, style, "Not pooled with the batches above, as its %s differs: %s",
                   pool->apart->name, value_of_named_key(pool, pool->apart->name));
}

/* AMOUNT as a share of MEAN. The cell stays empty if it is unknown, or the mean is 0. */
static void add_share(struct table *table, const char *prefix, double amount, double mean)
{
    if (isnan(amount) || (mean == 0 && amount != 0)) {
        table_add(table, "");
        return;
    }
    AUTO_FREE char *share = human_percent(amount == 0 ? 0 : amount / mean);
    table_printf(table, "%s%s", prefix, share);
}

static void add_figure(struct table *table, const struct figure *figure, bool spread)
{
    const struct description *values = &figure->values;
    AUTO_FREE char *mean = human_figure(values->mean, &figure->info);
    table_adopt(table, TONE_PLAIN, human_metric(figure->metric));
    table_adopt(table, TONE_STRONG, xasprintf("%s%s", figure->coverage > 0 ? "~" : "", mean));
    if (spread && values->count > 1) {
        add_share(table, "±", values->margin, values->mean);
        table_adopt(table, TONE_PLAIN, human_value(values->median, figure->info.unit));
        add_share(table, "", values->deviation, values->mean);
        table_adopt(table, TONE_PLAIN, human_value(values->min, figure->info.unit));
        table_adopt(table, TONE_PLAIN, human_value(values->max, figure->info.unit));
    } else if (figure->has_own_spread) {
        add_share(table, "±", values->margin, values->mean);
        table_add(table, "");
        add_share(table, "", values->deviation, values->mean);
    }
    table_end_row(table);
}

/* Returns how many figures were left out. Sets *SPREAD if any has more than one value. */
static size_t add_figures(struct strbuf *out, const struct summary_view *view,
                          const struct summary *summary, bool *spread)
{
    const struct figure *figures = summary->figures.items;
    size_t shown = 0;
    for (; shown < summary->figures.count; shown++) {
        bool has_headlines = figures[0].headline;
        if (has_headlines && !figures[shown].headline && !view->all)
            break;
        if (figures[shown].values.count > 1 || figures[shown].has_own_spread)
            *spread = true;
    }
    AUTO_TABLE(table, *spread ? "lrrrrrr" : "lr");
    table_header(&table, *spread ? "|mean|95% CI|median|spread|min|max" : "|value");
    size_t left_out = 0;
    for (size_t i = 0; i < summary->figures.count; i++) {
        /* The phases of the compiler have a table of their own. */
        if (metric_is_of_a_phase(figures[i].metric))
            continue;
        if (i < shown)
            add_figure(&table, &figures[i], *spread);
        else
            left_out++;
    }
    if (table_rows(&table) > 1)
        table_render(out, &view->style, &table);
    return left_out;
}

static void add_series(struct strbuf *out, const struct style *style, const struct summary *summary)
{
    AUTO_TABLE(table, "lrrrrr");
    table_header(&table, "series within runs|runs|values|min|median|max");
    for (size_t i = 0; i < summary->series.count; i++) {
        const struct series_summary *series = &summary->series.items[i];
        table_adopt(&table, TONE_PLAIN, human_metric(series->metric));
        table_printf(&table, "%zu", series->runs);
        table_printf(&table, "%zu", series->values.count);
        table_adopt(&table, TONE_PLAIN, human_value(series->values.min, series->unit));
        table_adopt(&table, TONE_STRONG, human_value(series->values.median, series->unit));
        table_adopt(&table, TONE_PLAIN, human_value(series->values.max, series->unit));
    }
    if (summary->series.count)
        table_render(out, style, &table);
}

/* Nobody expects RTS figures of an executable that GHC did not link. */
static bool is_obvious(const struct pool *pool, const struct context_row *row)
{
    bool is_native =
        pool_column(pool, METRIC_EXECUTABLE_SIZE) && !pool_context(pool, KEY_LINK_MODE);
    bool was_tried = pool_context(pool, KEY_RTS_SOURCE) != NULL;
    return equal(row->about, FIGURES_OF_RTS) && is_native && !was_tried;
}

/* Figures that are missing for the same reason are told together. */
static void add_unavailable(struct strbuf *out, const struct summary_view *view,
                            const struct pool *pool)
{
    const struct batch *batch = pool->batches.items[pool->batches.count - 1];
    AUTO_STRBUF(names);
    for (size_t i = 0; i < batch->context.count; i++) {
        const struct context_row *row = &batch->context.items[i];
        if (row->key != KEY_UNAVAILABLE || !row->reason)
            continue;
        if (!view->all && is_obvious(pool, row))
            continue;
        strbuf_list(&names, ", ", row->about);
        bool is_last = i + 1 == batch->context.count;
        bool reason_goes_on = !is_last && equal_or_null(row[1].reason, row->reason);
        if (!view->fresh && !reason_goes_on) {
            style_note(out, &view->style, "%s unavailable: %s.", names.data, row->reason);
            strbuf_resize(&names, 0);
        }
    }
    if (names.length)
        style_note(out, &view->style, "Unavailable: %s.", names.data);
}

static void add_estimates(struct strbuf *out, const struct style *style,
                          const struct summary *summary)
{
    const struct batch *batch = summary->pool->batches.items[0];
    for (size_t i = 0; i < batch->context.count; i++) {
        const struct context_row *row = &batch->context.items[i];
        if (row->key == KEY_ESTIMATED && equal_or_null(row->about, FIGURES_OF_CACHEGRIND))
            style_note(out, style, "%s.", row->value);
    }
    for (size_t i = 0; i < summary->figures.count; i++) {
        const struct figure *figure = &summary->figures.items[i];
        if (figure->coverage > 0 && !figure->derived) {
            AUTO_FREE char *name = human_metric(figure->metric);
            style_note(out, style, "~ %s is an estimate, at %.0f%% coverage.", name,
                       floor(figure->coverage * 100));
        }
    }
}

static void add_incomplete_figures(struct strbuf *out, const struct summary_view *view,
                                   const struct summary *summary)
{
    size_t runs = pool_runs(summary->pool);
    AUTO_STRBUF(list);
    for (size_t i = 0; i < summary->figures.count; i++) {
        const struct figure *figure = &summary->figures.items[i];
        if ((figure->headline || view->all) && metric_is_of_a_run(figure->metric) &&
            figure->values.count < runs && !pool_has_bare_mean(summary->pool, figure->metric)) {
            AUTO_FREE char *name = human_metric(figure->metric);
            strbuf_list(&list, ", ", name);
            strbuf_printf(&list, " (%zu)", figure->values.count);
        }
    }
    if (list.length)
        style_note(out, &view->style, "From only some of the %zu runs: %s.", runs, list.data);
}

static void add_failures_and_disturbances(struct strbuf *out, const struct style *style,
                                          const struct pool *pool)
{
    static const struct {
        enum context_key key;
        const char *prefix;
    } kinds[] = {{KEY_FAILED_RUN, "Left out: run "},
                 {KEY_FAILED_WARMUP, "Failed: warm-up "},
                 {KEY_IGNORED_FAILURE, "Counted despite failing: "},
                 {KEY_INTERRUPTED, "Interrupted, so "},
                 {KEY_DISTURBED, "Disturbed: "},
                 {KEY_DROPPED, "Dropped "}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        size_t count = pool_context_count(pool, kinds[i].key);
        AUTO_FREE char *more = count > 1 ? xasprintf(", and %zu more", count - 1) : xstrdup("");
        if (count)
            style_note(out, style, "%s%s%s.", kinds[i].prefix, pool_context(pool, kinds[i].key),
                       more);
    }
}

static void add_context(struct strbuf *out, const struct style *style, const struct pool *pool)
{
    const struct batch *batch = pool->batches.items[0];
    if (batch->context.count)
        style_heading(out, style,
                      pool->batches.count > 1 ? "Context of the first batch" : "Context");
    for (size_t i = 0; i < batch->context.count; i++)
        style_note(out, style, "%s: %s", batch->context.items[i].name,
                   batch->context.items[i].value);
}

/* Rounding to the millisecond matters only where the times are very short. */
static bool has_coarse_times(const struct pool *pool)
{
    const struct column *gc = pool_column(pool, PATH_RTS "//GC_cpu_seconds");
    return pool_has_rounded_rts_times(pool) && gc && gc->values.items[0] < 0.02;
}

void summary_render(struct strbuf *out, const struct summary_view *view,
                    const struct summary *summary)
{
    const struct style *style = &view->style;
    bool spread = false;
    add_heading(out, style, summary->pool);
    add_setting(out, style, summary->pool);
    size_t hidden = add_figures(out, view, summary, &spread);
    phases_render(out, style, summary->pool, view->all);
    add_series(out, style, summary);
    add_estimates(out, style, summary);
    add_incomplete_figures(out, view, summary);
    add_unavailable(out, view, summary->pool);
    add_failures_and_disturbances(out, style, summary->pool);
    if (has_coarse_times(summary->pool))
        style_note(out, style,
                   "RTS times are rounded to the millisecond; link with -rtsopts for finer ones.");
    if (spread)
        style_note(out, style,
                   "95%% CI: the mean's confidence interval. Spread: the standard deviation.");
    if (hidden)
        style_note(out, style, "--all shows %zu more figure%s and the context.", hidden,
                   plural(hidden));
    if (view->all)
        add_context(out, style, summary->pool);
}
