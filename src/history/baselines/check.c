#include "ghc-perf/history/baselines/check.h"

#include "ghc-perf/history/baselines/own_suite.h"
#include "history/baselines/batches.h"
#include "history/baselines/branch_walk.h"
#include "history/baselines/drift.h"

enum { BASE_SIDE, NEW_SIDE };

/* What every step of check_init works with. */
struct checker {
    struct check *check;
    const struct repository *repository;
    const struct check_plan *plan;
    const struct check_input *input;
    const struct warner *warner;
};

/* The change in ROW's figure that would be a regression, whether or not it has happened. */
static struct metric_change regression_of(const struct compare_row *row)
{
    const struct side_entry *entry = row->new_entry ? row->new_entry : row->base_entry;
    return (struct metric_change){
        .test = side_entry_benchmark(entry),
        .metric = row->rule->metric,
        .stage = note_stage_of_batch(side_entry_latest(entry)->latest),
        .increase = !(row->info->flags & METRIC_HIGHER_IS_BETTER),
    };
}

/* Whether a Metric block accepts a regression in ROW. DATA is the row's baseline_comparison. */
static bool is_accepted(const void *data, const struct compare_row *row)
{
    const struct baseline_comparison *compared = data;
    struct metric_change regression = regression_of(row);
    const struct baseline *baseline = baseline_set_lookup(&compared->baselines, regression.test);
    return blocks_accept(&baseline->blocks, compared->scope, regression);
}

/* Whether any figure had a baseline. */
static bool has_compared_figures(const struct baseline_comparison *compared)
{
    const struct comparison *comparison = &compared->comparison;
    size_t one_sided = comparison->counts[VERDICT_ADDED] + comparison->counts[VERDICT_REMOVED];
    return comparison->rows.count > one_sided;
}

/* Whether HEAD's stored results are being compared with themselves. */
static bool is_own_baseline(const struct check_input *input, const struct baseline_set *baselines)
{
    return input->from_notes && baselines->count && equal(baselines->items[0].id, input->head);
}

static void apply_gate(const struct checker *checker, const struct baseline_comparison *compared)
{
    const struct check_plan *plan = checker->plan;
    AUTO_FREE char *remeasuring = xasprintf("run 'ghc-perf history measure --again %.*s'", SHORT_ID,
                                            compared->baselines.items[0].id);
    struct gate_policy policy = {
        .every_row = true,
        .same_source = is_own_baseline(checker->input, &compared->baselines),
        .allow_new = plan->allow_new,
        .allow_partial = plan->compare.allow_partial,
        .allow_changed = plan->compare.allow_changed,
        .is_accepted = is_accepted,
        .data = compared,
        .remeasuring = remeasuring,
        .accepting = "name it in a 'Metric Increase:' block",
    };
    gate_judge(&checker->check->gate, &compared->comparison, &policy);
}

/* Fills in the rest of COMPARED from its baselines, of which there must be some, and gates it. */
static struct error *compare_with_baselines(const struct checker *checker,
                                            struct baseline_comparison *compared)
{
    const struct check_plan *plan = checker->plan;
    const struct side *new = &checker->input->results.side;
    const struct baseline *nearest = &compared->baselines.items[0];
    struct side *sides = compared->sides;
    compared->scope = plan->scope;
    compared->base_name = xasprintf("%.*s", SHORT_ID, nearest->id);
    sides[BASE_SIDE].name = compared->base_name;
    sides[NEW_SIDE].name = new->name;
    choose_batches(&compared->baselines, new, plan->allow_new, &sides[BASE_SIDE], &sides[NEW_SIDE]);

    AUTO(drifts_deinit) struct drifts drifts = {0};
    if (!nearest->from_ci) {
        side_expect_own_suite(&sides[BASE_SIDE], checker->repository, nearest->id);
        TRY(drifts_learn(&drifts, checker->repository, nearest->id, plan->scope));
    }
    struct compare_plan compare = plan->compare;
    compare.may_lack_metrics = compared->baselines.only_assigned;
    compare.drift = drift_of;
    compare.drift_data = &drifts;
    struct comparison *comparison = &compared->comparison;
    TRY(comparison_init(comparison, &compare, sides, COUNT_OF(compared->sides)));

    compared->accepted = xcalloc(comparison->rows.count, sizeof *compared->accepted);
    for (size_t i = 0; i < comparison->rows.count; i++) {
        const struct compare_row *row = &comparison->rows.items[i];
        if (row->judgement.verdict == VERDICT_REGRESSED)
            compared->accepted[i] = is_accepted(compared, row);
    }
    apply_gate(checker, compared);
    return NULL;
}

/* Fills SET with the baselines that are nearest to the commit START. */
static struct error *find_baselines(const struct checker *checker, const char *start,
                                    bool includes_start, struct baseline_set *set)
{
    struct baseline_search search = {
        .scope = checker->plan->scope,
        .ci_env = checker->plan->ci_env,
        .start = start,
        .includes_start = includes_start,
    };
    return baseline_set_find(set, checker->repository, search, checker->input->head,
                             &checker->input->results.side);
}

static struct error *compare_within_branch(const struct checker *checker)
{
    struct check *check = checker->check;
    struct comparison *nearest = &check->nearest.comparison;
    AUTO(branch_walk_deinit)
    struct branch_walk walk = {
        .repository = checker->repository,
        .scope = checker->plan->scope,
        .head = checker->input->head,
        .nearest = &check->nearest.baselines,
    };
    for (size_t i = 0; i < nearest->rows.count; i++)
        if (nearest->rows.items[i].new_entry)
            ARRAY_PUSH(walk.regressions, regression_of(&nearest->rows.items[i]));
    TRY(branch_walk_begin(&walk, check->branch_point.id, &check->whole_branch.baselines));
    if (branch_walk_is_cut_short(&walk))
        strvec_add(&nearest->warnings,
                   "this clone lacks the start of the branch, so what the branch adds is not "
                   "judged from there; try 'git fetch --unshallow'");

    for (;;) {
        AUTO(baseline_set_deinit) struct baseline_set baselines = {0};
        TRY(branch_walk_next(&walk, &baselines));
        if (!baselines.count)
            return NULL;
        struct baseline_comparison *compared = xcalloc(1, sizeof *compared);
        ARRAY_PUSH(check->within_branch, compared);
        compared->baselines = baselines;
        baselines = (struct baseline_set){0};
        TRY(compare_with_baselines(checker, compared));
    }
}

/* If HEAD is on a branch, compares it with the branch point, and with baselines after that. */
static struct error *compare_whole_branch(const struct checker *checker)
{
    struct check *check = checker->check;
    struct branch_point *point = &check->branch_point;
    TRY(branch_point_find(point, checker->repository, checker->input->head,
                          checker->plan->default_branch, checker->warner));
    if (!point->id)
        return NULL;

    struct baseline_comparison *whole = &check->whole_branch;
    TRY(find_baselines(checker, point->id, true, &whole->baselines));
    TRY(compare_within_branch(checker));
    if (baseline_sets_equal(&whole->baselines, &check->nearest.baselines)) {
        baseline_set_deinit(&whole->baselines);
        return NULL;
    }
    if (whole->baselines.count)
        TRY(compare_with_baselines(checker, whole));
    if (!has_compared_figures(whole) && !checker->plan->allow_new)
        gate_add_obstacle(&check->gate,
                          "these figures have no baseline where this branch left %s; run 'ghc-perf "
                          "history measure --retry %.*s', or give --allow-new",
                          point->branch, SHORT_ID, point->id);
    return NULL;
}

struct regression_tally {
    struct interner accepted, unaccepted;  /* with one key for each figure */
    ARRAY(struct metric_change) to_accept; /* the unaccepted ones, perhaps with repeats */
};

static void tally_comparison(struct regression_tally *tally,
                             const struct baseline_comparison *compared)
{
    for (size_t i = 0; i < compared->comparison.rows.count; i++) {
        const struct compare_row *row = &compared->comparison.rows.items[i];
        if (row->judgement.verdict != VERDICT_REGRESSED)
            continue;
        struct metric_change change = regression_of(row);
        AUTO_FREE char *key = xasprintf("%d %s\t%s", change.stage, change.metric, change.test);
        if (compared->accepted[i]) {
            interner_add(&tally->accepted, span_of(key));
        } else {
            interner_add(&tally->unaccepted, span_of(key));
            ARRAY_PUSH(tally->to_accept, change);
        }
    }
}

static void tally_regressions(struct check *check)
{
    struct regression_tally tally = {0};
    tally_comparison(&tally, &check->nearest);
    tally_comparison(&tally, &check->whole_branch);
    for (size_t i = 0; i < check->within_branch.count; i++)
        tally_comparison(&tally, check->within_branch.items[i]);
    check->accepted = tally.accepted.entries.count;
    check->unaccepted = tally.unaccepted.entries.count;
    blocks_write(&check->block, tally.to_accept.items, tally.to_accept.count);
    interner_deinit(&tally.accepted);
    interner_deinit(&tally.unaccepted);
    free(tally.to_accept.items);
}

static struct error *make_comparisons(const struct checker *checker)
{
    const struct check_input *input = checker->input;
    const char *revision = checker->plan->baseline;
    struct baseline_comparison *nearest = &checker->check->nearest;
    AUTO_FREE char *requested = NULL;
    if (revision) {
        TRY(error_at(git_resolve(checker->repository, revision, &requested), "--baseline"));
        TRY(find_baselines(checker, requested, true, &nearest->baselines));
    } else {
        TRY(find_baselines(checker, input->head, input->head_is_older, &nearest->baselines));
    }
    if (!nearest->baselines.count)
        return NULL;

    TRY(compare_with_baselines(checker, nearest));
    if (!requested)
        TRY(compare_whole_branch(checker));
    else if (!equal(requested, nearest->baselines.items[0].id))
        strvec_adopt(
            &nearest->comparison.warnings,
            xasprintf("%s has no results, so its nearest measured ancestor serves", revision));
    tally_regressions(checker->check);
    return NULL;
}

/* A check that compared nothing must not pass, unless the user has allowed that. */
static struct error *require_baseline(const struct checker *checker)
{
    const struct check_plan *plan = checker->plan;
    if (has_compared_figures(&checker->check->nearest) || plan->allow_new ||
        !check_has_passed(checker->check))
        return NULL;
    AUTO_STRBUF(envs);
    strbuf_printf(&envs, "'%s'", plan->scope.env);
    if (plan->ci_env)
        strbuf_printf(&envs, ", or in CI's '%s'", plan->ci_env);
    struct error *error = error_new(
        "no baseline: no ancestor has these figures in environment %s, way '%s'; measure one "
        "with 'ghc-perf history measure REV', fetch the notes, or give --allow-new",
        envs.data, plan->scope.way);
    return git_hint_shallow(checker->repository, error);
}

struct error *check_init(struct check *check, const struct repository *repository,
                         const struct check_plan *plan, const struct check_input *input,
                         const struct warner *warner)
{
    const struct checker checker = {
        .check = check,
        .repository = repository,
        .plan = plan,
        .input = input,
        .warner = warner,
    };
    *check = (struct check){0};
    gate_examine_side(&check->gate, &input->results.side);
    struct error *error = make_comparisons(&checker);
    if (!error)
        error = require_baseline(&checker);
    if (error)
        check_deinit(check);
    return error;
}

static void baseline_comparison_deinit(struct baseline_comparison *compared)
{
    comparison_deinit(&compared->comparison);
    side_deinit(&compared->sides[BASE_SIDE]);
    side_deinit(&compared->sides[NEW_SIDE]);
    baseline_set_deinit(&compared->baselines);
    free(compared->base_name);
    free(compared->accepted);
}

void check_deinit(struct check *check)
{
    baseline_comparison_deinit(&check->nearest);
    baseline_comparison_deinit(&check->whole_branch);
    for (size_t i = 0; i < check->within_branch.count; i++) {
        baseline_comparison_deinit(check->within_branch.items[i]);
        free(check->within_branch.items[i]);
    }
    free(check->within_branch.items);
    branch_point_deinit(&check->branch_point);
    gate_deinit(&check->gate);
    strbuf_deinit(&check->block);
    *check = (struct check){0};
}

void check_report_warnings(const struct check *check, const struct check_input *input,
                           const struct warner *warner)
{
    const struct strvec *of_nearest = &check->nearest.comparison.warnings;
    const struct strvec *of_branch = &check->whole_branch.comparison.warnings;
    if (is_own_baseline(input, &check->nearest.baselines))
        warner_say(warner, "the baseline is HEAD itself, so nothing can differ");
    for (size_t i = 0; i < of_nearest->count; i++)
        warner_say(warner, "%s", of_nearest->items[i]);
    for (size_t i = 0; i < of_branch->count; i++)
        if (!strvec_contains(of_nearest, of_branch->items[i]))
            warner_say(warner, "%s", of_branch->items[i]);
}

bool check_has_failed(const struct check *check)
{
    return check->gate.regressions.count || check->gate.failures.count;
}

bool check_has_passed(const struct check *check)
{
    return !check_has_failed(check) && !check->gate.obstacles.entries.count;
}
