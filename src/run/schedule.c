#include "ghc-perf/run/schedule.h"

#include "ghc-perf/base/random.h"
#include "ghc-perf/base/system/clock.h"
#include "ghc-perf/base/system/signals.h"

static unsigned warmups_left(const struct scheduled_command *command)
{
    return command->setup.plan->warmup - command->tally.warmups;
}

/* Returns how many measured rounds the command may make before the stop rule is asked again. */
static unsigned rounds_left(const struct schedule *schedule,
                            const struct scheduled_command *command)
{
    unsigned repeat = command->setup.plan->repeat;
    if (repeat)
        return repeat - command->tally.rounds;
    return schedule->is_finished || !command->tally.rounds ? 1 : 0;
}

static bool needs_run(const struct schedule *schedule, const struct scheduled_command *command)
{
    if (command->error)
        return false;
    bool has_only_failed = command->tally.rounds && !command->tally.good;
    if (has_only_failed && schedule->on_error == DROP_FAILING_COMMAND)
        return false;
    return rounds_left(schedule, command) > 0;
}

static bool needs_round(const struct schedule *schedule)
{
    for (size_t i = 0; i < schedule->count; i++)
        if (needs_run(schedule, &schedule->commands[i]))
            return !schedule->is_finished || !schedule->is_finished(schedule);
    return false;
}

static bool is_warming_up(const struct schedule *schedule)
{
    for (size_t i = 0; i < schedule->count; i++)
        if (!schedule->commands[i].error && warmups_left(&schedule->commands[i]))
            return true;
    return false;
}

/* Returns ERROR if it ends the whole schedule, and otherwise leaves it with the command. */
static struct error *apply_policy(const struct schedule *schedule,
                                  struct scheduled_command *command, struct error *error)
{
    if (schedule->on_error == STOP_ALL_COMMANDS)
        return error;
    command->error = error;
    return NULL;
}

/* Makes the command's next run, or its next burst of runs if it is alone. */
static struct error *run_next(const struct schedule *schedule, struct scheduled_command *command)
{
    bool alone = schedule->count == 1;
    struct error *error;
    if (warmups_left(command))
        error = runner_warm_up(command->runner, alone ? warmups_left(command) : 1);
    else
        error = runner_measure(command->runner, alone ? rounds_left(schedule, command) : 1);
    command->tally = runner_tally(command->runner);
    return apply_policy(schedule, command, error);
}

static struct error *run_round(const struct schedule *schedule)
{
    AUTO_FREE size_t *order = random_order(schedule->count);
    for (size_t i = 0; i < schedule->count && !signals_received(); i++) {
        struct scheduled_command *command = &schedule->commands[order[i]];
        if (needs_run(schedule, command))
            TRY(run_next(schedule, command));
    }
    return NULL;
}

static struct error *run_rounds(struct schedule *schedule)
{
    double start = clock_seconds();
    double measuring_start = start;
    while (!signals_received()) {
        double now = clock_seconds();
        schedule->seconds = now - start;
        schedule->seconds_measuring = now - measuring_start;
        if (!needs_round(schedule))
            break;
        if (schedule->show_progress)
            schedule->show_progress(schedule);
        bool has_warmups = is_warming_up(schedule);
        TRY(run_round(schedule));
        if (has_warmups)
            measuring_start = clock_seconds();
    }
    return NULL;
}

static struct error *create_runners(const struct schedule *schedule, const char *batch_id)
{
    for (size_t i = 0; i < schedule->count; i++) {
        struct scheduled_command *command = &schedule->commands[i];
        if (command->error)
            continue;
        struct error *error = runner_create(&command->setup, batch_id, &command->runner);
        TRY(apply_policy(schedule, command, error));
        if (command->runner && schedule->count > 1)
            runner_forget_preparation(command->runner);
    }
    return NULL;
}

/* STOP is the error that ended all the commands, or NULL. */
static struct error *finish_runners(const struct schedule *schedule, struct error *stop)
{
    for (size_t i = 0; i < schedule->count; i++) {
        struct scheduled_command *command = &schedule->commands[i];
        if (!command->runner)
            continue;
        if (schedule->on_error == STOP_ALL_COMMANDS)
            stop = runner_finish(command->runner, stop);
        else
            command->error = runner_finish(command->runner, command->error);
    }
    return stop;
}

struct error *schedule_run(struct schedule *schedule)
{
    AUTO_FREE char *batch_id = random_id();
    struct error *error = create_runners(schedule, batch_id);
    if (!error)
        error = finish_runners(schedule, run_rounds(schedule));
    for (size_t i = 0; i < schedule->count; i++)
        runner_destroy(TAKE(schedule->commands[i].runner));
    return error;
}

struct error *schedule_run_one(const struct runner_setup *setup, schedule_progress *show_progress,
                               struct runner_tally *tally)
{
    struct scheduled_command command = {.setup = *setup};
    struct schedule schedule = {.commands = &command,
                                .count = 1,
                                .on_error = STOP_ALL_COMMANDS,
                                .show_progress = show_progress};
    struct error *error = schedule_run(&schedule);
    *tally = command.tally;
    return error;
}
