/* The reports of `history check` and `history bisect`. */
#include "ghc-perf/base/text.h"
#include "ghc-perf/history/notes/notes.h"
#include "ghc-perf/render/comparison.h"
#include "ghc-perf/render/history.h"
#include "ghc-perf/results/units.h"

static json_t *baseline_json(const struct set_member *member, struct note_scope scope)
{
    const struct baseline *baseline = &member->baseline;
    return json_pack("{ss so sI so so ss}", "commit", baseline->id, "subject",
                     json_text(baseline->subject), "distance", (json_int_t)member->distance,
                     "test_env", json_text(baseline->env), "way", json_text(scope.way), "ref",
                     baseline->from_ci ? NOTES_CI_LINES : NOTES_LINES);
}

static json_t *against_json(const struct baseline_comparison *against)
{
    const struct set_member *members = against->set.members.items;
    size_t count = against->set.members.count;
    json_t *root = count ? comparison_json(&against->comparison)
                         : json_pack("{sn ss sf s[] s[] s[]}", "base_file", "verdict",
                                     verdict_name(VERDICT_ADDED), "confidence", 0.95, "rows",
                                     "geomeans", "warnings");
    for (size_t i = 0; i < against->comparison.rows.count; i++)
        json_object_set_new(json_array_get(json_object_get(root, "rows"), i), "accepted",
                            json_boolean(against->accepted[i]));
    json_object_set_new(root, "baseline",
                        count ? baseline_json(members, against->scope) : json_null());
    json_t *older = json_array();
    for (size_t i = 1; i < count; i++)
        json_array_append_new(older, json_pack("{ss sI so}", "commit", members[i].baseline.id,
                                               "distance", (json_int_t)members[i].distance, "tests",
                                               json_texts(&members[i].tests)));
    json_object_set_new(root, "older_baselines", older);
    return root;
}

static json_t *check_json(const struct check *check)
{
    const struct gate *gate = &check->gate;
    json_t *root = against_json(&check->nearest);
    json_t *doubts = json_array();
    for (uint32_t i = 0; i < gate->doubts.entries.count; i++)
        json_array_append_new(doubts, json_text(interner_text(&gate->doubts, i)));
    json_object_set_new(root, "branch_point",
                        check->branch.set.members.count ? against_json(&check->branch)
                                                        : json_null());
    json_t *within = json_array();
    for (size_t i = 0; i < check->within.count; i++)
        json_array_append_new(within, against_json(check->within.items[i]));
    json_object_set_new(root, "within_branch", within);
    json_object_set_new(root, "block", json_text(check->block.length ? check->block.data : NULL));
    json_object_set_new(root, "failed_benchmarks", json_texts(&gate->failures));
    json_object_set_new(root, "doubts", doubts);
    json_object_set_new(root, "passed",
                        json_boolean(!check_has_failed(check) && !gate->doubts.entries.count));
    return root;
}

static void add_names(struct strbuf *out, const struct style *style, const char *what,
                      const struct interner *benchmarks)
{
    AUTO_FREE char *names = interner_join(benchmarks, ", ");
    if (*names)
        style_note(out, style, "%s: %s.", what, names);
}

static void add_doubts(struct strbuf *out, const struct style *style, const struct interner *doubts)
{
    for (uint32_t i = 0; i < doubts->entries.count && i < MOST_DOUBTS_TOLD; i++)
        style_note(out, style, "This stands against passing: %s.", interner_text(doubts, i));
    if (doubts->entries.count > MOST_DOUBTS_TOLD)
        style_note(out, style, "--format json lists all %zu such reasons.", doubts->entries.count);
}

static void add_outcome(struct strbuf *out, const struct style *style, const struct check *check)
{
    AUTO_FREE char *failures = strvec_join(&check->gate.failures, ", ");
    add_names(out, style, "Benchmarks that were added", &check->gate.added);
    add_names(out, style, "Benchmarks that were removed", &check->gate.removed);
    if (check->accepted)
        style_note(out, style, "%zu regression%s accepted by a commit message since the baseline.",
                   check->accepted, check->accepted == 1 ? " is" : "s are");
    if (*failures)
        style_note(out, style, "These have failed runs: %s.", failures);
    add_doubts(out, style, &check->gate.doubts);
    if (!check->unaccepted)
        return;
    style_note(out, style,
               "%zu regression%s not accepted. If that is meant, put this in a commit message:",
               check->unaccepted, check->unaccepted == 1 ? " is" : "s are");
    /* Its names are encoded, and so harmless; in Markdown a fence keeps its indentation. */
    strbuf_printf(out, style->format == REPORT_MARKDOWN ? "\n```\n%s```\n" : "\n%s",
                  check->block.data);
}

static void add_against(struct strbuf *out, const struct style *style, const char *title,
                        const struct baseline_comparison *against)
{
    const struct set_member *members = against->set.members.items;
    const struct baseline *nearest = &members[0].baseline;
    style_note(out, style,
               "%s: %.*s \"%s\", %zu commit%s back, measured in environment '%s', way '%s'.", title,
               SHORT_ID, nearest->id, nearest->subject, members[0].distance,
               plural(members[0].distance), nearest->env, against->scope.way);
    for (size_t i = 1; i < against->set.members.count; i++) {
        AUTO_FREE char *tests = strvec_join(&members[i].tests, ", ");
        style_note(out, style, "For %s it is %.*s, %zu commit%s back%s.", tests, SHORT_ID,
                   members[i].baseline.id, members[i].distance, plural(members[i].distance),
                   members[i].baseline.from_ci ? ", as CI measured it" : "");
    }
    if (nearest->from_ci)
        style_note(out, style,
                   "No ancestor has local figures, so these are CI's, from " NOTES_CI_LINES
                   ", and only near-deterministic metrics are compared.");
    comparison_render(out, style, &against->comparison);
}

void check_render(struct strbuf *out, const struct style *style, const struct check *check)
{
    if (style->format == REPORT_JSON) {
        json_render(out, check_json(check));
        return;
    }
    if (check->nearest.set.members.count)
        add_against(out, style, "Baseline", &check->nearest);
    else
        style_note(out, style, "There is no baseline, so every figure is new.");
    if (check->branch.set.members.count) {
        AUTO_FREE char *heading =
            xasprintf("The whole branch, since it left %s", check->branch_point.branch);
        style_heading(out, style, heading);
        add_against(out, style, "Its baseline", &check->branch);
    }
    for (size_t i = 0; i < check->within.count; i++) {
        if (!check->within.items[i]->comparison.counts[VERDICT_REGRESSED])
            continue;
        style_heading(out, style, "What the branch has added or accepted, since it did so");
        add_against(out, style, "Its baseline", check->within.items[i]);
    }
    add_outcome(out, style, check);
}

static json_t *bisection_json(const struct bisection *bisection)
{
    const struct commits *suspects = &bisection->suspects;
    json_t *list = json_array();
    for (size_t i = 0; i < suspects->count; i++)
        json_array_append_new(list, commit_json(&suspects->items[i]));
    return json_pack("{so so so so so so si si}", "commit",
                     json_text(suspects->count == 1 ? suspects->items->id : NULL), "suspects", list,
                     "test", json_text(bisection->test), "metric", json_text(bisection->label),
                     "good", bisection->label ? json_figure(bisection->good) : json_null(), "bad",
                     bisection->label ? json_figure(bisection->bad) : json_null(), "steps",
                     bisection->steps, "doubts", bisection->doubts);
}

void bisection_render(struct strbuf *out, const struct style *style,
                      const struct bisection *bisection)
{
    const struct commits *suspects = &bisection->suspects;
    if (style->format == REPORT_JSON) {
        json_render(out, bisection_json(bisection));
        return;
    }
    if (!bisection->test) {
        style_note(
            out, style,
            "Nothing that was measured differs between the two commits by more than its noise.");
        if (bisection->untried)
            style_note(out, style,
                       "%u more noisy series, which moved less, %s not measured again; choose one "
                       "with --test-name and --metric.",
                       bisection->untried, bisection->untried == 1 ? "was" : "were");
        return;
    }
    AUTO_FREE char *metric = human_metric(bisection->label);
    AUTO_FREE char *good = human_figure(bisection->good, &bisection->info);
    AUTO_FREE char *bad = human_figure(bisection->bad, &bisection->info);
    style_note(out, style, "%s of %s went from %s to %s between the ends. %s", metric,
               bisection->test, good, bad,
               suspects->count == 1 ? "The first commit at the new level is:"
                                    : "Broken commits hide which of these moved it:");
    for (size_t i = 0; i < suspects->count; i++)
        style_note(out, style, "%s %s", suspects->items[i].id, suspects->items[i].subject);
    if (bisection->doubts)
        style_note(out, style,
                   "%u commit%s lay about midway between the ends, so several commits may share "
                   "the change; see 'ghc-perf history show'.",
                   bisection->doubts, plural(bisection->doubts));
}
