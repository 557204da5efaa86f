#include "ghc-perf/history/baselines/check.h"

#include "ghc-perf/history/baselines/own_suite.h"
#include "history/baselines/branch_walk.h"
#include "history/baselines/drift.h"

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
    const struct baseline_comparison *against = data;
    struct metric_change change = worsening_of(row);
    return blocks_accept(&baseline_set_member(&against->set, change.test)->blocks, against->scope,
                         change);
}

static void apply_gate(struct baseline_comparison *against, const struct check_plan *plan,
                       struct gate *gate)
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
static struct error *judge(struct baseline_comparison *against, const struct repository *repository,
                           const struct check_plan *plan, const struct side *new, struct gate *gate)
{
    const struct baseline *nearest = &against->set.members.items[0].baseline;
    AUTO(drifts_deinit) struct drifts drifts = {0};
    struct compare_plan compare = plan->compare;
    compare.may_lack_metrics = against->set.only_served;
    compare.drift = drift_of;
    compare.drift_data = &drifts;
    against->scope = plan->scope;
    against->base_name = xasprintf("%.*s", SHORT_ID, nearest->id);
    against->sides[0].name = against->base_name;
    against->sides[1].name = new->name;
    baseline_set_choose_batches(&against->set, new, plan->allow_new, &against->sides[0],
                                &against->sides[1]);
    if (!nearest->from_ci) {
        side_expect_own_suite(&against->sides[0], repository, nearest->id);
        TRY(drifts_learn(&drifts, repository, nearest->id, plan->scope));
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

static struct error *judge_within_branch(struct check *check, const struct repository *repository,
                                         const struct check_plan *plan, const struct side *new)
{
    AUTO(branch_walk_deinit)
    struct branch_walk walk = {.repository = repository,
                               .scope = plan->scope,
                               .head = plan->head,
                               .nearest = &check->nearest.set};
    const struct comparison *comparison = &check->nearest.comparison;
    for (size_t i = 0; i < comparison->rows.count; i++)
        if (comparison->rows.items[i].new_entry)
            ARRAY_PUSH(walk.worsenings, worsening_of(&comparison->rows.items[i]));
    TRY(branch_walk_begin(&walk, check->branch_point.id, &check->branch.set));
    if (branch_walk_is_cut_short(&walk))
        strvec_add(&check->nearest.comparison.warnings,
                   "this clone lacks the start of the branch, so what the branch adds is not "
                   "judged from there; try 'git fetch --unshallow'");
    for (;;) {
        AUTO(baseline_set_deinit) struct baseline_set set = {0};
        TRY(branch_walk_next(&walk, &set));
        if (!set.members.count)
            return NULL;
        struct baseline_comparison *against = xcalloc(1, sizeof *against);
        ARRAY_PUSH(check->within, against);
        against->set = set;
        set = (struct baseline_set){0};
        TRY(judge(against, repository, plan, new, &check->gate));
    }
}

/* Otherwise a regression could hide behind a commit of the branch that was measured too. */
static struct error *judge_branch(struct check *check, const struct repository *repository,
                                  const struct check_plan *plan, const struct side *new,
                                  const struct warner *warner)
{
    const struct branch_point *point = &check->branch_point;
    struct baseline_comparison *branch = &check->branch;
    TRY(branch_point_find(&check->branch_point, repository, plan->head, plan->default_branch,
                          warner));
    if (!point->id)
        return NULL;
    struct baseline_search search = {
        .scope = plan->scope, .ci_env = plan->ci_env, .start = point->id, .includes_start = true};
    TRY(baseline_set_find(&branch->set, repository, search, plan->head, new));
    TRY(judge_within_branch(check, repository, plan, new));
    if (baseline_sets_equal(&branch->set, &check->nearest.set)) {
        baseline_set_deinit(&branch->set);
        return NULL;
    }
    if (branch->set.members.count)
        TRY(judge(branch, repository, plan, new, &check->gate));
    if (!baseline_comparison_has_rows(branch) && !plan->allow_new)
        gate_doubt(&check->gate,
                   "these figures have no baseline where this branch left %s; run 'ghc-perf "
                   "history measure --retry %.*s', or give --allow-new",
                   point->branch, SHORT_ID, point->id);
    return NULL;
}

/* A regression that several comparisons show is one regression. */
struct tally_of_regressions {
    struct interner accepted, unaccepted;
    ARRAY(struct metric_change) refused;
};

static void tally_against(struct tally_of_regressions *tally,
                          const struct baseline_comparison *against)
{
    for (size_t i = 0; i < against->comparison.rows.count; i++) {
        const struct compare_row *row = &against->comparison.rows.items[i];
        if (row->judgement.verdict != VERDICT_REGRESSED)
            continue;
        struct metric_change change = worsening_of(row);
        AUTO_FREE char *key = xasprintf("%d %s\t%s", change.stage, change.metric, change.test);
        interner_add(against->accepted[i] ? &tally->accepted : &tally->unaccepted, span_of(key));
        if (!against->accepted[i])
            ARRAY_PUSH(tally->refused, change);
    }
}

static void tally_regressions(struct check *check)
{
    struct tally_of_regressions tally = {0};
    tally_against(&tally, &check->nearest);
    tally_against(&tally, &check->branch);
    for (size_t i = 0; i < check->within.count; i++)
        tally_against(&tally, check->within.items[i]);
    check->unaccepted = tally.unaccepted.entries.count;
    check->accepted = tally.accepted.entries.count;
    blocks_write(&check->block, tally.refused.items, tally.refused.count);
    interner_deinit(&tally.accepted);
    interner_deinit(&tally.unaccepted);
    free(tally.refused.items);
}

struct error *check_init(struct check *check, const struct repository *repository,
                         const struct check_plan *plan, const struct side *new,
                         const struct warner *warner)
{
    AUTO_FREE char *chosen = NULL;
    struct baseline_comparison *nearest = &check->nearest;
    *check = (struct check){0};
    gate_examine_side(&check->gate, new);
    if (plan->baseline)
        TRY(error_at(git_resolve(repository, plan->baseline, &chosen), "--baseline"));
    struct baseline_search search = {
        .scope = plan->scope,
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

static void against_deinit(struct baseline_comparison *against)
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
    for (size_t i = 0; i < check->within.count; i++) {
        against_deinit(check->within.items[i]);
        free(check->within.items[i]);
    }
    free(check->within.items);
    branch_point_deinit(&check->branch_point);
    gate_deinit(&check->gate);
    strbuf_deinit(&check->block);
}

bool baseline_comparison_has_rows(const struct baseline_comparison *against)
{
    const struct comparison *comparison = &against->comparison;
    return comparison->rows.count >
           comparison->counts[VERDICT_ADDED] + comparison->counts[VERDICT_REMOVED];
}

bool check_has_failed(const struct check *check)
{
    return check->gate.regressions.count || check->gate.failures.count;
}
