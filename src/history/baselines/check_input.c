/* Gathers the results that `history check` is to check, and makes sure that they are current. */
#include "ghc-perf/git/uncommitted.h"
#include "ghc-perf/history/baselines/check.h"
#include "ghc-perf/history/baselines/own_suite.h"
#include "history/baselines/stale.h"

static struct error *load_from_notes(struct check_input *input, const struct repository *repository,
                                     struct note_scope scope)
{
    struct stored_results *stored = &input->results;
    TRY(stored_results_load(stored, repository, input->head, scope));
    stored->side.name = "HEAD";
    if (stored->side.entries.count)
        return NULL;
    if (stored->broken)
        return error_new("HEAD is recorded as broken: %s", stored->broken);
    return error_new("HEAD has no results in environment '%s', way '%s'%s; give a FILE, or run "
                     "'ghc-perf history measure HEAD'",
                     scope.env, scope.way,
                     stored->has_copies ? ", but for those that git copied from other code" : "");
}

struct error *check_input_prepare(struct check_input *input, const struct repository *repository,
                                  const struct check_plan *plan, char *const *files,
                                  const struct warner *warner, const struct warner *narrator)
{
    AUTO_FREE char *changes = NULL;
    TRY(uncommitted_changes_find(repository, files, false, &changes));
    input->from_notes = !files[0];
    input->head_is_older = changes && !input->from_notes;
    /* HEAD's stored results are not expected to match a checkout that differs from HEAD. */
    bool ignores_checkout = changes && input->from_notes;
    if (input->from_notes)
        TRY(load_from_notes(input, repository, plan->scope));
    if (ignores_checkout)
        warner_say(warner, "this judges HEAD's stored results, and not your checkout, where %s",
                   changes);

    struct side *side = &input->results.side;
    struct stale_search search = {
        .head = input->head,
        .from_notes = input->from_notes,
        .by_checkout = !plan->allow_dirty && !ignores_checkout,
        .allow_partial = plan->compare.allow_partial,
    };
    AUTO_FREE char *why_stale = NULL;
    TRY(stale_remove(side, repository, &search, warner, &why_stale));
    if (why_stale)
        return error_new("%s is not of this code: %s; measure again", side->name, why_stale);

    if (input->head_is_older && !plan->baseline)
        warner_say(narrator, "HEAD itself may be the baseline, as %s", changes);
    side_expect_own_suite(side, repository, input->from_notes ? input->head : NULL);
    return NULL;
}

void check_input_deinit(struct check_input *input)
{
    stored_results_deinit(&input->results);
}
