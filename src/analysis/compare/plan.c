/* Which metrics are compared, and against what thresholds and gates. */
#include <fnmatch.h>
#include <math.h>

#include "ghc-perf/analysis/compare/compare.h"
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

typedef ARRAY(struct metric_rule *) rule_list;

/* What collects the metric: the part of its label before the last, and a module's name aside. */
static struct span collector_of(const char *metric)
{
    struct span rest = span_of(metric);
    struct span before = span_of("");
    for (struct span part; span_split(&rest, LABEL_SEPARATOR, &part) && rest.data;)
        before = part;
    bool is_module_size = metric_is_of_a_module(metric) && equal(label_last_part(metric), "size");
    return is_module_size ? span_of(PATH_MODULES) : before;
}

static bool is_whole_name(const struct metric_rule *rule, const char *name)
{
    return equal(rule->metric, name);
}

static bool is_short_name(const struct metric_rule *rule, const char *name)
{
    return metric_is_named(rule->metric, name) && !starts_with(rule->metric, PATH_COVERAGE);
}

static bool is_glob_of(const struct metric_rule *rule, const char *name)
{
    return metric_matches(rule->metric, name) && !(rule->info->flags & METRIC_HIDDEN);
}

static struct error *no_such_metric(const struct metric_rules *rules, const char *name)
{
    struct suggestion suggestion = {.word = name};
    for (size_t i = 0; i < rules->items.count; i++)
        suggestion_offer(&suggestion, label_last_part(rules->items.items[i].metric));
    struct error *error = error_new("no side has a metric '%s'", name);
    return suggestion.best ? error_hint(error, "did you mean '%s'?", suggestion.best)
                           : error_hint(error, "--all lists them");
}

/*
 * A metric is named whole, by its last part, or by a glob. A last part stands for one figure
 * wherever it occurs: in the run and in each module, and for a counter on any PMU or with ":u".
 */
static struct error *find_rules(struct metric_rules *rules, const char *name, rule_list *found)
{
    static bool (*const ways[])(const struct metric_rule *,
                                const char *) = {is_whole_name, is_short_name, is_glob_of};
    for (size_t way = 0; way < COUNT_OF(ways) && !found->count; way++) {
        for (size_t i = 0; i < rules->items.count; i++) {
            struct metric_rule *rule = &rules->items.items[i];
            if (!ways[way](rule, name))
                continue;
            ARRAY_PUSH(*found, rule);
            const char *first = found->items[0]->metric;
            if (ways[way] == is_short_name &&
                !span_equal(collector_of(first), collector_of(rule->metric)))
                return error_new("'%s' could be %s or %s; give it whole", name, first,
                                 rule->metric);
        }
    }
    return found->count ? NULL : no_such_metric(rules, name);
}

static void rule_list_deinit(rule_list *list)
{
    free(list->items);
}

static void want(struct metric_rule *rule)
{
    rule->wanted = true;
    rule->by_headline = false;
}

static struct error *apply_setting(struct metric_rules *rules, const char *setting, bool gate)
{
    const char *sign = strrchr(setting, '=');
    AUTO_FREE char *name = span_dup(span_between(setting, sign));
    AUTO(rule_list_deinit) rule_list found = {0};
    double fraction = 0;
    TRY(error_at(find_rules(rules, name, &found), gate ? "--fail-above" : "--threshold"));
    TRY(percent_parse(sign + 1, &fraction));
    for (size_t i = 0; i < found.count; i++) {
        struct metric_rule *rule = found.items[i];
        if (gate) {
            want(rule);
            rule->gate = fmin(rule->gate, fraction); /* of two gates, the stricter */
        } else {
            rule->threshold = fraction;
        }
    }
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
            ARRAY_PUSH(rules->items, (struct metric_rule){.metric = metric,
                                                          .info = info,
                                                          .wanted = wanted,
                                                          .by_headline = wanted && !plan->all,
                                                          .threshold = NAN,
                                                          .gate = NAN});
        }
    }
}

static struct error *select_by_glob(struct metric_rules *rules, const char *glob)
{
    AUTO(rule_list_deinit) rule_list found = {0};
    for (size_t i = 0; i < rules->items.count; i++) {
        struct metric_rule *rule = &rules->items.items[i];
        if (metric_matches(rule->metric, glob) || is_short_name(rule, glob))
            ARRAY_PUSH(found, rule);
    }
    for (size_t i = 0; i < found.count; i++) {
        want(found.items[i]);
        found.items[i]->named |= !strpbrk(glob, "*?[");
    }
    return found.count ? NULL : error_at(no_such_metric(rules, glob), "--metric");
}

static struct error *unless_allowed(struct error *no_such, const struct compare_plan *plan)
{
    if (!plan->may_lack_metrics)
        return no_such;
    error_destroy(no_such);
    return NULL;
}

static struct error *select_metrics(struct metric_rules *rules, const struct compare_plan *plan)
{
    bool any = plan->metrics.count > 0;
    for (size_t i = 0; i < plan->metrics.count; i++)
        TRY(unless_allowed(select_by_glob(rules, plan->metrics.items[i]), plan));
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
            TRY(unless_allowed(apply_setting(rules, plan->thresholds.items[i], false), plan));
    for (size_t i = 0; i < plan->gates.count; i++)
        TRY(apply_setting(rules, plan->gates.items[i], true));
    return NULL;
}

void metric_rules_deinit(struct metric_rules *rules)
{
    interner_deinit(&rules->metrics);
    free(rules->items.items);
}
