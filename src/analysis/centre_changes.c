#include "ghc-perf/analysis/centre_changes.h"

#include <math.h>

/* A change is listed if it is over this share of the larger total. */
#define LEAST_SHARE 0.001
/* Each stack's percentage is rounded by up to this share of the total. */
#define ROUNDING_SHARE 0.0005
/* A change in ticks must be this many standard deviations of their sampling error. */
enum { LEAST_DEVIATIONS = 3 };

/* The cost centres of one side's profile. */
struct costs {
    struct tally self;
    struct tally rounding; /* By how much each may be wrong, if the file has only percentages. */
    double total;
    double unlisted; /* Any cost centre may have this much more. */
    double tick;     /* The weight of one sample, or 0 if the weights are exact. */
};

static void costs_deinit(struct costs *costs)
{
    tally_deinit(&costs->self);
    tally_deinit(&costs->rounding);
}

static const struct batch *latest_batch_of_centres(const struct side_entry *entry)
{
    for (size_t i = entry ? entry->pools.count : 0; i-- > 0;)
        if (pool_context(entry->pools.items[i], KEY_COST_CENTRES))
            return entry->pools.items[i]->latest;
    return NULL;
}

/* Only some forms of the file have the runtime's own cost centres, so those are left out. */
static struct error *costs_load(struct costs *costs, const struct side *side,
                                const struct batch *batch, enum weight_unit unit)
{
    AUTO(profile_deinit) struct profile profile;
    TRY(profile_load_in_unit(&profile, &side->results, batch, unit));
    if (profile.lacks_rows)
        return error_new("%s: the profile of %s has lost rows; use the file as it was saved",
                         side->name, batch->benchmark);
    costs->total = profile_total_weight(&profile);
    costs->unlisted = profile_unlisted_weight(&profile);
    if (profile.quality[QUALITY_SAMPLES] > 0)
        costs->tick = costs->total / profile.quality[QUALITY_SAMPLES];
    bool is_rounded = batch_has_context(batch, KEY_COST_CENTRES, COST_CENTRES_ROUNDED);
    for (size_t i = 0; i < profile_stack_count(&profile); i++) {
        struct stack stack = profile_stack(&profile, i);
        const struct frame *leaf = profile_frame(&profile, stack_leaf(stack));
        if (leaf->kind != FRAME_HASKELL)
            continue;
        AUTO_FREE char *name = frame_text_without_place(leaf);
        tally_add(&costs->self, span_of(name), stack.weight);
        if (is_rounded)
            tally_add(&costs->rounding, span_of(name), ROUNDING_SHARE * costs->total);
    }
    return NULL;
}

static void add_if_changed(struct centre_table *table, const char *name, const struct costs *base,
                           const struct costs *new)
{
    double before = tally_get(&base->self, name);
    double after = tally_get(&new->self, name);
    double doubt = LEAST_DEVIATIONS * sqrt(before * base->tick + after * new->tick);
    doubt += tally_get(&base->rounding, name) + tally_get(&new->rounding, name);
    doubt += after > before ? base->unlisted : new->unlisted;
    if (fabs(after - before) > fmax(doubt, LEAST_SHARE * fmax(base->total, new->total)))
        ARRAY_PUSH(table->changes, (struct centre_change){xstrdup(name), before, after});
}

static int largest_change_first(const void *a, const void *b)
{
    const struct centre_change *left = a;
    const struct centre_change *right = b;
    double lead = fabs(left->new - left->base) - fabs(right->new - right->base);
    if (lead == 0)
        return strcmp(left->name, right->name);
    return lead > 0 ? -1 : 1;
}

static void list_changes(struct centre_table *table, const struct costs *base,
                         const struct costs *new)
{
    for (uint32_t i = 0; i < base->self.weights.count; i++)
        add_if_changed(table, interner_text(&base->self.names, i), base, new);
    for (uint32_t i = 0; i < new->self.weights.count; i++)
        if (!interner_has(&base->self.names, interner_text(&new->self.names, i)))
            add_if_changed(table, interner_text(&new->self.names, i), base, new);
    if (table->changes.count)
        qsort(table->changes.items, table->changes.count, sizeof *table->changes.items,
              largest_change_first);
}

static struct error *add_benchmark(struct centre_tables *tables, const struct side *base,
                                   const struct side_entry *entry, const struct side *side)
{
    static const enum weight_unit units[] = {WEIGHT_TICKS, WEIGHT_BYTES};
    const struct batch *before = latest_batch_of_centres(entry);
    const struct batch *after =
        before ? latest_batch_of_centres(side_match(side, base, entry)) : NULL;
    for (size_t i = 0; after && i < COUNT_OF(units); i++) {
        AUTO(costs_deinit) struct costs base_costs = {0};
        AUTO(costs_deinit) struct costs new_costs = {0};
        TRY(costs_load(&base_costs, base, before, units[i]));
        TRY(costs_load(&new_costs, side, after, units[i]));
        if (base_costs.total <= 0 || new_costs.total <= 0)
            continue;
        struct centre_table table = {.side = side, .benchmark = entry->name, .unit = units[i]};
        list_changes(&table, &base_costs, &new_costs);
        ARRAY_PUSH(*tables, table);
    }
    return NULL;
}

struct error *centre_tables_init(struct centre_tables *tables, const struct side *sides,
                                 size_t count)
{
    *tables = (struct centre_tables){0};
    struct error *error = NULL;
    for (size_t i = 1; i < count; i++)
        for (size_t j = 0; !error && j < sides->entries.count; j++)
            error = add_benchmark(tables, sides, &sides->entries.items[j], &sides[i]);
    if (error)
        centre_tables_deinit(tables);
    return error;
}

void centre_tables_deinit(struct centre_tables *tables)
{
    for (size_t i = 0; i < tables->count; i++) {
        for (size_t j = 0; j < tables->items[i].changes.count; j++)
            free(tables->items[i].changes.items[j].name);
        free(tables->items[i].changes.items);
    }
    free(tables->items);
    *tables = (struct centre_tables){0};
}
