/* ghc-perf compare: a verdict on saved results. */
#include "cli/comparing.h"
#include "ghc-perf/base/system/file.h"

struct options {
    struct compare_plan plan;
    struct report_options report;
};

static struct error *compare(void *data, char **operands, int *status)
{
    struct options *options = data;
    size_t count = 0;
    while (operands[count])
        count++;
    if (count < 2)
        return error_new(
            "give a base and at least one more file: ghc-perf compare before.json after.json");
    AUTO(sides_deinit) struct sides sides;
    sides_init(&sides, count);
    for (size_t i = 0; i < count; i++)
        TRY(side_load(&sides.items[i], operands[i]));
    sides.same_source =
        count == 2 && (equal(operands[0], operands[1]) || path_same_file(operands[0], operands[1]));
    return print_comparison(&sides, &options->plan, &options->report, status);
}

static void release(void *options)
{
    compare_plan_deinit(&((struct options *)options)->plan);
}

const struct command compare_command = {
    .name = "compare",
    .usage = "[OPTION...] BASE NEW...",
    .purpose = "say whether saved results differ",
    .details =
        "Compare each NEW with BASE. They may be any files that 'show' reads. Each metric of each"
        " benchmark gets its change, a 95% interval and a verdict. With --fail-above, the exit "
        "status is 1 if the metric has regressed by too much, and 2 if the results are too "
        "incomplete to tell.",
    .groups =
        (const struct option_group[]){{compare_options, offsetof(struct options, plan)},
                                      {gate_options, offsetof(struct options, plan)},
                                      {evidence_options, offsetof(struct options, plan)},
                                      {comparison_format_options, offsetof(struct options, report)},
                                      {detail_options, offsetof(struct options, report)},
                                      {0}},
    .options_size = sizeof(struct options),
    .run = compare,
    .release = release,
};
