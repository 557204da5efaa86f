#include "ghc-perf/analysis/explain/explain.h"

#include <math.h>

#include "ghc-perf/analysis/compare/compare.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/units.h"

/* Stricter than a comparison's verdict: a story told about noise is worse than a false alarm. */
#define FALSE_STORIES 0.002
#define LEAST_CHANGE 0.02
/* For single runs, and for separate batches of one and the same program. */
#define LEAST_UNTESTED_CHANGE 0.1
#define LEAST_CHANGE_OF_SAME_PROGRAM 1.0

enum { MOST_FUNCTIONS = 10 };

/* Where each side has one benchmark, BENCHMARK chooses nothing. */
static struct error *choose_entry(const struct side *side, const char *benchmark, bool by_name,
                                  const struct side_entry **entry)
{
    if (!side->entries.count || !side->entries.items)
        return error_new("%s holds no results", side->name);
    uint32_t id = benchmark && by_name       ? interner_find(&side->names, span_of(benchmark))
                  : side->entries.count == 1 ? 0
                                             : NOT_INTERNED;
    if (id != NOT_INTERNED)
        *entry = &side->entries.items[id];
    else if (benchmark)
        return error_new("%s has no benchmark '%s'; give --name one such as '%s'", side->name,
                         benchmark, side->entries.items->name);
    else
        return error_new("%s holds %zu benchmarks; choose one with --name, such as '%s'",
                         side->name, side->entries.count, side->entries.items->name);
    return NULL;
}

/* What the program is asked to do: its arguments, up to any RTS flags. NULL if that is not
 * recorded. */
static char *arguments_of(const struct pool *pool)
{
    const char *command = pool_context(pool, KEY_COMMAND);
    if (!command)
        return NULL;
    struct span rest = span_of(command + strcspn(command, " "));
    struct span arguments = rest;
    span_split(&rest, " +RTS", &arguments);
    return span_dup(arguments);
}

static void compare_programs(struct explanation *explanation)
{
    const struct evidence *sides = explanation->sides;
    explanation->same_program =
        pools_agree(sides[0].pool, sides[1].pool, KEY_EXECUTABLE_ID) &&
        !batch_difference(sides[0].pool->batches.items[0], sides[1].pool->batches.items[0]) &&
        fabs(sides[0].allocated / sides[1].allocated - 1) < 0.001;
    AUTO_FREE char *first = arguments_of(sides[0].pool);
    AUTO_FREE char *second = arguments_of(sides[1].pool);
    explanation->other_arguments = first && second && !equal(first, second);
    if (explanation->other_arguments &&
        (sides[0].profiling != sides[1].profiling || sides[0].debug != sides[1].debug))
        strvec_add(
            &explanation->warnings,
            "both the builds and the arguments differ, and their effects cannot be told apart");
}

static void judge_time(struct explanation *explanation)
{
    const struct evidence *sides = explanation->sides;
    struct judgement *time = &explanation->time;
    const char *metric =
        pool_column(sides[0].pool, METRIC_WALL) && pool_column(sides[1].pool, METRIC_WALL)
            ? METRIC_WALL
            : PATH_RTS "//total_wall_seconds";
    if (pool_column(sides[0].pool, metric) && pool_column(sides[1].pool, metric))
        judgement_of_pools(time, sides[0].pool, sides[1].pool, metric);
    else
        judgement_init(time, (struct values){&sides[0].wall, 1}, (struct values){&sides[1].wall, 1},
                       false, 0);
    bool second_is_slow = sides[1].wall > sides[0].wall;
    explanation->slow = &sides[second_is_slow];
    explanation->fast = &sides[!second_is_slow];
    double excess = explanation->slow->wall / explanation->fast->wall - 1;
    /* Few runs make a wide interval, but none is needed to see a threefold difference. */
    bool real = isnan(time->difference.chance)
                    ? excess > LEAST_UNTESTED_CHANGE
                    : time->difference.chance < (excess > 2 ? FALSE_ALARMS : FALSE_STORIES);
    explanation->differs =
        real &&
        excess > (explanation->same_program ? LEAST_CHANGE_OF_SAME_PROGRAM : LEAST_CHANGE) &&
        (time->difference.estimate > 0) == second_is_slow;
    if (isnan(time->difference.chance))
        strvec_add(&explanation->warnings, "a side has only one run, so how much of the difference "
                                           "in time is noise cannot be told");
}

static char *headline_of(const struct explanation *explanation)
{
    const struct evidence *slow = explanation->slow;
    const struct evidence *fast = explanation->fast;
    AUTO_FREE char *long_time = human_value(slow->wall, UNIT_SECONDS);
    if (!fast)
        return xasprintf(slow->untimed ? "%s has %s of samples." : "%s takes %s.", slow->name,
                         long_time);
    AUTO_FREE char *short_time = human_value(fast->wall, UNIT_SECONDS);
    AUTO_FREE char *ratio = human_ratio(slow->wall, fast->wall);
    if (!explanation->differs)
        return xasprintf("No difference in time that can be trusted: %s takes %s, and %s takes %s.",
                         slow->name, long_time, fast->name, short_time);
    if (slow->wall < 1.5 * fast->wall)
        return xasprintf("%s is %.1f%% slower than %s: %s against %s.", slow->name,
                         100 * (slow->wall / fast->wall - 1), fast->name, long_time, short_time);
    return xasprintf("%s is %s slower than %s: %s against %s.", slow->name, ratio, fast->name,
                     long_time, short_time);
}

static int by_growth(const void *a, const void *b, void *data)
{
    const struct explanation *explanation = data;
    const struct growth *left = a;
    const struct growth *right = b;
    double difference = (right->new - right->base) - (left->new - left->base);
    difference =
        explanation->slow == explanation->sides && explanation->fast ? -difference : difference;
    return difference != 0 ? (difference > 0) - (difference < 0) : strcmp(left->name, right->name);
}

/* With one program, all of its time is in NEW. */
static void list_growth(struct explanation *explanation)
{
    static const struct evidence nothing;
    const struct evidence *base = explanation->fast ? &explanation->sides[0] : &nothing;
    const struct evidence *new = &explanation->sides[explanation->side_count - 1];
    const struct evidence *fast = explanation->fast ? explanation->fast : &nothing;
    for (unsigned cost = 0; cost < COSTS; cost++) {
        if (base->costs[cost] != 0 || new->costs[cost] != 0)
            ARRAY_PUSH(explanation->activities,
                       (struct growth){cost == COST_WAITING ? "waiting" : activity_name(cost),
                                       base->costs[cost], new->costs[cost]});
        explanation->whole += fmax(explanation->slow->costs[cost] - fast->costs[cost], 0);
    }
    const struct tally *functions = &explanation->slow->functions;
    for (uint32_t i = 0; i < functions->weights.count; i++) {
        const char *name = interner_text(&functions->names, i);
        if (functions->weights.items[i] - tally_get(&fast->functions, name) >
            explanation->whole / 50)
            ARRAY_PUSH(explanation->functions,
                       (struct growth){name, tally_get(&base->functions, name),
                                       tally_get(&new->functions, name)});
    }
    if (explanation->activities.count)
        qsort_r(explanation->activities.items, explanation->activities.count, sizeof(struct growth),
                by_growth, explanation);
    if (explanation->functions.count)
        qsort_r(explanation->functions.items, explanation->functions.count, sizeof(struct growth),
                by_growth, explanation);
    if (explanation->functions.count > MOST_FUNCTIONS || !explanation->differs)
        explanation->functions.count = explanation->differs ? MOST_FUNCTIONS : 0;
}

struct error *explanation_init(struct explanation *explanation, const struct side *sides,
                               size_t count, const char *benchmark)
{
    *explanation =
        (struct explanation){.side_count = count, .slow = explanation->sides, .differs = true};
    const struct side_entry *entries[2] = {0};
    bool profiled = true;
    bool several = sides[0].entries.count > 1 || sides[count - 1].entries.count > 1;
    for (size_t i = 0; i < count; i++) {
        TRY(choose_entry(&sides[i], benchmark, several, &entries[i]));
        TRY(evidence_init(&explanation->sides[i], &sides[i], entries[i]));
        if (count == 2 && explanation->sides[i].untimed)
            return error_new("%s is a profile with no timed run, so it cannot be called slower or "
                             "faster; explain it alone, or measure whole runs",
                             sides[i].name);
        profiled = profiled && explanation->sides[i].profiled.pool;
    }
    for (size_t i = 0; i < count; i++)
        evidence_split(&explanation->sides[i], profiled);
    if (count == 2) {
        struct side_entry timed[2] = {*entries[0], *entries[1]};
        for (size_t i = 0; i < count; i++) {
            timed[i].pools.items = &explanation->sides[i].pool;
            timed[i].pools.count = 1;
        }
        compare_contexts(&sides[0], &timed[0], &sides[1], &timed[1], &explanation->warnings);
        compare_programs(explanation);
        judge_time(explanation);
    }
    explanation->headline = headline_of(explanation);
    list_growth(explanation);
    explanation_add_findings(explanation);
    return NULL;
}

void explanation_deinit(struct explanation *explanation)
{
    for (size_t i = 0; i < COUNT_OF(explanation->sides); i++)
        evidence_deinit(&explanation->sides[i]);
    for (size_t i = 0; i < explanation->findings.count; i++) {
        free(explanation->findings.items[i].text);
        free(explanation->findings.items[i].next);
    }
    free(explanation->findings.items);
    free(explanation->activities.items);
    free(explanation->functions.items);
    free(explanation->headline);
    strvec_deinit(&explanation->warnings);
}
