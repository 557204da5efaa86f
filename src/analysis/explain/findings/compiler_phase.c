/* The program is GHC, and its timings say which phase has grown, and on which module. */
#include "analysis/explain/finder.h"
#include "analysis/explain/phases.h"

/* The costs of WORSE beyond those of BETTER, which may be NULL. */
struct contrast {
    const struct evidence *worse, *better;
    enum phase_figure figure;
};

static void add_modules(struct finding_draft *draft, struct contrast contrast, const char *phase)
{
    AUTO(tally_deinit) struct tally growth = {0};
    AUTO(tally_deinit) struct tally before = {0};
    phases_add_modules(&growth, contrast.worse->phases, contrast.figure, phase);
    if (contrast.better)
        phases_add_modules(&before, contrast.better->phases, contrast.figure, phase);
    keep_only_growth(&growth, &before);
    const char *lead = contrast.better ? "The growth of that phase is in" : "That is spent on";
    draft_add_names(draft, lead, &growth, tally_sum(&growth));
}

/* Returns the share of the growth that the phases which it names have. */
static double add_phases(struct finding_draft *draft, struct contrast contrast)
{
    enum unit unit = contrast.figure == PHASE_TIME ? UNIT_SECONDS : UNIT_BYTES;
    const char *verb = contrast.figure == PHASE_TIME ? "takes" : "allocates";
    AUTO(tally_deinit) struct tally growth = {0};
    AUTO(tally_deinit) struct tally before = {0};
    phases_add(&growth, contrast.worse->phases, contrast.figure);
    if (contrast.better)
        phases_add(&before, contrast.better->phases, contrast.figure);
    keep_only_growth(&growth, &before);
    AUTO_FREE uint32_t *order = tally_order(&growth);
    double named = 0;
    for (size_t i = 0; i < growth.weights.count && i < MOST_NAMED; i++) {
        const char *phase = interner_text(&growth.names, order[i]);
        double extra = growth.weights.items[order[i]];
        double share = extra / tally_sum(&growth);
        if (!(share > (i ? LEAST_SHARE_NAMED : 0)))
            break;
        double less = tally_get(&before, phase);
        AUTO_FREE char *lead = xasprintf("%s %s", phase, verb);
        draft_add_figure(draft, lead, less + extra, contrast.better ? less : NAN, unit);
        add_modules(draft, contrast, phase);
        named += share;
    }
    return named;
}

static double find(struct finding_draft *draft)
{
    struct contrast contrast = {.worse = draft->slow->phases ? draft->slow : NULL};
    if (!draft->alone) {
        struct phase_difference difference = phase_difference_of(draft->explanation->sides);
        contrast.worse = difference.worse;
        contrast.better = difference.worse == draft->slow ? draft->fast : draft->slow;
        contrast.figure = difference.figure;
    }
    if (!contrast.worse)
        return DOES_NOT_APPLY;
    if (contrast.worse != draft->slow)
        draft_say(draft, "The compiler does more work in %s, though that is not the slower. ",
                  contrast.worse->name);
    double named = add_phases(draft, contrast);
    if (named == 0)
        return DOES_NOT_APPLY;
    draft->next = "Compile that module alone with -dshow-passes, which gives the size of its Core "
                  "after each pass. If the size grows, look at the pass that made it grow, and if "
                  "not, at the phase itself.";
    draft->leads = true;
    if (contrast.worse != draft->slow)
        return 0;
    /* The extra work explains the time that it takes at the slow side's rate. */
    double ratio = draft->fast->figures.allocated / draft->slow->figures.allocated;
    double extra_work = isnan(ratio) ? 1 : fmax(1 - ratio, 0);
    double seconds = named * extra_work * sum_of(draft->slow->costs, MUTATOR_COSTS | GC_COSTS);
    return take_up_to(draft, MUTATOR_COSTS | GC_COSTS, seconds);
}

const struct finder compiler_phase_finder = {
    .id = "compiler-phase",
    .is_specific = true,
    .concerns = ANY_CONCERN,
    .find = find,
};
