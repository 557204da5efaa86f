/* Wall time grew more than CPU time: the program waits more, or keeps fewer cores busy. */
#include "analysis/explain/advice.h"
#include "analysis/explain/stack_costs.h"

/* The fast side runs in parallel if it keeps this fraction more cores busy than the slow one. */
#define LEAST_PARALLELISM 0.2
/* Some systems count CPU time in ticks of 16 ms, and a report adds up several such figures. */
#define CLOCK_ERROR 0.04

static void add_waits(struct finding_draft *draft, const struct pool_profile *profiled)
{
    const struct profile *profile = &profiled->profile;
    AUTO(tally_deinit) struct tally reasons = {0};
    for (size_t i = 0; i < profile_stack_count(profile); i++) {
        struct stack stack = profile_stack(profile, i);
        if (waits_for_the_world(profile, stack))
            tally_add(&reasons, span_of(activity_name(stack.activity)), stack.weight);
    }
    AUTO(tally_deinit) struct tally owners = {0};
    charge_to_owners(&owners, profiled, waits_for_the_world);
    draft_add_names(draft, "Its threads' waits are", &reasons, tally_sum(&reasons));
    draft_add_names(draft, "They wait under", &owners, tally_sum(&reasons));
}

/* Returns the wall time that the slow side's work would save on as many cores as the fast one's. */
static double lost_parallelism(const struct finding_draft *draft)
{
    const struct figures *slow = &draft->slow->figures;
    const struct figures *fast = &draft->fast->figures;
    double running =
        slow->wall - draft->slow->wall_parts[WALL_WAITING] - draft->slow->wall_parts[WALL_QUEUED];
    double cores = fast->cpu / fast->wall;
    if (!(fast->cpu - fast->wall > CLOCK_ERROR))
        return 0;
    if (!(cores > (1 + LEAST_PARALLELISM) * fmax(slow->cpu / running, 1)) ||
        machine_was_busy(draft->slow))
        return 0;
    return fmax(running - slow->cpu / cores, 0);
}

static double find(struct finding_draft *draft)
{
    const struct evidence *slow = draft->slow;
    double idle = fmax(slow->wall_parts[WALL_WAITING] - draft->fast->wall_parts[WALL_WAITING], 0);
    double serial = lost_parallelism(draft);
    DRAFT_ADD(draft, "Wall time is", wall, UNIT_SECONDS);
    DRAFT_ADD(draft, "CPU time is", cpu, UNIT_SECONDS);
    if (serial > idle) {
        draft_say(draft, "So it keeps fewer cores busy. ");
        draft->next = "Check the runtime's -N, and whether the threads have work.";
    } else {
        draft_add_figure(draft, "It is off the CPU for", slow->wall_parts[WALL_WAITING],
                         draft->alone ? NAN : draft->fast->wall_parts[WALL_WAITING], UNIT_SECONDS);
        /* Without the kernel's counts, time in the queue cannot be told from sleep. */
        if (isnan(slow->figures.sleeps))
            draft_say(draft,
                      "That fits sleep, I/O, locks or child processes, and also a busy machine. ");
        draft->next = "A profile of elapsed time shows where each Haskell thread waits.";
        if (!slow->haskell)
            draft->next = "Look for sleeps, I/O and child processes that it waits for.";
    }
    if (slow->profiles[PROFILE_OF_WALL].pool)
        add_waits(draft, &slow->profiles[PROFILE_OF_WALL]);
    draft_advise_profile(draft, PROFILE_OF_WALL, NULL);
    return idle + serial;
}

const struct finder waiting_finder = {.id = "waiting", .clock = CLOCK_OF_WALL, .find = find};
