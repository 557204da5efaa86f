/* The report of `history check`. docs/history.md lists its JSON keys. */
#include "ghc-perf/base/text.h"
#include "ghc-perf/history/notes/notes.h"
#include "ghc-perf/render/comparison.h"
#include "ghc-perf/render/history.h"

static json_t *nearest_baseline_json(const struct baseline_comparison *compared)
{
    if (!compared->baselines.count)
        return json_null();
    const struct baseline *baseline = &compared->baselines.items[0];
    const char *ref = baseline->from_ci ? NOTES_CI_LINES : NOTES_LINES;
    return json_pack("{ss so sI so so ss}", "commit", baseline->id, "subject",
                     json_text(baseline->subject), "distance", (json_int_t)baseline->distance,
                     "test_env", json_text(baseline->env), "way", json_text(compared->scope.way),
                     "ref", ref);
}

static json_t *older_baselines_json(const struct baseline_set *baselines)
{
    json_t *list = json_array();
    for (size_t i = 1; i < baselines->count; i++) {
        const struct baseline *baseline = &baselines->items[i];
        json_array_append_new(list, json_pack("{ss sI so}", "commit", baseline->id, "distance",
                                              (json_int_t)baseline->distance, "tests",
                                              json_texts(&baseline->tests)));
    }
    return list;
}

/* Without a baseline there is no comparison, but the report still has the keys of one. */
static json_t *empty_comparison_json(void)
{
    const double confidence = 0.95;
    return json_pack("{sn ss sf s[] s[] s[]}", "base_file", "verdict", verdict_name(VERDICT_ADDED),
                     "confidence", confidence, "rows", "geomeans", "warnings");
}

static json_t *baseline_comparison_json(const struct baseline_comparison *compared)
{
    json_t *root = compared->baselines.count ? comparison_json(&compared->comparison)
                                             : empty_comparison_json();
    json_t *rows = json_object_get(root, "rows");
    for (size_t i = 0; i < compared->comparison.rows.count; i++)
        json_object_set_new(json_array_get(rows, i), "accepted",
                            json_boolean(compared->accepted[i]));
    json_object_set_new(root, "baseline", nearest_baseline_json(compared));
    json_object_set_new(root, "older_baselines", older_baselines_json(&compared->baselines));
    return root;
}

static json_t *check_json(const struct check *check)
{
    const struct gate *gate = &check->gate;
    json_t *whole_branch = json_null();
    if (check->whole_branch.baselines.count)
        whole_branch = baseline_comparison_json(&check->whole_branch);
    json_t *within_branch = json_array();
    for (size_t i = 0; i < check->within_branch.count; i++)
        json_array_append_new(within_branch,
                              baseline_comparison_json(check->within_branch.items[i]));
    json_t *obstacles = json_array();
    for (uint32_t i = 0; i < gate->obstacles.entries.count; i++)
        json_array_append_new(obstacles, json_text(interner_text(&gate->obstacles, i)));

    json_t *root = baseline_comparison_json(&check->nearest);
    json_object_set_new(root, "branch_point", whole_branch);
    json_object_set_new(root, "within_branch", within_branch);
    json_object_set_new(root, "block", json_text(check->block.length ? check->block.data : NULL));
    json_object_set_new(root, "failed_benchmarks", json_texts(&gate->failures));
    json_object_set_new(root, "doubts", obstacles);
    json_object_set_new(root, "passed", json_boolean(check_has_passed(check)));
    return root;
}

static void add_names(struct strbuf *out, const struct style *style, const char *what,
                      const struct interner *benchmarks)
{
    AUTO_FREE char *names = interner_join(benchmarks, ", ");
    if (*names)
        style_note(out, style, "%s: %s.", what, names);
}

static void add_obstacles(struct strbuf *out, const struct style *style,
                          const struct interner *obstacles)
{
    for (uint32_t i = 0; i < obstacles->entries.count && i < MOST_OBSTACLES_SHOWN; i++)
        style_note(out, style, "This stands against passing: %s.", interner_text(obstacles, i));
    if (obstacles->entries.count > MOST_OBSTACLES_SHOWN)
        style_note(out, style, "--format json lists all %zu such reasons.",
                   obstacles->entries.count);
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
    add_obstacles(out, style, &check->gate.obstacles);
    if (!check->unaccepted)
        return;
    style_note(out, style,
               "%zu regression%s not accepted. If that is meant, put this in a commit message:",
               check->unaccepted, check->unaccepted == 1 ? " is" : "s are");
    /* The block needs no escaping, as its names are encoded. A fence keeps its indentation. */
    if (style->format == REPORT_MARKDOWN)
        strbuf_printf(out, "\n```\n%s```\n", check->block.data);
    else
        strbuf_printf(out, "\n%s", check->block.data);
}

/* Says which the baselines are, in a line that starts with TITLE, and then shows the comparison. */
static void add_comparison(struct strbuf *out, const struct style *style, const char *title,
                           const struct baseline_comparison *compared)
{
    const struct baseline *nearest = &compared->baselines.items[0];
    style_note(out, style,
               "%s: %.*s \"%s\", %zu commit%s back, measured in environment '%s', way '%s'.", title,
               SHORT_ID, nearest->id, nearest->subject, nearest->distance,
               plural(nearest->distance), nearest->env, compared->scope.way);
    for (size_t i = 1; i < compared->baselines.count; i++) {
        const struct baseline *older = &compared->baselines.items[i];
        AUTO_FREE char *tests = strvec_join(&older->tests, ", ");
        style_note(out, style, "For %s it is %.*s, %zu commit%s back%s.", tests, SHORT_ID,
                   older->id, older->distance, plural(older->distance),
                   older->from_ci ? ", as CI measured it" : "");
    }
    if (nearest->from_ci)
        style_note(out, style,
                   "No ancestor has local figures, so these are CI's, from " NOTES_CI_LINES
                   ", and only near-deterministic metrics are compared.");
    comparison_render(out, style, &compared->comparison);
}

void check_render(struct strbuf *out, const struct style *style, const struct check *check)
{
    if (style->format == REPORT_JSON) {
        json_render(out, check_json(check));
        return;
    }
    if (check->nearest.baselines.count)
        add_comparison(out, style, "Baseline", &check->nearest);
    else
        style_note(out, style, "There is no baseline, so every figure is new.");
    if (check->whole_branch.baselines.count) {
        AUTO_FREE char *heading =
            xasprintf("The whole branch, since it left %s", check->branch_point.branch);
        style_heading(out, style, heading);
        add_comparison(out, style, "Its baseline", &check->whole_branch);
    }
    /* A branch can have many baselines within it, so only those with a regression are shown. */
    for (size_t i = 0; i < check->within_branch.count; i++) {
        const struct baseline_comparison *compared = check->within_branch.items[i];
        if (!compared->comparison.counts[VERDICT_REGRESSED])
            continue;
        style_heading(out, style, "What the branch has added or accepted, since it did so");
        add_comparison(out, style, "Its baseline", compared);
    }
    add_outcome(out, style, check);
}
