/* ghc-perf history add: store results on a commit. */
#include "cli/comparing.h"
#include "cli/console.h"
#include "cli/history.h"
#include "ghc-perf/history/add.h"

struct add_options {
    struct note_scope scope;
    const char *commit;
    bool allow_dirty, quiet;
};

static struct error *run_history_add(void *data, char **operands, int *status)
{
    const struct add_options *options = data;
    if (!operands[0])
        return error_new(
            "no file of results; try 'ghc-perf suite && ghc-perf history add suite.perf.json'");
    AUTO_REPOSITORY(repository);
    AUTO_FREE char *id = NULL;
    AUTO(side_deinit) struct side side = {0};
    TRY(repository_open(&repository));
    TRY(git_resolve(&repository, options->commit ? options->commit : "HEAD", &id));
    for (size_t i = 0; operands[i]; i++)
        TRY(side_load(&side, operands[i]));

    struct add_plan plan = {
        .scope = note_scope_or_default(options->scope),
        .commit = id,
        .commit_is_explicit = options->commit != NULL,
        .allow_dirty = options->allow_dirty,
        .files = operands,
    };
    bool added = false;
    TRY(history_add(&repository, &plan, &side, &console_warner, &added));
    if (!options->quiet)
        console_say("%s on %.*s, in environment '%s', way '%s'",
                    added ? "stored" : "these results are already", SHORT_ID, id, plan.scope.env,
                    plan.scope.way);
    return NULL;
}

#define FIELD(name) offsetof(struct add_options, name)

static const struct option_spec own_options[] = {
    {"commit", 0, "REV", option_text, FIELD(commit),
     "the commit that the results are of (default HEAD)"},
    {"allow-dirty", 0, NULL, option_flag, FIELD(allow_dirty),
     "store them on HEAD although the checkout differs from it"},
    {"quiet", 'q', NULL, option_flag, FIELD(quiet), "say only what went wrong"},
    {0},
};

const struct command history_add_command = {
    .name = "history add",
    .usage = "[OPTION...] FILE...",
    .purpose = "store results on a commit",
    .details = "Store the results in git notes: a line for each sample in refs/notes/perf, as GHC "
               "does, and the full results with their context in refs/notes/ghc-perf.",
    .groups =
        (const struct option_group[]){{own_options, 0}, {note_scope_options, FIELD(scope)}, {0}},
    .options_size = sizeof(struct add_options),
    .run = run_history_add,
};
