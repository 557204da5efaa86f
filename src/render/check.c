/* The reports of `history check` and `history bisect`. */
#include "ghc-perf/base/text.h"
#include "ghc-perf/history/notes.h"
#include "ghc-perf/render/comparison.h"
#include "ghc-perf/render/history.h"
#include "ghc-perf/results/units.h"

static json_t *check_json(const struct check *check)
{
    const struct baseline *baseline = &check->baseline;
    json_t *root = baseline->id ? comparison_json(&check->comparison)
                                : json_pack("{sn ss sf s[] s[] s[]}", "base_file", "verdict",
                                            verdict_name(VERDICT_ADDED), "confidence", 0.95, "rows",
                                            "geomeans", "warnings");
    for (size_t i = 0; i < check->comparison.rows.count; i++)
        json_object_set_new(json_array_get(json_object_get(root, "rows"), i), "accepted",
                            json_boolean(check->accepted[i]));
    json_object_set_new(
        root, "baseline",
        !baseline->id
            ? json_null()
            : json_pack("{ss so sI so so ss}", "commit", baseline->id, "subject",
                        json_text(baseline->subject), "distance", (json_int_t)check->distance,
                        "test_env", json_text(baseline->env), "way", json_text(check->shelf.way),
                        "ref", baseline->from_ci ? NOTES_CI_LINES : NOTES_LINES));
    json_t *older = json_array();
    for (const struct fallback *each = check->fallbacks.items;
         each && each < check->fallbacks.items + check->fallbacks.count && each->tests.count;
         each++)
        json_array_append_new(older, json_pack("{ss sI so}", "commit", each->baseline.id,
                                               "distance", (json_int_t)each->distance, "tests",
                                               json_texts(&each->tests)));
    json_object_set_new(root, "older_baselines", older);
    json_object_set_new(root, "block", json_text(check->block.length ? check->block.data : NULL));
    json_object_set_new(root, "failed_benchmarks", json_texts(&check->failures));
    json_object_set_new(root, "passed", json_boolean(!check->unaccepted && !check->failures.count));
    return root;
}

static void add_outcome(struct strbuf *out, const struct style *style, const struct check *check)
{
    size_t accepted = check->comparison.counts[VERDICT_REGRESSED] - check->unaccepted;
    AUTO_FREE char *failures = strvec_join(&check->failures, ", ");
    if (accepted)
        style_note(out, style, "%zu regression%s accepted by a commit message since the baseline.",
                   accepted, accepted == 1 ? " is" : "s are");
    if (check->failures.count)
        style_note(out, style, "These have failed runs: %s.", failures);
    if (!check->unaccepted)
        return;
    style_note(out, style,
               "%zu regression%s not accepted. If that is meant, put this in a commit message:",
               check->unaccepted, check->unaccepted == 1 ? " is" : "s are");
    /* Its names are encoded, and so harmless; in Markdown a fence keeps its indentation. */
    strbuf_printf(out, style->format == REPORT_MARKDOWN ? "\n```\n%s```\n" : "\n%s",
                  check->block.data);
}

void check_render(struct strbuf *out, const struct style *style, const struct check *check)
{
    const struct baseline *baseline = &check->baseline;
    if (style->format == REPORT_JSON) {
        json_render(out, check_json(check));
        return;
    }
    if (!baseline->id) {
        style_note(out, style, "There is no baseline, so every figure is new.");
    } else {
        style_note(
            out, style,
            "Baseline: %.*s \"%s\", %zu commit%s back, measured in environment '%s', way '%s'.",
            SHORT_ID, baseline->id, baseline->subject, check->distance, plural(check->distance),
            baseline->env, check->shelf.way);
        for (const struct fallback *each = check->fallbacks.items;
             each && each < check->fallbacks.items + check->fallbacks.count && each->tests.count;
             each++) {
            AUTO_FREE char *tests = strvec_join(&each->tests, ", ");
            style_note(out, style, "For %s, which that lacks, it is %.*s, %zu commit%s back.",
                       tests, SHORT_ID, each->baseline.id, each->distance, plural(each->distance));
        }
        if (baseline->from_ci)
            style_note(out, style,
                       "No ancestor has local figures, so these are CI's, from " NOTES_CI_LINES
                       ", and only near-deterministic metrics are compared.");
        comparison_render(out, style, &check->comparison);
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
