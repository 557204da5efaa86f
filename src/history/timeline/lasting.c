/*
 * An improvement first pays off the earlier regressions that are still there, and only what is left
 * of it is a gain. A regression wears earlier gains away too, but it is not made any smaller by
 * them: to lose a gain is to regress. Steps of a metric with no good direction cancel each other.
 */
#include "history/timeline/lasting.h"

#include <math.h>

/* A step is taken for the revert of another if their sizes differ by at most this part. */
#define REVERT_TOLERANCE 0.25

/* The sizes are positive, on a scale where steps add up. */
struct step {
    double size;
    double left;   /* What has neither undone another step nor been undone. */
    double repaid; /* What went to undoing earlier steps, and so is no change of its own. */
    bool rise, regression;
};

struct steps {
    struct step *items;
    size_t count;
    bool logarithmic; /* Otherwise a size is a plain difference. */
    double noise;     /* The least size that can be told from none. */
};

static void steps_init(struct steps *steps, const struct history_series *series)
{
    const struct change_point *points = series->points.items;
    size_t count = series->points.count;
    *steps = (struct steps){.items = xcalloc(count, sizeof *steps->items), .count = count};
    double lowest = points[0].before;
    double typical_size = 0;
    for (size_t i = 0; i < count; i++) {
        lowest = fmin(lowest, points[i].after);
        typical_size += fabs(points[i].after) / (double)count;
    }
    steps->logarithmic = lowest > 0;
    steps->noise = steps->logarithmic ? log1p(series->threshold) : series->threshold * typical_size;
    for (size_t i = 0; i < count; i++) {
        double difference = points[i].after - points[i].before;
        double size =
            fabs(steps->logarithmic ? log(points[i].after / points[i].before) : difference);
        steps->items[i] = (struct step){
            .size = size,
            .left = size,
            .rise = difference > 0,
            .regression = history_series_verdict(series, difference) == VERDICT_REGRESSED,
        };
    }
}

/* Takes AMOUNT off STEP. A remainder that is both the lesser part and within the noise is none. */
static void reduce(const struct steps *steps, struct step *step, double amount)
{
    step->left -= amount;
    if (step->left < fmin(steps->noise, step->size / 2))
        step->left = 0;
}

/*
 * Finds the earlier step that the one at INDEX undoes, or NULL. That is the one whose size it
 * matches best, as a revert does, or else the latest.
 */
static struct step *find_undone(const struct steps *steps, size_t index)
{
    const struct step *step = &steps->items[index];
    struct step *found = NULL;
    double least_mismatch = REVERT_TOLERANCE * step->left;
    for (size_t i = index; i-- > 0;) {
        struct step *earlier = &steps->items[i];
        if (earlier->left == 0 || earlier->rise == step->rise)
            continue;
        double mismatch = fabs(earlier->left - step->left);
        if (!found || mismatch < least_mismatch)
            found = earlier;
        least_mismatch = fmin(least_mismatch, mismatch);
    }
    return found;
}

/* Sets the step at INDEX against earlier ones in the other direction, and reduces both. */
static void undo_earlier(const struct steps *steps, size_t index)
{
    struct step *step = &steps->items[index];
    struct step *earlier;
    while (step->left > 0 && (earlier = find_undone(steps, index))) {
        double amount = fmin(step->left, earlier->left);
        reduce(steps, earlier, amount);
        reduce(steps, step, amount);
    }
}

/* What is left of STEP, as a fraction of the level that it had reached once it had repaid. */
static double lasting_change(const struct steps *steps, const struct step *step, double before)
{
    if (step->left == 0)
        return 0;
    double sign = step->rise ? 1 : -1;
    if (steps->logarithmic)
        return expm1(sign * step->left);
    return sign * step->left / fabs(before + sign * step->repaid);
}

void history_series_find_lasting(struct history_series *series)
{
    if (!series->points.count)
        return;
    struct change_point *points = series->points.items;
    struct steps steps;
    steps_init(&steps, series);
    for (size_t i = 0; i < steps.count; i++) {
        if (steps.items[i].regression)
            continue;
        undo_earlier(&steps, i);
        steps.items[i].repaid = steps.items[i].size - steps.items[i].left;
        enum verdict verdict = history_series_verdict(series, points[i].after - points[i].before);
        points[i].recovery = verdict == VERDICT_IMPROVED && steps.items[i].left == 0;
    }
    /* Only a regression that lasts can wear a gain away, so this needs the whole first pass. */
    for (size_t i = 0; i < steps.count; i++) {
        struct step *step = &steps.items[i];
        double left = step->left;
        if (step->regression)
            undo_earlier(&steps, i);
        step->left = left;
    }
    for (size_t i = 0; i < steps.count; i++)
        points[i].lasting = lasting_change(&steps, &steps.items[i], points[i].before);
    free(steps.items);
}
