/* Reads the options of a heap profile, and chooses between our censuses and the runtime's. */
#include "ghc-perf/heap/profiling.h"

#include "heap/runtime_profile.h"
#include "heap/watcher.h"

#define FIELD(name) offsetof(struct heap_plan, name)

const struct option_spec heap_options[] = {
    {"interval", 0, "SECONDS", option_seconds, FIELD(interval),
     "take a census this often, whatever it costs"},
    {"by-runtime", 0, NULL, option_flag, FIELD(by_runtime),
     "have the runtime take the censuses (+RTS -hT), which gives no paths"},
    {"assume-ghc", 0, "VERSION", option_text, FIELD(assumed_ghc),
     "read the heap as that GHC lays it out"},
    {0},
};

/* Fails, with the cause, unless we can walk the heap of TARGET when it has these RTS FLAGS. */
static struct error *check_walk(const struct target *target, const struct strvec *flags)
{
    const char *generations = "-G2";
    bool sweeps = false;
    for (size_t i = 0; i < flags->count; i++) {
        generations = starts_with(flags->items[i], "-G") ? flags->items[i] : generations;
        sweeps = sweeps || equal(flags->items[i], "-w");
    }
    if (ghc_way_has(target->binary.way, "p"))
        return error_new("%s was built with -prof, which changes its heap", target->name);
    if (asks_for_nonmoving(flags))
        return error_new("the heap of the non-moving collector cannot be walked");
    if (equal(generations, "-G1") || sweeps)
        return error_new("the heap cannot be walked under +RTS %s", sweeps ? "-w" : generations);
    return NULL;
}

/* This collector only owns the watcher. The sampling collector drives it. */
struct heap_owner {
    struct collector base;
    struct watcher *watcher;
};

static struct error *setup(const struct collector_type *type, struct job *job, struct pass *pass)
{
    const struct heap_plan *plan = job->extra_data;
    if (job->target.kind == TARGET_NATIVE)
        return error_new("%s was not built by GHC, so it has no Haskell heap", job->target.name);
    if (job->target.kind != TARGET_HASKELL)
        return error_new("%s is a script or starts other programs, and whose heap is meant cannot "
                         "be told; give the Haskell program itself, or use --cabal or -p",
                         job->target.name);
    if (plan->by_runtime)
        return runtime_profile_add_to_pass(job, pass, plan, NULL);
    AUTO_STRVEC(flags);
    struct rts_request request = job_rts_request(job);
    rts_user_flags(&flags, &job->target, &request);
    struct sampling_plan sampling = {.assumed_ghc = plan->assumed_ghc};
    struct error *obstacle = check_walk(&job->target, &flags);
    if (!obstacle)
        obstacle = sampler_check_watching(&job->target, plan->assumed_ghc, &sampling.watch_method);
    if (obstacle) {
        struct error *error = runtime_profile_add_to_pass(job, pass, plan, obstacle->message);
        error_destroy(obstacle);
        return error;
    }
    pass->welcomes_gc_trace = true;
    struct heap_owner *owner = pass_add_collector(pass, type, job);
    owner->watcher = heap_watcher_create(plan);
    sampling.watcher = owner->watcher;
    return sampling_add_to_pass(job, pass, sampling);
}

static void destroy(struct collector *collector)
{
    free(((struct heap_owner *)collector)->watcher);
}

const struct collector_type heap_collector = {
    .size = sizeof(struct heap_owner),
    .setup = setup,
    .destroy = destroy,
};

struct error *heap_profile_attached(struct attachment attachment, const struct heap_plan *plan,
                                    struct results *results)
{
    if (plan->by_runtime)
        return error_new("the runtime takes censuses only if it is asked to as it starts, so "
                         "--by-runtime cannot go with -p");
    AUTO_FREE struct watcher *watcher = heap_watcher_create(plan);
    struct sampling_plan sampling = {.assumed_ghc = plan->assumed_ghc, .watcher = watcher};
    attachment.sampling = &sampling;
    return profile_attached(&attachment, results);
}
