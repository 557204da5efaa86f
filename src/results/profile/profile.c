#include "ghc-perf/results/profile/profile.h"

void tally_add(struct tally *tally, struct span name, double weight)
{
    uint32_t id = interner_add(&tally->names, name);
    if (id == tally->weights.count)
        ARRAY_PUSH(tally->weights, 0);
    tally->weights.items[id] += weight;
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
    double difference = tally->weights.items[right] - tally->weights.items[left];
    return difference != 0 ? (difference > 0) - (difference < 0) : (left > right) - (left < right);
}

uint32_t *tally_order(const struct tally *tally)
{
    uint32_t *order = xcalloc(tally->weights.count, sizeof *order);
    for (uint32_t id = 0; id < tally->weights.count; id++)
        order[id] = id;
    qsort_r(order, tally->weights.count, sizeof *order, heaviest_first, (void *)tally);
    return order;
}

void tally_deinit(struct tally *tally)
{
    interner_deinit(&tally->names);
    free(tally->weights.items);
    *tally = (struct tally){0};
}

void profile_deinit(struct profile *profile)
{
    interner_deinit(&profile->frames);
    tally_deinit(&profile->stacks);
    for (size_t kind = 0; kind < TALLIES; kind++)
        tally_deinit(&profile->tallies[kind]);
}

void profile_add(struct profile *profile, const uint32_t *key, size_t count, double weight)
{
    tally_add(&profile->stacks, (struct span){(const char *)key, count * sizeof *key}, weight);
}

struct stack profile_stack(const struct profile *profile, size_t index)
{
    struct span key = interner_span(&profile->stacks.names, (uint32_t)index);
    const uint32_t *numbers = (const void *)key.data;
    return (struct stack){numbers[0], numbers + 1, key.length / sizeof *numbers - 1,
                          profile->stacks.weights.items[index]};
}
