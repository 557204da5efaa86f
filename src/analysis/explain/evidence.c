#include "ghc-perf/analysis/explain/evidence.h"

#include <ctype.h>
#include <math.h>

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

/* A report of +RTS -t has no totals. */
static double rts_total(const struct pool *pool, const char *clock)
{
    static const char *const parts[] = {"total", "init", "mut", "GC"};
    double seconds[COUNT_OF(parts)];
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        AUTO_FREE char *key = xasprintf("%s_%s_seconds", parts[i], clock);
        seconds[i] = rts_mean(pool, key);
    }
    return or_else(seconds[0], or_else(seconds[1], 0) + seconds[2] + seconds[3]);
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
    evidence->profiling = ghc_way_has(way, "p") || !isnan(rts_mean(pool, "rp_cpu_seconds"));
    evidence->debug = ghc_way_has(way, "debug");
}

static void read_profile(struct evidence *evidence, const struct side *side,
                         const struct side_entry *entry)
{
    for (size_t i = entry->pools.count; i-- > 0 && !evidence->profiled.pool;)
        if (entry->pools.items[i]->batches.items[0]->profile.count &&
            !pool_context(entry->pools.items[i], KEY_PROFILE_EVENT) &&
            side_entry_is_current(entry, entry->pools.items[i]))
            evidence->profiled.pool = entry->pools.items[i];
    if (!evidence->profiled.pool)
        return;
    const struct profile *profile = &evidence->profiled.profile;
    pool_profile(evidence->profiled.pool, &side->results, &evidence->profiled.profile);
    double total = 0;
    for (size_t i = 0; i < profile_stack_count(profile); i++)
        total += profile_stack(profile, i).weight;
    evidence->untimed = isnan(evidence->wall);
    if (evidence->untimed)
        evidence->wall = evidence->cpu = total;
    evidence->cpu = or_else(evidence->cpu, evidence->wall);
    evidence->profile_scale = total > 0 ? evidence->cpu / total : 0;
    evidence->haskell = evidence->haskell || profile->has_activities;
    if (total <= 0)
        evidence->profiled.pool = NULL;
}

struct error *evidence_init(struct evidence *evidence, const struct side *side,
                            const struct side_entry *entry)
{
    const struct pool *pool = side_entry_pool(entry, METRIC_WALL);
    if (!pool)
        pool = side_entry_pool(entry, PATH_RTS "//mut_cpu_seconds");
    *evidence =
        (struct evidence){.name = side->name, .pool = pool ? pool : side_entry_latest(entry)};
    read_figures(evidence, evidence->pool);
    read_profile(evidence, side, entry);
    if (isnan(evidence->wall) || evidence->wall < 0)
        return error_new("%s has no times%s, so there is nothing to explain", side->name,
                         pool_context(evidence->pool, KEY_FAILED_RUN) ? ", as its runs failed"
                                                                      : "");
    return NULL;
}

/* The addresses in names of local code differ between builds, so all of a module's count as one. */
static char *general_name(const char *name)
{
    const char *local = strstr(name, "<local+");
    return local ? xasprintf("%.*s<local>", (int)(local - name), name) : xstrdup(name);
}

/* The nearest Haskell function under the leaf. Only Haskell's names start with a module's. */
static void add_caller(struct evidence *evidence, struct stack stack, const char *leaf,
                       double seconds)
{
    for (size_t i = stack.depth - 1; i-- > 0;) {
        AUTO_FREE char *name =
            general_name(profile_frame(&evidence->profiled.profile, stack.frames[i]));
        if (!isupper((unsigned char)*name) || !strchr(name, '.') || equal(name, leaf))
            continue;
        AUTO_FREE char *key = xasprintf("%s\n%s", leaf, name);
        tally_add(&evidence->calls, span_of(key), seconds);
        return;
    }
}

static void add_function(struct evidence *evidence, struct stack stack, enum activity activity,
                         double seconds)
{
    AUTO_FREE char *name =
        general_name(profile_frame(&evidence->profiled.profile, stack.frames[stack.depth - 1]));
    struct span key = span_of(name);
    add_caller(evidence, stack, name, seconds);
    tally_add(&evidence->functions, key, seconds);
    if (activity == ACTIVITY_MUTATOR || activity == ACTIVITY_STM || activity == ACTIVITY_FOREIGN)
        tally_add(activity == ACTIVITY_FOREIGN ? &evidence->foreign_functions
                                               : &evidence->haskell_functions,
                  key, seconds);
}

static void split_by_profile(struct evidence *evidence)
{
    const struct profile *profile = &evidence->profiled.profile;
    for (size_t i = 0; i < profile_stack_count(profile); i++) {
        struct stack stack = profile_stack(profile, i);
        const char *leaf = profile_frame(profile, stack.frames[stack.depth - 1]);
        enum activity activity = profile->has_activities ? stack.activity : ACTIVITY_FOREIGN;
        /* Page faults and yields are part of what the collector costs; other kernel time is a cause
         * of its own. */
        if (equal(leaf, FRAME_KERNEL) && activity != ACTIVITY_GC && activity != ACTIVITY_GC_WAIT &&
            activity != ACTIVITY_RUNTIME)
            activity = ACTIVITY_KERNEL;
        evidence->costs[activity] += stack.weight * evidence->profile_scale;
        add_function(evidence, stack, activity, stack.weight * evidence->profile_scale);
    }
}

static void split_by_figures(struct evidence *evidence)
{
    double *costs = evidence->costs;
    costs[ACTIVITY_GC] = or_else(evidence->gc, 0);
    costs[ACTIVITY_PROFILING] = or_else(
        rts_mean(evidence->pool, "hc_cpu_seconds") + rts_mean(evidence->pool, "rp_cpu_seconds"), 0);
    double rest = fmax(
        or_else(evidence->cpu, evidence->wall) - costs[ACTIVITY_GC] - costs[ACTIVITY_PROFILING], 0);
    /* System time is taken to fall on the collector and the rest alike. */
    costs[ACTIVITY_KERNEL] =
        evidence->cpu > 0 ? or_else(evidence->system, 0) * rest / evidence->cpu : 0;
    costs[isnan(evidence->gc) ? ACTIVITY_UNKNOWN : ACTIVITY_MUTATOR] =
        rest - costs[ACTIVITY_KERNEL];
}

void evidence_split(struct evidence *evidence, bool by_profile)
{
    if (by_profile)
        split_by_profile(evidence);
    else
        split_by_figures(evidence);
    evidence->costs[COST_WAITING] = evidence->wall - or_else(evidence->cpu, evidence->wall);
}

void evidence_deinit(struct evidence *evidence)
{
    profile_deinit(&evidence->profiled.profile);
    tally_deinit(&evidence->functions);
    tally_deinit(&evidence->calls);
    tally_deinit(&evidence->haskell_functions);
    tally_deinit(&evidence->foreign_functions);
}
