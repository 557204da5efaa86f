/* Which batches of a commit, and of its baselines, are compared. A commit may hold many. */
#include <math.h>

#include "ghc-perf/history/baselines/set.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/declared.h"
#include "ghc-perf/results/definition.h"

/* For each batch of a side, whether it is still to be compared. */
struct choice {
    const struct side *side;
    bool *kept;
};

static struct choice choice_of(const struct side *side)
{
    return (struct choice){side, xcalloc(side->pools.batches.count, sizeof(bool))};
}

static void choice_deinit(struct choice *choice)
{
    free(choice->kept);
}

typedef bool batch_filter(const struct batch *batch, const void *data);

/* Keeps the entry's batches that pass FILTER, unless none would be left. NULL passes them all. */
static void prefer(struct choice *choice, const struct side_entry *entry, batch_filter *filter,
                   const void *data)
{
    bool any_passes = false;
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < entry->pools.count; i++) {
            for (size_t j = 0; j < entry->pools.items[i]->batches.count; j++) {
                const struct batch *batch = entry->pools.items[i]->batches.items[j];
                bool *kept = &choice->kept[batch - choice->side->pools.batches.items];
                bool passes = !filter || (*kept && filter(batch, data));
                any_passes |= passes;
                if (round && any_passes)
                    *kept = passes;
            }
        }
    }
}

static bool is_whole(const struct batch *batch, const void *unused)
{
    return batch_is_whole(batch);
}

static bool is_no_copy(const struct batch *batch, const void *identities)
{
    AUTO_FREE char *identity = batch_identity(batch);
    return !identity || !interner_has(identities, identity);
}

/* Batches that were measured together, round by round, share their ID. */
static bool is_interleaved(const struct batch *batch, const void *ids)
{
    return batch->id && batch_is_whole(batch) && interner_has(ids, batch->id);
}

/* Another branch's suite may have measured the baseline too, with another build or input. */
static bool is_defined_like(const struct batch *batch, const void *model)
{
    AUTO_DEFINITION(own);
    AUTO_DEFINITION(wanted);
    definition_of_batch(&own, batch);
    definition_of_batch(&wanted, model);
    AUTO_FREE char *change = definition_change(&own, &wanted, ALIKE_IN_PROGRAM);
    const char *build = batch_context(batch, KEY_BUILT_BY);
    return !change && (!build || batch_has_context(model, KEY_BUILT_BY, build));
}

static void list_ids(const struct choice *choice, struct interner *ids)
{
    const struct batches *batches = &choice->side->pools.batches;
    for (size_t i = 0; i < batches->count; i++)
        if (choice->kept[i] && batches->items[i].id)
            interner_add(ids, span_of(batches->items[i].id));
}

/* Whether the near-deterministic figures that two pools share say that they are of the same code.
 */
static bool agree_in_steady_figures(const struct pool *a, const struct pool *b)
{
    for (size_t i = 0; i < a->columns.count; i++) {
        const char *metric = a->columns.items[i].metric;
        const struct metric_info *info = batch_metric_info(a->latest, metric);
        double tolerance = fmax(metric_threshold(info), batch_tolerance(a->latest, metric));
        double first = pool_mean(a, metric);
        if ((info->flags & METRIC_STEADY) &&
            fabs(pool_mean(b, metric) - first) > tolerance * fabs(first))
            return false;
    }
    return true;
}

/* Interleaved runs judge times best, but must not hide a later build that does other work. */
static bool may_prefer_interleaved(const struct side_entry *entry, const struct interner *ids)
{
    for (size_t i = 0; i < entry->pools.count; i++) {
        const struct pool *pool = entry->pools.items[i];
        for (size_t j = 0; j < pool->batches.count; j++)
            if (is_interleaved(pool->batches.items[j], ids) &&
                !agree_in_steady_figures(pool, side_entry_latest(entry)))
                return false;
    }
    return true;
}

static void choose_of_new(struct choice *choice, const struct baseline_set *set)
{
    for (size_t i = 0; i < set->members.count; i++) {
        const struct side *base = &set->members.items[i].baseline.stored.side;
        AUTO(interner_deinit) struct interner identities = {0};
        AUTO(interner_deinit) struct interner ids = {0};
        side_list_identities(base, &identities);
        for (size_t j = 0; j < base->pools.batches.count; j++)
            if (base->pools.batches.items[j].id && batch_is_whole(&base->pools.batches.items[j]))
                interner_add(&ids, span_of(base->pools.batches.items[j].id));
        for (size_t j = 0; j < choice->side->entries.count; j++) {
            const struct side_entry *entry = &choice->side->entries.items[j];
            if (!baseline_set_assigns(set, side_entry_benchmark(entry), &set->members.items[i]))
                continue;
            prefer(choice, entry, NULL, NULL);
            prefer(choice, entry, is_no_copy, &identities);
            if (may_prefer_interleaved(entry, &ids))
                prefer(choice, entry, is_interleaved, &ids);
        }
    }
}

/* What the choice among the baselines' batches depends on. */
struct base_choice {
    const struct baseline_set *set;
    const struct side *new;
    struct interner new_ids;
    bool allow_new;
};

static void choose_of_base(struct choice *choice, const struct set_member *member,
                           const struct base_choice *rules)
{
    for (size_t i = 0; i < choice->side->entries.count; i++) {
        const struct side_entry *entry = &choice->side->entries.items[i];
        const char *test = side_entry_benchmark(entry);
        bool is_new =
            rules->allow_new || batch_context(side_entry_latest(entry)->latest, KEY_NOT_IN_SUITE);
        if (!baseline_set_assigns(rules->set, test, member) ||
            (is_new && !stored_results_has(&member->baseline.stored, test)))
            continue;
        const struct side_entry *counterpart = side_match(rules->new, choice->side, entry);
        prefer(choice, entry, NULL, NULL);
        prefer(choice, entry, is_whole, NULL);
        prefer(choice, entry, is_interleaved, &rules->new_ids);
        if (counterpart)
            prefer(choice, entry, is_defined_like, side_entry_latest(counterpart)->latest);
    }
}

/* Against CI's figures only near-deterministic ones can be compared. */
static void copy_chosen(struct side *into, const struct choice *choice,
                        const struct baseline_set *set)
{
    const struct results *from = &choice->side->results;
    AUTO_FREE size_t *batch_of = results_batch_places(from);
    for (size_t i = 0; i < from->samples.count; i++) {
        const struct label_info *label = sample_label(from, &from->samples.items[i]);
        const struct batch *batch = &choice->side->pools.batches.items[batch_of[i]];
        if (!choice->kept[batch_of[i]] || label->role == ROLE_PROFILE)
            continue;
        bool steady_only = label->role == ROLE_FIGURE &&
                           baseline_set_member(set, batch->benchmark)->baseline.from_ci;
        if (!steady_only || (metric_info(label->metric)->flags & METRIC_STEADY))
            results_copy(&into->results, from, &from->samples.items[i]);
    }
}

static void arrange_like(struct side *side, const struct side *whole)
{
    side->of_history = true;
    side_arrange(side);
    for (uint32_t i = 0; i < whole->absences.count; i++)
        side_expect(side, interner_text(&whole->absent, i), whole->absences.items[i]);
}

void baseline_set_choose_batches(const struct baseline_set *set, const struct side *new,
                                 bool allow_new, struct side *base_side, struct side *new_side)
{
    AUTO(choice_deinit) struct choice of_new = choice_of(new);
    struct base_choice rules = {.set = set, .new = new, .allow_new = allow_new};
    choose_of_new(&of_new, set);
    list_ids(&of_new, &rules.new_ids);
    copy_chosen(new_side, &of_new, set);
    for (size_t i = 0; i < set->members.count; i++) {
        const struct set_member *member = &set->members.items[i];
        AUTO(choice_deinit) struct choice of_base = choice_of(&member->baseline.stored.side);
        choose_of_base(&of_base, member, &rules);
        copy_chosen(base_side, &of_base, set);
    }
    interner_deinit(&rules.new_ids);
    arrange_like(base_side, &set->members.items[0].baseline.stored.side);
    arrange_like(new_side, new);
}
