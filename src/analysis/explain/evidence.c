#include "ghc-perf/analysis/explain/evidence.h"

#include <math.h>

#include "ghc-perf/analysis/heaps.h"
#include "ghc-perf/ghc/binary/binary.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/metric.h"

static double rts_mean(const struct pool *pool, const char *key)
{
    AUTO_FREE char *metric = xasprintf(PATH_RTS "//%s", key);
    return pool_mean(pool, metric);
}

static double or_else(double value, double otherwise)
{
    return isnan(value) ? otherwise : value;
}

/* CLOCK is "cpu" or "wall". */
static double rts_seconds(const struct pool *pool, const char *part, const char *clock)
{
    AUTO_FREE char *key = xasprintf("%s_%s_seconds", part, clock);
    return rts_mean(pool, key);
}

/* A report of +RTS -t has no totals, so there the parts are added up. */
static double rts_total(const struct pool *pool, const char *clock)
{
    double parts = or_else(rts_seconds(pool, "init", clock), 0) + rts_seconds(pool, "mut", clock) +
                   rts_seconds(pool, "GC", clock);
    return or_else(rts_seconds(pool, "total", clock), parts);
}

static void read_figures(struct evidence *evidence, const struct pool *pool)
{
    const char *way = pool_context(pool, KEY_RTS_WAY);
    evidence->cpu = or_else(pool_mean(pool, METRIC_CPU), rts_total(pool, "cpu"));
    evidence->wall =
        or_else(pool_mean(pool, METRIC_WALL), or_else(rts_total(pool, "wall"), evidence->cpu));
    evidence->system = pool_mean(pool, PATH_PROCESS "//system_seconds");
    evidence->gc = rts_mean(pool, "GC_cpu_seconds") +
                   or_else(rts_mean(pool, "nonmoving_concurrent_cpu_seconds"), 0);
    evidence->allocated = pool_mean(pool, METRIC_ALLOCATED);
    evidence->copied = rts_mean(pool, "copied_bytes");
    evidence->residency = rts_mean(pool, "max_bytes_used");
    evidence->collections = rts_mean(pool, "num_GCs");
    evidence->parallel_collections = rts_mean(pool, "gen_0_par_collections") +
                                     or_else(rts_mean(pool, "gen_1_par_collections"), 0);
    evidence->haskell = way || !isnan(evidence->gc);
    evidence->profiling = pool_is_of_profiling_build(pool);
    evidence->debug = ghc_way_has(way, "debug");
}

/*
 * Takes the last profile in that UNIT that is of the current build, if there is one. All such
 * profiles are checked, since one whose rows were sorted may lie in several pools.
 */
static struct error *find_profile(struct pool_profile *found, const struct side *side,
                                  const struct side_entry *entry, enum weight_unit unit)
{
    for (size_t i = 0; i < entry->pools.count; i++) {
        const struct pool *pool = entry->pools.items[i];
        if (!pool_has_profile(pool))
            continue;
        AUTO(pool_profile_deinit) struct pool_profile candidate;
        TRY(pool_profile_init(&candidate, pool, &side->results));
        if (candidate.profile.unit != unit || !side_entry_is_current(entry, pool))
            continue;
        TRY(pool_profile_check_whole(&candidate));
        struct pool_profile earlier = *found;
        *found = candidate;
        candidate = earlier;
    }
    return NULL;
}

/* Scales the profile to one timed run. If there was none, the profile's own time stands in. */
static void scale_profile(struct evidence *evidence)
{
    const struct profile *profile = &evidence->profiled.profile;
    double total = profile_total_weight(profile);
    evidence->untimed = isnan(evidence->wall);
    if (evidence->untimed) {
        evidence->wall = total;
        evidence->cpu = total;
    }
    evidence->cpu = or_else(evidence->cpu, evidence->wall);
    /* Without activities all time counts as foreign code's, which a Haskell program's is not. */
    bool is_usable = total > 0 && (profile->has_activities || !evidence->haskell);
    if (profile->has_activities)
        evidence->haskell = true;
    if (is_usable)
        evidence->profile_scale = evidence->cpu / total;
    else
        pool_profile_deinit(&evidence->profiled);
}

static const struct pool *pool_with_times(const struct side_entry *entry)
{
    const struct pool *pool = side_entry_pool(entry, METRIC_WALL);
    if (!pool)
        pool = side_entry_pool(entry, PATH_RTS "//mut_cpu_seconds");
    return pool ? pool : side_entry_latest(entry);
}

static struct error *gather(struct evidence *evidence, const struct side *side,
                            const struct side_entry *entry)
{
    read_figures(evidence, evidence->pool);
    TRY(error_at(find_profile(&evidence->profiled, side, entry, WEIGHT_SECONDS), "%s", side->name));
    TRY(error_at(find_profile(&evidence->allocation, side, entry, WEIGHT_BYTES), "%s", side->name));
    evidence->heap = side_entry_heap_batch(entry);
    if (evidence->profiled.pool)
        scale_profile(evidence);
    if ((isnan(evidence->wall) && !evidence->heap) || evidence->wall < 0) {
        const char *cause =
            pool_context(evidence->pool, KEY_FAILED_RUN) ? ", as its runs failed" : "";
        return error_new("%s has no times%s, so there is nothing to explain", side->name, cause);
    }
    return NULL;
}

struct error *evidence_init(struct evidence *evidence, const struct side *side,
                            const struct side_entry *entry)
{
    *evidence =
        (struct evidence){.name = side->name, .entry = entry, .pool = pool_with_times(entry)};
    struct error *error = gather(evidence, side, entry);
    if (error)
        evidence_deinit(evidence);
    return error;
}

/* Charges the time to the nearest caller of the LEAF that is another function of a Haskell module.
 */
static void add_call(struct evidence *evidence, struct stack stack, const char *leaf,
                     double seconds)
{
    for (size_t depth = stack.depth - 1; depth-- > 0;) {
        const struct frame *frame = profile_frame(&evidence->profiled.profile, stack.frames[depth]);
        if (!frame->module)
            continue;
        AUTO_FREE char *caller = frame_text_across_builds(frame, evidence->by_origin);
        if (equal(caller, leaf))
            continue;
        AUTO_FREE char *key = xasprintf("%s\n%s", leaf, caller);
        tally_add(&evidence->calls, span_of(key), seconds);
        return;
    }
}

/* The activity that explain charges a stack to. */
static enum activity charged_activity(const struct profile *profile, struct stack stack)
{
    enum activity activity = profile->has_activities ? stack.activity : ACTIVITY_FOREIGN;
    /* Page faults and yields are part of what the collector costs. Other time in the kernel is a
     * cause of its own. */
    bool collecting =
        activity == ACTIVITY_GC || activity == ACTIVITY_GC_WAIT || activity == ACTIVITY_RUNTIME;
    bool in_kernel = profile_frame(profile, stack_leaf(stack))->kind == FRAME_KERNEL;
    return in_kernel && !collecting ? ACTIVITY_KERNEL : activity;
}

static void split_by_profile(struct evidence *evidence)
{
    const struct profile *profile = &evidence->profiled.profile;
    for (size_t i = 0; i < profile_stack_count(profile); i++) {
        struct stack stack = profile_stack(profile, i);
        enum activity activity = charged_activity(profile, stack);
        double seconds = stack.weight * evidence->profile_scale;
        AUTO_FREE char *leaf = frame_text_across_builds(profile_frame(profile, stack_leaf(stack)),
                                                        evidence->by_origin);
        evidence->costs[activity] += seconds;
        tally_add(&evidence->functions, span_of(leaf), seconds);
        if (activity == ACTIVITY_MUTATOR || activity == ACTIVITY_STM)
            tally_add(&evidence->haskell_functions, span_of(leaf), seconds);
        else if (activity == ACTIVITY_FOREIGN)
            tally_add(&evidence->foreign_functions, span_of(leaf), seconds);
        add_call(evidence, stack, leaf, seconds);
    }
}

static void split_by_figures(struct evidence *evidence)
{
    double *costs = evidence->costs;
    double heap_censuses = rts_mean(evidence->pool, "hc_cpu_seconds");
    double retainer_profiling = rts_mean(evidence->pool, "rp_cpu_seconds");
    costs[ACTIVITY_GC] = or_else(evidence->gc, 0);
    costs[ACTIVITY_PROFILING] = or_else(heap_censuses + retainer_profiling, 0);
    double busy = or_else(evidence->cpu, evidence->wall);
    double rest = fmax(busy - costs[ACTIVITY_GC] - costs[ACTIVITY_PROFILING], 0);
    /* System time is taken to fall on the collector and on the rest alike. */
    if (evidence->cpu > 0)
        costs[ACTIVITY_KERNEL] = or_else(evidence->system, 0) * rest / evidence->cpu;
    /* Without the runtime's figures, what remains may hold collections too. */
    enum activity remainder = isnan(evidence->gc) ? ACTIVITY_UNKNOWN : ACTIVITY_MUTATOR;
    costs[remainder] = rest - costs[ACTIVITY_KERNEL];
}

void evidence_split(struct evidence *evidence, bool by_profile, bool by_origin)
{
    evidence->by_origin = by_origin;
    if (by_profile)
        split_by_profile(evidence);
    else
        split_by_figures(evidence);
    evidence->costs[COST_WAITING] = evidence->wall - or_else(evidence->cpu, evidence->wall);
}

void evidence_deinit(struct evidence *evidence)
{
    pool_profile_deinit(&evidence->profiled);
    pool_profile_deinit(&evidence->allocation);
    tally_deinit(&evidence->functions);
    tally_deinit(&evidence->calls);
    tally_deinit(&evidence->haskell_functions);
    tally_deinit(&evidence->foreign_functions);
    *evidence = (struct evidence){0};
}
