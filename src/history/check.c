#include "ghc-perf/history/check.h"

#include "ghc-perf/history/drift.h"
#include "ghc-perf/history/own_suite.h"

/* The change that would make the row worse, as a Metric block names it. */
static struct metric_change worsening_of(const struct compare_row *row)
{
    const struct side_entry *entry = row->new_entry ? row->new_entry : row->base_entry;
    return (struct metric_change){
        .test = side_entry_benchmark(entry),
        .metric = row->rule->metric,
        .stage = stage_of_batch(side_entry_latest(entry)->latest),
        .increase = !(row->info->flags & METRIC_HIGHER_IS_BETTER),
    };
}

static bool is_accepted(const void *data, const struct compare_row *row)
{
    const struct against *against = data;
    struct metric_change change = worsening_of(row);
    return blocks_accept(&baseline_set_member(&against->set, change.test)->blocks, against->shelf,
                         change);
}

static void apply_gate(struct against *against, const struct check_plan *plan, struct gate *gate)
{
    const struct baseline *nearest = &against->set.members.items[0].baseline;
    AUTO_FREE char *remeasuring =
        xasprintf("run 'ghc-perf history measure --again %.*s'", SHORT_ID, nearest->id);
    struct gate_policy policy = {
        .every_row = true,
        .same_source = plan->stored && equal(nearest->id, plan->head),
        .allow_new = plan->allow_new,
        .allow_partial = plan->compare.allow_partial,
        .allow_changed = plan->compare.allow_changed,
        .is_accepted = is_accepted,
        .data = against,
        .remeasuring = remeasuring,
        .accepting = "name it in a 'Metric Increase:' block",
    };
    gate_judge(gate, &against->comparison, &policy);
}

/* For once its set of baselines is found, and is not empty. */
static struct error *judge(struct against *against, const struct repository *repository,
                           const struct check_plan *plan, const struct side *new, struct gate *gate)
{
    const struct baseline *nearest = &against->set.members.items[0].baseline;
    AUTO(drifts_deinit) struct drifts drifts = {0};
    struct compare_plan compare = plan->compare;
    compare.may_lack_metrics = against->set.only_served;
    compare.drift = drift_of;
    compare.drift_data = &drifts;
    against->shelf = plan->shelf;
    against->base_name = xasprintf("%.*s", SHORT_ID, nearest->id);
    against->sides[0].name = against->base_name;
    against->sides[1].name = new->name;
    baseline_set_choose_batches(&against->set, new, plan->allow_new, &against->sides[0],
                                &against->sides[1]);
    if (!nearest->from_ci) {
        side_expect_own_suite(&against->sides[0], repository, nearest->id);
        TRY(drifts_learn(&drifts, repository, nearest->id, plan->shelf));
    }
    struct comparison *comparison = &against->comparison;
    TRY(comparison_init(comparison, &compare, against->sides, 2));
    against->accepted = xcalloc(comparison->rows.count, sizeof *against->accepted);
    for (size_t i = 0; i < comparison->rows.count; i++) {
        const struct compare_row *row = &comparison->rows.items[i];
        against->accepted[i] =
            row->judgement.verdict == VERDICT_REGRESSED && is_accepted(against, row);
    }
    apply_gate(against, plan, gate);
    return NULL;
}

/* The branch point says nothing of a benchmark that it lacks, or whose change is accepted. */
static struct error *judge_within_branch(struct check *check, const struct repository *repository,
                                         const struct check_plan *plan, const struct side *new)
{
    const struct baseline_set *at_fork = &check->branch.set;
    AUTO_STRVEC(tests);
    for (size_t i = 0; i < new->entries.count; i++) {
        const char *test = side_entry_benchmark(&new->entries.items[i]);
        if (!interner_has(&at_fork->served, test) ||
            blocks_name(&baseline_set_member(at_fork, test)->blocks, test))
            strvec_add(&tests, test);
    }
    if (tests.count)
        TRY(baseline_set_find_on_branch(&check->within.set, repository, plan->shelf,
                                        check->branch_point.id, plan->head, &tests,
                                        &check->nearest.set));
    return check->within.set.members.count
               ? judge(&check->within, repository, plan, new, &check->gate)
               : NULL;
}

/* Otherwise a regression could hide behind a commit of the branch that was measured too. */
static struct error *judge_branch(struct check *check, const struct repository *repository,
                                  const struct check_plan *plan, const struct side *new,
                                  const struct warner *warner)
{
    const struct branch_point *point = &check->branch_point;
    struct against *branch = &check->branch;
    TRY(branch_point_find(&check->branch_point, repository, plan->head, plan->default_branch,
                          warner));
    if (!point->id)
        return NULL;
    struct baseline_search search = {
        .shelf = plan->shelf, .ci_env = plan->ci_env, .start = point->id, .includes_start = true};
    TRY(baseline_set_find(&branch->set, repository, search, plan->head, new));
    if (baseline_sets_equal(&branch->set, &check->nearest.set)) {
        baseline_set_deinit(&branch->set);
        return NULL;
    }
    if (branch->set.members.count)
        TRY(judge(branch, repository, plan, new, &check->gate));
    if (!against_compares_anything(branch) && !plan->allow_new)
        gate_doubt(&check->gate,
                   "these figures have no baseline where this branch left %s; run 'ghc-perf "
                   "history measure --retry %.*s', or give --allow-new",
                   point->branch, SHORT_ID, point->id);
    return judge_within_branch(check, repository, plan, new);
}

/* A regression that several comparisons show is one regression. */
static void tally_regressions(struct check *check)
{
    const struct against *all[] = {&check->nearest, &check->branch, &check->within};
    struct interner seen[2] = {0}; /* by whether they are accepted */
    ARRAY(struct metric_change) refused = {0};
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        for (size_t j = 0; j < all[i]->comparison.rows.count; j++) {
            const struct compare_row *row = &all[i]->comparison.rows.items[j];
            if (row->judgement.verdict != VERDICT_REGRESSED)
                continue;
            struct metric_change change = worsening_of(row);
            AUTO_FREE char *key = xasprintf("%d %s\t%s", change.stage, change.metric, change.test);
            interner_add(&seen[all[i]->accepted[j]], span_of(key));
            if (!all[i]->accepted[j])
                ARRAY_PUSH(refused, change);
        }
    }
    check->unaccepted = seen[false].entries.count;
    check->accepted = seen[true].entries.count;
    blocks_write(&check->block, refused.items, refused.count);
    interner_deinit(&seen[false]);
    interner_deinit(&seen[true]);
    free(refused.items);
}

struct error *check_init(struct check *check, const struct repository *repository,
                         const struct check_plan *plan, const struct side *new,
                         const struct warner *warner)
{
    AUTO_FREE char *chosen = NULL;
    struct against *nearest = &check->nearest;
    *check = (struct check){0};
    gate_examine_side(&check->gate, new);
    if (plan->baseline)
        TRY(error_at(git_resolve(repository, plan->baseline, &chosen), "--baseline"));
    struct baseline_search search = {
        .shelf = plan->shelf,
        .ci_env = plan->ci_env,
        .start = chosen ? chosen : plan->head,
        .includes_start = chosen || plan->head_is_older,
    };
    TRY(baseline_set_find(&nearest->set, repository, search, plan->head, new));
    if (!nearest->set.members.count)
        return NULL;
    TRY(judge(nearest, repository, plan, new, &check->gate));
    if (!chosen)
        TRY(judge_branch(check, repository, plan, new, warner));
    else if (!equal(chosen, nearest->set.members.items[0].baseline.id))
        strvec_adopt(&nearest->comparison.warnings,
                     xasprintf("%s has no results, so its nearest measured ancestor serves",
                               plan->baseline));
    tally_regressions(check);
    return NULL;
}

static void against_deinit(struct against *against)
{
    comparison_deinit(&against->comparison);
    side_deinit(&against->sides[0]);
    side_deinit(&against->sides[1]);
    baseline_set_deinit(&against->set);
    free(against->base_name);
    free(against->accepted);
}

void check_deinit(struct check *check)
{
    against_deinit(&check->nearest);
    against_deinit(&check->branch);
    against_deinit(&check->within);
    branch_point_deinit(&check->branch_point);
    gate_deinit(&check->gate);
    strbuf_deinit(&check->block);
}

bool against_compares_anything(const struct against *against)
{
    const struct comparison *comparison = &against->comparison;
    return comparison->rows.count >
           comparison->counts[VERDICT_ADDED] + comparison->counts[VERDICT_REMOVED];
}

bool check_has_failed(const struct check *check)
{
    return check->gate.regressions.count || check->gate.failures.count;
}
