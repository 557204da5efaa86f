#include "ghc-perf/history/measuring/catch_up.h"

#include "ghc-perf/base/system/signals.h"
#include "ghc-perf/base/text.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/definition.h"

/* A benchmark that could not run because it is newer than the commit counts as measured. */
static bool is_measured_as_defined(const struct batch *batch, const struct benchmark *benchmark)
{
    AUTO_DEFINITION(then);
    AUTO_DEFINITION(now);
    AUTO_FREE char *variables = benchmark_variables(benchmark);
    definition_of_batch(&then, batch);
    now.command = benchmark->command;
    now.variables = variables;
    now.preparation = benchmark->plan.prepare;
    now.directory = or_empty(benchmark->directory);
    strvec_extend(&now.parameters, benchmark->plan.params.items);
    AUTO_FREE char *change = definition_change(&then, &now, ALIKE_IN_PROGRAM);
    bool cannot_run = batch_has_context(batch, KEY_NOT_IN_SUITE, SUITE_LACKS_IT);
    /* A suite's batch has no times if it is from an unlike node of a cluster. */
    bool lacks_times = batch_context(batch, KEY_SUITE_ROLE) && !batch_column(batch, METRIC_WALL);
    /* The times of a harness are in its parts. */
    if (benchmark->plan.harness)
        lacks_times = !batch_column(batch, METRIC_BENCHMARKS);
    bool is_whole = batch->columns.count && batch_is_whole(batch) && !lacks_times;
    return !change && (cannot_run || is_whole);
}

static struct error *check_incomplete(const struct measurer *measurer, const char *id,
                                      bool *incomplete)
{
    AUTO_STORED_RESULTS(stored);
    AUTO(interner_deinit) struct interner measured = {0};
    const struct suite *suite = &measurer->suite;
    TRY(stored_results_load(&stored, measurer->repository, id, measurer->scope));
    for (size_t i = 0; i < stored.side.entries.count; i++) {
        const struct batch *latest = side_entry_latest(&stored.side.entries.items[i])->latest;
        const struct benchmark *benchmark = suite_find(suite, latest->benchmark);
        if (benchmark && benchmark != &suite->build && is_measured_as_defined(latest, benchmark))
            interner_add(&measured, span_of(benchmark->name));
    }
    /* A suite may have a build and no benchmarks. */
    bool lacks_build = suite->build.name && !stored.side.entries.count;
    *incomplete = lacks_build || measured.entries.count < suite->benchmarks.count;
    return NULL;
}

static bool seems_to_have_incomplete(const struct measurer *measurer, const struct commits *commits,
                                     const enum commit_state *states)
{
    enum { MOST_EXAMINED = 50 }; /* Each takes a few runs of git, and this is only for advice. */
    size_t examined = 0;
    for (size_t i = 0; i < commits->count && examined < MOST_EXAMINED; i++) {
        if (states[i] != COMMIT_MEASURED)
            continue;
        examined++;
        bool incomplete = false;
        if (!failed(check_incomplete(measurer, commits->items[i].id, &incomplete)) && incomplete)
            return true;
    }
    return false;
}

/* Names the option that would measure more of these commits, as the end of a sentence. */
static const char *advice(const struct measurer *measurer, const struct commits *commits,
                          const enum commit_state *states, size_t chosen)
{
    if (seems_to_have_incomplete(measurer, commits, states))
        return "; --retry would measure those that lack a benchmark, or have an older form of one";
    for (size_t i = 0; i < commits->count; i++)
        if (states[i] == COMMIT_BROKEN)
            return "; --retry would try the broken ones again";
    return chosen ? "" : "; --again would add runs";
}

/* Returns the numbers below COUNT, each as far from those before it as may be. Free them. */
static size_t *coarse_to_fine(size_t count)
{
    /* Each number after the first two halves a gap, and so makes two more. */
    struct gap {
        size_t low, high;
    };
    size_t *order = xcalloc(count + 1, sizeof *order);
    AUTO_FREE struct gap *gaps = xcalloc(2 * count + 1, sizeof *gaps);
    size_t length = 2;
    size_t gap_count = count ? 1 : 0;
    order[0] = gaps[0].high = count - 1;
    for (size_t i = 0; i < gap_count; i++) {
        size_t middle = (gaps[i].low + gaps[i].high) / 2;
        if (middle == gaps[i].low)
            continue;
        order[length++] = middle;
        gaps[gap_count++] = (struct gap){.low = middle, .high = gaps[i].high};
        gaps[gap_count++] = (struct gap){.low = gaps[i].low, .high = middle};
    }
    return order;
}

struct error *catch_up_choose(const struct measurer *measurer, const struct commits *commits,
                              const struct catch_up_plan *plan, struct chosen_commits *chosen)
{
    AUTO_FREE enum commit_state *states = NULL;
    TRY(records_survey(measurer->repository, commits, measurer->scope, &states));
    AUTO_FREE size_t *order = coarse_to_fine(commits->count);
    bool any_needed = false;
    size_t own = 0;
    for (size_t place = 0; place < commits->count; place++) {
        size_t i = plan->interleave ? place : order[place];
        if (!shard_holds(plan->shard, i))
            continue;
        own++;
        bool needed = states[i] == COMMIT_UNMEASURED || plan->again;
        if (plan->retry && !needed)
            TRY(check_incomplete(measurer, commits->items[i].id, &needed));
        any_needed = any_needed || needed;
        /* Times compare well only within one batch, so commits that have results join in again. */
        if (needed || (plan->interleave && states[i] == COMMIT_MEASURED))
            ARRAY_PUSH(*chosen, &commits->items[i]);
    }
    if (!any_needed)
        chosen->count = 0;
    size_t count = chosen->count;
    bool is_retrying = plan->retry && count > 0;
    bool advises = measurer->narrator && count < own && !is_retrying;
    warner_say(measurer->narrator, "%zu of %zu commit%s to measure%s%s", count, own, plural(own),
               plan->shard.count ? " in this shard" : "",
               advises ? advice(measurer, commits, states, count) : "");
    return NULL;
}

void chosen_commits_deinit(struct chosen_commits *chosen)
{
    free(chosen->items);
}

struct error *catch_up(const struct measurer *measurer, const struct commits *commits,
                       const struct catch_up_plan *plan, unsigned *failures)
{
    AUTO(chosen_commits_deinit) struct chosen_commits chosen = {0};
    TRY(catch_up_choose(measurer, commits, plan, &chosen));
    size_t together = plan->interleave ? chosen.count : 1;
    for (size_t i = 0; i < chosen.count && !signals_received(); i += together)
        TRY(measurer_run(measurer, &chosen.items[i], together, failures));
    return NULL;
}

struct error *ensure_measured(const struct measurer *measurer, const struct commits *commits)
{
    AUTO_FREE enum commit_state *states = NULL;
    unsigned failures = 0;
    TRY(records_survey(measurer->repository, commits, measurer->scope, &states));
    for (size_t i = 0; i < commits->count; i++) {
        const struct commit *commit = &commits->items[i];
        bool needed = states[i] == COMMIT_UNMEASURED;
        if (states[i] == COMMIT_MEASURED)
            TRY(check_incomplete(measurer, commit->id, &needed));
        if (needed)
            TRY(measurer_run(measurer, &commit, 1, &failures));
    }
    return NULL;
}
