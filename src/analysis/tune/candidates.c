#include "analysis/tune/candidates.h"

#include <math.h>
#include <sys/wait.h>

#include "ghc-perf/base/system/clock.h"

void candidate_list_deinit(candidate_list *list)
{
    free(list->items);
}

void candidates_deinit(struct candidates *candidates)
{
    for (size_t i = 0; i < candidates->all.count; i++) {
        struct candidate *candidate = candidates->all.items[i];
        variant_deinit(&candidate->variant);
        free(candidate->flags);
        free(candidate);
    }
    candidate_list_deinit(&candidates->all);
    run_figures_deinit(&candidates->steps);
    goal_deinit(&candidates->goal);
    gc_runtime_deinit(&candidates->runtime);
}

struct candidate *candidates_get(struct candidates *candidates, const struct gc_choice *choice)
{
    AUTO_STRVEC(list);
    gc_choice_list(choice, &list);
    AUTO_FREE char *flags = strvec_join(&list, " ");
    for (size_t i = 0; i < candidates->all.count; i++)
        if (equal(candidates->all.items[i]->flags, flags))
            return candidates->all.items[i];
    const struct gc_runtime *runtime = &candidates->runtime;
    struct candidate *candidate = xcalloc(1, sizeof *candidate);
    candidate->choice = *choice;
    candidate->flags = TAKE(flags);
    candidate->handicap = NAN;
    /* The base has no limit, but is watched like the others, so that it bears the same cost. */
    candidate->variant = (struct variant){
        .rts_flags = candidate->flags,
        .timeout = candidates->timeout,
        .memory_limit = candidates->all.count ? candidates->memory_limit : INFINITY,
        .has_syncs = runtime->threaded && gc_is_nonmoving(runtime, choice),
    };
    ARRAY_PUSH(candidates->all, candidate);
    return candidate;
}

struct error *error_of_base(const struct experiment *experiment, const struct variant *base)
{
    const struct batches *batches = &base->side.pools.batches;
    if (!base->failure)
        return NULL;
    /* If no run failed, it is the measurement that could not be made. */
    if (!batches->count || !batch_failure(&batches->items[batches->count - 1]))
        return error_new("%s", base->failure);
    struct error *error =
        error_new("the program fails before any flag is added: %s", base->failure);
    if (base->complaint)
        error = error_hint(error, "it said: %s", base->complaint);
    if (WIFEXITED(base->status) && base->status != 0 && !experiment->plan.ignore_failure)
        error = error_hint(error, "if that is as it should be, add --ignore-failure");
    return error;
}

void drop_if_output_differs(const struct variant *base, struct variant *new)
{
    if (new->failure || variants_check_output(base, new) != OUTPUT_DIFFERS)
        return;
    bool has_same_status = new->status == base->status && !new->status_varies;
    bool ends_alike = base->status_varies || has_same_status;
    new->failure = xstrdup(ends_alike ? "its output differs" : "its exit status differs");
}

static struct error *run_once(struct candidates *candidates, struct variant *const *variants,
                              size_t count)
{
    struct experiment *experiment = candidates->experiment;
    unsigned runs_before = experiment->runs;
    double start = clock_seconds();
    TRY(experiment_measure(experiment, variants, count, (struct rounds){.fewest = 1, .most = 1}));
    candidates->runs_left -= (int)count;
    if (experiment->runs > runs_before)
        candidates->seconds_per_run = (clock_seconds() - start) / (experiment->runs - runs_before);
    return error_of_base(experiment, &candidates->all.items[0]->variant);
}

struct error *candidates_run(struct candidates *candidates, const candidate_list *list)
{
    struct variant *base = &candidates->all.items[0]->variant;
    AUTO_FREE struct variant **variants = xcalloc(list->count, sizeof(struct variant *));
    for (size_t i = 0; i < list->count; i++)
        variants[i] = &list->items[i]->variant;
    TRY(run_once(candidates, variants, list->count));
    bool any_differs = false;
    for (size_t i = 0; i < list->count; i++)
        if (!variants[i]->failure && variants_check_output(base, variants[i]) == OUTPUT_DIFFERS)
            any_differs = true;
    if (!any_differs)
        return NULL;
    /* The flags are not to blame if the base has changed too, as one that prints the time does. */
    TRY(run_once(candidates, &base, 1));
    for (size_t i = 0; i < list->count; i++)
        drop_if_output_differs(base, variants[i]);
    return NULL;
}
