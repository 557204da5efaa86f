/* ghc-perf history add: store results on a commit. */
#include "cli/comparing.h"
#include "cli/console.h"
#include "cli/history.h"
#include "ghc-perf/analysis/compare/gate.h"
#include "ghc-perf/git/uncommitted.h"
#include "ghc-perf/history/baselines/stale.h"
#include "ghc-perf/history/notes/notes.h"

struct add_options {
    struct note_scope scope;
    const char *commit;
    bool allow_dirty, quiet;
};

static struct error *check_clean(const struct repository *repository, const char *id, char **files)
{
    AUTO_FREE char *head = NULL;
    AUTO_FREE char *changes = NULL;
    if (failed(git_resolve(repository, "HEAD", &head)) || !equal(head, id))
        return NULL;
    TRY(uncommitted_changes_find(repository, files, true, &changes));
    return changes
               ? error_new("the results may not be those of %.*s, as %s; commit, stash or ignore "
                           "that, or give --allow-dirty",
                           SHORT_ID, id, changes)
               : NULL;
}

static bool has_any_figure(const struct side *side)
{
    for (size_t i = 0; i < side->pools.count; i++)
        if (pool_has_figures(&side->pools.items[i]))
            return true;
    return false;
}

/* A file that was left lying from an earlier commit would hide whatever this one changed. */
static struct error *check_fresh(const struct repository *repository, const char *id,
                                 const struct add_options *options, struct side *side)
{
    AUTO_FREE char *reason = NULL;
    struct stale_search search = {.head = id, .by_checkout = !options->allow_dirty};
    TRY(stale_remove(side, repository, &search, &console_warner, &reason));
    return reason
               ? error_new(
                     "the results are not of HEAD: %s; measure again, or insist with --commit HEAD",
                     reason)
               : NULL;
}

static void warn_of_flaws(const struct side *side)
{
    AUTO_GATE(gate);
    gate_examine_side(&gate, side);
    if (gate.doubts.entries.count)
        warner_say(&console_warner, "no gate will pass on these results: %s",
                   interner_text(&gate.doubts, 0));
}

static struct error *add(void *data, char **operands, int *status)
{
    const struct add_options *options = data;
    AUTO_REPOSITORY(repository);
    AUTO(side_deinit) struct side side = {0};
    AUTO_FREE char *id = NULL;
    bool fresh = false;
    if (!*operands)
        return error_new(
            "no file of results; try 'ghc-perf suite && ghc-perf history add suite.perf.json'");
    TRY(repository_open(&repository));
    TRY(git_resolve(&repository, options->commit ? options->commit : "HEAD", &id));
    for (char **path = operands; *path; path++)
        TRY(side_load(&side, *path));
    if (!has_any_figure(&side))
        return error_new("%s holds no figures, so there is nothing to store", operands[0]);
    if (!options->allow_dirty)
        TRY(check_clean(&repository, id, operands));
    if (!options->commit)
        TRY(check_fresh(&repository, id, options, &side));
    warn_of_flaws(&side);
    struct note_scope scope = note_scope_or_default(options->scope);
    TRY(worktrees_clean(&repository));
    TRY(records_add(&repository, id, scope, &side, NULL, &console_warner, &fresh));
    if (!options->quiet)
        console_say("%s on %.*s, in environment '%s', way '%s'",
                    fresh ? "stored" : "these results are already", SHORT_ID, id, scope.env,
                    scope.way);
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
               "does, and the whole with its context in refs/notes/ghc-perf.",
    .groups =
        (const struct option_group[]){{own_options, 0}, {note_scope_options, FIELD(scope)}, {0}},
    .options_size = sizeof(struct add_options),
    .run = add,
};
