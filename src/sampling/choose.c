/* Reads the options of sampling, and chooses the sampler that suits them and the machine. */
#include "ghc-perf/counters/plan.h"
#include "ghc-perf/ghc/stg/layout.h"
#include "ghc-perf/linux/arch.h"
#include "ghc-perf/linux/ptrace_access.h"
#include "sampling/samplers.h"

/* How many bytes of the native stack a sample copies. */
enum {
    LARGEST_STACK = 60000,
    /* The runtime needs under 4 KiB, and unwinding stops at Haskell code anyway. */
    HASKELL_STACK = 8192,
    OTHER_STACK = 16384,
    STACK_ALIGNMENT = 8, /* perf_event takes only multiples of this. */
};

#define FIELD(name) offsetof(struct sampling_plan, name)

const struct option_spec sampling_options[] = {
    {"haskell-stacks", 0, NULL, option_flag, FIELD(haskell_stacks),
     "name Haskell callers too, by ptrace (x86-64)"},
    {"stg-frames", 0, NULL, option_flag, FIELD(stg_frames),
     "like --haskell-stacks, but keep update, catch and other stg_ frames"},
    {"assume-ghc", 0, "VERSION", option_text, FIELD(assumed_ghc),
     "read Haskell stacks as that GHC lays them out"},
    {"frequency", 'F', "HZ", option_positive, FIELD(frequency),
     "samples a second (default 997; by ptrace, 250)"},
    {"on", 0, "EVENT", option_text, FIELD(event),
     "sample where EVENT happens, and not CPU time; with 'wall', where Haskell threads run or "
     "wait; with 'allocation', where they allocate"},
    {"stack-size", 0, "BYTES", option_positive, FIELD(stack_size),
     "how much of the stack each sample copies"},
    {"debuginfod", 0, NULL, option_flag, FIELD(may_download),
     "fetch debug files from the servers in DEBUGINFOD_URLS"},
    {0},
};

static struct error *check_tracing(const struct target *target)
{
    struct ptrace_refusal refusal = ptrace_try();
    if (refusal.cause)
        return error_new("ptrace is refused: %s; try: %s", refusal.cause, refusal.cure);
    if (target->privileged)
        return error_new(
            "%s would lose its set-ID rights under ptrace; profile a copy without them",
            target->name);
    return NULL;
}

static struct error *check_layout(const struct target *target, const char *assumed_ghc)
{
    const char *version = target->binary.version;
    if (!arch_walks_haskell_stacks)
        return error_new("Haskell threads can be read on x86-64 only");
    if (target->kind == TARGET_NATIVE)
        return error_new("it samples Haskell threads, and %s was not built by GHC", target->name);
    if (target->kind == TARGET_HASKELL && !assumed_ghc && !stg_layout_of(version, false).header)
        return error_new("the layout of threads in GHC %s is not known; if it is that of an older "
                         "GHC, name that with --assume-ghc",
                         version ? version : "of an unknown version");
    return NULL;
}

struct error *sampler_check_watching(const struct target *target, const char *assumed_ghc,
                                     enum watch_method *method)
{
    TRY(check_layout(target, assumed_ghc));
    TRY(check_tracing(target));
    *method = watch_method_try();
    return *method ? NULL : error_new("hardware watchpoints do not work on this machine");
}

/* Checks the plan, and fills in what follows from it and from the target. */
static struct error *complete_plan(struct sampling_plan *plan, const struct target *target)
{
    if (plan->stack_size > LARGEST_STACK)
        return error_new("--stack-size: the most is %d", LARGEST_STACK);
    if (!plan->stack_size)
        plan->stack_size = target->kind == TARGET_HASKELL ? HASKELL_STACK : OTHER_STACK;
    plan->stack_size = (plan->stack_size + STACK_ALIGNMENT - 1) / STACK_ALIGNMENT * STACK_ALIGNMENT;
    /* explain does not time these runs, so even by ptrace it can afford the full rate. */
    if (plan->for_explain && !plan->frequency)
        plan->frequency = USUAL_FREQUENCY;
    plan->on_wall = equal_or_null(plan->event, WALL_EVENT);
    if (plan->on_wall)
        TRY(error_at(check_layout(target, plan->assumed_ghc), "--on " WALL_EVENT));
    plan->on_allocation = equal_or_null(plan->event, ALLOCATION_EVENT);
    if (plan->on_allocation)
        TRY(error_at(sampler_check_watching(target, plan->assumed_ghc, &plan->watch_method),
                     "--on " ALLOCATION_EVENT));
    if (plan->watcher && !plan->watch_method)
        TRY(sampler_check_watching(target, plan->assumed_ghc, &plan->watch_method));
    bool needs_tracer = plan->on_wall || plan->on_allocation || plan->watcher;
    if (needs_tracer)
        plan->event = NULL;
    if (plan->stg_frames || plan->assumed_ghc || needs_tracer)
        plan->haskell_stacks = true;
    if (plan->haskell_stacks && !arch_walks_haskell_stacks)
        return error_new("--haskell-stacks works on x86-64 only; without it you get native stacks "
                         "and Haskell leaves");
    if (plan->haskell_stacks && plan->event)
        return error_new("--haskell-stacks samples CPU time, so it cannot go with --on");
    if (plan->assumed_ghc && !stg_layout_of(plan->assumed_ghc, false).header)
        return error_new("--assume-ghc: no layout is known for '%s'; give a version such as 9.14",
                         plan->assumed_ghc);
    return NULL;
}

static bool can_walk_haskell_stacks(const struct target *target)
{
    return arch_walks_haskell_stacks && stg_layout_of(target->binary.version, false).header &&
           !failed(check_tracing(target));
}

/* Says why perf_event cannot sample CPU time, in a text that the caller frees. NULL if it can. */
static char *perf_obstacle(void)
{
    AUTO(counter_deinit) struct counter clock = {0};
    if (failed(counter_init(&clock, "cpu-clock")) || !clock.event.absence)
        return NULL;
    return xstrdup(clock.event.absence);
}

struct error *sampler_create(const struct sampling_plan *requested, const struct target *target,
                             const struct warner *warner, struct sampler **sampler)
{
    struct sampling_plan plan = *requested;
    TRY(complete_plan(&plan, target));
    if (plan.haskell_stacks)
        TRY(error_at(check_tracing(target),
                     plan.on_wall ? "--on " WALL_EVENT : "--haskell-stacks"));
    else if ((plan.for_explain || plan.prefers_haskell_stacks) && !plan.event)
        plan.haskell_stacks = can_walk_haskell_stacks(target);
    if (plan.haskell_stacks)
        return trace_sampler_create(&plan, warner, sampler);

    /* ptrace can stand in for perf_event only on CPU time. */
    AUTO_FREE char *obstacle = plan.event ? NULL : perf_obstacle();
    if (!obstacle)
        return perf_sampler_create(&plan, warner, sampler);
    TRY(error_at(check_tracing(target), "cannot sample by perf_event (%s)", obstacle));
    warner_say(warner, "sampling by ptrace instead of perf_event: %s", obstacle);
    return trace_sampler_create(&plan, warner, sampler);
}
