#include "analysis/tune/goal.h"

#include <math.h>

#include "ghc-perf/base/text.h"
#include "ghc-perf/ghc/rts/report.h"
#include "ghc-perf/results/label.h"

static const char *const pause_metrics[] = {
    PATH_PAUSES "//median_pause_seconds", PATH_PAUSES "//p99_pause_seconds", METRIC_LONGEST_PAUSE};

static const char *without_plain_words(const char *name)
{
    if (!name || equal(name, "time"))
        return METRIC_WALL;
    if (equal(name, "pauses"))
        return METRIC_LONGEST_PAUSE;
    return equal(name, "memory") ? METRIC_RESIDENT : name;
}

static bool is_called(const char *metric, const char *name)
{
    return metric_is_named(metric, name) || metric_matches(metric, name);
}

bool goal_needs_trace(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(pause_metrics); i++)
        if (is_called(pause_metrics[i], without_plain_words(name)))
            return true;
    return false;
}

static struct error *no_such_metric(const struct batch *batch, const char *name)
{
    struct suggestion suggestion = {.word = name};
    for (size_t i = 0; i < batch->columns.count; i++)
        suggestion_offer(&suggestion, label_last_part(batch->columns.items[i].metric));
    for (size_t i = 0; i < COUNT_OF(pause_metrics); i++)
        suggestion_offer(&suggestion, label_last_part(pause_metrics[i]));
    suggestion_offer(&suggestion, "pauses");
    suggestion_offer(&suggestion, "memory");
    struct error *error = error_new("the program's run gave no metric '%s'", name);
    if (suggestion.best && !equal(suggestion.best, name))
        return error_hint(error, "did you mean '%s'?", suggestion.best);
    const char *missing = batch_context(batch, KEY_UNAVAILABLE);
    if (missing)
        return error_hint(error, "it lacks %s", missing);
    return error_hint(error, "'ghc-perf run --all' lists those that it gives");
}

static bool is_sampled_at_major_collections(const char *metric)
{
    static const char *const keys[] = {
        "max_bytes_used", "max_live_bytes",          "average_bytes_used", "cumulative_live_bytes",
        "max_slop_bytes", "max_large_objects_bytes", "max_compact_bytes",  NULL};
    return starts_with(metric, PATH_RTS) && one_of(label_last_part(metric), keys);
}

static struct error *find_metric(const struct batch *batch, const char *name, const char **found)
{
    const char *match = NULL;
    for (size_t i = 0; i < batch->columns.count; i++) {
        const char *metric = batch->columns.items[i].metric;
        if (!is_called(metric, name) || !metric_is_of_a_run(metric) ||
            (metric_info(metric)->flags & METRIC_HIDDEN))
            continue;
        if (match)
            return error_new("'%s' could be %s or %s; give one whole", name, match, metric);
        match = metric;
    }
    if (!match)
        return no_such_metric(batch, name);
    if (metric_info(match)->flags & METRIC_NO_DIRECTION)
        return error_new("neither more nor less of %s is better; choose another", match);
    if (is_sampled_at_major_collections(match))
        return error_new("%s is seen only at major collections, so flags that avoid those would "
                         "seem to lower it; use --metric memory",
                         label_last_part(match));
    *found = match;
    return NULL;
}

static enum goal_kind kind_of(const char *metric)
{
    if (starts_with(metric, PATH_PAUSES "//"))
        return GOAL_PAUSES;
    if (equal(metric, METRIC_RESIDENT))
        return GOAL_MEMORY;
    return equal(metric, METRIC_WALL) || equal(metric, METRIC_CPU) ? GOAL_TIME : GOAL_OTHER;
}

/* pool_rounding gives the most by which a value is off, which is half of the step. */
static double rounding_of(const struct pool *pool, const char *metric)
{
    if (starts_with(metric, PATH_RTS) && pool_has_rounded_rts_times(pool))
        return rts_key_rounding(label_last_part(metric));
    return 2 * pool_rounding(pool, metric);
}

struct error *goal_init(struct goal *goal, const char *name, const struct variant *base)
{
    *goal = (struct goal){0};
    const struct pool *pool = &base->side.pools.items[0];
    const char *metric = "";
    TRY(error_at(find_metric(pool->latest, without_plain_words(name), &metric), "--metric"));
    *goal = (struct goal){.metric = xstrdup(metric),
                          .kind = kind_of(metric),
                          .sign = metric_info(metric)->flags & METRIC_HIGHER_IS_BETTER ? -1 : 1,
                          .rounding = rounding_of(pool, metric)};
    return NULL;
}

void goal_deinit(struct goal *goal)
{
    free(TAKE(goal->metric));
}

bool goal_needs_report(const struct goal *goal)
{
    return goal->kind == GOAL_PAUSES || starts_with(goal->metric, PATH_RTS);
}

bool goal_can_judge_nonmoving(const struct goal *goal, bool is_concurrent)
{
    if (goal->kind == GOAL_PAUSES)
        return !is_concurrent || equal(goal->metric, METRIC_LONGEST_PAUSE);
    return !starts_with(goal->metric, PATH_RTS);
}
