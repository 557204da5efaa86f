#include "ghc-perf/analysis/explain/explain.h"

#include <math.h>

#include "analysis/explain/findings.h"
#include "analysis/explain/memory.h"
#include "ghc-perf/analysis/by_origin.h"
#include "ghc-perf/analysis/compare/compare.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/units.h"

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

/* One program's allocation varies from run to run by less than this fraction. */
#define SAME_ALLOCATION 0.001
/* The headline gives a smaller ratio of times as a percentage. */
#define LEAST_RATIO_IN_HEADLINE 1.5

/* A function is listed if it has over a fiftieth of the extra time. */
enum { MOST_FUNCTIONS = 10, FUNCTION_SHARE_DIVISOR = 50 };

/* BY_NAME is false when each side has only one benchmark, and BENCHMARK is then ignored. */
static struct error *choose_entry(const struct side *side, const char *benchmark, bool by_name,
                                  const struct side_entry **entry)
{
    if (!side->entries.count || !side->entries.items)
        return error_new("%s holds no results", side->name);
    const char *example = side->entries.items[0].name;
    uint32_t id = 0;
    if (benchmark && by_name) {
        id = interner_find(&side->names, span_of(benchmark));
        if (id == NOT_INTERNED)
            return error_new("%s has no benchmark '%s'; give --name one such as '%s'", side->name,
                             benchmark, example);
    } else if (side->entries.count > 1) {
        return error_new("%s holds %zu benchmarks; choose one with --name, such as '%s'",
                         side->name, side->entries.count, example);
    }
    *entry = &side->entries.items[id];
    return NULL;
}

/* Returns the program's arguments, up to any RTS flags, or NULL if its command is not recorded. */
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
        fabs(sides[0].allocated / sides[1].allocated - 1) < SAME_ALLOCATION;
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
    return pool_column(sides[0].pool, metric) && pool_column(sides[1].pool, metric);
}

/* CHANCE is that of the difference being noise. It is NaN if a side has only one run. */
static bool is_more_than_noise(double change, double chance)
{
    if (isnan(chance))
        return change > LEAST_CHANGE_OF_SINGLE_RUNS;
    return chance < (change > OBVIOUS_CHANGE ? FALSE_ALARMS : MOST_CHANCE_OF_NOISE);
}

/* Decides which side is the slow one, and whether it is slower by enough to explain. */
static void judge_time(struct explanation *explanation)
{
    const struct evidence *sides = explanation->sides;
    struct judgement *time = &explanation->time;
    const char *metric =
        both_have(sides, METRIC_WALL) ? METRIC_WALL : PATH_RTS "//total_wall_seconds";
    if (both_have(sides, metric))
        judgement_of_pools(time, sides[0].pool, sides[1].pool, metric);
    else
        judgement_init(time, (struct values){&sides[0].wall, 1}, (struct values){&sides[1].wall, 1},
                       false, 0);
    bool second_is_slow = sides[1].wall > sides[0].wall;
    explanation->slow = second_is_slow ? &sides[1] : &sides[0];
    explanation->fast = second_is_slow ? &sides[0] : &sides[1];
    double change = explanation->slow->wall / explanation->fast->wall - 1;
    double least = explanation->same_program ? LEAST_CHANGE_OF_SAME_PROGRAM : LEAST_CHANGE;
    bool typical_run_agrees = (time->difference.estimate > 0) == second_is_slow;
    explanation->differs =
        change > least && typical_run_agrees && is_more_than_noise(change, time->difference.chance);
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
    if (slow->wall < LEAST_RATIO_IN_HEADLINE * fast->wall)
        return xasprintf("%s is %.1f%% slower than %s: %s against %s.", slow->name,
                         100 * (slow->wall / fast->wall - 1), fast->name, long_time, short_time);
    return xasprintf("%s is %s slower than %s: %s against %s.", slow->name, ratio, fast->name,
                     long_time, short_time);
}

static int largest_growth_first(const void *a, const void *b, void *data)
{
    const struct explanation *explanation = data;
    const struct growth *left = a;
    const struct growth *right = b;
    double lead = (left->new - left->base) - (right->new - right->base);
    bool base_is_slow = explanation->fast == &explanation->sides[1];
    if (base_is_slow)
        lead = -lead;
    if (lead == 0)
        return strcmp(left->name, right->name);
    return lead > 0 ? -1 : 1;
}

static void sort_by_growth(growth_list *list, struct explanation *explanation)
{
    if (list->count)
        qsort_r(list->items, list->count, sizeof *list->items, largest_growth_first, explanation);
}

/* Fills in the extra seconds, and the activities and functions that they go to. */
static void list_growth(struct explanation *explanation)
{
    static const struct evidence nothing;
    const struct evidence *base = explanation->fast ? &explanation->sides[0] : &nothing;
    const struct evidence *new = &explanation->sides[explanation->side_count - 1];
    const struct evidence *fast = explanation->fast ? explanation->fast : &nothing;
    for (unsigned cost = 0; cost < COSTS; cost++) {
        struct growth activity = {
            .name = cost == COST_WAITING ? "waiting" : activity_name(cost),
            .base = base->costs[cost],
            .new = new->costs[cost],
        };
        if (activity.base != 0 || activity.new != 0)
            ARRAY_PUSH(explanation->activities, activity);
        explanation->extra_seconds += fmax(explanation->slow->costs[cost] - fast->costs[cost], 0);
    }
    sort_by_growth(&explanation->activities, explanation);
    if (!explanation->differs)
        return;

    const struct tally *functions = &explanation->slow->functions;
    for (uint32_t i = 0; i < functions->weights.count; i++) {
        const char *name = interner_text(&functions->names, i);
        double extra = functions->weights.items[i] - tally_get(&fast->functions, name);
        if (extra > explanation->extra_seconds / FUNCTION_SHARE_DIVISOR)
            ARRAY_PUSH(explanation->functions,
                       (struct growth){.name = name,
                                       .base = tally_get(&base->functions, name),
                                       .new = tally_get(&new->functions, name)});
    }
    sort_by_growth(&explanation->functions, explanation);
    if (explanation->functions.count > MOST_FUNCTIONS)
        explanation->functions.count = MOST_FUNCTIONS;
}

/* Warns of what makes the sides hard to compare. Only the pools that were timed count. */
static void compare_timed_contexts(struct explanation *explanation, const struct side *sides)
{
    struct side_entry timed[2] = {*explanation->sides[0].entry, *explanation->sides[1].entry};
    for (size_t i = 0; i < COUNT_OF(timed); i++) {
        timed[i].pools.items = &explanation->sides[i].pool;
        timed[i].pools.count = 1;
    }
    compare_contexts(&sides[0], &timed[0], &sides[1], &timed[1], &explanation->warnings);
}

/* A .hp file has no times. Those of a run with censuses would blame the program for our pauses. */
static bool is_about_heaps(const struct evidence *first, const struct evidence *last)
{
    if (isnan(first->wall) || isnan(last->wall))
        return true;
    return first->heap && last->heap &&
           (pool_heap_batch(first->pool) || pool_heap_batch(last->pool));
}

static struct error *explain_heaps_alone(struct explanation *explanation, const struct side *sides)
{
    AUTO_STRBUF(headline);
    for (size_t i = 0; i < explanation->side_count; i++) {
        const struct evidence *side = &explanation->sides[i];
        if (!side->heap)
            return error_new("%s has no heap profile, and the other side has no times, so they "
                             "cannot be compared",
                             side->name);
        AUTO_FREE char *live =
            human_value(pool_mean(side_entry_pool(side->entry, METRIC_LIVE_HEAP), METRIC_LIVE_HEAP),
                        UNIT_BYTES);
        strbuf_printf(&headline, i ? ", and %s %s" : "%s keeps up to %s alive", side->name, live);
    }
    explanation->headline = xasprintf("%s.", headline.data);
    explanation->differs = false;
    return explanation_add_memory_findings(explanation, sides);
}

static struct error *explain_sides(struct explanation *explanation, const struct side *sides,
                                   size_t count, const char *benchmark)
{
    bool all_profiled = true;
    bool by_origin = true;
    bool by_name = sides[0].entries.count > 1 || sides[count - 1].entries.count > 1;
    for (size_t i = 0; i < count; i++) {
        const struct side_entry *entry = NULL;
        TRY(choose_entry(&sides[i], benchmark, by_name, &entry));
        TRY(evidence_init(&explanation->sides[i], &sides[i], entry));
        if (count == 2 && explanation->sides[i].untimed)
            return error_new("%s is a profile with no timed run, so it cannot be called slower or "
                             "faster; explain it alone, or measure whole runs",
                             sides[i].name);
        all_profiled = all_profiled && explanation->sides[i].profiled.pool;
        by_origin = by_origin && !profile_lacks_origins(&explanation->sides[i].profiled.profile);
    }
    if (is_about_heaps(&explanation->sides[0], &explanation->sides[count - 1]))
        return explain_heaps_alone(explanation, sides);
    for (size_t i = 0; i < count; i++)
        evidence_split(&explanation->sides[i], all_profiled, by_origin);
    if (count == 2) {
        compare_timed_contexts(explanation, sides);
        compare_programs(explanation);
        judge_time(explanation);
        explanation_compare_allocation(explanation);
    }
    explanation->headline = headline_of(explanation);
    list_growth(explanation);
    explanation_add_findings(explanation);
    return explanation_add_memory_findings(explanation, sides);
}

struct error *explanation_init(struct explanation *explanation, const struct side *sides,
                               size_t count, const char *benchmark)
{
    *explanation =
        (struct explanation){.side_count = count, .slow = explanation->sides, .differs = true};
    struct error *error = explain_sides(explanation, sides, count, benchmark);
    if (error)
        explanation_deinit(explanation);
    return error;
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
    byte_changes_deinit(&explanation->classes);
    byte_changes_deinit(&explanation->allocators);
    free(explanation->headline);
    strvec_deinit(&explanation->warnings);
    *explanation = (struct explanation){0};
}
