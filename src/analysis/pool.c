#include "ghc-perf/analysis/pool.h"

#include <limits.h>
#include <math.h>

#include "ghc-perf/base/strbuf.h"
#include "ghc-perf/ghc/binary/binary.h"
#include "ghc-perf/results/label.h"
#include "ghc-perf/stats/describe.h"

static void add_batch(struct pool *pool, const struct batch *batch)
{
    for (size_t i = 0; i < batch->columns.count; i++) {
        const struct batch_column *own = &batch->columns.items[i];
        uint32_t id = interner_add(&pool->metrics, span_of(own->metric));
        if (id == pool->columns.count)
            ARRAY_PUSH(pool->columns, (struct column){.metric = own->metric});
        struct column *column = &pool->columns.items[id];
        for (size_t j = 0; j < own->values.count; j++) {
            uint32_t round = own->values.items[j].round;
            ARRAY_PUSH(column->values, own->values.items[j].value);
            ARRAY_PUSH(column->runs, RUN_KEY(pool->batches.count, round ? round : j + 1));
        }
    }
    ARRAY_PUSH(pool->batches, batch);
    if (!pool->latest || batch_is_later(batch, pool->latest))
        pool->latest = batch;
}

/* The pools for batches of one pooling key. Here and below, a pool is its index plus one, or 0. */
struct pools_of_key {
    size_t first;
    /* A batch without a marker may be from anywhere, so it joins no pool that began with one. */
    size_t unmarked;
};

struct pool_index {
    struct interner keys;
    ARRAY(struct pools_of_key) by_key;
    size_t *newest_by_benchmark;
};

static size_t open_pool(struct pools *pools, struct pool_index *index, const struct batch *batch)
{
    size_t *newest = &index->newest_by_benchmark[batch->benchmark_id];
    struct pool pool = {.benchmark = batch->benchmark};
    if (*newest)
        pool.apart = batch_difference(pools->items[*newest - 1].latest, batch);
    ARRAY_PUSH(*pools, pool);
    *newest = pools->count;
    return pools->count;
}

static struct pool *find_pool(struct pools *pools, struct pool_index *index,
                              const struct batch *batch)
{
    AUTO_FREE char *key = batch_pooling_key(batch);
    uint32_t id = interner_add(&index->keys, span_of(key));
    if (id == index->by_key.count)
        ARRAY_PUSH(index->by_key, (struct pools_of_key){0});
    struct pools_of_key *known = &index->by_key.items[id];
    size_t *pool = batch->id ? &known->first : &known->unmarked;
    if (!*pool)
        *pool = open_pool(pools, index, batch);
    if (!known->first)
        known->first = *pool;
    return &pools->items[*pool - 1];
}

/* A file merged twice must not make its runs count twice. */
static bool is_repeat(struct interner *seen, const struct batch *batch)
{
    AUTO_FREE char *key = batch_identity(batch);
    size_t known = seen->entries.count;
    return key && interner_add(seen, span_of(key)) < known;
}

void pools_init(struct pools *pools, const struct results *results)
{
    *pools = (struct pools){0};
    batches_init(&pools->batches, results);
    AUTO_FREE size_t *newest = xcalloc(results->benchmarks.entries.count, sizeof *newest);
    struct pool_index index = {.newest_by_benchmark = newest};
    AUTO(interner_deinit) struct interner seen = {0};
    for (size_t i = 0; i < pools->batches.count; i++) {
        const struct batch *batch = &pools->batches.items[i];
        if (is_repeat(&seen, batch))
            pools->repeats++;
        else
            add_batch(find_pool(pools, &index, batch), batch);
    }
    interner_deinit(&index.keys);
    free(index.by_key.items);
}

void pools_deinit(struct pools *pools)
{
    for (size_t i = 0; i < pools->count; i++) {
        struct pool *pool = &pools->items[i];
        for (size_t j = 0; j < pool->columns.count; j++) {
            free(pool->columns.items[j].values.items);
            free(pool->columns.items[j].runs.items);
        }
        free(pool->columns.items);
        free(pool->batches.items);
        interner_deinit(&pool->metrics);
    }
    free(pools->items);
    batches_deinit(&pools->batches);
    *pools = (struct pools){0};
}

const struct column *pool_column(const struct pool *pool, const char *metric)
{
    uint32_t id = interner_find(&pool->metrics, span_of(metric));
    return id == NOT_INTERNED ? NULL : &pool->columns.items[id];
}

const char *pool_context(const struct pool *pool, enum context_key key)
{
    const char *value = NULL;
    for (size_t i = 0; !value && i < pool->batches.count; i++)
        value = batch_context(pool->batches.items[i], key);
    return value;
}

bool pools_agree(const struct pool *a, const struct pool *b, enum context_key key)
{
    const char *first = pool_context(a, key);
    const char *second = pool_context(b, key);
    return first && second && equal(first, second);
}

size_t pool_context_count(const struct pool *pool, enum context_key key)
{
    size_t count = 0;
    for (size_t i = 0; i < pool->batches.count; i++)
        count += batch_context_count(pool->batches.items[i], key);
    return count;
}

double pool_rounding(const struct pool *pool, const char *metric)
{
    static const double half_a_millisecond = 0.0005;
    bool is_listed = equal_or_null(pool_context(pool, KEY_GC_TRACE), GC_TRACE_BY_LISTING);
    return is_listed && starts_with(metric, PATH_PAUSES "//") ? half_a_millisecond : 0;
}

/* Stray bytes only ever add, so only those of the larger side can explain a difference. */
double pools_jitter(const struct pool *one, const struct pool *other, const char *metric)
{
    if (!equal(metric, METRIC_ALLOCATED))
        return 0;
    bool first_is_larger = pool_mean(one, metric) >= pool_mean(other, metric);
    double jitter = pool_mean(first_is_larger ? one : other, METRIC_ALLOCATION_JITTER);
    /* Plain perf notes do not say, and then the other side's is the best guess. */
    if (isnan(jitter))
        jitter = pool_mean(first_is_larger ? other : one, METRIC_ALLOCATION_JITTER);
    return isnan(jitter) ? 0 : jitter;
}

bool pool_has_rounded_rts_times(const struct pool *pool)
{
    const char *source = pool_context(pool, KEY_RTS_SOURCE);
    return source && !equal(source, RTS_SOURCE_MACHINE_READABLE);
}

/* Only the profiling runtime reports the time of retainer profiling. */
bool pool_is_of_profiling_build(const struct pool *pool)
{
    return ghc_way_has(pool_context(pool, KEY_RTS_WAY), "p") ||
           pool_column(pool, PATH_RTS "//rp_cpu_seconds");
}

bool pool_figure_misleads(const struct pool *pool, const char *metric)
{
    return pool_context(pool, KEY_PACED_BY) && metric_is_of_a_run(metric) &&
           !starts_with(metric, PATH_USER);
}

size_t pool_runs(const struct pool *pool)
{
    size_t runs = 0;
    for (size_t i = 0; i < pool->columns.count; i++)
        if (metric_is_of_a_run(pool->columns.items[i].metric) &&
            pool->columns.items[i].values.count > runs)
            runs = pool->columns.items[i].values.count;
    return runs;
}

double column_value_in_run(const struct column *column, uint64_t key, size_t *cursor)
{
    while (*cursor < column->runs.count && column->runs.items[*cursor] < key)
        ++*cursor;
    if (*cursor == column->runs.count || column->runs.items[*cursor] != key)
        return NAN;
    return column->values.items[*cursor];
}

static const struct column *column_below(const struct pool *pool, const char *metric,
                                         const char *part)
{
    AUTO_FREE char *name = xasprintf("%s" LABEL_SEPARATOR "%s", metric, part);
    return pool_column(pool, name);
}

bool pool_has_bare_mean(const struct pool *pool, const char *metric)
{
    return pool && column_below(pool, metric, MEAN_OF_PART) &&
           !column_below(pool, metric, DEVIATION_PART);
}

struct estimate *pool_estimates(const struct pool *pool, const struct column *column)
{
    const struct column *deviations = column_below(pool, column->metric, DEVIATION_PART);
    const struct column *counts = column_below(pool, column->metric, MEAN_OF_PART);
    struct estimate *estimates = xcalloc(column->values.count, sizeof *estimates);
    size_t deviation_cursor = 0;
    size_t count_cursor = 0;
    for (size_t i = 0; i < column->values.count; i++) {
        uint64_t run = column->runs.items[i];
        double runs = counts ? column_value_in_run(counts, run, &count_cursor) : NAN;
        estimates[i] = (struct estimate){
            .mean = column->values.items[i],
            .deviation = deviations ? column_value_in_run(deviations, run, &deviation_cursor) : NAN,
            .runs = runs >= 1 && runs <= UINT_MAX ? (unsigned)runs : 0,
        };
    }
    return estimates;
}

double pool_mean(const struct pool *pool, const char *metric)
{
    const struct column *column = pool ? pool_column(pool, metric) : NULL;
    return column ? stats_mean(column->values.items, column->values.count) : NAN;
}

double pool_coverage(const struct pool *pool, const char *metric)
{
    if (!starts_with(metric, PATH_PERF LABEL_SEPARATOR))
        return 0;
    AUTO_FREE char *name = xasprintf(PATH_COVERAGE "%s", metric + strlen(PATH_PERF));
    const struct column *column = pool_column(pool, name);
    double least = column ? 1 : 0;
    for (size_t i = 0; column && i < column->values.count; i++)
        least = fmin(least, column->values.items[i]);
    return least;
}

bool pool_has_only_failures(const struct pool *pool)
{
    return pool_context(pool, KEY_FAILED_RUN) && !pool_runs(pool);
}

bool pool_has_figures(const struct pool *pool)
{
    bool has_series = false;
    for (size_t i = 0; i < pool->batches.count; i++)
        has_series |= pool->batches.items[i]->series.count > 0;
    return (pool->columns.count || has_series) && !pool_has_only_failures(pool);
}
