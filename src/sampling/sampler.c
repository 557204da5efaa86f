#include "ghc-perf/sampling/sampler.h"

#include "ghc-perf/counters/plan.h"
#include "ghc-perf/ghc/stg/layout.h"
#include "ghc-perf/linux/ptrace_access.h"
#include "ghc-perf/results/context.h"

enum {
    LARGEST_STACK = 60000,
    /* The runtime needs under 4 KiB, and no copy gets past Haskell code. */
    HASKELL_STACK = 8192,
    OTHER_STACK = 16384,
};

#if defined(__x86_64__)
#define WALKS_HASKELL_STACKS true
#else
#define WALKS_HASKELL_STACKS false
#endif

#define FIELD(name) offsetof(struct sampling_plan, name)

const struct option_spec sampling_options[] = {
    {"haskell-stacks", 0, NULL, option_flag, FIELD(haskell_stacks),
     "name Haskell callers too, by ptrace (x86-64)"},
    {"stg-frames", 0, NULL, option_flag, FIELD(stg_frames),
     "the same, keeping update, catch and other stg_ frames"},
    {"assume-ghc", 0, "VERSION", option_text, FIELD(assumed_ghc),
     "read Haskell stacks as that GHC lays them out"},
    {"frequency", 'F', "HZ", option_positive, FIELD(frequency),
     "samples a second (default 997; by ptrace, 250)"},
    {"on", 0, "EVENT", option_text, FIELD(event), "sample where EVENT happens, and not CPU time"},
    {"stack-size", 0, "BYTES", option_positive, FIELD(stack_size),
     "how much of the stack each sample copies"},
    {"debuginfod", 0, NULL, option_flag, FIELD(may_download),
     "fetch debug files from the servers in DEBUGINFOD_URLS"},
    {0},
};

static struct error *complete_plan(struct sampling_plan *plan, const struct target *target)
{
    if (plan->stack_size > LARGEST_STACK)
        return error_new("--stack-size: the most is %d", LARGEST_STACK);
    plan->stack_size = plan->stack_size                 ? (plan->stack_size + 7) & ~7U
                       : target->kind == TARGET_HASKELL ? HASKELL_STACK
                                                        : OTHER_STACK;
    plan->haskell_stacks = plan->haskell_stacks || plan->stg_frames || plan->assumed_ghc;
    if (plan->haskell_stacks && !WALKS_HASKELL_STACKS)
        return error_new("--haskell-stacks works on x86-64 only; without it you get native stacks "
                         "and Haskell leaves");
    if (plan->haskell_stacks && plan->event)
        return error_new("--haskell-stacks samples CPU time, so it cannot go with --on");
    if (plan->assumed_ghc && !stg_layout_of(plan->assumed_ghc, false).header)
        return error_new("--assume-ghc: no layout is known for '%s'; give a version such as 9.14",
                         plan->assumed_ghc);
    return NULL;
}

static struct error *check_tracing(const struct target *target)
{
    struct ptrace_refusal refusal = ptrace_try();
    if (refusal.cause)
        return error_new("ptrace is refused: %s; try: %s", refusal.cause, refusal.cure);
    return target->privileged
               ? error_new(
                     "%s would lose its set-ID rights under ptrace; profile a copy without them",
                     target->name)
               : NULL;
}

/* Why perf_event cannot sample CPU time, for the caller to free; or NULL. */
static char *perf_obstacle(void)
{
    AUTO(counter_deinit) struct counter clock = {0};
    return !failed(counter_init(&clock, "cpu-clock")) && clock.event.absence
               ? xstrdup(clock.event.absence)
               : NULL;
}

static struct error *choose(struct sampling_plan plan, const struct target *target,
                            const struct warner *warner, struct sampler **sampler)
{
    TRY(complete_plan(&plan, target));
    if (plan.haskell_stacks) {
        TRY(error_at(check_tracing(target), "--haskell-stacks"));
        return trace_sampler_create(&plan, warner, sampler);
    }
    plan.haskell_stacks = plan.for_explain && WALKS_HASKELL_STACKS &&
                          stg_layout_of(target->binary.version, false).header &&
                          !failed(check_tracing(target));
    if (plan.haskell_stacks)
        return trace_sampler_create(&plan, warner, sampler);
    AUTO_FREE char *obstacle = plan.event ? NULL : perf_obstacle();
    if (!obstacle)
        return perf_sampler_create(&plan, warner, sampler);
    TRY(error_at(check_tracing(target), "cannot sample by perf_event (%s)", obstacle));
    warner_say(warner, "sampling by ptrace instead of perf_event: %s", obstacle);
    return trace_sampler_create(&plan, warner, sampler);
}

struct error *sampler_create(const struct sampling_plan *plan, const struct target *target,
                             const struct warner *warner, struct sampler **sampler)
{
    AUTO(sampler_release) struct sampler *chosen = NULL;
    TRY(choose(*plan, target, warner, &chosen));
    *sampler = TAKE(chosen);
    return NULL;
}

void sampler_release(struct sampler **sampler)
{
    if (!*sampler)
        return;
    (*sampler)->ops->destroy(*sampler);
    free((*sampler)->method);
    free(TAKE(*sampler));
}

void sampler_describe(const struct sampler *sampler, const char *benchmark, struct results *results)
{
    results_add_context(results, benchmark, KEY_SAMPLED, sampler->method);
    results_add_context(results, benchmark, KEY_PROFILE_EVENT, sampler->event);
}
