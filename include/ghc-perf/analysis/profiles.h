/* The profiles in results. Each pool that has any gets one, which is the sum over its batches. */
#pragma once

#include "ghc-perf/analysis/pool.h"
#include "ghc-perf/base/error.h"
#include "ghc-perf/results/profile/profile.h"

struct pool_profile {
    const struct pool *pool;
    struct profile profile;
};

/* Whether the pool has profile rows. A program that ends at once has those, but no stacks. */
bool pool_has_profile(const struct pool *pool);
MUST_USE struct error *pool_profile_init(struct pool_profile *entry, const struct pool *pool,
                                         const struct results *results);
void pool_profile_deinit(struct pool_profile *entry);
/* Refuses a profile that has lost rows or activities. Only its stacks may be used without this. */
MUST_USE struct error *pool_profile_check_whole(const struct pool_profile *entry);

/* The sum of a metric over all runs, which is what a profile covers; 0 if the pool lacks it. */
double pool_sum(const struct pool *pool, const char *metric);
/* The runtime's own account of its GC share, concurrent marking included, over all runs; or NaN. */
double pool_gc_share(const struct pool *pool);

/* The profiles that have stacks. They borrow from the results, which must not change meanwhile. */
struct profiles {
    struct pool_profile *items;
    size_t count, capacity;
    struct pools pools;
};

enum profile_use { USE_STACKS_ONLY, USE_WHOLE };

MUST_USE struct error *profiles_init(struct profiles *profiles, const struct results *results,
                                     enum profile_use use);
void profiles_deinit(struct profiles *profiles);

/*
 * These fail unless the results hold profiles that can be exported to one file. The second also
 * requires that they are whole.
 */
MUST_USE struct error *profiles_check_stacks(const struct results *results);
MUST_USE struct error *profiles_check_whole(const struct results *results);

/* The runs that are made only for a profile may take this long, with any --prepare. */
#define MOST_PROFILING_SECONDS 3.0

/* The mean times of a command's runs, in seconds. */
struct run_times {
    double cpu, wall;
};

/* Returns how many runs of that length give enough samples, without taking too long. */
unsigned runs_for_a_profile(struct run_times times);
