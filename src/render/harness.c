/* The summaries of a harness's benchmarks, which may be hundreds, as one table. */
#include <math.h>

#include "ghc-perf/render/summary.h"
#include "ghc-perf/results/units.h"
#include "render/table.h"

/* The figures that may have a column. The first that a benchmark has gets its spread shown. */
static const struct {
    const char *metric, *title;
} columns[] = {
    {METRIC_WALL, "wall time"},
    {METRIC_CPU, "CPU time"},
    {PATH_RTS "//mut_cpu_seconds", "mutator CPU"},
    {PATH_RTS "//mut_wall_seconds", "mutator wall"},
    {METRIC_ALLOCATED, "allocated"},
};

static const struct figure *find_figure(const struct summary *summary, const char *metric)
{
    for (size_t i = 0; i < summary->figures.count; i++)
        if (equal(summary->figures.items[i].metric, metric))
            return &summary->figures.items[i];
    return NULL;
}

static void add_spread(struct table *table, const struct summary *summary)
{
    const struct figure *time = NULL;
    for (size_t i = 0; !time && i < COUNT_OF(columns); i++)
        time = find_figure(summary, columns[i].metric);
    bool is_known =
        time && time->values.mean > 0 && (time->values.count > 1 || time->has_own_spread);
    if (is_known)
        table_adopt(table, TONE_PLAIN, human_percent(time->values.deviation / time->values.mean));
    else
        table_add(table, "");
}

static void add_row(struct table *table, const struct pool *pool, const bool *is_shown)
{
    AUTO(summary_deinit) struct summary summary;
    summary_init(&summary, pool);
    if (pool->apart)
        table_printf(table, "%s (again)", pool->benchmark);
    else
        table_add(table, pool->benchmark);
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        const struct figure *figure = find_figure(&summary, columns[i].metric);
        if (is_shown[i] && figure)
            table_adopt(table, TONE_STRONG, human_figure(figure->values.mean, &figure->info));
        else if (is_shown[i])
            table_add(table, "");
    }
    add_spread(table, &summary);
    table_printf(table, "%zu", pool_runs(pool));
}

static bool are_alike(const struct pool *a, const struct pool *b)
{
    return pools_agree(a, b, KEY_HARNESS) &&
           equal_or_null(pool_context(a, KEY_PART_OF), pool_context(b, KEY_PART_OF)) &&
           equal_or_null(pool_context(a, KEY_RUNS_ARE), pool_context(b, KEY_RUNS_ARE));
}

size_t harness_summaries_render(struct strbuf *out, const struct style *style,
                                const struct pool *pools, size_t most)
{
    size_t count = 0;
    bool is_shown[COUNT_OF(columns)] = {0};
    for (; count < most && are_alike(pools, &pools[count]); count++)
        for (size_t i = 0; i < COUNT_OF(columns); i++)
            is_shown[i] |= pool_column(&pools[count], columns[i].metric) != NULL;
    if (!count)
        return 0;

    AUTO_STRBUF(titles);
    AUTO_STRBUF(alignment);
    strbuf_puts(&alignment, "lrr");
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        if (is_shown[i]) {
            strbuf_printf(&titles, "|%s", columns[i].title);
            strbuf_putc(&alignment, 'r');
        }
    }
    strbuf_puts(&titles, pool_context(pools, KEY_RUNS_ARE) ? "|spread|samples" : "|spread|runs");
    size_t first = 0;
    while (first + 1 < COUNT_OF(columns) && !is_shown[first])
        first++;
    AUTO_FREE char *heading =
        xasprintf("One iteration, as timed by %s", pool_context(pools, KEY_HARNESS));
    style_heading(out, style, heading);
    AUTO_TABLE(table, alignment.data);
    table_header(&table, titles.data);
    const struct context_row *apart = NULL;
    for (size_t i = 0; i < count; i++) {
        add_row(&table, &pools[i], is_shown);
        if (pools[i].apart)
            apart = pools[i].apart;
    }
    table_render(out, style, &table);
    if (apart)
        style_note(
            out, style,
            "Again: not pooled with the row above of that name, as their context differs in '%s'.",
            apart->name);
    style_note(out, style, "Spread: the standard deviation of the %s. --all shows more.",
               columns[first].title);
    return count;
}
