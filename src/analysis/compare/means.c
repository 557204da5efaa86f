/* Geometric means of a comparison's changes. Compiling and running never share one. */
#include <math.h>

#include "analysis/compare/compare_parts.h"

struct sum {
    char *metric;
    enum stage stage;
    bool of_modules;
    double logarithms, logarithms_of_means;
    size_t rows, benchmarks;
    size_t higher_is_better; /* For how many of the rows that is so. */
    const char *last_benchmark;
    const struct metric_rule *first_rule;
};

struct sums {
    struct interner keys;
    ARRAY(struct sum) items;
};

static void add_to_sum(struct sums *sums, const struct compare_row *row)
{
    AUTO_FREE char *metric = NULL;
    uint32_t id = compare_row_group(row, &sums->keys, &metric);
    if (id == sums->items.count)
        ARRAY_PUSH(sums->items, (struct sum){.metric = xstrdup(metric),
                                             .stage = row->stage,
                                             .of_modules = !equal(metric, row->rule->metric),
                                             .first_rule = row->rule});
    struct sum *sum = &sums->items.items[id];
    sum->logarithms += log1p(row->judgement.change);
    sum->logarithms_of_means += log(row->judgement.new / row->judgement.base);
    sum->rows++;
    if (sum->last_benchmark != row->benchmark)
        sum->benchmarks++;
    sum->last_benchmark = row->benchmark;
    if (row->info->flags & METRIC_HIGHER_IS_BETTER)
        sum->higher_is_better++;
}

/* Running comes first, and then metrics go in the order of the files. */
static int in_report_order(const void *a, const void *b)
{
    const struct sum *left = a;
    const struct sum *right = b;
    if (left->stage != right->stage)
        return left->stage == STAGE_RUNNING ? -1 : 1;
    return (left->first_rule > right->first_rule) - (left->first_rule < right->first_rule);
}

/* A metric has no mean if higher is better for some benchmarks, and lower for others. */
static bool has_mean(const struct sum *sum)
{
    return sum->rows > 1 && (!sum->higher_is_better || sum->higher_is_better == sum->rows);
}

void comparison_add_means(struct comparison *comparison, const struct side *side, size_t first_row)
{
    struct sums sums = {0};
    for (size_t i = first_row; i < comparison->rows.count; i++) {
        const struct judgement *judgement = &comparison->rows.items[i].judgement;
        if (judgement->base > 0 && judgement->new > 0 && judgement->change > -1)
            add_to_sum(&sums, &comparison->rows.items[i]);
    }
    if (sums.items.count)
        qsort(sums.items.items, sums.items.count, sizeof(struct sum), in_report_order);
    for (size_t i = 0; i < sums.items.count; i++) {
        struct sum *sum = &sums.items.items[i];
        if (has_mean(sum))
            ARRAY_PUSH(comparison->means,
                       (struct geometric_mean){
                           .metric = TAKE(sum->metric),
                           .side = side,
                           .stage = sum->stage,
                           .benchmarks = sum->benchmarks,
                           .modules = sum->of_modules ? sum->rows : 0,
                           .change = expm1(sum->logarithms / (double)sum->rows),
                           .mean_change = expm1(sum->logarithms_of_means / (double)sum->rows),
                       });
        free(sum->metric);
    }
    interner_deinit(&sums.keys);
    free(sums.items.items);
}
