#include "ghc-perf/analysis/profiles.h"

#include <math.h>

#include "ghc-perf/results/metric.h"

bool pool_has_profile(const struct pool *pool)
{
    for (size_t i = 0; i < pool->batches.count; i++)
        if (pool->batches.items[i]->profile.count)
            return true;
    return false;
}

struct error *pool_profile_init(struct pool_profile *entry, const struct pool *pool,
                                const struct results *results)
{
    *entry = (struct pool_profile){0};
    TRY(profile_load(&entry->profile, results, pool->batches.items, pool->batches.count));
    entry->pool = pool;
    return NULL;
}

void pool_profile_deinit(struct pool_profile *entry)
{
    profile_deinit(&entry->profile);
    entry->pool = NULL;
}

struct error *pool_profile_check_whole(const struct pool_profile *entry)
{
    const char *cure = "use the file as it was saved, or profile again ('ghc-perf convert --to "
                       "folded' needs only the stacks)";
    if (entry->profile.lost_activities)
        return error_new("the stacks in the profile of %s do not add up to its totals, as if rows "
                         "had been sorted or deleted; %s",
                         entry->pool->benchmark, cure);
    if (entry->profile.lacks_rows)
        return error_new("the profile of %s has lost rows, as if the file had been cut short or "
                         "edited; %s",
                         entry->pool->benchmark, cure);
    return NULL;
}

static double sum_of(const struct column *column)
{
    double sum = 0;
    for (size_t i = 0; column && i < column->values.count; i++)
        sum += column->values.items[i];
    return sum;
}

double pool_sum(const struct pool *pool, const char *metric)
{
    return sum_of(pool_column(pool, metric));
}

double pool_gc_share(const struct pool *pool)
{
    const struct column *total = pool_column(pool, PATH_RTS "//total_cpu_seconds");
    const struct column *gc = pool_column(pool, PATH_RTS "//GC_cpu_seconds");
    const struct column *concurrent =
        pool_column(pool, PATH_RTS "//nonmoving_concurrent_cpu_seconds");
    if (!total || !gc || gc->values.count != total->values.count || sum_of(total) <= 0)
        return NAN;
    return (sum_of(gc) + sum_of(concurrent)) / sum_of(total);
}

static struct error *add_pool(struct profiles *profiles, const struct pool *pool,
                              const struct results *results, enum profile_use use)
{
    AUTO(pool_profile_deinit) struct pool_profile entry;
    TRY(pool_profile_init(&entry, pool, results));
    if (use == USE_WHOLE)
        TRY(pool_profile_check_whole(&entry));
    if (profile_stack_count(&entry.profile)) {
        ARRAY_PUSH(*profiles, entry);
        entry = (struct pool_profile){0};
    }
    return NULL;
}

struct error *profiles_init(struct profiles *profiles, const struct results *results,
                            enum profile_use use)
{
    *profiles = (struct profiles){0};
    pools_init(&profiles->pools, results);
    struct error *error = NULL;
    for (size_t i = 0; !error && i < profiles->pools.count; i++)
        error = add_pool(profiles, &profiles->pools.items[i], results, use);
    if (error)
        profiles_deinit(profiles);
    return error;
}

void profiles_deinit(struct profiles *profiles)
{
    for (size_t i = 0; i < profiles->count; i++)
        pool_profile_deinit(&profiles->items[i]);
    free(profiles->items);
    pools_deinit(&profiles->pools);
    *profiles = (struct profiles){0};
}

static struct error *check_export(const struct results *results, enum profile_use use)
{
    AUTO(profiles_deinit) struct profiles profiles;
    TRY(profiles_init(&profiles, results, use));
    if (!profiles.count)
        return error_new("these results hold no profile; take one with 'ghc-perf profile'");
    for (size_t i = 1; i < profiles.count; i++)
        if (!profiles_count_the_same(&profiles.items[0].profile, &profiles.items[i].profile))
            return error_new("these profiles count different events, and cannot share one export; "
                             "choose with --on");
    return NULL;
}

struct error *profiles_check_stacks(const struct results *results)
{
    return check_export(results, USE_STACKS_ONLY);
}

struct error *profiles_check_whole(const struct results *results)
{
    return check_export(results, USE_WHOLE);
}

unsigned runs_for_a_profile(struct run_times times)
{
    static const double wanted_cpu_seconds = 1;
    static const double most_runs = 200;
    double runs = round(fmin(wanted_cpu_seconds / times.cpu, MOST_PROFILING_SECONDS / times.wall));
    return (unsigned)fmax(fmin(runs, most_runs), 1);
}
