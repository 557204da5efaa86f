/* The profiles in results: one for each pool that has any, summed over its batches. */
#pragma once

#include "ghc-perf/analysis/pool.h"
#include "ghc-perf/base/error.h"
#include "ghc-perf/results/profile/profile.h"

struct pool_profile {
    const struct pool *pool;
    struct profile profile;
};

/* Borrows from the results, which must not change while it lives. */
struct profiles {
    struct pool_profile *items;
    size_t count, capacity;
    struct pools pools;
};

void profiles_init(struct profiles *profiles, const struct results *results);
void profiles_deinit(struct profiles *profiles);

/* An error unless the results hold a profile that can be exported. */
MUST_USE struct error *profiles_check(const struct results *results);
/* False if the pool has no profile rows. */
bool pool_profile(const struct pool *pool, const struct results *results, struct profile *profile);
/* The runtime's own account of its GC share, concurrent marking included, over all runs; or NaN. */
double pool_gc_share(const struct pool *pool);
