#include "ghc-perf/analysis/tune/variant.h"

#include <math.h>

#include "ghc-perf/stats/describe.h"

void variant_deinit(struct variant *variant)
{
    side_deinit(&variant->side);
    free(variant->failure);
    free(variant->complaint);
    free(variant->output);
    *variant = (struct variant){0};
}

char *variant_failure_text(const struct variant *variant)
{
    if (variant->failure && variant->complaint)
        return xasprintf("%s (%s)", variant->failure, variant->complaint);
    return xstrdup_or_null(variant->failure);
}

void run_figures_deinit(run_figures *figures)
{
    free(figures->items);
}

static double longest_sync(const struct batch *batch, uint32_t round)
{
    const struct batch_column *column = batch_column(batch, METRIC_LONGEST_SYNC);
    for (size_t i = 0; column && i < column->values.count; i++)
        if (column->values.items[i].round == round)
            return column->values.items[i].value;
    return NAN;
}

static bool counts_syncs(const struct variant *variant, const char *metric)
{
    return variant->has_syncs && equal(metric, METRIC_LONGEST_PAUSE);
}

/* It reads batches and not pools, which --prepare would split if it rebuilt the program. */
void variant_figures(const struct variant *variant, const char *metric, run_figures *figures)
{
    bool has_syncs = counts_syncs(variant, metric);
    const struct batches *batches = &variant->side.pools.batches;
    for (size_t i = 0; i < batches->count; i++) {
        const struct batch_column *column = batch_column(&batches->items[i], metric);
        for (size_t j = 0; column && j < column->values.count; j++) {
            struct run_value run = column->values.items[j];
            double sync = has_syncs ? longest_sync(&batches->items[i], run.round) : run.value;
            if (!isnan(sync))
                ARRAY_PUSH(*figures, fmax(run.value, sync));
        }
    }
}

double figures_median(const run_figures *figures)
{
    return figures->count ? stats_median(figures->items, figures->count) : NAN;
}

double variant_median(const struct variant *variant, const char *metric)
{
    AUTO_FIGURES(figures);
    variant_figures(variant, metric, &figures);
    return figures_median(&figures);
}

const struct pool *variant_pool(const struct variant *variant, const char *metric)
{
    return side_entry_pool(variant->side.entries.items, metric);
}

static bool judge_with_syncs(const struct variant *base, const struct variant *new,
                             struct judgement *judgement)
{
    AUTO_FIGURES(before);
    AUTO_FIGURES(after);
    variant_figures(base, METRIC_LONGEST_PAUSE, &before);
    variant_figures(new, METRIC_LONGEST_PAUSE, &after);
    if (!before.count || !after.count)
        return false;
    judgement_init(judgement, (struct values){before.items, before.count},
                   (struct values){after.items, after.count}, false, 0);
    return true;
}

bool variants_judge(const struct variant *base, const struct variant *new, const char *metric,
                    struct judgement *judgement)
{
    const struct pool *before = variant_pool(base, metric);
    const struct pool *after = variant_pool(new, metric);
    if (!before || !after || base->failure || new->failure)
        return false;
    if (counts_syncs(base, metric) || counts_syncs(new, metric))
        return judge_with_syncs(base, new, judgement);
    judgement_of_pools(judgement, before, after, metric);
    return true;
}

enum output_check variants_check_output(const struct variant *base, const struct variant *new)
{
    if (!base->output || !new->output)
        return OUTPUT_UNKNOWN;
    if (!base->status_varies && (new->status_varies || new->status != base->status))
        return OUTPUT_DIFFERS;
    if (base->output_varies)
        return OUTPUT_UNKNOWN;
    return new->output_varies || !equal(base->output, new->output) ? OUTPUT_DIFFERS : OUTPUT_SAME;
}
