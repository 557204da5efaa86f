#include "run/prepare.h"

#include "ghc-perf/base/system/signals.h"

static struct error *start(struct pass *pass, const struct job *job)
{
    AUTO_STRVEC(words);
    TRY(plan_words(job->plan, job->plan->prepare, job->warner, &words));
    TRY(launch_init_program(&pass->launch, &job->base, words.items));
    return spawner_start(&pass->spawner, &pass->launch);
}

static struct error *run_command(struct pass *pass, const struct plan *plan)
{
    struct input no_input = {.kind = INPUT_FILE, .path = "/dev/null"};
    struct pass_request request = {
        .input = &no_input, .output = {.stdout_is_taken = plan->stdout_is_taken}, .most_runs = 1};
    struct pass_result result;
    TRY(error_at(pass_run(pass, request, &result), "--prepare"));
    AUTO_FREE char *failure = outcome_describe_failure(spawner_last_outcome(&pass->spawner), 0);
    if (failure && !signals_received())
        return error_new("--prepare '%s' failed: %s", plan->prepare, failure);
    return NULL;
}

struct error *preparation_init(struct preparation *preparation, struct job *job)
{
    *preparation = (struct preparation){0};
    if (!job->plan->prepare)
        return NULL;
    struct pass *pass = xcalloc(1, sizeof *pass);
    struct error *error = error_at(start(pass, job), "--prepare");
    if (!error)
        error = run_command(pass, job->plan);
    if (error) {
        pass_destroy(pass);
        return error;
    }
    *preparation = (struct preparation){.pass = pass, .is_fresh = true};
    return NULL;
}

void preparation_deinit(struct preparation *preparation)
{
    pass_destroy(TAKE(preparation->pass));
}

/*
 * The way of asking for RTS figures was chosen for the program as it was at the start, so another
 * kind of program is an error. A rebuilt program of the same kind only earns a warning.
 */
static struct error *check_program(struct job *job)
{
    AUTO(target_deinit) struct target now;
    launch_inspect(&job->passes.items[0]->launch, &now);
    if (now.kind != job->target.kind || now.binary.mode != job->target.binary.mode)
        return error_new(
            "--prepare replaced %s with another kind of program; measure each by itself",
            job->name);
    if (now.size != job->target.size && job_note(job, KEY_DISTURBED, DISTURBED_BY_CHANGE))
        warner_say(job->warner,
                   "--prepare changed %s between runs, so they are not all of one program",
                   job->name);
    return NULL;
}

struct error *preparation_run(struct preparation *preparation, struct job *job)
{
    bool is_needed = preparation->pass && !preparation->is_fresh;
    preparation->is_fresh = false;
    if (!is_needed)
        return NULL;
    TRY(run_command(preparation->pass, job->plan));
    return check_program(job);
}
