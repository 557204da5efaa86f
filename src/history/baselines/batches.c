#include "history/baselines/batches.h"

#include <math.h>

#include "ghc-perf/results/context.h"
#include "ghc-perf/results/declared.h"
#include "ghc-perf/results/definition.h"

/* The batches of one side that are chosen so far. It starts with none. */
struct choice {
    const struct side *side;
    bool *chosen; /* for each batch of the side */
};

static struct choice choice_of(const struct side *side)
{
    return (struct choice){
        .side = side,
        .chosen = xcalloc(side->pools.batches.count, sizeof(bool)),
    };
}

static void choice_deinit(struct choice *choice)
{
    free(choice->chosen);
}

static bool *chosen_flag(const struct choice *choice, const struct batch *batch)
{
    return &choice->chosen[batch - choice->side->pools.batches.items];
}

static void choose_all(struct choice *choice, const struct side_entry *entry)
{
    for (size_t i = 0; i < entry->pools.count; i++) {
        const struct pool *pool = entry->pools.items[i];
        for (size_t j = 0; j < pool->batches.count; j++)
            *chosen_flag(choice, pool->batches.items[j]) = true;
    }
}

typedef bool batch_filter(const struct batch *batch, const void *data);

/* Narrows the chosen batches of ENTRY to those that pass FILTER, unless none would be left. */
static void prefer(struct choice *choice, const struct side_entry *entry, batch_filter *filter,
                   const void *data)
{
    ARRAY(const struct batch *) rejected = {0};
    bool any_passes = false;
    for (size_t i = 0; i < entry->pools.count; i++) {
        const struct pool *pool = entry->pools.items[i];
        for (size_t j = 0; j < pool->batches.count; j++) {
            const struct batch *batch = pool->batches.items[j];
            if (*chosen_flag(choice, batch) && filter(batch, data))
                any_passes = true;
            else
                ARRAY_PUSH(rejected, batch);
        }
    }
    if (any_passes)
        for (size_t i = 0; i < rejected.count; i++)
            *chosen_flag(choice, rejected.items[i]) = false;
    free(rejected.items);
}

static bool is_whole(const struct batch *batch, const void *unused)
{
    return batch_is_whole(batch);
}

/* IDENTITIES is an interner with the identities of the other side's batches. */
static bool is_not_a_copy(const struct batch *batch, const void *identities)
{
    AUTO_FREE char *identity = batch_identity(batch);
    return !identity || !interner_has(identities, identity);
}

/* Batches whose runs were interleaved share their ID. IDS is an interner of the other side's. */
static bool is_interleaved(const struct batch *batch, const void *ids)
{
    return batch->id && batch_is_whole(batch) && interner_has(ids, batch->id);
}

/*
 * Whether BATCH was built and run as the batch MODEL was. The suite of another branch may have
 * measured the baseline too, with another build command or input.
 */
static bool is_defined_like(const struct batch *batch, const void *model)
{
    AUTO_DEFINITION(own);
    AUTO_DEFINITION(wanted);
    definition_of_batch(&own, batch);
    definition_of_batch(&wanted, model);
    AUTO_FREE char *change = definition_change(&own, &wanted, ALIKE_IN_PROGRAM);
    if (change)
        return false;
    const char *build = batch_context(batch, KEY_BUILT_BY);
    return !build || batch_has_context(model, KEY_BUILT_BY, build);
}

/* Whether two pools agree in their near-deterministic figures, and so seem to be of the same code.
 */
static bool agree_in_steady_figures(const struct pool *a, const struct pool *b)
{
    for (size_t i = 0; i < a->columns.count; i++) {
        const char *metric = a->columns.items[i].metric;
        const struct metric_info *info = batch_metric_info(a->latest, metric);
        if (!(info->flags & METRIC_STEADY))
            continue;
        double tolerance = fmax(metric_threshold(info), batch_tolerance(a->latest, metric));
        double mean = pool_mean(a, metric);
        /* If B lacks the metric, its mean is NaN, and this test is false. */
        if (fabs(pool_mean(b, metric) - mean) > tolerance * fabs(mean))
            return false;
    }
    return true;
}

/* Interleaved runs compare times best, but must not hide a later build that does different work. */
static bool may_prefer_interleaved(const struct side_entry *entry, const struct interner *base_ids)
{
    for (size_t i = 0; i < entry->pools.count; i++) {
        const struct pool *pool = entry->pools.items[i];
        for (size_t j = 0; j < pool->batches.count; j++)
            if (is_interleaved(pool->batches.items[j], base_ids) &&
                !agree_in_steady_figures(pool, side_entry_latest(entry)))
                return false;
    }
    return true;
}

/* Chooses among the new batches of the benchmarks that are compared with BASELINE. */
static void choose_new_batches(struct choice *choice, const struct baseline_set *set,
                               const struct baseline *baseline)
{
    const struct side *base = &baseline->stored.side;
    AUTO(interner_deinit) struct interner base_identities = {0};
    AUTO(interner_deinit) struct interner base_ids = {0};
    side_list_identities(base, &base_identities);
    for (size_t i = 0; i < base->pools.batches.count; i++) {
        const struct batch *batch = &base->pools.batches.items[i];
        if (batch->id && batch_is_whole(batch))
            interner_add(&base_ids, span_of(batch->id));
    }

    for (size_t i = 0; i < choice->side->entries.count; i++) {
        const struct side_entry *entry = &choice->side->entries.items[i];
        if (!baseline_set_compares(set, side_entry_benchmark(entry), baseline))
            continue;
        choose_all(choice, entry);
        prefer(choice, entry, is_not_a_copy, &base_identities);
        if (may_prefer_interleaved(entry, &base_ids))
            prefer(choice, entry, is_interleaved, &base_ids);
    }
}

static void list_chosen_ids(const struct choice *choice, struct interner *ids)
{
    const struct batches *batches = &choice->side->pools.batches;
    for (size_t i = 0; i < batches->count; i++)
        if (choice->chosen[i] && batches->items[i].id)
            interner_add(ids, span_of(batches->items[i].id));
}

/* Chooses among the batches of BASELINE, to go with those that NEW_CHOICE has. */
static void choose_base_batches(struct choice *choice, const struct baseline_set *set,
                                const struct baseline *baseline, const struct choice *new_choice,
                                bool allow_new)
{
    AUTO(interner_deinit) struct interner new_ids = {0};
    list_chosen_ids(new_choice, &new_ids);
    for (size_t i = 0; i < choice->side->entries.count; i++) {
        const struct side_entry *entry = &choice->side->entries.items[i];
        const char *test = side_entry_benchmark(entry);
        if (!baseline_set_compares(set, test, baseline))
            continue;
        /* A benchmark may also count as new if it failed at a commit that is older than it. */
        bool may_be_new =
            allow_new || batch_context(side_entry_latest(entry)->latest, KEY_NOT_IN_SUITE);
        if (may_be_new && !stored_results_has(&baseline->stored, test))
            continue;

        choose_all(choice, entry);
        prefer(choice, entry, is_whole, NULL);
        prefer(choice, entry, is_interleaved, &new_ids);
        const struct side_entry *counterpart = side_match(new_choice->side, choice->side, entry);
        if (counterpart)
            prefer(choice, entry, is_defined_like, side_entry_latest(counterpart)->latest);
    }
}

/* Profiles are not compared, and only near-deterministic figures are compared with CI's. */
static bool is_comparable(const struct label_info *label, const struct batch *batch,
                          const struct baseline_set *set)
{
    if (label->role == ROLE_PROFILE || label->role == ROLE_HEAP)
        return false;
    if (label->role == ROLE_FIGURE && baseline_set_lookup(set, batch->benchmark)->from_ci)
        return metric_info(label->metric)->flags & METRIC_STEADY;
    return true;
}

static void copy_chosen(struct side *into, const struct choice *choice,
                        const struct baseline_set *set)
{
    const struct results *from = &choice->side->results;
    AUTO_FREE size_t *batch_of_sample = results_batch_places(from);
    for (size_t i = 0; i < from->samples.count; i++) {
        const struct sample *sample = &from->samples.items[i];
        const struct batch *batch = &choice->side->pools.batches.items[batch_of_sample[i]];
        if (*chosen_flag(choice, batch) && is_comparable(sample_label(from, sample), batch, set))
            results_copy(&into->results, from, sample);
    }
}

/* Arranges SIDE, and tells it of the benchmarks that ORIGINAL was known to be missing. */
static void finish_side(struct side *side, const struct side *original)
{
    side->of_history = true;
    side_arrange(side);
    for (uint32_t i = 0; i < original->absences.count; i++)
        side_expect(side, interner_text(&original->absent, i), original->absences.items[i]);
}

void choose_batches(const struct baseline_set *set, const struct side *new, bool allow_new,
                    struct side *base_side, struct side *new_side)
{
    AUTO(choice_deinit) struct choice new_choice = choice_of(new);
    for (size_t i = 0; i < set->count; i++)
        choose_new_batches(&new_choice, set, &set->items[i]);
    copy_chosen(new_side, &new_choice, set);

    for (size_t i = 0; i < set->count; i++) {
        const struct baseline *baseline = &set->items[i];
        AUTO(choice_deinit) struct choice base_choice = choice_of(&baseline->stored.side);
        choose_base_batches(&base_choice, set, baseline, &new_choice, allow_new);
        copy_chosen(base_side, &base_choice, set);
    }
    finish_side(base_side, &set->items[0].stored.side);
    finish_side(new_side, new);
}
