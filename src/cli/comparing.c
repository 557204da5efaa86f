#include "ghc-perf/cli/comparing.h"

#include "ghc-perf/cli/console.h"
#include "ghc-perf/formats/load.h"
#include "ghc-perf/render/comparison.h"

const struct option_spec comparison_format_options[] = {
    {"format", 0, "text|markdown|json|html|csv|latex", option_choice,
     offsetof(struct report_options, format), "the form of the report on stdout"},
    {0},
};

void sides_init(struct sides *sides, size_t count)
{
    *sides = (struct sides){xcalloc(count, sizeof *sides->items), count};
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

struct error *print_comparison(const struct sides *sides, struct compare_plan *plan,
                               const struct report_options *report, int *status)
{
    AUTO(comparison_deinit) struct comparison comparison;
    plan->all = report->all;
    TRY(comparison_init(&comparison, plan, sides->items, sides->count));
    AUTO_STRBUF(out);
    struct style style = report_style(report);
    comparison_render(&out, &style, &comparison);
    TRY(console_print(&out));
    for (size_t i = 0; i < comparison.warnings.count; i++)
        warner_say(&console_warner, "%s", comparison.warnings.items[i]);
    AUTO_STRVEC(tripped);
    TRY(error_at(comparison_check_gates(&comparison, &tripped, &console_warner),
                 "the gate cannot be judged"));
    for (size_t i = 0; i < tripped.count; i++)
        console_say("gate failed: %s", tripped.items[i]);
    if (tripped.count && *status == STATUS_DONE)
        *status = STATUS_NO;
    return NULL;
}
