/* The options that fill in a struct compare_plan. */
#include "ghc-perf/analysis/compare/compare.h"

struct error *percent_parse(const char *text, double *fraction)
{
    struct span digits = span_of(text);
    struct number number;
    if (span_ends(digits, "%"))
        digits.length--;
    if (!number_parse(digits, &number) || number_value(number) < 0)
        return error_new("'%s' is not a percentage, such as 5 or 0.5", text);
    *fraction = number_value(number) / 100;
    return NULL;
}

static struct error *set_threshold(const struct option_spec *spec, const char *value, void *field)
{
    const char *sign = strrchr(value, '=');
    double fraction;
    TRY(percent_parse(sign ? sign + 1 : value, &fraction));
    return option_list(spec, value, field);
}

static struct error *set_gate(const struct option_spec *spec, const char *value, void *field)
{
    if (!strchr(value, '=') || *value == '=')
        return error_new("'%s' is not METRIC=PERCENT, such as 'bytes allocated=1'", value);
    return set_threshold(spec, value, field);
}

const struct option_spec compare_options[] = {
    {"metric", 'm', "GLOB", option_list, offsetof(struct compare_plan, metrics),
     "compare these metrics, and not the headlines"},
    {"threshold", 0, "PERCENT", set_threshold, offsetof(struct compare_plan, thresholds),
     "the least change that counts (default 1, and 0.1 for near-deterministic metrics); or "
     "METRIC=PERCENT"},
    {0},
};

const struct option_spec layout_options[] = {
    {"by", 0, "benchmark|metric", option_choice, offsetof(struct compare_plan, layout),
     "a table for each benchmark, or for each metric (the default from 5 benchmarks on)"},
    {0},
};

const struct option_spec gate_options[] = {
    {"fail-above", 0, "METRIC=PERCENT", set_gate, offsetof(struct compare_plan, gates),
     "exit 1 if METRIC has regressed by more"},
    {0},
};

const struct option_spec evidence_options[] = {
    {"allow-partial", 0, NULL, option_flag, offsetof(struct compare_plan, allow_partial),
     "let the gate pass without the benchmarks that were left out on purpose, as by --only"},
    {"allow-changed", 0, NULL, option_flag, offsetof(struct compare_plan, allow_changed),
     "let the gate judge a benchmark whose command or parameters have changed"},
    {0},
};

void compare_plan_deinit(struct compare_plan *plan)
{
    strvec_deinit(&plan->metrics);
    strvec_deinit(&plan->thresholds);
    strvec_deinit(&plan->gates);
}
