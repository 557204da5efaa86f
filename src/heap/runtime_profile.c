#include "heap/runtime_profile.h"

#include <math.h>
#include <unistd.h>

#include "ghc-perf/base/system/file.h"
#include "ghc-perf/ghc/trace/heap_samples.h"

#define USUAL_INTERVAL 0.05
#define COPYING_FLAG "--copying-gc"

static const char *const nonmoving_flags[] = {"-xn", "--nonmoving-gc", NULL};

struct runtime_profile {
    struct collector base;
    char *path;         /* The runtime writes PROGRAM.hp in its folder, and takes no other name. */
    struct strbuf text; /* That of the last measured run. */
};

bool asks_for_nonmoving(const struct strvec *flags)
{
    bool is_nonmoving = false;
    for (size_t i = 0; i < flags->count; i++)
        if (one_of(flags->items[i], nonmoving_flags) || equal(flags->items[i], COPYING_FLAG))
            is_nonmoving = !equal(flags->items[i], COPYING_FLAG);
    return is_nonmoving;
}

static void after_run(struct collector *collector, const struct spawn_outcome *outcome)
{
    struct runtime_profile *profile = (struct runtime_profile *)collector;
    strbuf_resize(&profile->text, 0);
    if (!collector->job->warming_up)
        failed(file_read(profile->path, &profile->text));
    unlink(profile->path);
}

static void finish(struct collector *collector)
{
    const struct runtime_profile *profile = (const struct runtime_profile *)collector;
    struct job *job = collector->job;
    AUTO(hp_file_deinit) struct hp_file file;
    struct error *error =
        error_at(hp_file_init(&file, strbuf_span(&profile->text)), "%s", profile->path);
    if (!error && !file.profile.censuses.count)
        error = error_new("there is no census, as the program ended before its runtime took one; "
                          "try --interval 1ms");
    if (!error)
        heap_profile_save(&file.profile, job->name, job->results);
    job_report_missing(job, error);
}

static void destroy(struct collector *collector)
{
    struct runtime_profile *profile = (struct runtime_profile *)collector;
    free(profile->path);
    strbuf_deinit(&profile->text);
}

/* The runtime refuses -hT with the non-moving collector. Flags among the arguments outrank ours. */
static void switch_to_copying(struct job *job, struct pass *pass)
{
    bool is_for_runtime = false;
    for (size_t i = 1; i < pass->launch.arguments.count; i++) {
        char **argument = &pass->launch.arguments.items[i];
        if (equal(*argument, "--") || equal(*argument, "--RTS"))
            break;
        if (equal(*argument, "+RTS") || equal(*argument, "-RTS"))
            is_for_runtime = equal(*argument, "+RTS");
        if (is_for_runtime && one_of(*argument, nonmoving_flags)) {
            free(*argument);
            *argument = xstrdup(COPYING_FLAG);
        }
    }
    strvec_add(&pass->rts_flags, COPYING_FLAG);
    const char *change = "the copying collector took the place of the non-moving one, with which "
                         "the runtime takes no census";
    job_add_context(job, KEY_DISTURBED, change);
    warner_say(job->warner, "%s", change);
}

/* The runtime's interval counts only the mutator's time, of which a short run has little. */
static double interval_of(const struct heap_plan *plan)
{
    static const double fewest_censuses = 10;
    static const double shortest = 0.005;
    if (plan->interval > 0)
        return plan->interval;
    if (plan->mutator_seconds > 0)
        return fmin(fmax(plan->mutator_seconds / fewest_censuses, shortest), USUAL_INTERVAL);
    return USUAL_INTERVAL;
}

struct error *runtime_profile_add_to_pass(struct job *job, struct pass *pass,
                                          const struct heap_plan *plan, const char *reason)
{
    static const struct collector_type type = {
        .size = sizeof(struct runtime_profile),
        .after_run = after_run,
        .finish = finish,
        .destroy = destroy,
    };
    TRY(error_at(rts_check_takes_flags(&job->target),
                 "%s%sthe runtime cannot be asked for censuses", or_empty(reason),
                 reason ? ", and " : ""));
    struct runtime_profile *profile = pass_add_collector(pass, &type, job);
    const char *program =
        job->target.wrapped ? job->target.name : path_base(pass->launch.arguments.items[0]);
    AUTO_FREE char *name = xasprintf("%s.hp", program);
    profile->path = launch_resolve(&pass->launch, name);
    if (path_exists(profile->path))
        return error_new(
            "the runtime would overwrite %s with its own censuses; move that file away",
            profile->path);
    strvec_add(&pass->rts_flags, "-hT");
    strvec_adopt(&pass->rts_flags, xasprintf("-i%f", interval_of(plan)));
    job_add_context(job, KEY_SAMPLED, "intervals, for the runtime's own heap censuses (+RTS -hT)");
    if (reason) {
        job_note(job, KEY_UNAVAILABLE, "heap paths: %s", reason);
        warner_say(job->warner,
                   "the censuses are the runtime's own (+RTS -hT), and have no paths: %s", reason);
    }
    AUTO_STRVEC(flags);
    struct rts_request request = job_rts_request(job);
    rts_user_flags(&flags, &job->target, &request);
    if (asks_for_nonmoving(&flags))
        switch_to_copying(job, pass);
    return NULL;
}
