#include "analysis/explain/stack_costs.h"

#include "ghc-perf/analysis/own_code.h"
#include "ghc-perf/ghc/names/purpose.h"

/* A profile, with what is known about each of its frames. */
struct reading {
    const struct profile *profile;
    bool by_origin;
    bool *owned;
    enum purpose *purposes;
};

static struct reading reading_of(const struct pool_profile *profiled, bool by_origin)
{
    const struct profile *profile = &profiled->profile;
    struct reading reading = {
        .profile = profile,
        .by_origin = by_origin,
        .owned = own_frames_of(profile, profiled->pool, &(struct strvec){0}),
        .purposes = xcalloc(profile->frames.count, sizeof *reading.purposes),
    };
    for (uint32_t frame = 0; frame < profile->frames.count; frame++)
        reading.purposes[frame] = purpose_of(profile_frame(profile, frame));
    return reading;
}

static void reading_deinit(struct reading *reading)
{
    free(reading->owned);
    free(reading->purposes);
}

static char *name_of(const struct reading *reading, uint32_t frame)
{
    return frame_text_across_builds(profile_frame(reading->profile, frame), reading->by_origin);
}

static bool has_purpose(const struct reading *reading, struct stack stack, enum purpose purpose)
{
    for (size_t depth = 0; depth < stack.depth; depth++)
        if (reading->purposes[stack.frames[depth]] == purpose)
            return true;
    return false;
}

static bool has_haskell_caller(const struct reading *reading, struct stack stack)
{
    for (size_t depth = 0; depth < stack.depth; depth++)
        if (profile_frame(reading->profile, stack.frames[depth])->kind == FRAME_HASKELL)
            return true;
    return false;
}

/*
 * Returns the list function at work in STACK, or NOT_INTERNED. The comparisons that such a function
 * calls count as its work. A function further out does not count, as it only demands a lazy result.
 */
static uint32_t list_function_at_work(const struct reading *reading, struct stack stack)
{
    for (size_t depth = stack.depth; depth-- > 0;) {
        uint32_t id = stack.frames[depth];
        const struct frame *frame = profile_frame(reading->profile, id);
        enum purpose purpose = reading->purposes[id];
        if (purpose == PURPOSE_LISTS)
            return id;
        if (frame->kind == FRAME_HASKELL && purpose != PURPOSE_METHOD)
            break;
    }
    return NOT_INTERNED;
}

static bool is_unknown_call(const struct reading *reading, struct stack stack)
{
    for (size_t depth = stack.depth; depth-- > 0;) {
        enum purpose purpose = reading->purposes[stack.frames[depth]];
        if (purpose != PURPOSE_EVALUATION)
            return purpose == PURPOSE_UNKNOWN_CALL || purpose == PURPOSE_METHOD;
    }
    return false;
}

static enum cost cost_in_collector(const struct reading *reading, struct stack stack)
{
    if (has_purpose(reading, stack, PURPOSE_FORCED_GC))
        return COST_GC_FORCED;
    if (!has_haskell_caller(reading, stack) && has_purpose(reading, stack, PURPOSE_COLLECTOR) &&
        !has_purpose(reading, stack, PURPOSE_EXIT) && reading->profile->has_quality[QUALITY_WALKED])
        return COST_GC_UNPROMPTED;
    if (has_purpose(reading, stack, PURPOSE_STACK))
        return COST_STACK;
    /* Any program's young data is reached through the mutable lists, so copying it is no sign. */
    bool only_visits = has_purpose(reading, stack, PURPOSE_MUTABLE_LIST) &&
                       !has_purpose(reading, stack, PURPOSE_COPYING);
    if (only_visits || has_purpose(reading, stack, PURPOSE_MUTABLE_ARRAY))
        return COST_GC_MUTABLE;
    return COST_GC;
}

static enum cost cost_in_mutator(const struct reading *reading, struct stack stack)
{
    if (list_function_at_work(reading, stack) != NOT_INTERNED)
        return COST_LISTS;
    if (has_purpose(reading, stack, PURPOSE_STACK))
        return COST_STACK;
    if (has_purpose(reading, stack, PURPOSE_LOCK))
        return COST_THREADS;
    return is_unknown_call(reading, stack) ? COST_DICTIONARIES : COST_MUTATOR;
}

static enum cost cost_of(const struct reading *reading, struct stack stack, enum activity activity)
{
    bool in_kernel = profile_frame(reading->profile, stack_leaf(stack))->kind == FRAME_KERNEL;
    switch (activity) {
    case ACTIVITY_GC:
        return cost_in_collector(reading, stack);
    case ACTIVITY_RUNTIME:
        return COST_GC;
    case ACTIVITY_GC_WAIT:
        return COST_GC_WAIT;
    case ACTIVITY_SANITY:
        return COST_SANITY;
    case ACTIVITY_PROFILING:
        return COST_PROFILING;
    case ACTIVITY_SCHEDULER:
    case ACTIVITY_STM:
    case ACTIVITY_ALLOCATION:
        if (has_purpose(reading, stack, PURPOSE_GC_SYNC))
            return COST_GC_WAIT;
        if (has_purpose(reading, stack, PURPOSE_STACK))
            return COST_STACK;
        return activity == ACTIVITY_ALLOCATION ? COST_ALLOCATOR : COST_THREADS;
    case ACTIVITY_MUTATOR:
        return in_kernel ? COST_KERNEL : cost_in_mutator(reading, stack);
    case ACTIVITY_FOREIGN:
        return in_kernel ? COST_KERNEL : COST_FOREIGN;
    case ACTIVITY_KERNEL:
        return COST_KERNEL;
    case ACTIVITY_UNKNOWN:
        return in_kernel ? COST_KERNEL : COST_UNKNOWN;
    default:
        return in_kernel ? COST_KERNEL : COST_MUTATOR;
    }
}

/* Charges the time to the nearest caller of the LEAF that is another Haskell function. */
static void add_call(struct tally *calls, const struct reading *reading, struct stack stack,
                     const char *leaf, double seconds)
{
    for (size_t depth = stack.depth - 1; depth-- > 0;) {
        if (!profile_frame(reading->profile, stack.frames[depth])->module)
            continue;
        AUTO_FREE char *caller = name_of(reading, stack.frames[depth]);
        if (equal(caller, leaf))
            continue;
        AUTO_FREE char *key = xasprintf("%s\n%s", leaf, caller);
        tally_add(calls, span_of(key), seconds);
        return;
    }
}

static void charge_owner(struct tally *owners, const struct reading *reading, struct stack stack,
                         double weight)
{
    uint32_t owner = nearest_own_frame(reading->profile, stack, reading->owned);
    if (owner == NOT_INTERNED)
        return;
    AUTO_FREE char *name = name_of(reading, owner);
    tally_add(owners, span_of(name), weight);
}

static void add_list_function(struct tally *functions, const struct reading *reading,
                              struct stack stack, double seconds)
{
    uint32_t function = list_function_at_work(reading, stack);
    const char *known_as = list_function_name(profile_frame(reading->profile, function));
    AUTO_FREE char *name = known_as ? xstrdup(known_as) : name_of(reading, function);
    tally_add(functions, span_of(name), seconds);
}

static bool lacks_name_in_binary(const struct frame *frame)
{
    return frame_is_local(frame) && frame->origin.kind == ORIGIN_UNKNOWN;
}

void split_by_profile(struct evidence *evidence)
{
    AUTO(reading_deinit)
    struct reading reading = reading_of(&evidence->profiles[PROFILE_OF_CPU], evidence->by_origin);
    const struct profile *profile = reading.profile;
    for (size_t i = 0; i < profile_stack_count(profile); i++) {
        struct stack stack = profile_stack(profile, i);
        double seconds = stack.weight * evidence->profile_scale;
        enum activity activity = profile->has_activities ? stack.activity : ACTIVITY_FOREIGN;
        enum cost cost = cost_of(&reading, stack, activity);
        /* A program in another language has no activities in its profile to agree with. */
        if (!profile->has_activities && cost == COST_KERNEL)
            activity = ACTIVITY_KERNEL;
        evidence->activities[activity] += seconds;
        evidence->costs[cost] += seconds;
        charge_owner(&evidence->owners[cost], &reading, stack, seconds);
        uint32_t owner = nearest_own_frame(profile, stack, reading.owned);
        if (owner != NOT_INTERNED && lacks_name_in_binary(profile_frame(profile, owner)))
            evidence->unnamed += seconds;
        if (cost == COST_LISTS)
            add_list_function(&evidence->list_functions, &reading, stack, seconds);

        AUTO_FREE char *leaf = name_of(&reading, stack_leaf(stack));
        tally_add(&evidence->functions, span_of(leaf), seconds);
        if (cost != COST_KERNEL && (activity == ACTIVITY_MUTATOR || activity == ACTIVITY_STM))
            tally_add(&evidence->haskell_functions, span_of(leaf), seconds);
        else if (cost == COST_FOREIGN)
            tally_add(&evidence->foreign_functions, span_of(leaf), seconds);
        add_call(&evidence->calls, &reading, stack, leaf, seconds);
    }
}

void charge_to_owners(struct tally *owners, const struct pool_profile *profiled,
                      bool (*test)(const struct profile *, struct stack))
{
    const struct profile *profile = &profiled->profile;
    AUTO(reading_deinit) struct reading reading = reading_of(profiled, true);
    for (size_t i = 0; i < profile_stack_count(profile); i++) {
        struct stack stack = profile_stack(profile, i);
        if (!test || test(profile, stack))
            charge_owner(owners, &reading, stack, stack.weight);
    }
}

bool waits_for_the_world(const struct profile *profile, struct stack stack)
{
    return stack.activity == ACTIVITY_ON_DELAY || stack.activity == ACTIVITY_ON_IO ||
           stack.activity == ACTIVITY_ON_FOREIGN;
}
