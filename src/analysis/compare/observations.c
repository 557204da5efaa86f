#include "analysis/compare/observations.h"

#include <math.h>

#include "ghc-perf/stats/describe.h"

/* A deviation that comes without its number of runs is trusted as if it were of this many more. */
enum { FREEDOM_OF_UNCOUNTED = 30 };

static void add_observation(struct observations *observations, struct estimate estimate)
{
    double error = estimate_error(estimate);
    bool has_error = error > 0 && estimate.runs != 1;
    ARRAY_PUSH(observations->values, estimate.mean);
    ARRAY_PUSH(observations->errors, has_error ? error : 0);
    if (has_error)
        observations->freedom += estimate.runs ? estimate.runs - 1 : FREEDOM_OF_UNCOUNTED;
}

/* Returns how many of the column's values, from START on, are of one batch. */
static size_t count_in_batch(const struct column *column, size_t start)
{
    uint64_t batch = RUN_KEY_BATCH(column->runs.items[start]);
    size_t end = start;
    while (end < column->runs.count && RUN_KEY_BATCH(column->runs.items[end]) == batch)
        end++;
    return end - start;
}

/*
 * The samples of one process share its layout in memory and the state of the machine. More of them
 * do not tell better what the next process will give, so their deviation is not divided down.
 */
static void add_processes(struct observations *observations, const struct column *column)
{
    for (size_t start = 0; start < column->values.count;) {
        size_t count = count_in_batch(column, start);
        struct description samples = stats_describe(column->values.items + start, count);
        bool is_constant = samples.min == samples.max;
        add_observation(observations,
                        (struct estimate){.mean = is_constant ? samples.min : samples.mean,
                                          .deviation = is_constant ? NAN : samples.deviation});
        start += count;
    }
}

void observations_init(struct observations *observations, const struct pool *pool,
                       const struct column *column)
{
    *observations = (struct observations){0};
    if (pool_context(pool, KEY_RUNS_ARE)) {
        add_processes(observations, column);
        return;
    }
    AUTO_FREE struct estimate *estimates = pool_estimates(pool, column);
    for (size_t i = 0; i < column->values.count; i++)
        add_observation(observations, estimates[i]);
}

void observations_deinit(struct observations *observations)
{
    free(observations->values.items);
    free(observations->errors.items);
}

struct values observations_values(const struct observations *observations, bool with_errors)
{
    struct values values = {observations->values.items, observations->values.count};
    if (with_errors && observations->freedom > 0) {
        values.errors = observations->errors.items;
        values.freedom = observations->freedom;
    }
    return values;
}
