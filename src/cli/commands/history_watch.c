/* ghc-perf history watch: keep a branch measured, newest commit first. */
#include "cli/console.h"
#include "cli/history.h"
#include "cli/measuring.h"
#include "ghc-perf/history/measuring/watch.h"

struct watch_options {
    struct measurer_options measurer;
    struct watch_plan plan;
    const char *after, *shell;
};

static struct error *watch(void *data, char **operands, int *status)
{
    const struct watch_options *options = data;
    AUTO_REPOSITORY(repository);
    AUTO(measurer_deinit) struct measurer measurer = {0};
    AUTO_STRVEC(after);
    if (operands[0] && operands[1])
        return error_new("give one branch");
    if (options->after)
        TRY(error_at(plan_words(&(struct plan){.shell = options->shell}, options->after,
                                &console_warner, &after),
                     "--after"));
    TRY(measurer_open(&measurer, &repository, &options->measurer));
    struct watch_plan plan = options->plan;
    plan.branch = operands[0];
    plan.after = after.items;
    plan.print = console_print;
    unsigned failures = 0;
    struct error *error = watch_branch(&measurer, &plan, &failures);
    *status = status_after(failures > 0);
    return error;
}

#define FIELD(name) offsetof(struct watch_options, name)

static const struct option_spec own_options[] = {
    {"once", 0, NULL, option_flag, FIELD(plan.once), "fetch once, catch up, and exit"},
    {"after", 0, "CMD", option_text, FIELD(after),
     "run CMD after each commit, with its ID in $GHC_PERF_COMMIT"},
    {"shell", 0, "[SHELL]", option_shell, FIELD(shell), "run CMD with /bin/sh -c, or with SHELL"},
    {"interval", 0, "SECONDS", option_seconds, FIELD(plan.interval),
     "how long to wait when every commit is measured (default 300)"},
    {"depth", 0, "N", option_positive, FIELD(plan.depth), "go back no further than N commits"},
    {0},
};

const struct command history_watch_command = {
    .name = "history watch",
    .usage = "[OPTION...] [BRANCH]",
    .purpose = "keep a branch measured",
    .details =
        "Fetch BRANCH, measure its newest commit that has no results, and repeat. BRANCH defaults"
        " to the current branch. If it has an upstream, that is watched instead. The command "
        "follows first parents, keeps a log for each commit, and goes on where it left off after "
        "a restart.",
    .groups = (const struct option_group[]){{own_options, 0},
                                            {measurer_options, FIELD(measurer)},
                                            {note_scope_options, FIELD(measurer.scope)},
                                            {0}},
    .options_size = sizeof(struct watch_options),
    .run = watch,
};
