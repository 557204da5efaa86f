#include "ghc-perf/analysis/side.h"

#include "ghc-perf/base/strbuf.h"
#include "ghc-perf/results/context.h"

/* What makes batches of one name different benchmarks, and not one benchmark measured again. */
static char *variant_of(const struct pool *pool)
{
    const struct batch *batch = pool->batches.items[0];
    struct strbuf text = {0};
    for (size_t i = 0; i < batch->context.count; i++) {
        const struct context_row *row = &batch->context.items[i];
        if (equal(row->key, KEY_COMMAND))
            strbuf_list(&text, " ", row->value);
        else if (!context_key_is_reserved(row->key))
            strbuf_printf(&text, " %s=%s", row->key, row->value);
    }
    if (!text.length && batch_is_of_compiler(batch))
        strbuf_puts(&text, KIND_COMPILER);
    return strbuf_take(&text);
}

static void forget_entries(struct side *side)
{
    for (size_t i = 0; i < side->entries.count; i++)
        free(side->entries.items[i].pools.items);
    side->entries.count = 0;
    interner_deinit(&side->names);
    pools_deinit(&side->pools);
}

static bool *find_varied(const struct side *side)
{
    size_t benchmarks = side->results.benchmarks.entries.count;
    bool *varied = xcalloc(benchmarks, sizeof *varied);
    AUTO_FREE size_t *first = xcalloc(benchmarks, sizeof *first); /* a pool's place, plus one */
    for (size_t i = 0; i < side->pools.count; i++) {
        uint32_t id = side->pools.items[i].batches.items[0]->benchmark_id;
        if (!first[id]) {
            first[id] = i + 1;
            continue;
        }
        AUTO_FREE char *earlier = variant_of(&side->pools.items[first[id] - 1]);
        AUTO_FREE char *own = variant_of(&side->pools.items[i]);
        varied[id] = varied[id] || !equal(earlier, own);
    }
    return varied;
}

/* A later batch may have joined an earlier pool, as after a revert. */
static void add_by_last_batch(struct side_entry *entry, const struct pool *pool)
{
    size_t at = entry->pools.count;
    ARRAY_PUSH(entry->pools, pool);
    for (; at && pool_last_batch(entry->pools.items[at - 1]) > pool_last_batch(pool); at--)
        entry->pools.items[at] = entry->pools.items[at - 1];
    entry->pools.items[at] = pool;
}

void side_arrange(struct side *side)
{
    forget_entries(side);
    pools_init(&side->pools, &side->results);
    AUTO_FREE bool *varied = find_varied(side);
    for (const struct pool *pool = side->pools.items; pool < side->pools.items + side->pools.count;
         pool++) {
        AUTO_FREE char *variant =
            varied[pool->batches.items[0]->benchmark_id] ? variant_of(pool) : NULL;
        AUTO_FREE char *name =
            variant && *variant ? xasprintf("%s (%s)", pool->benchmark, variant) : NULL;
        uint32_t id = interner_add(&side->names, span_of(name ? name : pool->benchmark));
        if (id == side->entries.count)
            ARRAY_PUSH(side->entries, (struct side_entry){interner_text(&side->names, id)});
        add_by_last_batch(&side->entries.items[id], pool);
    }
}

void side_deinit(struct side *side)
{
    forget_entries(side);
    free(side->entries.items);
    results_deinit(&side->results);
}

const struct side_entry *side_match(const struct side *side, const struct side *other,
                                    const struct side_entry *entry)
{
    if (!side->by_name_only && side->entries.count == 1 && other->entries.count == 1)
        return side->entries.items;
    uint32_t id = interner_find(&side->names, span_of(entry->name));
    return id == NOT_INTERNED ? NULL : &side->entries.items[id];
}

const struct pool *side_entry_latest(const struct side_entry *entry)
{
    return entry->pools.items[entry->pools.count - 1];
}

bool side_entry_is_current(const struct side_entry *entry, const struct pool *pool)
{
    const char *own = pool_context(pool, KEY_EXECUTABLE_ID);
    const char *latest = pool_context(side_entry_latest(entry), KEY_EXECUTABLE_ID);
    return !own || !latest || equal(own, latest);
}

const struct pool *side_entry_pool(const struct side_entry *entry, const char *metric)
{
    const struct pool *found = NULL;
    for (size_t i = 0; entry && i < entry->pools.count; i++) {
        const struct pool *pool = entry->pools.items[i];
        if (side_entry_is_current(entry, pool) && pool_column(pool, metric) &&
            (!found || !pool_context(pool, KEY_SAMPLED) || pool_context(found, KEY_SAMPLED)))
            found = pool;
    }
    return found;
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

bool side_holds_last_batch(const struct side *side, const struct side *of)
{
    const struct batches *batches = &of->pools.batches;
    AUTO_FREE char *last =
        batches->count ? batch_identity(&batches->items[batches->count - 1]) : NULL;
    for (size_t i = 0; last && i < side->pools.batches.count; i++) {
        AUTO_FREE char *own = batch_identity(&side->pools.batches.items[i]);
        if (own && equal(own, last))
            return true;
    }
    return false;
}
