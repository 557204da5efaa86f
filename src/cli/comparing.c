#include "cli/comparing.h"

#include "cli/console.h"
#include "ghc-perf/analysis/compare/gate.h"
#include "ghc-perf/base/json.h"
#include "ghc-perf/formats/load.h"
#include "ghc-perf/render/centre_changes.h"
#include "ghc-perf/render/comparison.h"

const struct option_spec comparison_format_options[] = {
    {"format", 0, "text|markdown|json|html|csv|latex", option_choice,
     offsetof(struct report_options, format), "the form of the report on stdout"},
    {0},
};

void sides_init(struct sides *sides, size_t count)
{
    *sides = (struct sides){.items = xcalloc(count, sizeof *sides->items), .count = count};
}

void sides_deinit(struct sides *sides)
{
    for (size_t i = 0; i < sides->count; i++)
        side_deinit(&sides->items[i]);
    free(sides->items);
}

struct error *side_load(struct side *side, const char *path)
{
    side->name = path;
    TRY(results_load(path, NULL, &console_warner, &side->results));
    side_arrange(side);
    return NULL;
}

static void name_benchmarks(const struct interner *benchmarks, const char *what)
{
    AUTO_FREE char *names = interner_join(benchmarks, ", ");
    if (*names)
        console_say("benchmarks that were %s: %s", what, names);
}

static void print_gate_remarks(const struct gate *gate)
{
    for (size_t i = 0; i < gate->warnings.count; i++)
        warner_say(&console_warner, "%s", gate->warnings.items[i]);
    name_benchmarks(&gate->added, "added");
    name_benchmarks(&gate->removed, "removed");
    /* The first is in the error. */
    for (uint32_t i = 1; i < gate->obstacles.entries.count && i < MOST_OBSTACLES_SHOWN; i++)
        warner_say(&console_warner, "%s", interner_text(&gate->obstacles, i));
}

static struct error *apply_gates(const struct comparison *comparison,
                                 const struct compare_plan *plan, bool same_source, int *status)
{
    AUTO_GATE(gate);
    struct gate_policy policy = {.same_source = same_source,
                                 .allow_partial = plan->allow_partial,
                                 .allow_changed = plan->allow_changed};
    if (same_source)
        warner_say(&console_warner, "the sides are one and the same file, so nothing can differ");
    for (size_t i = 1; i < comparison->side_count; i++)
        gate_examine_side(&gate, &comparison->sides[i]);
    gate_judge(&gate, comparison, &policy);
    print_gate_remarks(&gate);
    for (size_t i = 0; i < gate.regressions.count; i++)
        console_say("gate failed: %s", gate.regressions.items[i]);
    if (gate.regressions.count && *status == STATUS_DONE)
        *status = STATUS_NO;
    return gate_error(&gate);
}

/* The comparison is followed by the cost centres that changed, if the sides are .prof files. */
static struct error *render(struct strbuf *out, const struct comparison *comparison,
                            const struct report_options *report)
{
    AUTO(centre_tables_deinit) struct centre_tables centres;
    TRY(centre_tables_init(&centres, comparison->sides, comparison->side_count));
    struct style style = report_style(report);
    if (style.format == REPORT_JSON && centres.count) {
        json_t *root = comparison_json(comparison);
        json_object_set_new(root, "cost_centres", centre_tables_json(&centres));
        json_render(out, root);
        return NULL;
    }
    comparison_render(out, &style, comparison);
    if (!report_is_for_programs(style.format))
        centre_tables_render(out, &style, &centres, report->all);
    return NULL;
}

struct error *print_comparison(const struct sides *sides, struct compare_plan *plan,
                               const struct report_options *report, int *status)
{
    AUTO(comparison_deinit) struct comparison comparison;
    plan->all = report->all;
    TRY(comparison_init(&comparison, plan, sides->items, sides->count));
    AUTO_STRBUF(out);
    TRY(render(&out, &comparison, report));
    TRY(console_print(&out));
    for (size_t i = 0; i < comparison.warnings.count; i++)
        warner_say(&console_warner, "%s", comparison.warnings.items[i]);
    return plan->gates.count ? apply_gates(&comparison, plan, sides->same_source, status) : NULL;
}
