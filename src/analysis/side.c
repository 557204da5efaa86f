#include "ghc-perf/analysis/side.h"

#include "ghc-perf/base/strbuf.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/label.h"

/* A variant is a command with its parameters. Batches of one name with different variants are
 * different benchmarks, and not one benchmark measured again. */
static char *variant_of(const struct pool *pool)
{
    const struct batch *batch = pool->batches.items[0];
    struct strbuf text = {0};
    for (size_t i = 0; i < batch->context.count; i++) {
        const struct context_row *row = &batch->context.items[i];
        if (row->key == KEY_COMMAND)
            strbuf_list(&text, " ", row->value);
        else if (row->key == KEY_PARAMETER)
            strbuf_printf(&text, " %s=%s", row->name, row->value);
    }
    if (!text.length && batch_is_of_compiler(batch))
        strbuf_puts(&text, KIND_COMPILER);
    return strbuf_take(&text);
}

static void forget_entries(struct side *side)
{
    for (size_t i = 0; i < side->entries.count; i++) {
        free(side->entries.items[i].pools.items);
        free(side->entries.items[i].metric_pools.items);
        interner_deinit(&side->entries.items[i].metrics);
    }
    side->entries.count = side->keyed.count = side->absences.count = 0;
    interner_deinit(&side->names);
    interner_deinit(&side->keys);
    interner_deinit(&side->absent);
    pools_deinit(&side->pools);
}

/* Only a commit's results tell the compiling of a benchmark from its running. */
static enum stage stage_within_side(const struct side *side, const struct pool *pool)
{
    return side->of_history && batch_is_of_compiler(pool->latest) ? STAGE_COMPILING : STAGE_RUNNING;
}

/* The variants of one benchmark at one stage. */
struct variants {
    bool any, several;
    char *first;
};

struct benchmark_variants {
    struct variants running, compiling;
};

static struct variants *variants_of_pool(struct benchmark_variants *by_benchmark,
                                         const struct side *side, const struct pool *pool)
{
    struct benchmark_variants *both = &by_benchmark[pool->latest->benchmark_id];
    return stage_within_side(side, pool) == STAGE_COMPILING ? &both->compiling : &both->running;
}

/* Finds out which benchmarks have several variants. The caller frees the array. */
static struct benchmark_variants *survey_variants(const struct side *side)
{
    size_t benchmarks = side->results.benchmarks.entries.count;
    struct benchmark_variants *by_benchmark = xcalloc(benchmarks, sizeof *by_benchmark);
    for (size_t i = 0; i < side->pools.count; i++) {
        const struct pool *pool = &side->pools.items[i];
        struct variants *variants = variants_of_pool(by_benchmark, side, pool);
        AUTO_FREE char *variant = variant_of(pool);
        if (!variants->any)
            *variants = (struct variants){.any = true, .first = TAKE(variant)};
        else if (!equal(variant, variants->first))
            variants->several = true;
    }
    for (size_t i = 0; i < benchmarks; i++) {
        free(TAKE(by_benchmark[i].running.first));
        free(TAKE(by_benchmark[i].compiling.first));
    }
    return by_benchmark;
}

/* The benchmark's name, with only as much more as it takes to tell the entry from the others. */
static char *entry_name(const struct side *side, const struct pool *pool,
                        struct benchmark_variants *by_benchmark)
{
    bool has_several = variants_of_pool(by_benchmark, side, pool)->several;
    bool is_also_run = by_benchmark[pool->latest->benchmark_id].running.any;
    AUTO_FREE char *variant = has_several ? variant_of(pool) : NULL;
    struct strbuf name = {0};
    strbuf_puts(&name, pool->benchmark);
    if (stage_within_side(side, pool) == STAGE_COMPILING && is_also_run)
        strbuf_puts(&name, " (compile time)");
    if (variant && *variant)
        strbuf_printf(&name, " (%s)", variant);
    return strbuf_take(&name);
}

/* An EXACT key tells the entry from all others. The other kind is shared by the variants of a
 * benchmark. */
static char *entry_key(const struct side *side, const struct side_entry *entry, bool exact)
{
    const struct pool *pool = side_entry_latest(entry);
    AUTO_FREE char *variant = exact ? variant_of(pool) : NULL;
    return xasprintf("%d %d %zu %s%s", exact, stage_within_side(side, pool),
                     strlen(pool->benchmark), pool->benchmark, exact ? variant : "");
}

/* A key that several entries share finds none. */
static void add_key(struct side *side, size_t place, bool exact)
{
    AUTO_FREE char *key = entry_key(side, &side->entries.items[place], exact);
    uint32_t id = interner_add(&side->keys, span_of(key));
    if (id == side->keyed.count)
        ARRAY_PUSH(side->keyed, place);
    else
        side->keyed.items[id] = SIZE_MAX;
}

static const struct side_entry *find_by_key(const struct side *side, const char *key)
{
    uint32_t id = interner_find(&side->keys, span_of(key));
    if (id == NOT_INTERNED || side->keyed.items[id] == SIZE_MAX)
        return NULL;
    return &side->entries.items[side->keyed.items[id]];
}

/* A later batch may have joined an earlier pool, as after a revert. */
static int by_latest_batch(const void *a, const void *b)
{
    const struct batch *left = (*(const struct pool *const *)a)->latest;
    const struct batch *right = (*(const struct pool *const *)b)->latest;
    return (int)batch_is_later(left, right) - (int)batch_is_later(right, left);
}

/* Taking samples and timing the compiler's phases both disturb the other figures. */
static bool is_instrumented(const struct pool *pool)
{
    return batch_context(pool->latest, KEY_SAMPLED) || batch_context(pool->latest, KEY_GHC_TIMINGS);
}

static void choose_metric_pools(struct side_entry *entry)
{
    qsort(entry->pools.items, entry->pools.count, sizeof(struct pool *), by_latest_batch);
    entry->build = batch_context(side_entry_latest(entry)->latest, KEY_EXECUTABLE_ID);
    for (size_t i = 0; i < entry->pools.count; i++) {
        const struct pool *pool = entry->pools.items[i];
        if (!side_entry_is_current(entry, pool))
            continue;
        for (size_t j = 0; j < pool->columns.count; j++) {
            uint32_t id = interner_add(&entry->metrics, span_of(pool->columns.items[j].metric));
            if (id == entry->metric_pools.count)
                ARRAY_PUSH(entry->metric_pools, pool);
            else if (!is_instrumented(pool) || is_instrumented(entry->metric_pools.items[id]))
                entry->metric_pools.items[id] = pool;
        }
    }
}

static void find_absences(struct side *side)
{
    const struct batches *batches = &side->pools.batches;
    for (size_t i = 0; i < batches->count; i++) {
        for (size_t j = 0; j < batches->items[i].context.count; j++) {
            const struct context_row *row = &batches->items[i].context.items[j];
            if (row->key == KEY_NOT_REACHED)
                side_expect(side, row->value, ABSENCE_NOT_REACHED);
            else if (row->key == KEY_LEFT_OUT)
                side_expect(side, row->value, ABSENCE_LEFT_OUT);
        }
    }
}

void side_arrange(struct side *side)
{
    forget_entries(side);
    pools_init(&side->pools, &side->results);
    AUTO_FREE struct benchmark_variants *variants = survey_variants(side);
    for (size_t i = 0; i < side->pools.count; i++) {
        const struct pool *pool = &side->pools.items[i];
        AUTO_FREE char *name = entry_name(side, pool, variants);
        uint32_t id = interner_add(&side->names, span_of(name));
        if (id == side->entries.count)
            ARRAY_PUSH(side->entries, (struct side_entry){.name = interner_text(&side->names, id)});
        ARRAY_PUSH(side->entries.items[id].pools, pool);
    }
    for (size_t i = 0; i < side->entries.count; i++) {
        choose_metric_pools(&side->entries.items[i]);
        add_key(side, i, true);
        add_key(side, i, false);
    }
    find_absences(side);
}

void side_deinit(struct side *side)
{
    forget_entries(side);
    free(side->entries.items);
    free(side->keyed.items);
    free(side->absences.items);
    results_deinit(&side->results);
}

void side_init_of_entry(struct side *side, const struct side *from, const struct side_entry *entry)
{
    const struct batches *batches = &from->pools.batches;
    AUTO_FREE bool *wanted = xcalloc(batches->count, sizeof *wanted);
    for (size_t i = 0; i < entry->pools.count; i++)
        for (size_t j = 0; j < entry->pools.items[i]->batches.count; j++)
            wanted[entry->pools.items[i]->batches.items[j] - batches->items] = true;
    side->name = entry->name;
    results_copy_batches(&side->results, &from->results, wanted);
    side_arrange(side);
}

const struct side_entry *side_match(const struct side *side, const struct side *other,
                                    const struct side_entry *entry)
{
    /* A harness names its benchmarks itself, so two names there are two benchmarks. */
    bool has_own_name = pool_context(side_entry_latest(entry), KEY_HARNESS) &&
                        side->entries.count == 1 &&
                        pool_context(side_entry_latest(side->entries.items), KEY_HARNESS);
    if (!side->of_history && side->entries.count == 1 && other->entries.count == 1 && !has_own_name)
        return side->entries.items;
    AUTO_FREE char *exact = entry_key(other, entry, true);
    const struct side_entry *same = find_by_key(side, exact);
    if (same)
        return same;
    /* Otherwise each side must have measured the benchmark in only one way. */
    AUTO_FREE char *by_name = entry_key(other, entry, false);
    return find_by_key(other, by_name) ? find_by_key(side, by_name) : NULL;
}

bool side_has_benchmark(const struct side *side, const char *benchmark)
{
    AUTO_STRBUF(encoded);
    label_encode_part(&encoded, span_of(benchmark));
    return interner_find(&side->results.benchmarks, strbuf_span(&encoded)) != NOT_INTERNED;
}

void side_expect(struct side *side, const char *benchmark, enum absence absence)
{
    if (side_has_benchmark(side, benchmark))
        return;
    uint32_t id = interner_add(&side->absent, span_of(benchmark));
    if (id == side->absences.count)
        ARRAY_PUSH(side->absences, absence);
    else if (absence > side->absences.items[id])
        side->absences.items[id] = absence;
}

enum absence side_absence(const struct side *side, const char *benchmark)
{
    uint32_t id = interner_find(&side->absent, span_of(benchmark));
    return id == NOT_INTERNED ? ABSENCE_NONE : side->absences.items[id];
}

const struct batch *side_latest_batch(const struct side *side, const char *name)
{
    uint32_t id = interner_find(&side->names, span_of(name));
    return id == NOT_INTERNED ? NULL : side_entry_latest(&side->entries.items[id])->latest;
}

const struct pool *side_entry_latest(const struct side_entry *entry)
{
    return entry->pools.items[entry->pools.count - 1];
}

const char *side_entry_benchmark(const struct side_entry *entry)
{
    return side_entry_latest(entry)->benchmark;
}

bool side_entry_is_current(const struct side_entry *entry, const struct pool *pool)
{
    const char *own = batch_context(pool->latest, KEY_EXECUTABLE_ID);
    return !own || !entry->build || equal(own, entry->build);
}

const struct pool *side_entry_pool(const struct side_entry *entry, const char *metric)
{
    uint32_t id = entry ? interner_find(&entry->metrics, span_of(metric)) : NOT_INTERNED;
    return id == NOT_INTERNED ? NULL : entry->metric_pools.items[id];
}

const struct pool *side_find_current(const struct side *side, bool (*test)(const struct pool *))
{
    for (size_t i = 0; i < side->entries.count; i++) {
        const struct side_entry *entry = &side->entries.items[i];
        for (size_t j = 0; j < entry->pools.count; j++)
            if (test(entry->pools.items[j]) && side_entry_is_current(entry, entry->pools.items[j]))
                return entry->pools.items[j];
    }
    return NULL;
}

void side_list_identities(const struct side *side, struct interner *identities)
{
    for (size_t i = 0; i < side->pools.batches.count; i++) {
        AUTO_FREE char *identity = batch_identity(&side->pools.batches.items[i]);
        if (identity)
            interner_add(identities, span_of(identity));
    }
}
