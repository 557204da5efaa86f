#include "analysis/explain/differences.h"

#include <math.h>

#include "analysis/explain/phases.h"
#include "ghc-perf/base/words.h"
#include "ghc-perf/ghc/rts/route.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/metric.h"

/*
 * A difference is explained only if its chance of being noise is below this. That is stricter than
 * a comparison's verdict, because a cause given for mere noise is worse than a false alarm.
 */
#define MOST_CHANCE_OF_NOISE 0.002

/* These say by what fraction the slow side must be slower. */
#define LEAST_CHANGE 0.02
#define LEAST_CHANGE_OF_SINGLE_RUNS 0.1
#define LEAST_CHANGE_OF_SAME_PROGRAM 1.0
/* Few runs make a wide interval, so a threefold difference need only pass the usual test. */
#define OBVIOUS_CHANGE 2.0
/* Where wall times are alike, CPU times must differ by this fraction, and by this much of them. */
#define LEAST_CHANGE_OF_CPU 0.2
#define LEAST_CPU_PER_WALL_SECOND 0.01

/* One program's allocation varies from run to run by less than this fraction. */
#define SAME_ALLOCATION 0.001

/* A figure differs if one side's is larger by both this fraction and this amount. */
struct least_difference {
    double change, amount;
};

/* The runtime sees live data only at major collections, so its peak is a rough figure. */
static const struct least_difference in_residency = {.change = 1, .amount = 1e6};
static const struct least_difference in_census = {.change = 0.1};
static const struct least_difference in_memory = {.change = 0.25, .amount = 4e6};
static const struct least_difference in_pauses = {.change = 1, .amount = 0.005};
static const struct least_difference in_counts = {.change = 0.1};
static const struct least_difference in_gc_time = {.change = 0.1, .amount = 0.01};
static const struct least_difference in_gc_share = {.change = 0.1, .amount = 0.05};

/* Returns the program's arguments, less any RTS flags, or NULL if its command is not recorded. */
static char *arguments_of(const struct pool *pool)
{
    const char *command = pool_context(pool, KEY_COMMAND);
    if (!command)
        return NULL;
    AUTO_STRVEC(words);
    char special;
    /* In a command for a shell, all that follows the first word stands for the arguments. */
    if (failed(words_split(command, &words, &special)) || !words.count)
        return xstrdup(command + strcspn(command, " "));
    AUTO_STRVEC(flags);
    AUTO_STRVEC(arguments);
    rts_split_arguments(words.items + 1, &flags, &arguments);
    AUTO_STRVEC(seen);
    for (size_t i = 0; i < arguments.count; i++)
        if (!equal(arguments.items[i], "--RTS"))
            strvec_add(&seen, arguments.items[i]);
    return strvec_join(&seen, " ");
}

static void compare_programs(struct explanation *explanation)
{
    const struct evidence *sides = explanation->sides;
    /* Between two files, an input may have changed. That would show in the allocation. */
    bool has_same_input =
        (sides[0].setup && sides[1].setup) ||
        fabs(sides[0].figures.allocated / sides[1].figures.allocated - 1) < SAME_ALLOCATION;
    explanation->same_program =
        pools_agree(sides[0].pool, sides[1].pool, KEY_EXECUTABLE_ID) &&
        !batch_difference(sides[0].pool->batches.items[0], sides[1].pool->batches.items[0]) &&
        has_same_input;
    AUTO_FREE char *first = arguments_of(sides[0].pool);
    AUTO_FREE char *second = arguments_of(sides[1].pool);
    explanation->other_arguments = first && second && !equal(first, second);
    bool other_builds =
        sides[0].profiling != sides[1].profiling || sides[0].debug != sides[1].debug;
    if (explanation->other_arguments && other_builds)
        strvec_add(
            &explanation->warnings,
            "both the builds and the arguments differ, and their effects cannot be told apart");
}

static bool both_have(const struct evidence *sides, const char *metric)
{
    return metric && pool_column(sides[0].pool, metric) && pool_column(sides[1].pool, metric);
}

/* Judges by each run's value of METRIC where both sides have that, and else by the two MEANS. */
static struct judgement judge(const struct evidence *sides, const char *metric,
                              const double means[2])
{
    struct judgement judgement;
    if (both_have(sides, metric))
        judgement_of_pools(&judgement, sides[0].pool, sides[1].pool, metric);
    else
        judgement_init(&judgement, (struct values){&means[0], 1}, (struct values){&means[1], 1},
                       false, 0);
    return judgement;
}

/* Returns the side that is larger by more than LEAST and by more than noise, or NULL. */
static const struct evidence *larger_side(const struct explanation *explanation,
                                          const struct judgement *judgement,
                                          struct least_difference least)
{
    bool is_second = judgement->new > judgement->base;
    double larger = is_second ? judgement->new : judgement->base;
    double smaller = is_second ? judgement->base : judgement->new;
    double change = larger / smaller - 1;
    double chance = judgement->difference.chance;
    if (explanation->same_program)
        least.change = fmax(least.change, LEAST_CHANGE_OF_SAME_PROGRAM);
    bool is_obvious = change > OBVIOUS_CHANGE && !explanation->same_program;
    bool beats_noise = chance < (is_obvious ? FALSE_ALARMS : MOST_CHANCE_OF_NOISE);
    if (isnan(chance))
        beats_noise = change > LEAST_CHANGE_OF_SINGLE_RUNS;
    bool typical_run_agrees = (judgement->difference.estimate > 0) == is_second;
    if (change > least.change && larger - smaller > least.amount && beats_noise &&
        typical_run_agrees)
        return &explanation->sides[is_second];
    return NULL;
}

static const struct evidence *larger_in(const struct explanation *explanation, const char *metric,
                                        const double means[2], struct least_difference least)
{
    if (isnan(means[0]) || isnan(means[1]))
        return NULL;
    struct judgement judgement = judge(explanation->sides, metric, means);
    return larger_side(explanation, &judgement, least);
}

#define BOTH(sides, figure) ((const double[]){(sides)[0].figures.figure, (sides)[1].figures.figure})

/* Time in the queue for a CPU is the machine's, so it is left out. */
static struct judgement judge_wall_time(const struct evidence *sides)
{
    if (!both_have(sides, METRIC_WALL))
        return judge(sides, PATH_RTS "//total_wall_seconds", BOTH(sides, wall));
    AUTO_FREE double *first = wall_times_without_queueing(sides[0].pool);
    AUTO_FREE double *second = wall_times_without_queueing(sides[1].pool);
    struct values base = {first, pool_column(sides[0].pool, METRIC_WALL)->values.count};
    struct values new = {second, pool_column(sides[1].pool, METRIC_WALL)->values.count};
    bool paired = pools_are_paired(sides[0].pool, sides[1].pool) && base.count == new.count;
    struct judgement judgement;
    judgement_init(&judgement, base, new, paired && base.count >= FEWEST_PAIRS, 0);
    return judgement;
}

static struct judgement judge_cpu_time(const struct evidence *sides)
{
    const char *metric = both_have(sides, METRIC_CPU) ? METRIC_CPU : PATH_RTS "//total_cpu_seconds";
    return judge(sides, metric, BOTH(sides, cpu));
}

static const struct evidence *slower_side(struct explanation *explanation)
{
    const struct evidence *sides = explanation->sides;
    bool has_wall = !isnan(sides[0].figures.wall + sides[1].figures.wall);
    bool has_cpu = !isnan(sides[0].figures.cpu + sides[1].figures.cpu);
    if (!has_wall && !has_cpu)
        return NULL;
    explanation->clock = has_wall ? CLOCK_OF_WALL : CLOCK_OF_CPU;
    explanation->time = has_wall ? judge_wall_time(sides) : judge_cpu_time(sides);
    if (isnan(explanation->time.difference.chance))
        strvec_add(&explanation->warnings, "a side has only one run, so how much of the difference "
                                           "in time is noise cannot be told");
    const struct evidence *slower = larger_side(explanation, &explanation->time,
                                                (struct least_difference){.change = LEAST_CHANGE});
    if (slower || !has_wall || !has_cpu)
        return slower;

    struct judgement cpu = judge_cpu_time(sides);
    struct least_difference least = {.change = LEAST_CHANGE_OF_CPU,
                                     .amount = LEAST_CPU_PER_WALL_SECOND * sides[0].figures.wall};
    slower = larger_side(explanation, &cpu, least);
    if (slower) {
        explanation->clock = CLOCK_OF_CPU;
        explanation->time = cpu;
    }
    return slower;
}

/*
 * How much of an executable is resident depends on how its file lies in the page cache. So unless
 * the runtime holds more too, a difference must be larger than that file, or be twofold.
 */
static const struct evidence *side_with_more_resident(const struct explanation *explanation)
{
    const struct evidence *sides = explanation->sides;
    const struct evidence *larger =
        larger_in(explanation, METRIC_RESIDENT, BOTH(sides, memory), in_memory);
    if (!larger || larger == larger_in(explanation, NULL, BOTH(sides, held), in_memory))
        return larger;
    double difference = fabs(sides[0].figures.memory - sides[1].figures.memory);
    bool may_be_the_file = difference < pool_mean(larger->pool, METRIC_EXECUTABLE_SIZE) &&
                           difference < larger->figures.memory / 2;
    return may_be_the_file ? NULL : larger;
}

static const struct evidence *side_with_more_memory(const struct explanation *explanation)
{
    const struct evidence *sides = explanation->sides;
    const struct evidence *larger =
        larger_in(explanation, METRIC_RESIDENCY, BOTH(sides, residency), in_residency);
    /* The kernel's figure and the runtime's count different things. */
    bool alike = !pool_column(sides[0].pool, METRIC_RESIDENT) ==
                 !pool_column(sides[1].pool, METRIC_RESIDENT);
    if (!larger && alike)
        larger = side_with_more_resident(explanation);
    if (!larger && sides[0].heap_batch && sides[1].heap_batch && isnan(sides[0].figures.cpu)) {
        const double live[] = {evidence_live_bytes(&sides[0]), evidence_live_bytes(&sides[1])};
        larger = larger_in(explanation, NULL, live, in_census);
    }
    /* Profiling makes every object larger, which needs no explaining. */
    bool is_by_profiling = larger && larger->profiling && sides[0].profiling != sides[1].profiling;
    return is_by_profiling ? NULL : larger;
}

static const struct evidence *side_with_longer_pauses(const struct explanation *explanation)
{
    const struct evidence *sides = explanation->sides;
    if (isnan(sides[0].figures.longest_pause + sides[1].figures.longest_pause))
        return NULL;
    struct values pauses[2];
    for (size_t i = 0; i < 2; i++) {
        const struct column *column =
            pool_column(sides[i].pool, longest_pause_metric(sides[i].pool));
        pauses[i] = (struct values){column->values.items, column->values.count};
    }
    struct judgement judgement;
    judgement_init(&judgement, pauses[0], pauses[1], false, 0);
    return larger_side(explanation, &judgement, in_pauses);
}

/*
 * Without times, the side that keeps much more alive is taken for the worse one. Failing that, it
 * is the side with more of the kind of work whose difference probably takes longest.
 */
static const struct evidence *side_with_more_work(const struct explanation *explanation)
{
    const struct evidence *sides = explanation->sides;
    const struct least_difference in_live_data = {in_residency.change, LEAST_LIVE_BYTES};
    const struct evidence *larger =
        larger_in(explanation, METRIC_RESIDENCY, BOTH(sides, residency), in_live_data);
    if (larger)
        return larger;
    /* The seconds are rough costs of a byte or a collection, unless the collector's are known. */
    bool has_gc_times = !isnan(sides[0].figures.gc + sides[1].figures.gc);
    const struct {
        const double *amounts;
        struct least_difference least;
        double seconds;
    } kinds[] = {
        {BOTH(sides, gc), in_gc_time, 1},
        {BOTH(sides, copied), in_counts, has_gc_times ? 0 : 2e-9},
        {BOTH(sides, allocated), in_counts, 3e-10},
        {BOTH(sides, collections), in_counts, has_gc_times ? 0 : 1e-5},
    };
    double longest = 0;
    double longest_of_any = 0;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const double *amounts = kinds[i].amounts;
        const struct evidence *side = larger_in(explanation, NULL, amounts, kinds[i].least);
        double seconds = fabs(amounts[0] - amounts[1]) * kinds[i].seconds;
        longest_of_any = fmax(longest_of_any, seconds);
        if (side && seconds > longest) {
            larger = side;
            longest = seconds;
        }
    }
    /* A large ratio of tiny amounts means nothing beside a small ratio of huge ones. */
    if (longest < longest_of_any / 10)
        larger = NULL;
    return larger ? larger : larger_in(explanation, NULL, BOTH(sides, gc_share), in_gc_share);
}

bool sides_share_a_figure(const struct evidence *sides)
{
    const double *pairs[] = {BOTH(sides, wall),        BOTH(sides, cpu),    BOTH(sides, allocated),
                             BOTH(sides, copied),      BOTH(sides, memory), BOTH(sides, residency),
                             BOTH(sides, collections), BOTH(sides, gc),     BOTH(sides, gc_share)};
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (!isnan(pairs[i][0] + pairs[i][1]))
            return true;
    return sides_share_a_phase(sides);
}

void explanation_compare_sides(struct explanation *explanation)
{
    const struct evidence *sides = explanation->sides;
    compare_programs(explanation);
    explanation->larger = side_with_more_memory(explanation);
    bool lacks_times = isnan(sides[0].figures.cpu + sides[1].figures.cpu) &&
                       isnan(sides[0].figures.wall + sides[1].figures.wall);
    /* The first of these that names a side decides which is the slow one. */
    const struct {
        enum concern concern;
        const struct evidence *worse;
    } comparisons[] = {
        {CONCERN_TIME, slower_side(explanation)},
        {CONCERN_PHASES, phase_difference_of(sides).worse},
        {CONCERN_COUNTS, lacks_times ? side_with_more_work(explanation) : NULL},
        {CONCERN_PAUSES, side_with_longer_pauses(explanation)},
        {CONCERN_MEMORY, explanation->larger},
    };
    const struct evidence *slow = NULL;
    for (size_t i = 0; i < COUNT_OF(comparisons); i++) {
        if (!slow)
            slow = comparisons[i].worse;
        if (slow && comparisons[i].worse == slow)
            explanation->concerns |= comparisons[i].concern;
    }
    if (!slow)
        slow = &sides[explanation->time.new > explanation->time.base];
    explanation->slow = slow;
    explanation->fast = slow == &sides[0] ? &sides[1] : &sides[0];
}
