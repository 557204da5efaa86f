/* The sides are alike, or the evidence is too thin, so there is no cause to give. */
#include "analysis/explain/advice.h"
#include "analysis/explain/differences.h"

#define LARGE_CHANGE 0.1

static double find_no_difference(struct finding_draft *draft)
{
    const struct explanation *explanation = draft->explanation;
    const struct judgement *time = &explanation->time;
    if (!sides_share_a_figure(explanation->sides))
        return DOES_NOT_APPLY;
    const char *reason = "too small or too unsure to have a cause";
    bool is_large =
        fmin(fabs(time->low), fabs(time->high)) > LARGE_CHANGE && time->low * time->high > 0;
    if (is_large)
        reason = "large, but from too few runs to rule out chance";
    if (explanation->same_program)
        reason =
            "the program and its command are the same, so any change is probably the machine's";
    bool was_queued = machine_was_busy(draft->slow) || machine_was_busy(draft->fast);
    if (time->base_runs && isfinite(time->low) && isfinite(time->high))
        draft_say(draft,
                  "The change in %s time%s is %+.1f%%, with a 95%% interval from %+.1f%% to "
                  "%+.1f%%: %s. ",
                  explanation->clock == CLOCK_OF_WALL ? "wall" : "CPU",
                  was_queued ? ", less that in the queue for a CPU," : "", 100 * time->change,
                  100 * time->low, 100 * time->high, reason);
    else
        draft_say(draft, "No figure that both sides have differs by enough to matter. ");
    DRAFT_ADD(draft, "Allocation is", allocated, UNIT_BYTES);
    draft->next = "If a small change matters, measure more runs with -r, or compare a steadier "
                  "figure, such as the instructions that ab counts with -e or --cachegrind.";
    if (is_large)
        draft->next = "Measure more runs, with -r or --max-time.";
    draft->is_notable = true;
    return 0;
}

const struct finder no_difference_finder = {.id = "no-difference", .find = find_no_difference};

static double find_too_little_known(struct finding_draft *draft)
{
    if (draft->slow->heap_batch && isnan(draft->slow->figures.cpu))
        return DOES_NOT_APPLY;
    if (!draft->alone && !sides_share_a_figure(draft->explanation->sides))
        draft_say(draft, "The two sides have no figure in common. ");
    else
        draft_say(draft, "The figures that it has point at no cause. ");
    draft->next = "Give explain the command itself, or the whole report of +RTS -s.";
    draft->is_notable = true;
    return 0;
}

const struct finder too_little_known_finder = {.id = "too-little-known",
                                               .find = find_too_little_known};
