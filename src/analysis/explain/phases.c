#include "analysis/explain/phases.h"

#include <math.h>

/* A phase has grown if it has done so by these fractions of itself and of the whole compile. */
struct least_growth {
    double of_itself, of_whole, amount;
};

static const struct least_growth least_growth[] = {
    [PHASE_ALLOCATION] = {.of_itself = 0.02, .of_whole = 0.01, .amount = 1e6},
    /* A phase's time includes whatever collections fall within it, so it varies widely. */
    [PHASE_TIME] = {.of_itself = 1, .of_whole = 0.5, .amount = 1},
};

void keep_only_growth(struct tally *more, const struct tally *less)
{
    for (uint32_t i = 0; i < more->weights.count; i++) {
        double before = tally_get(less, interner_text(&more->names, i));
        more->weights.items[i] = fmax(more->weights.items[i] - before, 0);
    }
}

static bool has_grown(const struct tally *more, const struct tally *less, struct least_growth least)
{
    double least_amount = fmax(least.of_whole * tally_sum(less), least.amount);
    if (tally_sum(more) - tally_sum(less) < least_amount)
        return false;
    for (uint32_t i = 0; i < more->weights.count; i++) {
        double before = tally_get(less, interner_text(&more->names, i));
        if (more->weights.items[i] - before > least.of_itself * before)
            return true;
    }
    return false;
}

bool sides_share_a_phase(const struct evidence *sides)
{
    const struct pool *first = sides[0].phases;
    if (!first || !sides[1].phases || !phases_are_timed_alike(first, sides[1].phases))
        return false;
    for (size_t i = 0; i < first->columns.count; i++) {
        const char *metric = first->columns.items[i].metric;
        if (metric_is_of_a_phase(metric) && pool_column(sides[1].phases, metric))
            return true;
    }
    return false;
}

static const struct evidence *worse_in(const struct evidence *sides, enum phase_figure figure)
{
    AUTO(tally_deinit) struct tally first = {0};
    AUTO(tally_deinit) struct tally second = {0};
    phases_add(&first, sides[0].phases, figure);
    phases_add(&second, sides[1].phases, figure);
    if (has_grown(&first, &second, least_growth[figure]))
        return &sides[0];
    return has_grown(&second, &first, least_growth[figure]) ? &sides[1] : NULL;
}

struct phase_difference phase_difference_of(const struct evidence *sides)
{
    /* If all names differ, they are at fault, as by a prefix of a log that we do not know. */
    if (!sides_share_a_phase(sides))
        return (struct phase_difference){0};
    const struct evidence *worse = worse_in(sides, PHASE_ALLOCATION);
    /* Where the runtime's figures are known, they say better why the same work takes longer. */
    if (worse || !isnan(sides[0].figures.cpu + sides[1].figures.cpu))
        return (struct phase_difference){.worse = worse, .figure = PHASE_ALLOCATION};
    return (struct phase_difference){.worse = worse_in(sides, PHASE_TIME), .figure = PHASE_TIME};
}
