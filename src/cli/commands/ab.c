/* ghc-perf ab: measure commands interleaved, then compare them. */
#include "cli/comparing.h"
#include "cli/console.h"
#include "cli/measuring.h"
#include "ghc-perf/base/system/atomic_file.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/run/scan.h"

enum { MOST_COMMANDS = 64 };

struct ab_options {
    struct measure_options measure;
    struct precision_goal goal;
    struct compare_plan compare;
    struct strvec outputs, scans;
};

static struct error *list_commands(struct ab_options *options, char **operands,
                                   struct strvec *texts)
{
    TRY(plan_commands(&options->measure.plan, operands, texts));
    for (size_t i = 0; i < options->scans.count; i++)
        TRY(error_at(scan_expand(options->scans.items[i], MOST_COMMANDS, texts, &options->outputs),
                     "--scan"));
    if (texts->count < 2 || texts->count > MOST_COMMANDS)
        return error_new(
            "give from 2 to %d commands, each in quotes: ghc-perf ab './old 5' './new 5'",
            MOST_COMMANDS);
    if (options->outputs.count > 1 && options->outputs.count != texts->count)
        return error_new(
            "-o is given %zu times for %zu commands; give it once for each, or once for all",
            options->outputs.count, texts->count);
    if (options->measure.plan.repeat && (options->goal.precision > 0 || options->goal.max_time > 0))
        return error_new(
            "-r fixes the number of rounds, so it does not go with --precision or --max-time");
    return NULL;
}

/* Returns where the results of the command at INDEX go. Its path is NULL if -o was not given. */
static struct destination output_of(const struct ab_options *options, size_t index)
{
    struct destination destination = options->measure.destination;
    if (options->outputs.count == 1)
        destination.path = options->outputs.items[0];
    else if (options->outputs.count > 1)
        destination.path = options->outputs.items[index];
    return destination;
}

static struct error *check_outputs(const struct ab_options *options,
                                   const struct interleaved_run *run)
{
    for (size_t i = 0; i < run->commands.count; i++) {
        struct destination destination = output_of(options, i);
        if (destination.path && atomic_file_is_stdout(destination.path))
            return error_new(
                "the results and the comparison cannot both go to stdout; give -o a file");
        TRY(check_paths(&options->measure.plan, &run->commands.items[i], &destination, NULL));
        for (size_t j = 0; j < i && options->outputs.count > 1; j++)
            if (path_same_file(destination.path, options->outputs.items[j]))
                return error_new("-o names %s twice; give each command a file of its own",
                                 destination.path);
    }
    return NULL;
}

static struct error *save(const struct ab_options *options, const struct sides *sides)
{
    if (options->outputs.count == 1) {
        AUTO_RESULTS(all);
        for (size_t i = 0; i < sides->count; i++)
            results_append(&all, &sides->items[i].results, NULL);
        struct destination destination = output_of(options, 0);
        return save_measurements(&destination, &all);
    }
    struct error *error = NULL;
    for (size_t i = 0; i < options->outputs.count; i++) {
        struct destination destination = output_of(options, i);
        error = error_first(error, save_measurements(&destination, &sides->items[i].results));
    }
    return error;
}

static struct error *ab(void *data, char **operands, int *status)
{
    struct ab_options *options = data;
    AUTO_STRVEC(texts);
    TRY(list_commands(options, operands, &texts));
    plan_hide_stdout(&options->measure.plan,
                     report_is_for_programs(options->measure.report.format));
    AUTO(sides_deinit) struct sides sides;
    sides_init(&sides, texts.count);
    AUTO(interleaved_deinit)
    struct interleaved_run run = interleaved_on_console(&options->measure, options->goal);
    for (size_t i = 0; i < texts.count; i++)
        TRY(interleaved_add(&run, texts.items[i], &sides.items[i]));
    TRY(check_outputs(options, &run));
    struct error *error = interleaved_measure(&run);
    console_clear_progress();
    *status = status_after(run.tally.failures);
    if (!run.tally.rounds)
        return error;
    error = error_first(error, save(options, &sides));
    for (size_t i = 0; !options->measure.quiet && i < sides.count; i++)
        error = error_first(error, print_summaries(&sides.items[i].results,
                                                   &(struct report_options){0}, SUMMARY_WARNINGS));
    return error_first(
        error, print_comparison(&sides, &options->compare, &options->measure.report, status));
}

static void release(void *data)
{
    struct ab_options *options = data;
    measure_options_release(options);
    compare_plan_deinit(&options->compare);
    strvec_deinit(&options->outputs);
    strvec_deinit(&options->scans);
}

#define FIELD(name) offsetof(struct ab_options, name)

static const struct option_spec own_options[] = {
    {"scan", 0, "NAME=a,b,c", option_list, FIELD(scans),
     "repeat each command and each -o that holds {NAME}, once for each value"},
    {"output", 'o', "FILE", option_list, FIELD(outputs),
     "save the results; give it once for all commands, or once for each"},
    {0},
};

const struct command ab_command = {
    .name = "ab",
    .usage = "[OPTION...] 'CMD' 'CMD'...",
    .purpose = "measure commands interleaved, and compare them",
    .details = "Run the commands in rounds, each in a random order, and compare the others with "
               "the first. Without -r it goes on until the answer is precise enough. Their output "
               "is discarded unless --stdout says "
               "otherwise.",
    .groups = (const struct option_group[]){{own_options, 0},
                                            {precision_options, FIELD(goal)},
                                            {compare_options, FIELD(compare)},
                                            {gate_options, FIELD(compare)},
                                            {comparison_format_options, FIELD(measure.report)},
                                            {detail_options, FIELD(measure.report)},
                                            {plan_options, FIELD(measure.plan)},
                                            {saving_options, FIELD(measure.destination)},
                                            {summarize_options, FIELD(measure)},
                                            {quiet_options, FIELD(measure)},
                                            {0}},
    .options_size = sizeof(struct ab_options),
    .run = ab,
    .release = release,
};
