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
    return !change && (cannot_run || (batch->columns.count && batch_is_whole(batch)));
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

/* CHOSEN has room for all the commits. */
static struct error *choose_commits(const struct measurer *measurer, const struct commits *commits,
                                    const struct catch_up_plan *plan, const struct commit **chosen,
                                    size_t *chosen_count)
{
    AUTO_FREE enum commit_state *states = NULL;
    TRY(records_survey(measurer->repository, commits, measurer->scope, &states));
    size_t count = 0;
    bool any_needed = false;
    for (size_t i = 0; i < commits->count; i++) {
        bool needed = states[i] == COMMIT_UNMEASURED || plan->again;
        if (plan->retry && !needed)
            TRY(check_incomplete(measurer, commits->items[i].id, &needed));
        any_needed = any_needed || needed;
        /* Times compare well only within one batch, so commits that have results join in again. */
        if (needed || (plan->interleave && states[i] == COMMIT_MEASURED))
            chosen[count++] = &commits->items[i];
    }
    if (!any_needed)
        count = 0;
    bool is_retrying = plan->retry && count > 0;
    bool advises = measurer->narrator && count < commits->count && !is_retrying;
    warner_say(measurer->narrator, "%zu of %zu commit%s to measure%s", count, commits->count,
               plural(commits->count), advises ? advice(measurer, commits, states, count) : "");
    *chosen_count = count;
    return NULL;
}

struct error *catch_up(const struct measurer *measurer, const struct commits *commits,
                       const struct catch_up_plan *plan, unsigned *failures)
{
    AUTO_FREE const struct commit **chosen = xcalloc(commits->count, sizeof(struct commit *));
    size_t count = 0;
    TRY(choose_commits(measurer, commits, plan, chosen, &count));
    size_t together = plan->interleave ? count : 1;
    for (size_t i = 0; i < count && !signals_received(); i += together)
        TRY(measurer_run(measurer, &chosen[i], together, failures));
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
