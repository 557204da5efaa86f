/* Turns results into the lines of notes. */
#include <math.h>

#include "ghc-perf/history/notes/lines.h"
#include "ghc-perf/results/declared.h"
#include "history/notes/metric_names.h"

enum stage note_stage_of_batch(const struct batch *batch)
{
    return batch_is_of_compiler(batch) ? STAGE_COMPILING : STAGE_RUNNING;
}

static char *stage_key(struct note_scope scope, const char *benchmark, enum stage stage)
{
    return xasprintf("%s\t%s\t%s\t%s", scope.env, scope.way, note_stage_prefix(stage), benchmark);
}

static bool has_stage(const struct interner *stages, struct note_scope scope, const char *benchmark,
                      enum stage stage)
{
    AUTO_FREE char *key = stage_key(scope, benchmark, stage);
    return interner_has(stages, key);
}

void note_stages_add(struct interner *stages, struct note_scope scope, const struct side *side)
{
    for (size_t i = 0; i < side->pools.count; i++) {
        const struct batch *batch = side->pools.items[i].batches.items[0];
        AUTO_FREE char *key = stage_key(scope, batch->benchmark, note_stage_of_batch(batch));
        interner_add(stages, span_of(key));
    }
}

/*
 * If a test has both stages, the same label could stand for two figures, so the labels of one stage
 * get its prefix. That is the compiling stage if both are written together, and otherwise the stage
 * that is written later. CURRENT has the stages that are being written.
 */
static bool needs_prefix(const struct batch *batch, struct note_scope scope,
                         const struct interner *current, const struct interner *earlier)
{
    enum stage stage = note_stage_of_batch(batch);
    enum stage other = stage == STAGE_RUNNING ? STAGE_COMPILING : STAGE_RUNNING;
    if (has_stage(current, scope, batch->benchmark, other))
        return stage == STAGE_COMPILING;
    return has_stage(earlier, scope, batch->benchmark, other);
}

/* LINE_START is the first three fields of each line, with their tabs. */
static void write_column(struct strbuf *out, const char *line_start, const struct pool *pool,
                         const struct column *column, bool prefixed)
{
    const struct batch *batch = pool->batches.items[0];
    const struct metric_info *info = batch_metric_info(batch, column->metric);
    if ((info->flags & METRIC_HIDDEN) || pool_figure_misleads(pool, column->metric))
        return;
    AUTO_FREE char *name = note_metric_name(column->metric, note_stage_of_batch(batch), prefixed);
    struct note_unit unit = note_unit_choose(column, info->unit, name);
    for (size_t i = 0; i < column->values.count; i++) {
        double value = column->values.items[i] * unit.parts;
        /* Adding zero turns -0 into 0. */
        if (isfinite(value))
            strbuf_printf(out, "%s%s%s\t%.0f\n", line_start, name, unit.suffix, round(value) + 0.0);
    }
}

/* Writes each metric of ENTRY from the one pool that a comparison would take it from. */
static void write_entry(struct strbuf *out, const char *line_start, const struct side_entry *entry,
                        bool prefixed)
{
    for (size_t i = 0; i < entry->pools.count; i++) {
        const struct pool *pool = entry->pools.items[i];
        if (!pool_has_figures(pool))
            continue;
        for (size_t j = 0; j < pool->columns.count; j++) {
            const struct column *column = &pool->columns.items[j];
            if (*column->metric && side_entry_pool(entry, column->metric) == pool)
                write_column(out, line_start, pool, column, prefixed);
        }
    }
}

struct error *note_lines_write(struct strbuf *out, struct note_scope scope, const struct side *side,
                               const struct interner *earlier)
{
    AUTO(interner_deinit) struct interner current = {0};
    AUTO(interner_deinit) struct interner written = {0};
    note_stages_add(&current, scope, side);
    for (size_t i = 0; i < side->entries.count; i++) {
        const struct side_entry *entry = &side->entries.items[i];
        const struct batch *batch = entry->pools.items[0]->batches.items[0];
        if (!*batch->benchmark)
            return error_new("a benchmark with no name cannot be stored");
        const char *test = interner_text(&side->results.benchmarks, batch->benchmark_id);
        AUTO_FREE char *key = stage_key(scope, test, note_stage_of_batch(batch));
        if (interner_has(&written, key))
            return error_new("'%s' names several commands, whose figures would be averaged; give "
                             "each its own --name",
                             batch->benchmark);
        interner_add(&written, span_of(key));

        AUTO_FREE char *line_start = xasprintf("%s\t%s\t%s\t", scope.env, test, scope.way);
        write_entry(out, line_start, entry, needs_prefix(batch, scope, &current, earlier));
    }
    return NULL;
}
