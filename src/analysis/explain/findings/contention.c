/* Threads get in each other's way: at an MVar, in STM, or at a thunk that both evaluate. */
#include "analysis/explain/advice.h"
#include "analysis/explain/stack_costs.h"
#include "ghc-perf/stats/describe.h"

/* Threads that sleep this often in a second of CPU time are handing something back and forth. */
#define MANY_SLEEPS 3000
/* A program that keeps fewer cores busy than this waits for something else than its threads. */
#define LEAST_BUSY_CORES 0.4
/* The scheduler, locks and STM must take this share of the CPU time. */
#define LEAST_SHARE 0.25
/* With more capabilities, the same work must cost the mutator this many times as much. */
#define LEAST_SLOWDOWN 1.5
/* Unless threads repeat work, allocation varies by less than this fraction and these bytes. */
#define STEADY_ALLOCATION 0.01
#define STEADY_BYTES 1e5
/* Threads that take turns wait for anything else for less than this share of their time. */
#define MOST_OUTER_WAITS 0.01

static bool is_held_up(const struct profile *profile, struct stack stack)
{
    return stack.activity == ACTIVITY_ON_MVAR || stack.activity == ACTIVITY_ON_STM ||
           stack.activity == ACTIVITY_ON_OTHER;
}

static bool is_at_work(const struct profile *profile, struct stack stack)
{
    return stack.activity <= ACTIVITY_READY;
}

/* Returns how many threads are blocked, on average, in functions in which others work. */
static double threads_held_up(const struct evidence *side, struct tally *owners)
{
    const struct pool_profile *wall = &side->profiles[PROFILE_OF_WALL];
    if (!wall->pool)
        return NAN;
    AUTO(tally_deinit) struct tally blocked = {0};
    AUTO(tally_deinit) struct tally working = {0};
    charge_to_owners(&blocked, wall, is_held_up);
    charge_to_owners(&working, wall, is_at_work);
    for (uint32_t i = 0; i < blocked.weights.count; i++)
        if (tally_get(&working, interner_text(&blocked.names, i)) > tally_sum(&working) / 4)
            tally_add(owners, interner_span(&blocked.names, i), blocked.weights.items[i]);
    return tally_sum(owners) / pool_sum(wall->pool, METRIC_WALL);
}

/* Each collection puts every capability to sleep a few times, which is no contention. */
static double sleeps_per_second(const struct figures *figures)
{
    return (figures->sleeps - 4 * figures->collections * figures->capabilities) / figures->cpu;
}

/* Returns the threads' share of time in waits for a clock, I/O or C; or NaN without a profile. */
static double share_of_outer_waits(const struct evidence *side)
{
    const struct profile *profile = &side->profiles[PROFILE_OF_WALL].profile;
    double waits = 0;
    for (size_t i = 0; i < profile_stack_count(profile); i++)
        if (waits_for_the_world(profile, profile_stack(profile, i)))
            waits += profile_stack(profile, i).weight;
    return waits / profile_total_weight(profile);
}

static bool allocation_varies(const struct pool *pool)
{
    const struct column *bytes = pool_column(pool, METRIC_ALLOCATED);
    if (!bytes)
        return false;
    struct description runs = stats_describe(bytes->values.items, bytes->values.count);
    return runs.max > (1 + STEADY_ALLOCATION) * runs.min + STEADY_BYTES;
}

/* Nothing in a profile shows that a transaction ran twice, but less allocation on one core does. */
static double suspect_repeated_work(struct finding_draft *draft)
{
    if (!draft->slow->takes_rts_flags || !allocation_varies(draft->slow->pool))
        return DOES_NOT_APPLY;
    draft_say(draft,
              "Its allocation varies from run to run. That fits threads that repeat work, as "
              "when STM runs a transaction again, or two evaluate one thunk. ");
    draft_add_owners(draft, "They work under", MUTATOR_COSTS);
    draft->cure = (struct cure){.flags = "-N1", .metric = METRIC_ALLOCATED};
    draft->needs_proof = true;
    return 0;
}

static double find(struct finding_draft *draft)
{
    const struct figures *slow = &draft->slow->figures;
    const struct figures *fast = &draft->fast->figures;
    if (!(slow->capabilities > 1))
        return DOES_NOT_APPLY;
    draft->next = "Hold the lock for less long, or take it less often. Give each thread its own "
                  "MVar or TVar and combine them at the end, or use atomicModifyIORef'.";
    draft_advise_profile(draft, PROFILE_OF_WALL, NULL);
    AUTO(tally_deinit) struct tally owners = {0};
    double held_up = threads_held_up(draft->slow, &owners);
    double busy_cores = slow->cpu / (slow->wall - draft->slow->wall_parts[WALL_QUEUED]);
    if (busy_cores < LEAST_BUSY_CORES)
        return DOES_NOT_APPLY;
    bool takes_turns = held_up > 1.5 && busy_cores < 0.75 * slow->capabilities;
    bool has_many_sleeps = sleeps_per_second(slow) > MANY_SLEEPS;
    bool sleeps_often = has_many_sleeps && !(held_up < 0.5);
    double outer_waits = share_of_outer_waits(draft->slow);
    /* A thread that has been woken no longer shows as blocked, however long the waking takes. */
    bool hands_over = has_many_sleeps && outer_waits < MOST_OUTER_WAITS;
    /* The managers of timers and I/O make the allocation vary too, if they are kept busy. */
    bool has_busy_managers = has_many_sleeps && outer_waits >= MOST_OUTER_WAITS;
    bool starts_again = allocation_varies(draft->slow->pool) && !has_busy_managers;
    /* STM and locks are costly even for one thread, so some thread must wait or start again. */
    bool interferes = held_up > 0.5 || hands_over || starts_again;
    bool schedules = interferes && draft->slow->costs[COST_THREADS] > LEAST_SHARE * slow->cpu;
    bool same_work = !draft->explanation->other_arguments && slow->allocated < 4 * fast->allocated;
    bool scales_badly = same_work && !(fast->capabilities >= slow->capabilities) &&
                        slow->mutator > LEAST_SLOWDOWN * fast->mutator && slow->wall > fast->wall;
    if (!takes_turns && !sleeps_often && !schedules && !scales_badly)
        return suspect_repeated_work(draft);

    draft_say(draft, "It keeps %.1f of its %.0f capabilities busy. ", busy_cores,
              slow->capabilities);
    if (held_up > 0.5) {
        draft_say(draft, "On average %.1f threads are blocked in code that others run. ", held_up);
        draft_add_names(draft, "They are blocked under", &owners, tally_sum(&owners));
    }
    if (sleeps_often || hands_over)
        DRAFT_ADD(draft, "Its threads' sleeps number", sleeps, UNIT_COUNT);
    if (schedules) {
        draft_add_costs(draft, "The scheduler, locks and STM take", COST(THREADS));
        draft_add_owners(draft, "They are used under", COST(THREADS));
    }
    if (scales_badly) {
        DRAFT_ADD(draft, "With more capabilities, the mutator takes", mutator, UNIT_SECONDS);
        if (!takes_turns && !sleeps_often && !schedules)
            draft_say(draft, "That fits threads that contend for an MVar, a TVar or a thunk, and "
                             "also more capabilities than free cores. ");
    }
    draft->cure = (struct cure){.flags = "-N1", .metric = METRIC_WALL};
    draft->leads = takes_turns || sleeps_often;
    double seconds = take_all(draft, COST(THREADS) | (sleeps_often ? COST(KERNEL) : 0));
    return seconds + (scales_badly ? take_all(draft, MUTATOR_COSTS) : 0);
}

const struct finder contention_finder = {.id = "contention", .is_specific = true, .find = find};
