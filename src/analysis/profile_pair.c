#include "ghc-perf/analysis/profile_pair.h"

void profile_pair_deinit(struct profile_pair *pair)
{
    pool_profile_deinit(&pair->base.entry);
    pool_profile_deinit(&pair->new.entry);
}

static bool has_stacks_in(const struct side *side, const struct batch *batch, enum weight_unit unit)
{
    for (size_t i = 0; i < batch->profile.count; i++) {
        const struct label_info *label = sample_label(&side->results, batch->profile.items[i]);
        if (profile_label_is_stack(label) && profile_label_unit(label) == unit)
            return true;
    }
    return false;
}

/* The last pool of ENTRY's latest build that has a profile in UNIT, or NULL. */
static const struct pool *profiled_pool(const struct side *side, const struct side_entry *entry,
                                        enum weight_unit unit)
{
    for (size_t i = entry ? entry->pools.count : 0; i-- > 0;) {
        const struct pool *pool = entry->pools.items[i];
        if (side_entry_is_current(entry, pool) && has_stacks_in(side, pool->latest, unit))
            return pool;
    }
    return NULL;
}

static struct error *load(struct side_profile *loaded, const struct side *side,
                          const struct pool *pool, enum weight_unit unit)
{
    loaded->side_name = side->name;
    loaded->entry.pool = pool;
    const struct batch_column *times = batch_column(pool->latest, METRIC_WALL);
    loaded->runs = times ? (double)times->values.count : 1;
    TRY(profile_load_in_unit(&loaded->entry.profile, &side->results, pool->latest, unit));
    return error_at(pool_profile_check_whole(&loaded->entry), "%s", side->name);
}

/* Leaves PAIR empty if no benchmark has a profile in UNIT on both sides. */
static struct error *find_in_unit(struct profile_pair *pair, const struct side *base,
                                  const struct side *new, enum weight_unit unit)
{
    for (size_t i = 0; i < base->entries.count; i++) {
        const struct side_entry *entry = &base->entries.items[i];
        const struct pool *before = profiled_pool(base, entry, unit);
        const struct pool *after = profiled_pool(new, side_match(new, base, entry), unit);
        if (!before || !after)
            continue;
        if (pair->base.entry.pool)
            return error_new("both %s and %s have profiles, but a page shows one benchmark's; give "
                             "files that hold only that one",
                             pair->base.entry.pool->benchmark, entry->name);
        TRY(load(&pair->base, base, before, unit));
        TRY(load(&pair->new, new, after, unit));
        if (!profiles_count_the_same(&pair->base.entry.profile, &pair->new.entry.profile))
            return error_new("the profiles of %s and %s count different events", base->name,
                             new->name);
    }
    return NULL;
}

struct error *profile_pair_find(struct profile_pair *pair, const struct side *base,
                                const struct side *new, enum profile_choice choice)
{
    static const enum weight_unit units[] = {WEIGHT_SECONDS, WEIGHT_TICKS, WEIGHT_WALL,
                                             WEIGHT_BYTES, WEIGHT_EVENTS};
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (!profile_choice_allows(choice, units[i]))
            continue;
        TRY(find_in_unit(pair, base, new, units[i]));
        if (pair->base.entry.pool)
            return NULL;
    }
    return error_new("%s and %s do not both hold a profile of %s; give two .prof files, or two "
                     "files of 'ghc-perf profile -o FILE'",
                     base->name, new->name,
                     choice == CHOICE_NONE ? "one kind" : "the kind that --on asks for");
}
