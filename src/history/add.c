#include "ghc-perf/history/add.h"

#include "ghc-perf/analysis/compare/gate.h"
#include "ghc-perf/git/uncommitted.h"
#include "ghc-perf/history/measuring/worktree.h"
#include "ghc-perf/history/notes/records.h"
#include "history/baselines/stale.h"

static bool has_any_figure(const struct side *side)
{
    for (size_t i = 0; i < side->pools.count; i++)
        if (pool_has_figures(&side->pools.items[i]))
            return true;
    return false;
}

/* The checkout says something about the results only if they are to go on HEAD. */
static struct error *require_clean_checkout(const struct repository *repository,
                                            const struct add_plan *plan)
{
    AUTO_FREE char *head = NULL;
    if (failed(git_resolve(repository, "HEAD", &head)) || !equal(head, plan->commit))
        return NULL;
    AUTO_FREE char *changes = NULL;
    TRY(uncommitted_changes_find(repository, plan->files, true, &changes));
    if (changes)
        return error_new("the results may not be those of %.*s, as %s; commit, stash or ignore "
                         "that, or give --allow-dirty",
                         SHORT_ID, plan->commit, changes);
    return NULL;
}

/* A file that is left over from an earlier commit would hide whatever this one changed. */
static struct error *require_fresh_results(const struct repository *repository,
                                           const struct add_plan *plan, struct side *side,
                                           const struct warner *warner)
{
    struct stale_search search = {.head = plan->commit, .by_checkout = !plan->allow_dirty};
    AUTO_FREE char *reason = NULL;
    TRY(stale_remove(side, repository, &search, warner, &reason));
    if (reason)
        return error_new(
            "the results are not of HEAD: %s; measure again, or insist with --commit HEAD", reason);
    return NULL;
}

static void warn_if_incomplete(const struct side *side, const struct warner *warner)
{
    AUTO_GATE(gate);
    gate_examine_side(&gate, side);
    if (gate.obstacles.entries.count)
        warner_say(warner, "no gate will pass on these results: %s",
                   interner_text(&gate.obstacles, 0));
}

struct error *history_add(const struct repository *repository, const struct add_plan *plan,
                          struct side *side, const struct warner *warner, bool *added)
{
    if (!has_any_figure(side))
        return error_new("%s holds no figures, so there is nothing to store", plan->files[0]);
    if (!plan->allow_dirty)
        TRY(require_clean_checkout(repository, plan));
    if (!plan->commit_is_explicit)
        TRY(require_fresh_results(repository, plan, side, warner));
    warn_if_incomplete(side, warner);
    TRY(worktrees_clean(repository));
    return records_add(repository, plan->commit, plan->scope, side, NULL, warner, added);
}
