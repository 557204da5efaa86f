/* Applies a plan to the metrics that the sides have: which are compared, and by what limits. */
#include <math.h>

#include "analysis/compare/compare_parts.h"
#include "ghc-perf/base/text.h"
#include "ghc-perf/results/label.h"

typedef ARRAY(struct metric_rule *) rule_list;

/* What collected the metric, such as "rts stats": the last part but one of its label. */
static struct span collector_of(const char *metric)
{
    struct span rest = span_of(metric);
    struct span before = span_of("");
    if (strstr(metric, PHASES_MARK))
        return span_of(PATH_PHASES);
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

static bool is_glob_of_series(const struct metric_rule *rule, const char *name)
{
    return metric_matches(rule->metric, name) && metric_is_a_timed_series(rule->metric);
}

static struct error *no_such_metric(const struct metric_rules *rules, const char *name)
{
    struct suggestion suggestion = {.word = name};
    for (size_t i = 0; i < rules->items.count; i++)
        suggestion_offer(&suggestion, label_last_part(rules->items.items[i].metric));
    struct error *error = error_new("no side has a metric '%s'", name);
    if (suggestion.best)
        return error_hint(error, "did you mean '%s'?", suggestion.best);
    return error_hint(error, "--all lists them");
}

static void add_matching(struct metric_rules *rules, const char *name,
                         bool (*matches)(const struct metric_rule *, const char *),
                         rule_list *found)
{
    for (size_t i = 0; i < rules->items.count; i++)
        if (matches(&rules->items.items[i], name))
            ARRAY_PUSH(*found, &rules->items.items[i]);
}

static struct error *check_one_collector(const rule_list *found, const char *name)
{
    const char *first = found->items[0]->metric;
    for (size_t i = 1; i < found->count; i++) {
        const char *other = found->items[i]->metric;
        if (!span_equal(collector_of(first), collector_of(other)))
            return error_new("'%s' could be %s or %s; give it whole", name, first, other);
    }
    return NULL;
}

/*
 * A metric is named whole, by its last part, or by a glob. A last part stands for one figure
 * wherever it occurs: in the run and in each module, and for a counter on any PMU or with ":u".
 * A glob stands for series only if it matches nothing else.
 */
static struct error *find_rules(struct metric_rules *rules, const char *name, rule_list *found)
{
    add_matching(rules, name, is_whole_name, found);
    if (found->count)
        return NULL;
    add_matching(rules, name, is_short_name, found);
    if (found->count)
        return check_one_collector(found, name);
    add_matching(rules, name, is_glob_of, found);
    if (found->count)
        return NULL;
    add_matching(rules, name, is_glob_of_series, found);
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

/* SETTING is METRIC=PERCENT, of --fail-above if GATE is set, and otherwise of --threshold. */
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
            rule->gate = fmin(rule->gate, fraction); /* The stricter of two gates applies. */
        } else {
            rule->threshold = fraction;
        }
    }
    return NULL;
}

static void add_rule(struct metric_rules *rules, const char *metric,
                     const struct compare_plan *plan)
{
    uint32_t id = interner_add(&rules->metrics, span_of(metric));
    if (id < rules->items.count)
        return;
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

/* Series get rules too, so that a user who asks for one can be told why it is not compared. */
static void gather_metrics(struct metric_rules *rules, const struct side *side,
                           const struct compare_plan *plan)
{
    const struct pools *pools = &side->pools;
    for (size_t i = 0; i < pools->count; i++)
        for (size_t j = 0; j < pools->items[i].columns.count; j++)
            add_rule(rules, pools->items[i].columns.items[j].metric, plan);
    for (size_t i = 0; i < pools->batches.count; i++)
        for (size_t j = 0; j < pools->batches.items[i].series.count; j++)
            add_rule(rules, pools->batches.items[i].series.items[j].metric, plan);
}

static bool are_all_series(const rule_list *rules)
{
    for (size_t i = 0; i < rules->count; i++)
        if (!metric_is_a_timed_series(rules->items[i]->metric))
            return false;
    return true;
}

static struct error *select_by_glob(struct metric_rules *rules, const char *glob)
{
    AUTO(rule_list_deinit) rule_list found = {0};
    for (size_t i = 0; i < rules->items.count; i++) {
        struct metric_rule *rule = &rules->items.items[i];
        if (metric_matches(rule->metric, glob) || is_short_name(rule, glob))
            ARRAY_PUSH(found, rule);
    }
    bool is_explicit = !strpbrk(glob, "*?[") || are_all_series(&found);
    for (size_t i = 0; i < found.count; i++) {
        want(found.items[i]);
        found.items[i]->named |= is_explicit;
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
    for (size_t i = 0; i < plan->metrics.count; i++)
        TRY(unless_allowed(select_by_glob(rules, plan->metrics.items[i]), plan));
    if (plan->metrics.count)
        return NULL;
    for (size_t i = 0; i < rules->items.count; i++)
        if (rules->items.items[i].wanted)
            return NULL;
    /* The results have no headline, so everything is compared. */
    for (size_t i = 0; i < rules->items.count; i++)
        rules->items.items[i].wanted = true;
    return NULL;
}

/* A threshold for one metric overrides one for all, whichever was given first. */
static struct error *apply_thresholds(struct metric_rules *rules, const struct compare_plan *plan)
{
    for (size_t i = 0; i < plan->thresholds.count; i++) {
        const char *threshold = plan->thresholds.items[i];
        if (strchr(threshold, '='))
            continue;
        for (size_t j = 0; j < rules->items.count; j++)
            TRY(percent_parse(threshold, &rules->items.items[j].threshold));
    }
    for (size_t i = 0; i < plan->thresholds.count; i++)
        if (strchr(plan->thresholds.items[i], '='))
            TRY(unless_allowed(apply_setting(rules, plan->thresholds.items[i], false), plan));
    return NULL;
}

struct error *metric_rules_fill(struct metric_rules *rules, const struct compare_plan *plan,
                                const struct side *sides, size_t count)
{
    for (size_t i = 0; i < count; i++)
        gather_metrics(rules, &sides[i], plan);
    TRY(select_metrics(rules, plan));
    TRY(apply_thresholds(rules, plan));
    for (size_t i = 0; i < plan->gates.count; i++)
        TRY(apply_setting(rules, plan->gates.items[i], true));
    return NULL;
}

void metric_rules_deinit(struct metric_rules *rules)
{
    interner_deinit(&rules->metrics);
    free(rules->items.items);
}

static unsigned headline_rank(const struct metric_rule *rule)
{
    return rule->info->flags & METRIC_HEADLINE ? metric_rank(rule->info) : UINT32_MAX;
}

int compare_rows_order(const void *a, const void *b)
{
    const struct metric_rule *left = ((const struct compare_row *)a)->rule;
    const struct metric_rule *right = ((const struct compare_row *)b)->rule;
    if (headline_rank(left) != headline_rank(right))
        return headline_rank(left) < headline_rank(right) ? -1 : 1;
    return (left > right) - (left < right);
}
