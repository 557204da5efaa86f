/* Which metrics are compared, and against what thresholds and gates. */
#include <fnmatch.h>
#include <math.h>

#include "ghc-perf/analysis/compare.h"
#include "ghc-perf/base/text.h"
#include "ghc-perf/results/label.h"

struct error *percent_parse(const char *text, double *fraction)
{
    struct span digits = span_of(text);
    struct number number;
    digits.length -= span_ends(digits, "%");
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

const struct option_spec gate_options[] = {
    {"fail-above", 0, "METRIC=PERCENT", set_gate, offsetof(struct compare_plan, gates),
     "exit 1 if METRIC has regressed by more"},
    {0},
};

void compare_plan_deinit(struct compare_plan *plan)
{
    strvec_deinit(&plan->metrics);
    strvec_deinit(&plan->thresholds);
    strvec_deinit(&plan->gates);
}

/* A metric is named whole, or by a last part that is unique. A counter may have gained ":u". */
static struct error *find_rule(struct metric_rules *rules, const char *name,
                               struct metric_rule **found)
{
    AUTO_FREE char *user_only = xasprintf("%s:u", name);
    struct suggestion suggestion = {.word = name};
    *found = NULL;
    for (int attempt = 0; attempt < 2 && !*found; attempt++) {
        for (struct metric_rule *rule = rules->items.items;
             rule < rules->items.items + rules->items.count; rule++) {
            suggestion_offer(&suggestion, label_last_part(rule->metric));
            if (!metric_has_name(rule->metric, attempt ? user_only : name))
                continue;
            if (*found)
                return error_new("'%s' could be %s or %s; give it whole", name, (*found)->metric,
                                 rule->metric);
            *found = rule;
        }
    }
    struct error *error = *found ? NULL : error_new("no side has a metric '%s'", name);
    return suggestion.best ? error_hint(error, "did you mean '%s'?", suggestion.best)
                           : error_hint(error, "--all lists them");
}

static struct error *apply_setting(struct metric_rules *rules, const char *setting, bool gate)
{
    const char *sign = strrchr(setting, '=');
    AUTO_FREE char *name = span_dup(span_between(setting, sign));
    struct metric_rule *rule;
    struct error *error = find_rule(rules, name, &rule);
    if (error || !rule)
        return error_at(error, gate ? "--fail-above" : "--threshold");
    rule->wanted = rule->wanted || gate;
    double earlier = rule->gate;
    TRY(percent_parse(sign + 1, gate ? &rule->gate : &rule->threshold));
    rule->gate = fmin(rule->gate, earlier); /* of two gates, the stricter */
    return NULL;
}

static void gather_metrics(struct metric_rules *rules, const struct side *side,
                           const struct compare_plan *plan)
{
    for (const struct pool *pool = side->pools.items; pool < side->pools.items + side->pools.count;
         pool++) {
        for (size_t i = 0; i < pool->columns.count; i++) {
            const char *metric = pool->columns.items[i].metric;
            uint32_t id = interner_add(&rules->metrics, span_of(metric));
            if (id < rules->items.count)
                continue;
            const struct metric_info *info = metric_info(metric);
            bool wanted = !plan->metrics.count && !(info->flags & METRIC_HIDDEN) &&
                          (plan->all || (info->flags & METRIC_HEADLINE));
            ARRAY_PUSH(rules->items, (struct metric_rule){metric, info, wanted, NAN, NAN});
        }
    }
}

static struct error *select_metrics(struct metric_rules *rules, const struct compare_plan *plan)
{
    bool any = plan->metrics.count > 0;
    for (size_t i = 0; i < plan->metrics.count; i++) {
        bool matched = false;
        for (size_t j = 0; j < rules->items.count; j++)
            if (metric_matches(rules->items.items[j].metric, plan->metrics.items[i]))
                matched = rules->items.items[j].wanted = true;
        struct metric_rule *rule = NULL;
        if (!matched)
            TRY(error_at(find_rule(rules, plan->metrics.items[i], &rule), "--metric"));
        if (rule)
            rule->wanted = true;
    }
    for (size_t i = 0; i < rules->items.count; i++)
        any = any || rules->items.items[i].wanted;
    for (size_t i = 0; !any && i < rules->items.count; i++)
        rules->items.items[i].wanted = true; /* there is no headline */
    return NULL;
}

struct error *metric_rules_init(struct metric_rules *rules, const struct compare_plan *plan,
                                const struct side *sides, size_t count)
{
    *rules = (struct metric_rules){0};
    for (size_t i = 0; i < count; i++)
        gather_metrics(rules, &sides[i], plan);
    TRY(select_metrics(rules, plan));
    for (size_t i = 0; i < plan->thresholds.count; i++)
        for (size_t j = 0; !strchr(plan->thresholds.items[i], '=') && j < rules->items.count; j++)
            TRY(percent_parse(plan->thresholds.items[i], &rules->items.items[j].threshold));
    for (size_t i = 0; i < plan->thresholds.count; i++)
        if (strchr(plan->thresholds.items[i], '='))
            TRY(apply_setting(rules, plan->thresholds.items[i], false));
    for (size_t i = 0; i < plan->gates.count; i++)
        TRY(apply_setting(rules, plan->gates.items[i], true));
    return NULL;
}

void metric_rules_deinit(struct metric_rules *rules)
{
    interner_deinit(&rules->metrics);
    free(rules->items.items);
}
