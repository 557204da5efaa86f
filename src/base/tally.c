#include "ghc-perf/base/tally.h"

void tally_deinit(struct tally *tally)
{
    interner_deinit(&tally->names);
    free(tally->weights.items);
    *tally = (struct tally){0};
}

uint32_t tally_add(struct tally *tally, struct span name, double weight)
{
    uint32_t id = interner_add(&tally->names, name);
    if (id == tally->weights.count)
        ARRAY_PUSH(tally->weights, 0);
    tally->weights.items[id] += weight;
    return id;
}

double tally_sum(const struct tally *tally)
{
    double sum = 0;
    for (size_t i = 0; i < tally->weights.count; i++)
        sum += tally->weights.items[i];
    return sum;
}

double tally_get(const struct tally *tally, const char *name)
{
    uint32_t id = interner_find(&tally->names, span_of(name));
    return id == NOT_INTERNED ? 0 : tally->weights.items[id];
}

static int heaviest_first(const void *a, const void *b, void *data)
{
    const struct tally *tally = data;
    uint32_t left = *(const uint32_t *)a;
    uint32_t right = *(const uint32_t *)b;
    const double *weights = tally->weights.items;
    if (weights[left] != weights[right])
        return weights[left] > weights[right] ? -1 : 1;
    return left < right ? -1 : 1;
}

static int by_name(const void *a, const void *b, void *data)
{
    const struct tally *tally = data;
    return strcmp(interner_text(&tally->names, *(const uint32_t *)a),
                  interner_text(&tally->names, *(const uint32_t *)b));
}

static uint32_t *sorted_numbers(const struct tally *tally,
                                int (*compare)(const void *, const void *, void *))
{
    uint32_t *order = xcalloc(tally->weights.count, sizeof *order);
    for (uint32_t id = 0; id < tally->weights.count; id++)
        order[id] = id;
    qsort_r(order, tally->weights.count, sizeof *order, compare, (void *)tally);
    return order;
}

uint32_t *tally_order(const struct tally *tally)
{
    return sorted_numbers(tally, heaviest_first);
}

uint32_t *tally_order_by_name(const struct tally *tally)
{
    return sorted_numbers(tally, by_name);
}
