#include "ghc-perf/analysis/profiles.h"

#include <math.h>

#include "ghc-perf/results/metric.h"

bool pool_profile(const struct pool *pool, const struct results *results, struct profile *profile)
{
    bool any = false;
    for (size_t i = 0; i < pool->batches.count; i++) {
        profile_load(profile, results, pool->batches.items[i]);
        any = any || pool->batches.items[i]->profile.count;
    }
    return any;
}

void profiles_init(struct profiles *profiles, const struct results *results)
{
    *profiles = (struct profiles){0};
    pools_init(&profiles->pools, results);
    for (size_t i = 0; i < profiles->pools.count; i++) {
        struct pool_profile entry = {&profiles->pools.items[i]};
        if (pool_profile(entry.pool, results, &entry.profile) &&
            profile_stack_count(&entry.profile))
            ARRAY_PUSH(*profiles, entry);
        else
            profile_deinit(&entry.profile);
    }
}

void profiles_deinit(struct profiles *profiles)
{
    for (size_t i = 0; i < profiles->count; i++)
        profile_deinit(&profiles->items[i].profile);
    free(profiles->items);
    pools_deinit(&profiles->pools);
}

static double sum_of(const struct pool *pool, const char *metric)
{
    const struct column *column = pool_column(pool, metric);
    double sum = 0;
    for (size_t i = 0; column && i < column->values.count; i++)
        sum += column->values.items[i];
    return sum;
}

double pool_gc_share(const struct pool *pool)
{
    double total = sum_of(pool, PATH_RTS "//total_cpu_seconds");
    double gc = sum_of(pool, PATH_RTS "//GC_cpu_seconds") +
                sum_of(pool, PATH_RTS "//nonmoving_concurrent_cpu_seconds");
    const struct column *totals = pool_column(pool, PATH_RTS "//total_cpu_seconds");
    const struct column *parts = pool_column(pool, PATH_RTS "//GC_cpu_seconds");
    return total > 0 && totals && parts && parts->values.count == totals->values.count ? gc / total
                                                                                       : NAN;
}

struct error *profiles_check(const struct results *results)
{
    AUTO(profiles_deinit) struct profiles profiles;
    profiles_init(&profiles, results);
    if (!profiles.count)
        return error_new("these results hold no profile; take one with 'ghc-perf profile'");
    const char *event = profiles.items[0].profile.event;
    for (size_t i = 1; i < profiles.count; i++)
        if (!equal(event ? event : "",
                   profiles.items[i].profile.event ? profiles.items[i].profile.event : ""))
            return error_new("these profiles count different events, and cannot share one export");
    return NULL;
}
