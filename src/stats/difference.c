#include "ghc-perf/stats/difference.h"

#include <math.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/stats/describe.h"
#include "ghc-perf/stats/distribution.h"

/* If trimming moves the estimate by more than this and finds nothing, it is not used. */
#define MOST_HIDDEN_CHANGE 0.1

static bool all_positive(struct values values)
{
    for (size_t i = 0; i < values.count; i++)
        if (!(values.items[i] > 0))
            return false;
    return true;
}

static double *transformed(struct values values, bool logarithmic)
{
    double *copy = xcalloc(values.count, sizeof *copy);
    for (size_t i = 0; i < values.count; i++)
        copy[i] = logarithmic ? log(values.items[i]) : values.items[i];
    return copy;
}

/* The variances that make up the squared error of a difference, for Satterthwaite's formula. */
struct variance_sum {
    double total;
    double squares_by_freedom;
};

static void add_variance(struct variance_sum *sum, double variance, double freedom)
{
    sum->total += variance;
    sum->squares_by_freedom += variance * variance / freedom;
}

/*
 * Adds the variance of the mean of SIDE, whose values are SCALED to logarithms or left as they are.
 * It has a part from the differences between the values, and a part from their own errors. Each
 * variance is divided by the square of UNIT, so that squaring it cannot overflow.
 */
static void add_side(struct variance_sum *sum, struct values side, const double *scaled,
                     struct values other, bool logarithmic, double unit)
{
    double count = (double)side.count;
    /* A lone value on the OTHER side would differ from more of its kind as much as these do. */
    double weight = 1 / count + (other.count == 1 ? 1 : 0);
    if (side.count > 1)
        add_variance(sum, pow(stats_deviation(scaled, side.count) / unit, 2) * weight, count - 1);
    if (!side.errors)
        return;
    double own = 0;
    for (size_t i = 0; i < side.count; i++)
        own += pow(side.errors[i] / (logarithmic ? side.items[i] : unit), 2);
    add_variance(sum, own / (count * count), side.freedom);
}

static bool has_error(struct values side)
{
    return side.count > 1 || side.errors;
}

static double largest_size(const double *values, size_t count)
{
    double largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = fmax(largest, fabs(values[i]));
    return largest;
}

/* FIRST and SECOND are the values of BASE and NEW, on the scale of the result. */
static void welch(struct difference *result, struct values base, const double *first,
                  struct values new, const double *second)
{
    result->estimate = stats_mean(second, new.count) - stats_mean(first, base.count);
    if (!has_error(base) || !has_error(new))
        return;
    double largest = fmax(largest_size(first, base.count), largest_size(second, new.count));
    double unit = result->logarithmic || largest == 0 ? 1 : largest;
    struct variance_sum sum = {0};
    add_side(&sum, base, first, new, result->logarithmic, unit);
    add_side(&sum, new, second, base, result->logarithmic, unit);
    result->error = sqrt(sum.total) * unit;
    result->freedom = sum.total * sum.total / sum.squares_by_freedom;
}

/* Tukey and McLaughlin's test of the mean without the CUT highest and the CUT lowest differences.
 * If CUT is 0, this is Student's test. */
static void trimmed(struct difference *result, const double *differences, size_t count, size_t cut)
{
    AUTO_FREE double *sorted = cut ? stats_sorted(differences, count)
                                   : transformed((struct values){differences, count}, false);
    size_t kept = count - 2 * cut;
    result->estimate = stats_mean(sorted + cut, kept);
    for (size_t i = 0; i < cut; i++) {
        sorted[i] = sorted[cut];
        sorted[count - 1 - i] = sorted[count - 1 - cut];
    }
    result->error = stats_deviation(sorted, count) *
                    sqrt(((double)count - 1) / ((double)kept * ((double)kept - 1)));
    result->freedom = (double)kept - 1;
}

/* Trimming must not hide that some runs have become far slower while the rest are as they were. */
static void paired_test(struct difference *result, const double *differences, size_t count)
{
    enum { CLEAR = 3 }; /* standard errors */
    trimmed(result, differences, count, count / 5);
    double hidden = fabs(stats_mean(differences, count) - result->estimate);
    double clear_change = CLEAR * result->error;
    double most_hidden = result->logarithmic ? MOST_HIDDEN_CHANGE : clear_change;
    if (fabs(result->estimate) <= clear_change && hidden > most_hidden)
        trimmed(result, differences, count, 0);
}

/* With TYPICAL, it works on logarithms if it can, and trims paired differences. */
static struct difference difference_of(struct values base, struct values new, bool paired,
                                       bool typical)
{
    struct difference result = {
        .logarithmic = typical && all_positive(base) && all_positive(new),
        .paired = paired && base.count >= FEWEST_PAIRS,
        .count = base.count < new.count ? base.count : new.count,
        .error = NAN,
        .freedom = NAN,
        .margin = NAN,
        .chance = NAN,
    };
    AUTO_FREE double *first = transformed(base, result.logarithmic);
    AUTO_FREE double *second = transformed(new, result.logarithmic);
    for (size_t i = 0; result.paired && i < new.count; i++)
        second[i] -= first[i];
    if (!result.paired)
        welch(&result, base, first, new, second);
    else if (typical)
        paired_test(&result, second, new.count);
    else
        trimmed(&result, second, new.count, 0);
    if (result.error == 0) {
        result.margin = 0;
        result.chance = result.estimate == 0 ? 1 : 0;
    } else if (isfinite(result.error)) {
        result.margin = t_critical(0.05, result.freedom) * result.error;
        result.chance = t_two_sided(result.estimate / result.error, result.freedom);
    }
    return result;
}

struct difference stats_difference(struct values base, struct values new, bool paired)
{
    return difference_of(base, new, paired, true);
}

struct difference stats_difference_of_means(struct values base, struct values new, bool paired)
{
    return difference_of(base, new, paired, false);
}

/* Each look is a chance to stop on a fluke, so they come further and further apart. */
bool stats_is_checkpoint(size_t rounds)
{
    size_t checkpoint = 2 * (size_t)FEWEST_PAIRS;
    while (checkpoint < rounds)
        checkpoint += checkpoint / 2;
    return checkpoint == rounds;
}

bool stats_is_precise(const struct difference *difference, double precision)
{
    return difference->logarithmic && expm1(difference->margin) <= precision;
}
