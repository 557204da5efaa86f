/* Whether the batches that a gate rests on were measured whole. */
#include "analysis/compare/evidence_check.h"
#include "ghc-perf/results/context.h"

static void require_whole(struct gate *gate, const struct side *side, const char *name,
                          const struct batch *batch, const char *cure)
{
    const char *interruption = batch_context(batch, KEY_INTERRUPTED);
    if (batch_failure(batch))
        gate_add_obstacle(gate, "%s has failed runs of %s (%s); %s", side->name, name,
                          batch_failure(batch), cure);
    else if (interruption)
        gate_add_obstacle(gate, "in %s, %s was interrupted (%s); %s", side->name, name,
                          interruption, cure);
    else if (!batch_is_whole(batch))
        gate_add_obstacle(gate, "in %s, the program of %s changed between runs; %s", side->name,
                          name, cure);
}

static bool has_good_runs(const struct batch *batch)
{
    for (size_t i = 0; i < batch->columns.count; i++)
        if (metric_is_of_a_run(batch->columns.items[i].metric))
            return true;
    return false;
}

/*
 * The batch that shows a benchmark not to be whole, or NULL. Measuring again makes up for a batch
 * that could not run at all, or was cut short; but not for a build that fails only at times.
 */
static const struct batch *find_flawed_batch(const struct side_entry *entry)
{
    for (size_t i = 0; i < entry->pools.count; i++) {
        const struct pool *pool = entry->pools.items[i];
        for (size_t j = 0; side_entry_is_current(entry, pool) && j < pool->batches.count; j++) {
            const struct batch *batch = pool->batches.items[j];
            if (batch_failure(batch) && has_good_runs(batch))
                return batch;
        }
    }
    const struct batch *latest = side_entry_latest(entry)->latest;
    return batch_is_whole(latest) ? NULL : latest;
}

static const char *cure_of_new(const struct batch *batch)
{
    if (!batch_failure(batch))
        return "measure it again";
    if (has_good_runs(batch))
        return "it fails at times, which more runs of this build do not undo, so mend it, or "
               "discard these results";
    return "mend that, and measure again";
}

static bool is_of_same_source(const struct batch *a, const struct batch *b)
{
    const char *commit = batch_context(a, KEY_SOURCE_COMMIT);
    const char *other = batch_context(b, KEY_SOURCE_COMMIT);
    return !commit || !other ||
           (equal(commit, other) && equal_or_null(batch_context(a, KEY_SOURCE_CHANGES),
                                                  batch_context(b, KEY_SOURCE_CHANGES)));
}

/* A shard names the benchmarks of the others, which must be of the same code as it is. */
static void examine_shard(struct gate *gate, const struct side *side, const struct batch *batch)
{
    for (size_t i = 0; i < batch->context.count; i++) {
        const struct context_row *row = &batch->context.items[i];
        const struct batch *other =
            row->key == KEY_LEFT_OUT ? side_latest_batch(side, row->value) : NULL;
        if (other && !is_of_same_source(batch, other)) {
            gate_add_obstacle(
                gate,
                "in %s, %s and %s were measured on different code; measure the whole suite again",
                side->name, batch->benchmark, row->value);
            return;
        }
    }
}

void gate_examine_side(struct gate *gate, const struct side *side)
{
    for (size_t i = 0; i < side->entries.count; i++) {
        const struct side_entry *entry = &side->entries.items[i];
        const struct batch *flawed = find_flawed_batch(entry);
        if (flawed)
            require_whole(gate, side, entry->name, flawed, cure_of_new(flawed));
        examine_shard(gate, side, side_entry_latest(entry)->latest);
        if (flawed && batch_failure(flawed))
            strvec_add(&gate->failures, entry->name);
    }
    for (uint32_t i = 0; i < side->absences.count; i++)
        if (side->absences.items[i] == ABSENCE_NOT_REACHED)
            gate_add_obstacle(
                gate,
                "%s is of a suite that stopped before %s; go on with 'ghc-perf suite --resume'",
                side->name, interner_text(&side->absent, i));
}

void evidence_require_whole(const struct evidence_check *check, const struct side *side,
                            const char *name, const struct batch *batch)
{
    /* The base may be a commit of the past, which no one can mend. */
    bool of_the_past = side == check->base && check->policy->remeasuring;
    require_whole(check->gate, side, name, batch,
                  of_the_past ? check->cure_of_missing_base : cure_of_new(batch));
}
