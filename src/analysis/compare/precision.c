#include "ghc-perf/analysis/compare/precision.h"

#include "ghc-perf/analysis/compare/compare.h"

#define DEFAULT_PRECISION 0.005
#define DEFAULT_MAX_TIME 20.0

static struct error *set_precision(const struct option_spec *spec, const char *value, void *field)
{
    TRY(percent_parse(value, field));
    return *(double *)field > 0 ? NULL : error_new("it must be above 0");
}

const struct option_spec precision_options[] = {
    {"precision", 0, "PERCENT", set_precision, offsetof(struct precision_goal, precision),
     "without -r, stop when the change in wall time is known to within this (default 0.5)"},
    {"max-time", 0, "SECONDS", option_seconds, offsetof(struct precision_goal, max_time),
     "without -r, start no round after this long, once three are done (default 20; for explain, "
     "5)"},
    {0},
};

double precision_seconds_left(const struct precision_goal *goal, double seconds)
{
    return (goal->max_time > 0 ? goal->max_time : DEFAULT_MAX_TIME) - seconds;
}

/* Whether each side's change in wall time from the first side is known to within PRECISION. */
static bool is_precise(struct side *const *sides, size_t count, double precision)
{
    const struct pool *base = NULL;
    for (size_t i = 0; i < count; i++) {
        side_arrange(sides[i]);
        const struct pool *pool = side_entry_pool(sides[i]->entries.items, METRIC_WALL);
        if (!pool)
            return false;
        if (!base)
            base = pool;
        struct judgement judgement;
        judgement_of_pools(&judgement, base, pool, METRIC_WALL);
        if (!stats_is_precise(&judgement.difference, precision))
            return false;
    }
    return true;
}

bool precision_is_enough(const struct precision_goal *goal, struct side *const *sides, size_t count,
                         unsigned rounds, double seconds)
{
    if (precision_seconds_left(goal, seconds) <= 0)
        return true;
    double precision = goal->precision > 0 ? goal->precision : DEFAULT_PRECISION;
    return stats_is_checkpoint(rounds) && is_precise(sides, count, precision);
}
