#include "ghc-perf/render/summary.h"

#include <math.h>

#include "ghc-perf/base/text.h"
#include "ghc-perf/render/table.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/units.h"

static void add_heading(struct strbuf *out, const struct style *style, const struct pool *pool)
{
    size_t runs = pool_runs(pool);
    size_t failures = pool_context_count(pool, KEY_FAILED_RUN);
    const char *command = pool_context(pool, KEY_COMMAND);
    AUTO_STRBUF(text);
    strbuf_printf(&text, "%s: %zu run%s", pool->benchmark, runs, plural(runs));
    if (pool->batches.count > 1)
        strbuf_printf(&text, " in %zu batches", pool->batches.count);
    if (failures)
        strbuf_printf(&text, " (and %zu failed)", failures);
    if (command)
        strbuf_printf(&text, " of %.300s%s", command, strlen(command) > 300 ? "..." : "");
    style_heading(out, style, text.data);
}

static void add_setting(struct strbuf *out, const struct style *style, const struct pool *pool)
{
    static const struct {
        const char *key, *prefix;
    } parts[] = {{KEY_GHC_VERSION, "GHC "},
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
    const char *value = pool->apart ? pool_context(pool, pool->apart) : NULL;
    if (pool->apart)
        style_note(out, style, "Not pooled with the batches above, as its %s differs: %s",
                   pool->apart, value ? value : "it has none");
}

static void add_share(struct table *table, const char *prefix, double amount, double mean)
{
    AUTO_FREE char *share = human_percent(amount == 0 ? 0 : amount / mean);
    table_printf(table, "%s%s", mean == 0 && amount != 0 ? "" : prefix,
                 mean == 0 && amount != 0 ? "" : share);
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
    }
    table_end_row(table);
}

/* Returns how many figures were left out. Sets *SPREAD if any has more than one value. */
static size_t add_figures(struct strbuf *out, const struct summary_view *view,
                          const struct summary *summary, bool *spread)
{
    size_t shown = 0;
    while (shown < summary->figures.count && (view->all || summary->figures.items[shown].headline ||
                                              !summary->figures.items[0].headline))
        *spread |= summary->figures.items[shown++].values.count > 1;
    AUTO_TABLE(table, *spread ? "lrrrrrr" : "lr");
    table_header(&table, *spread ? "|mean|95% CI|median|spread|min|max" : "|value");
    for (size_t i = 0; i < shown; i++)
        add_figure(&table, &summary->figures.items[i], *spread);
    if (shown)
        table_render(out, &view->style, &table);
    return summary->figures.count - shown;
}

/* Each row is "WHAT: WHY"; those with the same reason are told together. */
static void add_absences(struct strbuf *out, const struct summary_view *view,
                         const struct pool *pool)
{
    const struct batch *batch = pool->batches.items[pool->batches.count - 1];
    AUTO_STRBUF(names);
    for (size_t i = 0; i < batch->context.count; i++) {
        const struct context_row *row = &batch->context.items[i];
        const char *why = strstr(row->value, ": ");
        if (!equal(row->key, KEY_UNAVAILABLE) || !why ||
            (!view->all && strstr(why, "not built by GHC")))
            continue;
        AUTO_FREE char *name = span_dup(span_between(row->value, why));
        strbuf_list(&names, ", ", name);
        const char *next = i + 1 < batch->context.count ? strstr(row[1].value, ": ") : NULL;
        if (!view->fresh && !(next && equal(next, why))) {
            style_note(out, &view->style, "%s unavailable%s.", names.data, why);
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
    for (size_t i = 0; i < batch->context.count; i++)
        if (equal(batch->context.items[i].key, KEY_ESTIMATED) &&
            starts_with(batch->context.items[i].value, "cachegrind"))
            style_note(out, style, "%s.", batch->context.items[i].value);
    for (size_t i = 0; i < summary->figures.count; i++) {
        const struct figure *figure = &summary->figures.items[i];
        if (figure->coverage > 0 && !figure->derived) {
            AUTO_FREE char *name = human_metric(figure->metric);
            style_note(out, style, "~ %s is an estimate, at %.0f%% coverage.", name,
                       floor(figure->coverage * 100));
        }
    }
}

static void add_gaps(struct strbuf *out, const struct summary_view *view,
                     const struct summary *summary)
{
    size_t runs = pool_runs(summary->pool);
    AUTO_STRBUF(list);
    for (size_t i = 0; i < summary->figures.count; i++) {
        const struct figure *figure = &summary->figures.items[i];
        if ((figure->headline || view->all) && starts_with(figure->metric, "run//") &&
            figure->values.count < runs) {
            AUTO_FREE char *name = human_metric(figure->metric);
            strbuf_list(&list, ", ", name);
            strbuf_printf(&list, " (%zu)", figure->values.count);
        }
    }
    if (list.length)
        style_note(out, &view->style, "From only some of the %zu runs: %s.", runs, list.data);
}

static void add_mishaps(struct strbuf *out, const struct style *style, const struct pool *pool)
{
    static const struct {
        const char *key, *prefix;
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
        style_note(out, style, "%s: %s", batch->context.items[i].key,
                   batch->context.items[i].value);
}

static bool has_coarse_times(const struct pool *pool)
{
    const char *source = pool_context(pool, KEY_RTS_SOURCE);
    const struct column *gc = pool_column(pool, PATH_RTS "//GC_cpu_seconds");
    return source && !strstr(source, "machine") && gc && gc->values.items[0] < 0.02;
}

void summary_render(struct strbuf *out, const struct summary_view *view,
                    const struct summary *summary)
{
    const struct style *style = &view->style;
    bool spread = false;
    add_heading(out, style, summary->pool);
    add_setting(out, style, summary->pool);
    size_t hidden = add_figures(out, view, summary, &spread);
    add_estimates(out, style, summary);
    add_gaps(out, view, summary);
    add_absences(out, view, summary->pool);
    add_mishaps(out, style, summary->pool);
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
