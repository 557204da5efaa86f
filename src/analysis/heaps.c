#include "ghc-perf/analysis/heaps.h"

#include <math.h>
#include <string.h>

#include "ghc-perf/base/strbuf.h"
#include "ghc-perf/results/units.h"

/* A change is listed if it is this share of the larger side. So many of each sign are listed. */
#define LEAST_CHANGE 0.005
enum { MOST_CHANGES = 8 };
/* A holder is named for all of a growth if others can have no more than this share of it. */
#define NEGLIGIBLE_SHARE 0.05

const struct batch *pool_heap_batch(const struct pool *pool)
{
    const struct batch *found = NULL;
    for (size_t i = 0; pool && i < pool->batches.count; i++) {
        const struct batch *batch = pool->batches.items[i];
        if (batch->heap.count && (!found || batch_is_later(batch, found)))
            found = batch;
    }
    return found;
}

const struct batch *side_entry_heap_batch(const struct side_entry *entry)
{
    return pool_heap_batch(side_entry_pool(entry, METRIC_LIVE_HEAP));
}

void byte_changes_init(struct byte_changes *changes, const struct tally *base,
                       const struct tally *new)
{
    *changes = (struct byte_changes){0};
    AUTO(tally_deinit) struct tally growth = {0};
    for (uint32_t i = 0; i < new->weights.count; i++)
        tally_add(&growth, interner_span(&new->names, i), new->weights.items[i]);
    for (uint32_t i = 0; i < base->weights.count; i++)
        tally_add(&growth, interner_span(&base->names, i), -base->weights.items[i]);
    double least = LEAST_CHANGE * fmax(tally_sum(base), tally_sum(new));
    AUTO_FREE uint32_t *order = tally_order(&growth);
    for (size_t i = 0; i < growth.weights.count; i++) {
        const char *name = interner_text(&growth.names, order[i]);
        bool is_near_an_end = i < MOST_CHANGES || i + MOST_CHANGES >= growth.weights.count;
        if (is_near_an_end && fabs(growth.weights.items[order[i]]) > least)
            ARRAY_PUSH(*changes, (struct byte_change){.name = xstrdup(name),
                                                      .base = tally_get(base, name),
                                                      .new = tally_get(new, name)});
    }
}

void byte_changes_deinit(struct byte_changes *changes)
{
    for (size_t i = 0; i < changes->count; i++)
        free(changes->items[i].name);
    free(changes->items);
    *changes = (struct byte_changes){0};
}

static struct tally bytes_by_lasting_name(const struct heap_profile *profile)
{
    struct tally bytes = {0};
    for (size_t i = 0; i < profile->classes.count; i++)
        tally_add(&bytes, span_of(profile->classes.items[i].lasting_name),
                  profile->classes.items[i].bytes);
    return bytes;
}

struct error *heap_difference_init(struct heap_difference *difference,
                                   const struct results *base_results, const struct batch *base,
                                   const struct results *new_results, const struct batch *new)
{
    *difference = (struct heap_difference){0};
    struct error *error = heap_profile_load(&difference->base, base_results, base);
    if (!error)
        error = heap_profile_load(&difference->new, new_results, new);
    if (error) {
        heap_difference_deinit(difference);
        return error;
    }
    AUTO(tally_deinit) struct tally before = bytes_by_lasting_name(&difference->base);
    AUTO(tally_deinit) struct tally after = bytes_by_lasting_name(&difference->new);
    byte_changes_init(&difference->classes, &before, &after);
    difference->is_mixed =
        heap_profile_has_paths(&difference->base) != heap_profile_has_paths(&difference->new);
    return NULL;
}

void heap_difference_deinit(struct heap_difference *difference)
{
    heap_profile_deinit(&difference->base);
    heap_profile_deinit(&difference->new);
    byte_changes_deinit(&difference->classes);
}

const struct heap_class *heap_class_lasting_as(const struct heap_profile *profile, const char *name)
{
    const struct heap_class *largest = NULL;
    for (size_t i = 0; i < profile->classes.count; i++) {
        const struct heap_class *class = &profile->classes.items[i];
        if (equal(class->lasting_name, name) && (!largest || class->bytes > largest->bytes))
            largest = class;
    }
    return largest;
}

char *heap_path_holders(const struct heap_path *path)
{
    struct strbuf text = {0};
    for (size_t i = 1; i < path->steps.count; i++)
        strbuf_printf(&text, ", held by %s", path->steps.items[i]);
    return strbuf_take(&text);
}

/* Returns the most by which PATH can have grown. BEFORE may be NULL. */
static double most_growth(const struct heap_path *path, const struct heap_class *before)
{
    for (size_t i = 0; before && i < before->paths.count; i++)
        if (heap_path_has_steps(&before->paths.items[i], path->steps.items, path->steps.count))
            return path->bytes - before->paths.items[i].bytes;
    return path->bytes;
}

char *heap_growth_holders(const struct heap_class *class, double growth,
                          const struct heap_class *before)
{
    double most_in_all = class->bytes;
    for (size_t i = 0; i < class->paths.count; i++)
        most_in_all += most_growth(&class->paths.items[i], before) - class->paths.items[i].bytes;
    for (size_t i = 0; i < class->paths.count; i++) {
        const struct heap_path *path = &class->paths.items[i];
        double most_elsewhere = most_in_all - most_growth(path, before);
        if (most_elsewhere >= growth / 2)
            continue;
        AUTO_FREE char *holders = heap_path_holders(path);
        if (most_elsewhere < NEGLIGIBLE_SHARE * growth || !*holders)
            return xstrdup(holders);
        return xasprintf(", most of it%s", holders + strlen(","));
    }
    return xstrdup(class->paths.count ? ", which is held in several ways" : "");
}

/* The heap profile is that of the pool's last run. */
static double runtime_peak(const struct pool *pool)
{
    const struct column *peaks = pool_column(pool, METRIC_RESIDENCY);
    return peaks ? peaks->values.items[peaks->values.count - 1] : 0;
}

bool heap_lacks_peak(const struct pool *pool, const struct heap_profile *profile,
                     struct peak_allowance allowance)
{
    double largest = profile->censuses.items[heap_profile_largest(profile)].live_bytes;
    return runtime_peak(pool) > allowance.ratio * largest + allowance.bytes;
}

char *heap_missed_peak(const struct pool *pool, const struct heap_profile *profile)
{
    if (!heap_lacks_peak(pool, profile, (struct peak_allowance){.ratio = 1.2, .bytes = 1e6}))
        return NULL;
    AUTO_FREE char *peak = human_value(runtime_peak(pool), UNIT_BYTES);
    return xasprintf("the runtime found %s alive at a collection that has no census, so the heap "
                     "profile lacks the peak",
                     peak);
}
