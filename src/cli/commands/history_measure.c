/* ghc-perf history measure: build and measure the commits that have no results. */
#include "cli/console.h"
#include "cli/history.h"
#include "cli/measuring.h"
#include "cli/slurm.h"

struct measure_history_options {
    struct measurer_options measurer;
    struct catch_up_plan plan;
    bool first_parent;
    const char *slurm;
};

static struct error *measure(void *data, char **operands, int *status)
{
    struct measure_history_options *options = data;
    AUTO(cluster_request_deinit)
    struct cluster_request request = slurm_request(options->slurm, options->measurer.quiet);
    if (request.task) {
        TRY(cluster_read_suite(&request));
        options->measurer.copy = &request.suite;
    }
    AUTO_REPOSITORY(repository);
    AUTO(measurer_deinit) struct measurer measurer = {0};
    AUTO_COMMITS(commits);
    if (!*operands)
        return error_new("no commits to measure; try 'ghc-perf history measure main HEAD', or a "
                         "range such as main..HEAD");
    TRY(measurer_open(&measurer, &repository, &options->measurer));
    if (request.task) {
        struct error *error = cluster_serve_history(&request, &measurer);
        *status = status_after(false);
        return error;
    }
    TRY(commits_list(&commits, &repository, operands,
                     options->first_parent ? COMMITS_FIRST_PARENT : 0, 0));
    if (!commits.count)
        warner_say(&console_warner, "the range %s holds no commit; the older end comes first",
                   operands[0]);
    unsigned failures = 0;
    struct error *error =
        options->slurm ? cluster_catch_up(&request, &measurer, &commits, &options->plan, &failures)
                       : catch_up(&measurer, &commits, &options->plan, &failures);
    *status = status_after(failures > 0);
    return error;
}

#define FIELD(name) offsetof(struct measure_history_options, name)

static const struct option_spec own_options[] = {
    {"interleave", 0, NULL, option_flag, FIELD(plan.interleave),
     "build them all first, then alternate between them"},
    {"retry", 0, NULL, option_flag, FIELD(plan.retry),
     "also measure the commits that were broken, or lack a benchmark as it is now defined"},
    {"again", 0, NULL, option_flag, FIELD(plan.again),
     "measure them all, and add to what they have"},
    {"first-parent", 0, NULL, option_flag, FIELD(first_parent),
     "leave out the commits of merged branches"},
    {"shard", 0, "K/N", option_shard, FIELD(plan.shard),
     "measure the K-th of N parts of the commits"},
    SLURM_OPTION(FIELD(slurm)),
    {0},
};

const struct command history_measure_command = {
    .name = "history measure",
    .usage = "[OPTION...] RANGE | REV...",
    .purpose = "build and measure commits",
    .details =
        "Run the suite at each commit that has no results yet, in a worktree of its own, and "
        "store the results. The two ends come first, then the middle, then the quarters. A commit "
        "that does not build is recorded as broken, and the exit "
        "status is then 1.",
    .groups = (const struct option_group[]){{own_options, 0},
                                            {measurer_options, FIELD(measurer)},
                                            {note_scope_options, FIELD(measurer.scope)},
                                            {0}},
    .options_size = sizeof(struct measure_history_options),
    .run = measure,
};
