#include "ghc-perf/analysis/tune/experiment.h"

#include <fcntl.h>
#include <limits.h>
#include <math.h>

#include "analysis/tune/observer.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/signals.h"
#include "ghc-perf/ghc/binary/target.h"
#include "ghc-perf/ghc/rts/route.h"
#include "ghc-perf/run/compile.h"

/*
 * Getting flags into a program takes a little time, which the variant without any must spend too.
 * Every runtime accepts this flag, and only those of Windows act on it.
 */
#define FLAG_WITHOUT_EFFECT "--install-seh-handlers=yes"
/* A plan takes a timeout of 0 for none. */
#define SHORTEST_TIMEOUT 1e-3

struct error *experiment_init(struct experiment *experiment, const struct runner_setup *setup)
{
    *experiment = (struct experiment){.setup = *setup, .plan = *setup->plan};
    strvec_extend(&experiment->words, setup->words);
    if (setup->base)
        launch_init_copy(&experiment->base, setup->base);
    else
        launch_init(&experiment->base, NULL);
    AUTO_FREE char *description = NULL;
    struct error *error = compile_program(&experiment->words, &experiment->base, setup->plan,
                                          setup->compiling, &description);
    if (!error)
        error = scratch_create(&experiment->scratch, scratch_folder());
    experiment->plan.ghc = NULL;
    experiment->plan.repeat = 0;
    if (error)
        experiment_deinit(experiment);
    return error;
}

void experiment_deinit(struct experiment *experiment)
{
    scratch_remove(&experiment->scratch);
    strvec_deinit(&experiment->words);
    launch_deinit(&experiment->base);
    target_deinit(&experiment->target);
    free(experiment->adopted_flags);
    *experiment = (struct experiment){0};
}

char *experiment_overrule(const struct experiment *experiment, char *const *words,
                          const char *flags, struct strvec *rest)
{
    AUTO_STRVEC(all);
    if (*or_empty(experiment->plan.rts_flags))
        strvec_add(&all, experiment->plan.rts_flags);
    enum link_mode mode = experiment->target.binary.mode;
    /* To a program that ignores +RTS, that is an argument like any other. */
    if (mode == LINK_IGNORE || mode == LINK_IGNORE_ALL)
        strvec_extend(rest, words);
    else
        rts_split_arguments(words, &all, rest);
    if (*or_empty(flags))
        strvec_add(&all, flags);
    return strvec_join(&all, " ");
}

/* Looks at the program, unless that has been done, or --prepare has yet to create it. */
static bool find_target(struct experiment *experiment)
{
    AUTO(launch_deinit) struct launch launch = {0};
    if (!experiment->target.name &&
        !failed(launch_init_program(&launch, &experiment->base, experiment->words.items)))
        launch_inspect(&launch, &experiment->target);
    return experiment->target.name != NULL;
}

char *experiment_given_flags(const struct experiment *experiment, const char *planned,
                             const char *ghcrts, char *const *arguments)
{
    struct target target = {.kind = TARGET_HASKELL, .binary.mode = experiment->target.binary.mode};
    AUTO_STRVEC(flags);
    rts_user_flags(
        &flags, &target,
        &(struct rts_request){.arguments = arguments, .ghcrts = ghcrts, .flags = planned});
    return strvec_join(&flags, " ");
}

void experiment_adopt_ghcrts(struct experiment *experiment)
{
    if (!find_target(experiment))
        return;
    const char *ghcrts = process_env_get(&experiment->base.env, "GHCRTS");
    AUTO_FREE char *obeyed = experiment_given_flags(experiment, NULL, ghcrts, NULL);
    if (!*obeyed)
        return;
    experiment->adopted_flags =
        experiment_given_flags(experiment, experiment->plan.rts_flags, ghcrts, NULL);
    experiment->plan.rts_flags = experiment->adopted_flags;
    variables_set(&experiment->base.env.variables, xstrdup("GHCRTS="));
}

struct error *experiment_ask_runtime(struct experiment *experiment, const char *flag,
                                     struct strbuf *answer)
{
    AUTO_FREE char *path = xasprintf("%s/answer", experiment->scratch.path);
    struct plan plan = {.prepare = experiment->plan.prepare,
                        .shell = experiment->plan.shell,
                        .timeout = experiment->plan.timeout,
                        .stdout_is_taken = experiment->plan.stdout_is_taken,
                        .stdout_target = path,
                        .rts_flags = flag,
                        .rts = RTS_OFF};
    struct input no_input = {.kind = INPUT_FILE, .path = "/dev/null"};
    AUTO_RESULTS(results);
    struct runner_setup setup = {.plan = &plan,
                                 .name = experiment->setup.name,
                                 .command = experiment->setup.command,
                                 .words = (char *[]){experiment->words.items[0], NULL},
                                 .base = &experiment->base,
                                 .input = &no_input,
                                 .results = &results};
    struct runner_tally tally;
    struct error *error = schedule_run_one(&setup, NULL, &tally);
    experiment->runs += tally.rounds;
    /* The runner's message would blame --rts-flags, which the user has not given. */
    if (find_target(experiment) && error)
        error = error_first(rts_check_takes_flags(&experiment->target), error);
    if (error || signals_received())
        return error;
    return file_read(path, answer);
}

/* A variant while it is being measured. */
struct trial {
    struct observation observation;
    struct plan plan;
    struct launch base;
    struct strvec words;
    char *rts_flags, *output_path;
};

struct trials {
    const struct experiment *experiment;
    struct trial *items;
    size_t count;
    struct rounds rounds;
};

static void trials_deinit(struct trials *trials)
{
    for (size_t i = 0; i < trials->count; i++) {
        struct trial *trial = &trials->items[i];
        fd_close(&trial->observation.stderr_file);
        launch_deinit(&trial->base);
        strvec_deinit(&trial->words);
        free(trial->rts_flags);
        free(trial->output_path);
    }
    free(trials->items);
}

/* Gives the next run of each trial the shortest of its timeouts, one of which is the deadline. */
static void set_timeouts(void *data)
{
    const struct trials *trials = data;
    const struct experiment *experiment = trials->experiment;
    double shared = fmax(experiment_seconds_left(experiment), SHORTEST_TIMEOUT);
    if (experiment->plan.timeout > 0)
        shared = fmin(shared, experiment->plan.timeout);
    for (size_t i = 0; i < trials->count; i++) {
        double own = trials->items[i].observation.variant->timeout;
        double timeout = own > 0 ? fmin(own, shared) : shared;
        trials->items[i].plan.timeout = isinf(timeout) ? 0 : timeout;
    }
}

static void set_command(const struct experiment *experiment, struct trial *trial, bool gives_flags)
{
    const struct variant *variant = trial->observation.variant;
    char *const *words = experiment->words.items;
    if (variant->rts_flags || (gives_flags && !variant->program)) {
        bool has_flags = variant->rts_flags && *variant->rts_flags;
        trial->rts_flags = experiment_overrule(
            experiment, words, has_flags ? variant->rts_flags : FLAG_WITHOUT_EFFECT, &trial->words);
        trial->plan.rts_flags = trial->rts_flags;
    }
    if (!trial->words.count)
        strvec_extend(&trial->words, words);
    if (variant->program) {
        free(trial->words.items[0]);
        trial->words.items[0] = xstrdup(variant->program);
    }
}

static struct error *add_trial(struct trials *trials, struct variant *variant, bool gives_flags,
                               struct runner_setup *setup)
{
    const struct experiment *experiment = trials->experiment;
    struct trial *trial = &trials->items[trials->count++];
    trial->output_path = xasprintf("%s/stdout-%zu", experiment->scratch.path, trials->count);
    trial->observation = (struct observation){.experiment = experiment,
                                              .variant = variant,
                                              .output_path = trial->output_path,
                                              .stderr_file = -1,
                                              .after_run = set_timeouts,
                                              .data = trials};
    trial->plan = experiment->plan;
    trial->plan.stdout_target = trial->output_path;
    if (variant->output)
        trial->plan.warmup = 0;
    variant->met_deadline = false;
    set_command(experiment, trial, gives_flags);
    launch_init_copy(&trial->base, &experiment->base);
    if (experiment->hides_stderr) {
        AUTO_FREE char *path = xasprintf("%s/stderr-%zu", experiment->scratch.path, trials->count);
        TRY(file_open(path, O_RDWR | O_CREAT | O_TRUNC | O_APPEND,
                      &trial->observation.stderr_file));
        trial->base.stderr_fd = trial->observation.stderr_file;
    }

    *setup = experiment->setup;
    setup->plan = &trial->plan;
    setup->words = trial->words.items;
    setup->base = &trial->base;
    setup->results = &variant->side.results;
    setup->warner = NULL; /* A failure is the variant's, and the caller reports it. */
    setup->extra = &observer_collector;
    setup->extra_data = &trial->observation;
    return NULL;
}

/* The schedule drops a command only if its first run fails, so this drops those that fail later. */
static bool has_made_its_rounds(const struct schedule *schedule)
{
    const struct trials *trials = schedule->data;
    unsigned done = UINT_MAX;
    for (size_t i = 0; i < schedule->count; i++) {
        struct scheduled_command *command = &schedule->commands[i];
        bool has_failed = command->tally.failures || trials->items[i].observation.variant->failure;
        if (has_failed && !command->error)
            command->error = error_new("a run failed");
        /* A variant that had to warm up is behind the others, and must catch up. */
        if (!command->error && command->tally.rounds < done)
            done = command->tally.rounds;
    }
    if (done >= trials->rounds.most)
        return true;
    return done >= trials->rounds.fewest && schedule->seconds >= trials->rounds.seconds;
}

/* Takes over the first of the command's failed runs, or else its error. */
static void note_failure(const struct observation *observation,
                         const struct scheduled_command *command)
{
    struct variant *variant = observation->variant;
    const struct batches *batches = &variant->side.pools.batches;
    const char *failure = command->error ? command->error->message : NULL;
    if (command->tally.failures) {
        failure = or_empty(batch_failure(&batches->items[batches->count - 1]));
        /* It starts with the number of the run, which means nothing to the user here. */
        failure += strspn(failure, "0123456789: ");
    }
    if (variant->failure || !failure)
        return;
    variant->failure = xstrdup(failure);
    if (observation->stderr_file >= 0)
        variant->complaint = observer_complaint(observation->stderr_file,
                                                or_empty(observation->experiment->target.name));
}

struct error *experiment_measure(struct experiment *experiment, struct variant *const *variants,
                                 size_t count, struct rounds rounds)
{
    AUTO(trials_deinit)
    struct trials trials = {
        .experiment = experiment, .items = xcalloc(count, sizeof *trials.items), .rounds = rounds};
    AUTO_FREE struct scheduled_command *commands = xcalloc(count, sizeof *commands);
    bool gives_flags =
        find_target(experiment) && !failed(rts_check_takes_flags(&experiment->target));
    for (size_t i = 0; i < count; i++)
        if (!variants[i]->failure)
            TRY(add_trial(&trials, variants[i], gives_flags, &commands[trials.count].setup));
    set_timeouts(&trials);
    struct schedule schedule = {.commands = commands,
                                .count = trials.count,
                                .on_error = DROP_FAILING_COMMAND,
                                .is_finished = has_made_its_rounds,
                                .data = &trials};
    struct error *error = schedule_run(&schedule);
    for (size_t i = 0; i < trials.count; i++) {
        const struct observation *observation = &trials.items[i].observation;
        experiment->runs += commands[i].tally.warmups + commands[i].tally.rounds;
        side_arrange(&observation->variant->side);
        if (!observation->variant->met_deadline)
            note_failure(observation, &commands[i]);
        error_destroy(commands[i].error);
    }
    return error;
}
