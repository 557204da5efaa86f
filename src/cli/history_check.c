/* ghc-perf history check: judge results against the nearest measured ancestor. */
#include "ghc-perf/cli/comparing.h"
#include "ghc-perf/cli/console.h"
#include "ghc-perf/cli/history.h"
#include "ghc-perf/cli/measuring.h"
#include "ghc-perf/history/dirt.h"
#include "ghc-perf/render/history.h"

struct check_options {
    struct check_plan plan;
    struct report_options report;
    bool allow_new;
};

static struct error *load_new(const struct repository *repository, struct check_plan *plan,
                              char **operands, struct holding *new)
{
    AUTO_FREE char *dirt = NULL;
    for (char **path = operands; *path; path++)
        TRY(side_load(&new->side, *path));
    TRY(dirt_find(repository, operands, false, &dirt));
    plan->head_is_older = dirt && *operands;
    if (plan->head_is_older && !plan->baseline)
        console_say("HEAD itself may be the baseline, as %s", dirt);
    if (*operands)
        return NULL;
    TRY(holding_load(new, repository, plan->head, plan->shelf));
    new->side.name = "HEAD";
    if (dirt && new->side.entries.count)
        warner_say(&console_warner,
                   "this judges HEAD's stored results, and not your checkout, where %s", dirt);
    return new->side.entries.count || new->broken
               ? NULL
               : error_new("HEAD has no results in environment '%s', way '%s'; give a FILE, or run "
                           "'ghc-perf history measure HEAD'",
                           plan->shelf.env, plan->shelf.way);
}

static bool compared_anything(const struct check *check)
{
    const struct comparison *comparison = &check->comparison;
    return comparison->rows.count >
           comparison->counts[VERDICT_ADDED] + comparison->counts[VERDICT_REMOVED];
}

/* One run of a time proves nothing, but a change as gross as this must not pass in silence. */
static struct error *refuse_undecided(const struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->rows.count; i++) {
        const struct compare_row *row = &comparison->rows.items[i];
        const struct judgement *judgement = &row->judgement;
        if (equal(row->rule->metric, METRIC_WALL) && judgement->verdict == VERDICT_INCONCLUSIVE &&
            judgement->new > 3 * judgement->base + 0.25)
            return error_new("%s went from %.3g s to %.3g s, but it has too few runs to judge; "
                             "measure with -r 5 or more",
                             row->benchmark, judgement->base, judgement->new);
    }
    return NULL;
}

static struct error *check_history(void *data, char **operands, int *status)
{
    struct check_options *options = data;
    struct check_plan *plan = &options->plan;
    AUTO_REPOSITORY(repository);
    AUTO_FREE char *head = NULL;
    AUTO_HOLDING(new);
    AUTO(check_deinit) struct check check = {0};
    AUTO_STRBUF(out);
    TRY(repository_open(&repository));
    TRY(git_resolve(&repository, "HEAD", &head));
    plan->head = head;
    plan->shelf = shelf_or_default(plan->shelf);
    plan->compare.all = options->report.all;
    TRY(load_new(&repository, plan, operands, &new));
    if (new.broken && !new.side.entries.count)
        return error_new("HEAD is recorded as broken: %s", new.broken);
    TRY(check_init(&check, &repository, plan, &new.side));
    if (*operands && side_holds_last_batch(&check.baseline.holding.side, &new.side))
        return error_new("%s holds the baseline's own runs, stored on %.*s; measure again",
                         new.side.name, SHORT_ID, check.baseline.id);
    if (!*operands && check.baseline.id && equal(check.baseline.id, head))
        warner_say(&console_warner, "the baseline is HEAD itself, so nothing can differ");
    if (!compared_anything(&check) && !options->allow_new && !check.failures.count)
        return git_hint_shallow(
            &repository,
            error_new(
                "no baseline: no ancestor has these figures in environment '%s', way '%s'; measure "
                "one with 'ghc-perf history measure REV', fetch the notes, or give --allow-new",
                plan->shelf.env, plan->shelf.way));
    struct style style = report_style(&options->report);
    check_render(&out, &style, &check);
    TRY(console_print(&out));
    for (size_t i = 0; i < check.comparison.warnings.count; i++)
        warner_say(&console_warner, "%s", check.comparison.warnings.items[i]);
    *status = status_after(check.unaccepted || check.failures.count);
    return *status ? NULL : refuse_undecided(&check.comparison);
}

static void release(void *options)
{
    compare_plan_deinit(&((struct check_options *)options)->plan.compare);
}

#define FIELD(name) offsetof(struct check_options, name)

static const struct option_spec own_options[] = {
    {"baseline", 0, "REV", option_text, FIELD(plan.baseline),
     "compare with this commit, or else its nearest measured ancestor"},
    {"allow-new", 0, NULL, option_flag, FIELD(allow_new), "pass when there is no baseline"},
    {"ci-env", 0, "NAME", option_text, FIELD(plan.ci_env),
     "which of CI's environments may stand in for a local baseline"},
    {0},
};

const struct command history_check_command = {
    .name = "history check",
    .usage = "[OPTION...] [FILE...]",
    .purpose = "say whether a branch made anything slower",
    .details = "Compare FILE, or HEAD's stored results, with those of the nearest measured "
               "ancestor. Exit is 1 if a benchmark failed, or on a regression that no 'Metric "
               "Increase' or 'Metric Decrease' block in the commits since then accepts.",
    .groups = (const struct option_group[]){{own_options, 0},
                                            {shelf_options, FIELD(plan.shelf)},
                                            {compare_options, FIELD(plan.compare)},
                                            {format_options, FIELD(report)},
                                            {detail_options, FIELD(report)},
                                            {0}},
    .options_size = sizeof(struct check_options),
    .run = check_history,
    .release = release,
};
