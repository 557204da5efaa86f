/* ghc-perf history check: judge results against the nearest measured ancestor. */
#include "cli/comparing.h"
#include "cli/console.h"
#include "cli/history.h"
#include "cli/measuring.h"
#include "ghc-perf/git/uncommitted.h"
#include "ghc-perf/history/baselines/own_suite.h"
#include "ghc-perf/history/baselines/stale.h"
#include "ghc-perf/render/history.h"

struct check_options {
    struct check_plan plan;
    struct report_options report;
    bool allow_dirty;
};

static struct error *load_stored(const struct repository *repository, const struct check_plan *plan,
                                 const char *changes, struct stored_results *new)
{
    TRY(stored_results_load(new, repository, plan->head, plan->scope));
    new->side.name = "HEAD";
    if (changes && new->side.entries.count)
        warner_say(&console_warner,
                   "this judges HEAD's stored results, and not your checkout, where %s", changes);
    if (new->side.entries.count)
        return NULL;
    if (new->broken)
        return error_new("HEAD is recorded as broken: %s", new->broken);
    return error_new("HEAD has no results in environment '%s', way '%s'%s; give a FILE, or run "
                     "'ghc-perf history measure HEAD'",
                     plan->scope.env, plan->scope.way,
                     new->has_copies ? ", but for those that git copied from other code" : "");
}

static struct error *load_new(const struct repository *repository, struct check_options *options,
                              char **files, struct stored_results *new)
{
    struct check_plan *plan = &options->plan;
    AUTO_FREE char *changes = NULL;
    AUTO_FREE char *stale = NULL;
    for (char **path = files; *path; path++)
        TRY(side_load(&new->side, *path));
    TRY(uncommitted_changes_find(repository, files, false, &changes));
    plan->stored = !*files;
    plan->head_is_older = changes && !plan->stored;
    if (plan->stored)
        TRY(load_stored(repository, plan, changes, new));
    struct stale_search search = {
        .head = plan->head,
        .stored = plan->stored,
        .by_checkout = !options->allow_dirty && !(plan->stored && changes),
        .allow_partial = plan->compare.allow_partial,
    };
    TRY(stale_remove(&new->side, repository, &search, &console_warner, &stale));
    if (stale)
        return error_new("%s is not of this code: %s; measure again", new->side.name, stale);
    if (plan->head_is_older && !plan->baseline)
        console_say("HEAD itself may be the baseline, as %s", changes);
    side_expect_own_suite(&new->side, repository, plan->stored ? plan->head : NULL);
    return NULL;
}

static void print_warnings(const struct check *check, const struct check_plan *plan)
{
    const struct strvec *nearest = &check->nearest.comparison.warnings;
    const struct strvec *branch = &check->branch.comparison.warnings;
    if (plan->stored && check->nearest.set.members.count &&
        equal(check->nearest.set.members.items[0].baseline.id, plan->head))
        warner_say(&console_warner, "the baseline is HEAD itself, so nothing can differ");
    for (size_t i = 0; i < nearest->count; i++)
        warner_say(&console_warner, "%s", nearest->items[i]);
    for (size_t i = 0; i < branch->count; i++)
        if (!strvec_contains(nearest, branch->items[i]))
            warner_say(&console_warner, "%s", branch->items[i]);
}

static struct error *no_baseline(const struct repository *repository, const struct check_plan *plan)
{
    AUTO_FREE char *in_ci =
        plan->ci_env ? xasprintf(", or in CI's '%s'", plan->ci_env) : xstrdup("");
    return git_hint_shallow(
        repository,
        error_new(
            "no baseline: no ancestor has these figures in environment '%s'%s, way '%s'; measure "
            "one with 'ghc-perf history measure REV', fetch the notes, or give --allow-new",
            plan->scope.env, in_ci, plan->scope.way));
}

static struct error *check_history(void *data, char **operands, int *status)
{
    struct check_options *options = data;
    struct check_plan *plan = &options->plan;
    AUTO_REPOSITORY(repository);
    AUTO_FREE char *head = NULL;
    AUTO_STORED_RESULTS(new);
    AUTO(check_deinit) struct check check = {0};
    AUTO_STRBUF(out);
    TRY(repository_open(&repository));
    TRY(git_resolve(&repository, "HEAD", &head));
    plan->head = head;
    plan->scope = note_scope_or_default(plan->scope);
    plan->compare.all = options->report.all;
    TRY(load_new(&repository, options, operands, &new));
    TRY(check_init(&check, &repository, plan, &new.side, &console_warner));
    bool has_objection = check_has_failed(&check) || check.gate.doubts.entries.count;
    if (!baseline_comparison_has_rows(&check.nearest) && !plan->allow_new && !has_objection)
        return no_baseline(&repository, plan);
    struct style style = report_style(&options->report);
    check_render(&out, &style, &check);
    TRY(console_print(&out));
    print_warnings(&check, plan);
    *status = status_after(check_has_failed(&check));
    return *status ? NULL : gate_error(&check.gate);
}

static void release(void *options)
{
    compare_plan_deinit(&((struct check_options *)options)->plan.compare);
}

#define FIELD(name) offsetof(struct check_options, name)

static const struct option_spec own_options[] = {
    {"baseline", 0, "REV", option_text, FIELD(plan.baseline),
     "compare with this commit, or else its nearest measured ancestor"},
    {"allow-new", 0, NULL, option_flag, FIELD(plan.allow_new),
     "let a figure pass that has no baseline"},
    {"allow-dirty", 0, NULL, option_flag, FIELD(allow_dirty),
     "judge a suite's results although the checkout has changed since"},
    {"default-branch", 0, "NAME", option_text, FIELD(plan.default_branch),
     "the branch that others are judged against (default: origin's, or else main or master)"},
    {"ci-env", 0, "NAME", option_text, FIELD(plan.ci_env),
     "which of CI's environments may stand in for a local baseline"},
    {0},
};

const struct command history_check_command = {
    .name = "history check",
    .usage = "[OPTION...] [FILE...]",
    .purpose = "say whether a branch made anything slower",
    .details =
        "Compare FILE, or HEAD's stored results, with those of the nearest measured ancestor, and "
        "on a branch also with those of the branch point. Exit is 1 if a benchmark failed, or on a "
        "regression that no 'Metric Increase' or 'Metric Decrease' block in the commits since then "
        "accepts; and 2 if the results are not whole, or not of this code.",
    .groups = (const struct option_group[]){{own_options, 0},
                                            {note_scope_options, FIELD(plan.scope)},
                                            {compare_options, FIELD(plan.compare)},
                                            {evidence_options, FIELD(plan.compare)},
                                            {format_options, FIELD(report)},
                                            {detail_options, FIELD(report)},
                                            {0}},
    .options_size = sizeof(struct check_options),
    .run = check_history,
    .release = release,
};
