/* ghc-perf history measure: build and measure the commits that have no results. */
#include "cli/console.h"
#include "cli/history.h"
#include "cli/measuring.h"
#include "ghc-perf/base/system/signals.h"
#include "ghc-perf/base/text.h"

struct measure_history_options {
    struct measurer_options measurer;
    bool interleave, retry, again, first_parent;
};

/* The option that would measure more of these commits, as the end of a sentence. */
static const char *next_step(const struct measurer *measurer, const struct commits *commits,
                             const enum commit_state *states, size_t chosen)
{
    enum { MOST_EXAMINED = 50 }; /* each takes a few runs of git, and this is only advice */
    size_t examined = 0;
    for (size_t i = 0; i < commits->count && examined < MOST_EXAMINED; i++) {
        bool gap = false;
        examined += states[i] == COMMIT_MEASURED;
        if (states[i] == COMMIT_MEASURED &&
            !failed(measurer_find_gap(measurer, commits->items[i].id, &gap)) && gap)
            return "; --retry would measure those that lack a benchmark, or have an older form of "
                   "one";
    }
    for (size_t i = 0; i < commits->count; i++)
        if (states[i] == COMMIT_BROKEN)
            return "; --retry would try the broken ones again";
    return chosen ? "" : "; --again would add runs";
}

static struct error *choose_commits(const struct measure_history_options *options,
                                    const struct measurer *measurer, const struct commits *commits,
                                    const struct commit **wanted, size_t *chosen)
{
    AUTO_FREE enum commit_state *states = NULL;
    TRY(records_survey(measurer->repository, commits, measurer->scope, &states));
    size_t count = 0;
    bool any = false;
    for (size_t i = 0; i < commits->count; i++) {
        bool gap = states[i] == COMMIT_UNMEASURED || options->again;
        if (options->retry && !gap)
            TRY(measurer_find_gap(measurer, commits->items[i].id, &gap));
        any = any || gap;
        /* Times compare well only within one batch, so those that have results join in again. */
        if (gap || (options->interleave && states[i] == COMMIT_MEASURED))
            wanted[count++] = &commits->items[i];
    }
    *chosen = any ? count : 0;
    bool advises = measurer->narrator && *chosen < commits->count && !(options->retry && *chosen);
    warner_say(measurer->narrator, "%zu of %zu commit%s to measure%s", *chosen, commits->count,
               plural(commits->count),
               advises ? next_step(measurer, commits, states, *chosen) : "");
    return NULL;
}

static struct error *measure(void *data, char **operands, int *status)
{
    const struct measure_history_options *options = data;
    AUTO_REPOSITORY(repository);
    AUTO(measurer_deinit) struct measurer measurer = {0};
    AUTO_COMMITS(commits);
    if (!*operands)
        return error_new("no commits to measure; try 'ghc-perf history measure main HEAD', or a "
                         "range such as main..HEAD");
    TRY(measurer_open(&measurer, &repository, &options->measurer));
    TRY(commits_list(&commits, &repository, operands,
                     options->first_parent ? COMMITS_FIRST_PARENT : 0, 0));
    if (!commits.count)
        warner_say(&console_warner, "the range %s holds no commit; the older end comes first",
                   operands[0]);
    AUTO_FREE const struct commit **wanted = xcalloc(commits.count, sizeof(struct commit *));
    size_t count = 0;
    TRY(choose_commits(options, &measurer, &commits, wanted, &count));
    unsigned troubled = 0;
    struct error *error = NULL;
    size_t together = options->interleave ? count : 1;
    for (size_t i = 0; i < count && !error && !signals_received(); i += together)
        error = measurer_run(&measurer, wanted + i, together, &troubled);
    *status = status_after(troubled);
    return error;
}

#define FIELD(name) offsetof(struct measure_history_options, name)

static const struct option_spec own_options[] = {
    {"interleave", 0, NULL, option_flag, FIELD(interleave),
     "build them all first, then alternate between them"},
    {"retry", 0, NULL, option_flag, FIELD(retry),
     "also measure the commits that were broken, or lack a benchmark as it is now defined"},
    {"again", 0, NULL, option_flag, FIELD(again), "measure them all, and add to what they have"},
    {"first-parent", 0, NULL, option_flag, FIELD(first_parent),
     "leave out the commits of merged branches"},
    {0},
};

const struct command history_measure_command = {
    .name = "history measure",
    .usage = "[OPTION...] RANGE | REV...",
    .purpose = "build and measure commits",
    .details =
        "Run the suite at each commit that has no results yet, in a worktree of its own, and store "
        "them. A commit that does not build is recorded as broken, and exit is then 1.",
    .groups = (const struct option_group[]){{own_options, 0},
                                            {measurer_options, FIELD(measurer)},
                                            {note_scope_options, FIELD(measurer.scope)},
                                            {0}},
    .options_size = sizeof(struct measure_history_options),
    .run = measure,
};
