/* The report of `history bisect`. */
#include "ghc-perf/base/text.h"
#include "ghc-perf/render/history.h"
#include "ghc-perf/results/units.h"

static json_t *bisection_json(const struct bisection *bisection)
{
    const struct commits *suspects = &bisection->suspects;
    json_t *suspects_json = json_array();
    for (size_t i = 0; i < suspects->count; i++)
        json_array_append_new(suspects_json, commit_json(&suspects->items[i]));
    const char *culprit = suspects->count == 1 ? suspects->items[0].id : NULL;
    json_t *good = bisection->label ? json_figure(bisection->good) : json_null();
    json_t *bad = bisection->label ? json_figure(bisection->bad) : json_null();
    return json_pack("{so so so so so so si si}", "commit", json_text(culprit), "suspects",
                     suspects_json, "test", json_text(bisection->test), "metric",
                     json_text(bisection->label), "good", good, "bad", bad, "steps",
                     bisection->steps, "doubts", bisection->undecided);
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
    if (bisection->undecided)
        style_note(out, style,
                   "%u commit%s lay about midway between the ends, so several commits may share "
                   "the change; see 'ghc-perf history show'.",
                   bisection->undecided, plural(bisection->undecided));
}
