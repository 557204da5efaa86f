/* Seeded trials that replay 4,000 consecutive wall times of a real program as the rounds of `ab`.
 */
#include <math.h>
#include <stdio.h>

#include "ghc-perf/analysis/compare/judge.h"
#include "ghc-perf/base/system/file.h"
#include "unit.h"

enum { TRIALS = 1000, TIMES = 4000, MOST_ROUNDS = 500, HEADLINE_ROWS = 8 };

static double times[TIMES];
static unsigned short seed[3];

struct rounds {
    double base[MOST_ROUNDS], new[MOST_ROUNDS];
};

static int load_times(void **state)
{
    AUTO_STRBUF(text);
    if (failed(file_read(SOURCE_DIR "/tests/data/wall-times.txt", &text)))
        return -1;
    char *at = text.data;
    for (size_t i = 0; i < TIMES; i++)
        times[i] = strtod(at, &at);
    memcpy(seed, (unsigned short[]){1, 2, 3}, sizeof seed);
    return times[TIMES - 1] > 0 ? 0 : -1;
}

/* Neighbouring times make a round, and a coin says which command ran first. */
static void replay(struct rounds *rounds, size_t count, double factor)
{
    const double *start = times + (size_t)nrand48(seed) % (TIMES - 2 * count + 1);
    for (size_t i = 0; i < count; i++) {
        size_t first = erand48(seed) < 0.5;
        rounds->base[i] = start[2 * i + first];
        rounds->new[i] = start[2 * i + 1 - first] * factor;
    }
}

static struct judgement judge(const struct rounds *rounds, size_t count, double alpha)
{
    struct judgement judgement;
    judgement_init(&judgement, (struct values){rounds->base, count},
                   (struct values){rounds->new, count}, true, 0);
    judgement_decide(&judgement, metric_info(METRIC_WALL), 0.01, alpha);
    return judgement;
}

static bool reports_change(struct judgement judgement)
{
    return judgement.verdict == VERDICT_REGRESSED || judgement.verdict == VERDICT_IMPROVED;
}

/* With a single row there is no correction to help, which is the worst case. */
static void a_program_seldom_differs_from_itself(void **state)
{
    static const size_t counts[] = {5, 10, 20, 50, 200};
    struct rounds rounds;
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        int alarms = 0;
        for (int trial = 0; trial < TRIALS; trial++) {
            replay(&rounds, counts[i], 1);
            alarms += reports_change(judge(&rounds, counts[i], FALSE_ALARMS));
        }
        printf("false alarms with %zu rounds: %d of %d\n", counts[i], alarms, TRIALS);
        assert_in_range(alarms, 1, TRIALS * 6 / 100);
    }
}

static void nor_when_it_stops_by_itself(void **state)
{
    static const double precisions[] = {0.005, 0.01, 0.02, 0.05};
    struct rounds rounds;
    for (size_t i = 0; i < COUNT_OF(precisions); i++) {
        int alarms = 0;
        for (int trial = 0; trial < TRIALS; trial++) {
            replay(&rounds, MOST_ROUNDS, 1);
            size_t count = 1;
            for (; count < MOST_ROUNDS; count++) {
                struct judgement look =
                    stats_is_checkpoint(count) ? judge(&rounds, count, 0) : (struct judgement){0};
                if (stats_is_precise(&look.difference, precisions[i]))
                    break;
            }
            alarms += reports_change(judge(&rounds, count, FALSE_ALARMS));
        }
        printf("false alarms when stopping at %g: %d of %d\n", precisions[i], alarms, TRIALS);
        assert_in_range(alarms, 0, TRIALS * 6 / 100);
    }
}

static int found(size_t count, double factor, double rows)
{
    struct rounds rounds;
    int hits = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        replay(&rounds, count, factor);
        hits += judge(&rounds, count, FALSE_ALARMS / rows).verdict == VERDICT_REGRESSED;
    }
    printf("x%g found in %zu rounds among %g rows: %d of %d\n", factor, count, rows, hits, TRIALS);
    return hits;
}

static void real_changes_are_found(void **state)
{
    assert_in_range(found(50, 1.1, HEADLINE_ROWS), TRIALS * 9 / 10, TRIALS);
    assert_in_range(found(5, 2, 100), TRIALS * 9 / 10, TRIALS);
}

UNIT_GROUP(verdicts)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_program_seldom_differs_from_itself),
                                       cmocka_unit_test(nor_when_it_stops_by_itself),
                                       cmocka_unit_test(real_changes_are_found)};
    return cmocka_run_group_tests(tests, load_times, NULL);
}
