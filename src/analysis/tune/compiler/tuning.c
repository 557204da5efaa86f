/* What a search has found, and the figures that follow from it. */
#include <math.h>

#include "ghc-perf/analysis/tune/compiler.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/results/units.h"

/* Resident memory never varies by this many bytes, so such a rise is sure even from one run. */
#define SURE_MEMORY_RISE 5e6
/* From this fraction on, which is tenfold, a rise reads badly as a percentage. */
#define STEEP_RISE 9.0
/* A smaller fraction would be written as 0.00%. */
#define LEAST_SHOWN_CHANGE 0.00005

const char *cost_metric(enum cost cost)
{
    static const char *const metrics[COSTS] = {[COST_ALLOCATION] = METRIC_ALLOCATED,
                                               [COST_LIVE_DATA] = METRIC_RESIDENCY,
                                               [COST_TIME] = METRIC_CPU};
    return metrics[cost];
}

double tuned_build_change(const struct compiler_tuning *tuning, const struct tuned_build *build)
{
    if (build->failure)
        return NAN;
    /* The times of single runs, made minutes apart, are too rough to compare. */
    if (tuning->cost == COST_TIME && build != tuning->baseline)
        return build->time_change;
    return build->costs[tuning->cost] / tuning->baseline->costs[tuning->cost] - 1;
}

double compiler_tuning_change(const struct compiler_tuning *tuning)
{
    return tuning->flags.count ? tuning->judgements[tuning->cost].change : 0;
}

bool compiler_tuning_costs_time(const struct compiler_tuning *tuning)
{
    const struct judgement *time = &tuning->judgements[COST_TIME];
    return tuning->is_judged[COST_TIME] && time->low > 0 && is_notable_cost(time->change);
}

bool compiler_tuning_costs_memory(const struct compiler_tuning *tuning)
{
    const struct judgement *memory = &tuning->memory;
    bool is_sure = memory->low > 0 || memory->new - memory->base > SURE_MEMORY_RISE;
    return is_sure && is_notable_cost(memory->change);
}

char *tuned_change_text(double fraction)
{
    if (fraction >= STEEP_RISE) {
        AUTO_FREE char *ratio = human_ratio(1 + fraction, 1);
        return xasprintf("%s more", ratio);
    }
    return human_change(fabs(fraction) < LEAST_SHOWN_CHANGE ? 0 : fraction);
}

char *tuned_interval_text(double low, double high)
{
    if (high < STEEP_RISE)
        return human_interval(low, high);
    if (low >= STEEP_RISE)
        return xasprintf("%.0f..%.0f times", 1 + low, 1 + high);
    AUTO_FREE char *from = tuned_change_text(low);
    AUTO_FREE char *to = tuned_change_text(high);
    return xasprintf("%s..%s", from, to);
}

/* A list is given whole only if it is short. */
static bool fits_label(const struct strvec *flags)
{
    enum { LONGEST_LIST = 30 };
    AUTO_FREE char *all = strvec_join(flags, " ");
    return flags->count <= 1 || strlen(all) <= LONGEST_LIST;
}

bool tuned_build_label_is_partial(const struct tuned_build *build)
{
    return build->files.count ? build->files.count > 1 : !fits_label(&build->flags);
}

static void add_flags(struct strbuf *label, const struct strvec *flags)
{
    AUTO_FREE char *all = strvec_join(flags, " ");
    if (fits_label(flags))
        strbuf_puts(label, all);
    else
        strbuf_printf(label, "%s and %zu more", flags->items[0], flags->count - 1);
}

char *tuned_build_label(const struct tuned_build *build)
{
    struct strbuf label = {0};
    if (build->files.count)
        strbuf_printf(&label, "pragma in %s", path_base(build->files.items[0]));
    else if (build->flags.count)
        add_flags(&label, &build->flags);
    else
        strbuf_puts(&label, "as it is");
    if (build->files.count > 1)
        strbuf_printf(&label, " and %zu more", build->files.count - 1);
    if (build->stage == STAGE_CORE)
        strbuf_puts(&label, ", for Core");
    return strbuf_take(&label);
}

static void tuned_build_destroy(struct tuned_build *build)
{
    strvec_deinit(&build->flags);
    strvec_deinit(&build->pragma);
    strvec_deinit(&build->files);
    variant_deinit(&build->variant);
    free(build->failure);
    free(build->folder);
    free(build->program);
    free(build);
}

void compiler_tuning_deinit(struct compiler_tuning *tuning)
{
    for (size_t i = 0; i < tuning->builds.count; i++)
        tuned_build_destroy(tuning->builds.items[i]);
    for (size_t i = 0; i < tuning->refusals.count; i++) {
        strvec_deinit(&tuning->refusals.items[i].flags);
        free(tuning->refusals.items[i].reason);
    }
    for (size_t i = 0; i < tuning->modules.count; i++) {
        free(tuning->modules.items[i].name);
        free(tuning->modules.items[i].file);
    }
    for (size_t i = 0; i < tuning->core_changes.count; i++) {
        free(tuning->core_changes.items[i].module);
        free(tuning->core_changes.items[i].function);
        free(tuning->core_changes.items[i].diff);
    }
    free(tuning->builds.items);
    free(tuning->refusals.items);
    free(tuning->modules.items);
    free(tuning->core_changes.items);
    strvec_deinit(&tuning->flags);
    strvec_deinit(&tuning->files_with_level);
    free(tuning->top_allocator);
    free(tuning->merged_function);
    free(tuning->core_before);
    free(tuning->core_after);
    *tuning = (struct compiler_tuning){0};
}
