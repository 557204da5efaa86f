#include "ghc-perf/analysis/compare/metric_groups.h"

#include <math.h>

#include "analysis/compare/compare_parts.h"

uint32_t compare_row_group(const struct compare_row *row, struct interner *keys, char **metric)
{
    char *of_modules = metric_of_all_modules(row->rule->metric);
    *metric = of_modules ? of_modules : xstrdup(row->rule->metric);
    AUTO_FREE char *key = xasprintf("%d %s", row->stage, *metric);
    return interner_add(keys, span_of(key));
}

static void add_row(struct metric_groups *groups, struct interner *keys,
                    const struct compare_row *row)
{
    AUTO_FREE char *metric = NULL;
    uint32_t id = compare_row_group(row, keys, &metric);
    if (id == groups->count)
        ARRAY_PUSH(*groups, (struct metric_group){.metric = xstrdup(metric),
                                                  .stage = row->stage,
                                                  .least = NAN,
                                                  .greatest = NAN});
    struct metric_group *group = &groups->items[id];
    ARRAY_PUSH(group->rows, row);
    group->counts[row->judgement.verdict]++;
    if (isfinite(row->judgement.change)) {
        group->least = fmin(group->least, row->judgement.change);
        group->greatest = fmax(group->greatest, row->judgement.change);
    }
}

/* To halve is as large a change as to double. A change from nothing is the largest of all. */
static double size_of_change(const struct judgement *judgement)
{
    if (isfinite(judgement->change))
        return fabs(log1p(fmax(judgement->change, -1)));
    return judgement->base == judgement->new ? 0 : INFINITY;
}

static int most_telling_first(const void *a, const void *b)
{
    static const int ranks[VERDICTS] = {
        [VERDICT_REGRESSED] = 0, [VERDICT_CHANGED] = 1, [VERDICT_IMPROVED] = 2,
        [VERDICT_REMOVED] = 3,   [VERDICT_ADDED] = 4,   [VERDICT_INCONCLUSIVE] = 5,
        [VERDICT_UNCHANGED] = 6};
    const struct compare_row *left = *(const struct compare_row *const *)a;
    const struct compare_row *right = *(const struct compare_row *const *)b;
    if (left->judgement.verdict != right->judgement.verdict)
        return ranks[left->judgement.verdict] - ranks[right->judgement.verdict];
    double left_size = size_of_change(&left->judgement);
    double right_size = size_of_change(&right->judgement);
    if (left_size != right_size)
        return left_size > right_size ? -1 : 1;
    return (left > right) - (left < right);
}

static int in_report_order(const void *a, const void *b)
{
    const struct metric_group *left = a;
    const struct metric_group *right = b;
    if (left->stage != right->stage)
        return left->stage == STAGE_RUNNING ? -1 : 1;
    return compare_rows_order(left->rows.items[0], right->rows.items[0]);
}

static const struct geometric_mean *mean_of(const struct comparison *comparison,
                                            const struct side *side,
                                            const struct metric_group *group)
{
    for (size_t i = 0; i < comparison->means.count; i++) {
        const struct geometric_mean *mean = &comparison->means.items[i];
        if (mean->side == side && mean->stage == group->stage && equal(mean->metric, group->metric))
            return mean;
    }
    return NULL;
}

void metric_groups_init(struct metric_groups *groups, const struct comparison *comparison,
                        const struct side *side)
{
    *groups = (struct metric_groups){0};
    AUTO(interner_deinit) struct interner keys = {0};
    for (size_t i = 0; i < comparison->rows.count; i++)
        if (comparison->rows.items[i].side == side)
            add_row(groups, &keys, &comparison->rows.items[i]);
    if (groups->count)
        qsort(groups->items, groups->count, sizeof *groups->items, in_report_order);
    for (size_t i = 0; i < groups->count; i++) {
        struct metric_group *group = &groups->items[i];
        qsort(group->rows.items, group->rows.count, sizeof(struct compare_row *),
              most_telling_first);
        group->mean = mean_of(comparison, side, group);
    }
}

void metric_groups_deinit(struct metric_groups *groups)
{
    for (size_t i = 0; i < groups->count; i++) {
        free(groups->items[i].metric);
        free(groups->items[i].rows.items);
    }
    free(groups->items);
}

size_t metric_group_changes(const struct metric_group *group)
{
    const size_t *counts = group->counts;
    return counts[VERDICT_REGRESSED] + counts[VERDICT_CHANGED] + counts[VERDICT_IMPROVED];
}
