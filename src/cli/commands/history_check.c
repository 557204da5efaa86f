/* ghc-perf history check: judge results against the nearest measured ancestor. */
#include "cli/comparing.h"
#include "cli/console.h"
#include "cli/history.h"
#include "cli/measuring.h"
#include "ghc-perf/history/baselines/check.h"
#include "ghc-perf/render/history.h"

struct check_options {
    struct check_plan plan;
    struct report_options report;
};

static struct error *run_history_check(void *data, char **operands, int *status)
{
    struct check_options *options = data;
    struct check_plan *plan = &options->plan;
    plan->scope = note_scope_or_default(plan->scope);
    plan->compare.all = options->report.all;

    AUTO_REPOSITORY(repository);
    AUTO_FREE char *head = NULL;
    TRY(repository_open(&repository));
    TRY(git_resolve(&repository, "HEAD", &head));
    AUTO(check_input_deinit) struct check_input input = {.head = head};
    for (size_t i = 0; operands[i]; i++)
        TRY(side_load(&input.results.side, operands[i]));
    TRY(check_input_prepare(&input, &repository, plan, operands, &console_warner,
                            &console_narrator));
    AUTO(check_deinit) struct check check = {0};
    TRY(check_init(&check, &repository, plan, &input, &console_warner));

    AUTO_STRBUF(out);
    struct style style = report_style(&options->report);
    check_render(&out, &style, &check);
    TRY(console_print(&out));
    check_report_warnings(&check, &input, &console_warner);

    /* A clear no takes precedence over evidence that falls short. */
    *status = status_after(check_has_failed(&check));
    if (*status)
        return NULL;
    return gate_error(&check.gate);
}

static void release(void *data)
{
    struct check_options *options = data;
    compare_plan_deinit(&options->plan.compare);
}

#define FIELD(name) offsetof(struct check_options, name)

static const struct option_spec own_options[] = {
    {"baseline", 0, "REV", option_text, FIELD(plan.baseline),
     "compare with this commit, or else its nearest measured ancestor"},
    {"allow-new", 0, NULL, option_flag, FIELD(plan.allow_new),
     "let a figure pass that has no baseline"},
    {"allow-dirty", 0, NULL, option_flag, FIELD(plan.allow_dirty),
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
        "Compare FILE, or HEAD's stored results, with those of the nearest measured ancestor, and"
        " on a branch also with those of the branch point. The exit status is 1 if a benchmark "
        "failed, or if a figure regressed and no commit message since then accepts that with a "
        "'Metric Increase' or 'Metric Decrease' block. It is 2 if the results are incomplete, or "
        "were measured on other code.",
    .groups = (const struct option_group[]){{own_options, 0},
                                            {note_scope_options, FIELD(plan.scope)},
                                            {compare_options, FIELD(plan.compare)},
                                            {evidence_options, FIELD(plan.compare)},
                                            {format_options, FIELD(report)},
                                            {detail_options, FIELD(report)},
                                            {0}},
    .options_size = sizeof(struct check_options),
    .run = run_history_check,
    .release = release,
};
