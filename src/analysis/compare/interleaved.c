#include "ghc-perf/analysis/compare/interleaved.h"

enum { FEWEST_ROUNDS = 3 };

void interleaved_deinit(struct interleaved_run *run)
{
    for (size_t i = 0; i < run->commands.count; i++)
        invocation_deinit(&run->commands.items[i]);
    free(run->commands.items);
    free(run->sides.items);
    input_deinit(&run->input);
}

struct error *interleaved_add(struct interleaved_run *run, const char *command, struct side *side)
{
    struct invocation invocation;
    TRY(invocation_init_text(&invocation, run->shared.plan, command, run->shared.warner));
    ARRAY_PUSH(run->commands, invocation);
    ARRAY_PUSH(run->sides, side);
    side->name = invocation.text;
    return NULL;
}

struct runner_setup interleaved_setup(struct interleaved_run *run, size_t index)
{
    struct runner_setup setup = invocation_setup(&run->commands.items[index], run->shared);
    setup.input = &run->input;
    setup.results = &run->sides.items[index]->results;
    return setup;
}

static bool has_measured_enough(const struct schedule *schedule)
{
    const struct interleaved_run *run = schedule->data;
    unsigned rounds = schedule->commands[0].tally.rounds;
    if (rounds < FEWEST_ROUNDS)
        return false;
    /* More rounds are of no use if one command has failed in all of them. */
    for (size_t i = 0; i < schedule->count; i++)
        if (!schedule->commands[i].tally.good)
            return true;
    return precision_is_enough(&run->goal, run->sides.items, run->sides.count, rounds,
                               schedule->seconds_measuring);
}

struct error *interleaved_measure(struct interleaved_run *run)
{
    const struct plan *plan = run->shared.plan;
    size_t count = run->commands.count;
    TRY(input_init(&run->input, NULL, plan->stdin_path));
    AUTO_FREE struct scheduled_command *commands = xcalloc(count, sizeof *commands);
    for (size_t i = 0; i < count; i++)
        commands[i].setup = interleaved_setup(run, i);
    struct schedule schedule = {.commands = commands,
                                .count = count,
                                .on_error = STOP_ALL_COMMANDS,
                                .is_finished = plan->repeat ? NULL : has_measured_enough,
                                .show_progress = run->show_progress,
                                .data = run};
    struct error *error = schedule_run(&schedule);
    for (size_t i = 0; i < count; i++) {
        run->tally.rounds += commands[i].tally.rounds;
        run->tally.good += commands[i].tally.good;
        run->tally.failures += commands[i].tally.failures;
        side_arrange(run->sides.items[i]);
    }
    return error;
}
