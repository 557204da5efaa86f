#include "ghc-perf/analysis/explain/evidence.h"

#include <math.h>

#include "ghc-perf/analysis/heaps.h"
#include "ghc-perf/analysis/phases.h"
#include "ghc-perf/ghc/binary/target.h"
#include "ghc-perf/ghc/build/source.h"
#include "ghc-perf/ghc/rts/route.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/metric.h"

static const enum weight_unit units[PROFILE_KINDS] = {
    [PROFILE_OF_CPU] = WEIGHT_SECONDS,
    [PROFILE_OF_ALLOCATION] = WEIGHT_BYTES,
    [PROFILE_OF_WALL] = WEIGHT_WALL,
};

/*
 * Takes the last profile of each kind that is of the current build. All such profiles are checked,
 * since one whose rows were sorted may lie in several pools.
 */
static struct error *find_profiles(struct evidence *evidence, const struct side *side)
{
    const struct side_entry *entry = evidence->entry;
    for (size_t i = 0; i < entry->pools.count; i++) {
        const struct pool *pool = entry->pools.items[i];
        if (!pool_has_profile(pool))
            continue;
        AUTO(pool_profile_deinit) struct pool_profile candidate;
        TRY(pool_profile_init(&candidate, pool, &side->results));
        size_t kind = 0;
        while (kind < PROFILE_KINDS && units[kind] != candidate.profile.unit)
            kind++;
        if (kind == PROFILE_KINDS || !side_entry_is_current(entry, pool))
            continue;
        TRY(pool_profile_check_whole(&candidate));
        struct pool_profile earlier = evidence->profiles[kind];
        evidence->profiles[kind] = candidate;
        candidate = earlier;
    }
    return NULL;
}

/* Scales the profile to one timed run. Without a CPU time, the profile's own time stands in. */
static void scale_profile(struct evidence *evidence)
{
    struct figures *figures = &evidence->figures;
    const struct profile *profile = &evidence->profiles[PROFILE_OF_CPU].profile;
    double total = profile_total_weight(profile);
    evidence->untimed = isnan(figures->wall) && isnan(figures->cpu);
    if (isnan(figures->cpu)) {
        const struct column *runs =
            pool_column(evidence->profiles[PROFILE_OF_CPU].pool, METRIC_WALL);
        figures->cpu = runs ? total / (double)runs->values.count : total;
    }
    /* Without activities all time counts as foreign code's, which a Haskell program's is not. */
    bool is_usable = total > 0 && (profile->has_activities || !evidence->haskell);
    if (profile->has_activities)
        evidence->haskell = true;
    if (is_usable)
        evidence->profile_scale = figures->cpu / total;
    else
        pool_profile_deinit(&evidence->profiles[PROFILE_OF_CPU]);
}

static const struct pool *pool_with_times(const struct side_entry *entry)
{
    const struct pool *pool = side_entry_pool(entry, METRIC_WALL);
    if (!pool)
        pool = side_entry_pool(entry, PATH_RTS "//mut_cpu_seconds");
    return pool ? pool : side_entry_latest(entry);
}

static bool has_rts_figures(const struct figures *figures)
{
    const double telling[] = {figures->allocated,  figures->copied,       figures->residency,
                              figures->majors,     figures->gc,           figures->gc_share,
                              figures->gc_speedup, figures->fragmentation};
    for (size_t i = 0; i < COUNT_OF(telling); i++)
        if (!isnan(telling[i]))
            return true;
    return false;
}

/* The runtime's peak must be that of the same run, as the timed runs may have another collector. */
static bool misses_peak(const struct evidence *evidence, const struct batch *batch)
{
    static const struct peak_allowance allowance = {.ratio = 3, .bytes = LEAST_LIVE_BYTES};
    for (size_t i = 0; i < evidence->entry->pools.count; i++) {
        const struct pool *pool = evidence->entry->pools.items[i];
        if (pool_heap_batch(pool) == batch)
            return heap_lacks_peak(pool, &evidence->heap, allowance);
    }
    return false;
}

static struct error *find_heap(struct evidence *evidence, const struct side *side)
{
    const struct batch *batch = side_entry_heap_batch(evidence->entry);
    if (!batch)
        return NULL;
    TRY(heap_profile_load(&evidence->heap, &side->results, batch));
    evidence->heap_misses_peak = misses_peak(evidence, batch);
    /* Runs with censuses have no times to fall back on, so their heap profile is kept. */
    if (evidence->heap_misses_peak && !pool_heap_batch(evidence->pool))
        heap_profile_deinit(&evidence->heap);
    else
        evidence->heap_batch = batch;
    return NULL;
}

static struct error *gather(struct evidence *evidence, const struct side *side)
{
    const struct figures *figures = &evidence->figures;
    const char *way = pool_context(evidence->pool, KEY_RTS_WAY);
    evidence->figures = figures_of(evidence->pool);
    evidence->haskell = way || has_rts_figures(figures);
    evidence->profiling = pool_is_of_profiling_build(evidence->pool);
    evidence->debug = ghc_way_has(way, "debug");
    TRY(error_at(find_profiles(evidence, side), "%s", side->name));
    if (evidence->profiles[PROFILE_OF_CPU].pool)
        scale_profile(evidence);
    TRY(find_heap(evidence, side));
    evidence->phases = side_entry_phases(evidence->entry);

    bool has_times = figures->wall >= 0 || figures->cpu >= 0;
    bool has_others = evidence->heap_batch || evidence->phases || has_rts_figures(figures);
    if ((has_times || has_others) && !(figures->wall < 0))
        return NULL;
    const char *cause = pool_context(evidence->pool, KEY_FAILED_RUN) ? ", as its runs failed" : "";
    return error_new("%s has no times%s, so there is nothing to explain", side->name, cause);
}

static struct error *refuse_harness(const struct side *side, const struct pool *pool)
{
    const char *paced_by = pool_context(pool, KEY_PACED_BY);
    const struct harness *harness =
        harness_named(paced_by ? paced_by : pool_context(pool, KEY_HARNESS));
    if (!harness)
        return NULL;
    return error_new("in %s, %s; explain the program itself, and fix its work by giving it '%s'",
                     side->name,
                     paced_by ? "a harness ran faster code more often, so the figures mislead"
                              : "the figures of one iteration are too few to show a cause",
                     harness->fixing_arguments);
}

static struct error *refuse_cost_centres(const struct side *side, const struct pool *pool)
{
    if (!pool_context(pool, KEY_COST_CENTRES))
        return NULL;
    return error_new("%s is a cost-centre profile, whose ticks are neither CPU time nor wall time; "
                     "'ghc-perf show FILE' lists where they went, and 'ghc-perf compare BASE NEW "
                     "--flamegraph PAGE' shows how two such files differ",
                     side->name);
}

struct error *evidence_init(struct evidence *evidence, const struct side *side,
                            const struct side_entry *entry)
{
    *evidence =
        (struct evidence){.name = side->name, .entry = entry, .pool = pool_with_times(entry)};
    TRY(refuse_harness(side, evidence->pool));
    TRY(refuse_cost_centres(side, evidence->pool));
    struct error *error = gather(evidence, side);
    if (error)
        evidence_deinit(evidence);
    return error;
}

static bool takes_rts_flags(const struct runner_setup *setup)
{
    if (source_kind_of(NULL, setup->words[0]) != SOURCE_NONE)
        return true;
    AUTO(launch_deinit) struct launch base;
    launch_init(&base, NULL);
    AUTO(launch_deinit) struct launch launch = {0};
    if (failed(launch_init_program(&launch, &base, setup->words)))
        return false;
    AUTO(target_deinit) struct target target;
    launch_inspect(&launch, &target);
    return !failed(rts_check_takes_flags(&target));
}

void evidence_set_command(struct evidence *evidence, const struct runner_setup *setup)
{
    evidence->setup = setup;
    evidence->takes_rts_flags = takes_rts_flags(setup);
}

void evidence_forget_figures(struct evidence *evidence)
{
    evidence->figures = figures_of(NULL);
    pool_profile_deinit(&evidence->profiles[PROFILE_OF_CPU]);
}

bool evidence_has_callers(const struct evidence *evidence)
{
    return evidence->profiles[PROFILE_OF_CPU].profile.has_quality[QUALITY_WALKED];
}

double evidence_live_bytes(const struct evidence *evidence)
{
    if (!evidence->heap_batch)
        return evidence->figures.residency;
    return heap_profile_census(&evidence->heap, HEAP_DESCRIBED)->live_bytes;
}

void evidence_deinit(struct evidence *evidence)
{
    for (size_t kind = 0; kind < PROFILE_KINDS; kind++)
        pool_profile_deinit(&evidence->profiles[kind]);
    heap_profile_deinit(&evidence->heap);
    tally_deinit(&evidence->functions);
    tally_deinit(&evidence->calls);
    tally_deinit(&evidence->haskell_functions);
    tally_deinit(&evidence->foreign_functions);
    for (size_t cost = 0; cost < COSTS; cost++)
        tally_deinit(&evidence->owners[cost]);
    tally_deinit(&evidence->list_functions);
    *evidence = (struct evidence){0};
}
