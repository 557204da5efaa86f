#include "cli/contest.h"

#include "cli/console.h"
#include "ghc-perf/analysis/compare/compare.h"
#include "ghc-perf/base/random.h"
#include "ghc-perf/base/system/clock.h"
#include "ghc-perf/base/system/signals.h"
#include "ghc-perf/results/units.h"

#define DEFAULT_PRECISION 0.005
#define DEFAULT_MAX_TIME 20.0
enum { FEWEST_ROUNDS = 3 };

static struct error *set_precision(const struct option_spec *spec, const char *value, void *field)
{
    TRY(percent_parse(value, field));
    return *(double *)field > 0 ? NULL : error_new("it must be above 0");
}

const struct option_spec contest_options[] = {
    {"precision", 0, "PERCENT", set_precision, offsetof(struct contest_options, precision),
     "without -r, stop when the change in wall time is known to within this (default 0.5)"},
    {"max-time", 0, "SECONDS", option_seconds, offsetof(struct contest_options, max_time),
     "without -r, start no round after this long, once three are done (default 20; for explain, "
     "5)"},
    {0},
};

struct error *contest_add(struct contest *contest, const char *command, struct side *side)
{
    ARRAY_PUSH(contest->contestants, (struct contestant){.side = side});
    struct subject *subject = &contest->contestants.items[contest->contestants.count - 1].subject;
    TRY(subject_init_command(subject, &contest->options->plan, command));
    side->name = subject->command;
    return NULL;
}

static struct error *start_runners(struct contest *contest)
{
    AUTO_FREE char *batch = random_id();
    TRY(input_init(&contest->input, contest->options->plan.stdin_path));
    for (size_t i = 0; i < contest->contestants.count; i++) {
        struct contestant *contestant = &contest->contestants.items[i];
        struct runner_setup setup = subject_setup(&contestant->subject, contest->options,
                                                  &contest->input, &contestant->side->results);
        setup.batch_id = batch;
        TRY(runner_create(&setup, &contestant->runner));
        runner_forget_preparation(contestant->runner);
    }
    return NULL;
}

static struct error *play_round(struct contest *contest, bool warm_up)
{
    size_t count = contest->contestants.count;
    AUTO_FREE size_t *order = random_order(count);
    for (size_t i = 0; i < count && !signals_received(); i++)
        TRY((warm_up ? runner_warm_up : runner_measure)(contest->contestants.items[order[i]].runner,
                                                        1));
    return NULL;
}

static bool is_precise(struct contest *contest)
{
    const struct pool *base = NULL;
    for (size_t i = 0; i < contest->contestants.count; i++) {
        struct side *side = contest->contestants.items[i].side;
        side_arrange(side);
        const struct pool *pool = side_entry_pool(side->entries.items, METRIC_WALL);
        struct judgement judgement;
        if (!pool)
            return false;
        base = base ? base : pool;
        judgement_of_pools(&judgement, base, pool, METRIC_WALL);
        if (!stats_is_precise(&judgement.difference, contest->limits.precision > 0
                                                         ? contest->limits.precision
                                                         : DEFAULT_PRECISION))
            return false;
    }
    return true;
}

static bool is_over(struct contest *contest, unsigned rounds, double left)
{
    if (contest->options->plan.repeat || rounds < FEWEST_ROUNDS)
        return rounds && rounds == contest->options->plan.repeat;
    for (size_t i = 0; i < contest->contestants.count; i++)
        if (!runner_tally(contest->contestants.items[i].runner).good)
            return true;
    return left <= 0 || (stats_is_checkpoint(rounds) && is_precise(contest));
}

static struct error *play(struct contest *contest)
{
    const struct plan *plan = &contest->options->plan;
    for (unsigned round = 0; round < plan->warmup && !signals_received(); round++)
        TRY(play_round(contest, true));
    double start = clock_seconds();
    for (unsigned round = 0; !signals_received(); round++) {
        double spent = clock_seconds() - start;
        double left =
            (contest->limits.max_time > 0 ? contest->limits.max_time : DEFAULT_MAX_TIME) - spent;
        if (is_over(contest, round, left))
            break;
        AUTO_FREE char *time =
            human_duration(plan->repeat && round ? spent / round * (plan->repeat - round)
                           : left > 0            ? left
                                                 : spent);
        if (!contest->options->quiet && round)
            console_progress(plan_shares_terminal(plan), "round %u, %s %s left", round + 1,
                             plan->repeat || left <= 0 ? "about" : "at most", time);
        TRY(play_round(contest, false));
    }
    return NULL;
}

struct error *contest_run(struct contest *contest)
{
    TRY(start_runners(contest));
    struct error *error = play(contest);
    console_clear_progress();
    for (size_t i = 0; i < contest->contestants.count; i++) {
        struct contestant *contestant = &contest->contestants.items[i];
        struct runner_tally tally = runner_tally(contestant->runner);
        contest->tally.rounds += tally.rounds;
        contest->tally.good += tally.good;
        contest->tally.failures += tally.failures;
        error = runner_finish(contestant->runner, error);
        runner_release(&contestant->runner);
        side_arrange(contestant->side);
    }
    return error;
}

void contest_deinit(struct contest *contest)
{
    for (size_t i = 0; i < contest->contestants.count; i++) {
        runner_destroy(contest->contestants.items[i].runner);
        subject_deinit(&contest->contestants.items[i].subject);
    }
    free(contest->contestants.items);
    input_deinit(&contest->input);
}
