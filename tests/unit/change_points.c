#include "ghc-perf/stats/change_points.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "unit.h"

enum { TRIALS = 1000, LONGEST = 1000 };

static double gauss(unsigned short seed[3])
{
    return sqrt(-2 * log(1 - erand48(seed))) * cos(2 * M_PI * erand48(seed));
}

/* The share of series, with 2% noise, whose change points are just the planted one (or none). */
static double share_right(size_t count, double step)
{
    unsigned short seed[3] = {1, 2, (unsigned short)count};
    double values[LONGEST];
    unsigned right = 0;
    for (unsigned trial = 0; trial < TRIALS; trial++) {
        size_t at = 3 + (size_t)(erand48(seed) * (double)(count - 5));
        for (size_t i = 0; i < count; i++)
            values[i] = log((i < at ? 1 : 1 + step) * (1 + 0.02 * gauss(seed)));
        struct levels levels;
        stats_find_levels(values, count, stats_noise(values, count, false), 0.01, true, &levels);
        right += step ? levels.count == 2 && levels.items[1].start == at : levels.count == 1;
        free(levels.items);
    }
    printf("%zu commits, step %g: %.1f%% right\n", count, step, 100.0 * right / TRIALS);
    return (double)right / TRIALS;
}

static void steps_are_placed_and_flat_series_left_alone(void **state)
{
    static const size_t counts[] = {20, 50, 200, LONGEST};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        assert_true(share_right(counts[i], 0.1) >= 0.95);
        assert_true(share_right(counts[i], 0) >= 0.95);
    }
}

static void a_lone_spike_is_a_level_only_in_a_steady_series(void **state)
{
    const double values[] = {0, 0, 0, 1, 0, 0, 0};
    for (int spiky = 0; spiky < 2; spiky++) {
        struct levels levels;
        stats_find_levels(values, COUNT_OF(values), 0.01, 0.01, spiky, &levels);
        assert_int_equal(levels.count, spiky ? 1 : 3);
        free(levels.items);
    }
}
UNIT_GROUP(change_points)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(steps_are_placed_and_flat_series_left_alone),
        cmocka_unit_test(a_lone_spike_is_a_level_only_in_a_steady_series)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
