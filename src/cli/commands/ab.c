/* ghc-perf ab: measure commands interleaved, then compare them. */
#include "cli/comparing.h"
#include "cli/console.h"
#include "cli/contest.h"
#include "ghc-perf/base/system/atomic_file.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/signals.h"
#include "ghc-perf/results/context.h"

enum { MOST_COMMANDS = 64 };

struct ab_options {
    struct measure_options measure;
    struct contest_options limits;
    struct compare_plan compare;
    struct strvec outputs, scans;
};

static char *replaced(const char *text, const char *mark, struct span value)
{
    struct strbuf out = {0};
    struct span rest = span_of(text);
    struct span piece;
    while (span_split(&rest, mark, &piece)) {
        strbuf_add(&out, piece);
        strbuf_add(&out, rest.data ? value : span_of(""));
    }
    return strbuf_take(&out);
}

/* Each text that holds {NAME} becomes one for each value. Tells whether any did. */
static bool expand(struct strvec *texts, const char *scan)
{
    const char *values = strchr(scan, '=') + 1;
    AUTO_FREE char *mark = xasprintf("{%.*s}", (int)(values - 1 - scan), scan);
    struct strvec expanded = {0};
    bool used = false;
    for (size_t i = 0; i < texts->count && expanded.count <= MOST_COMMANDS; i++) {
        bool marked = strstr(texts->items[i], mark) != NULL;
        struct span rest = span_of(marked ? values : "");
        struct span value;
        while (span_split(&rest, ",", &value))
            strvec_adopt(&expanded, replaced(texts->items[i], mark, value));
        used = used || marked;
    }
    strvec_deinit(texts);
    *texts = expanded;
    return used;
}

static struct error *list_commands(struct ab_options *options, char **operands,
                                   struct strvec *texts)
{
    strvec_extend(texts, operands);
    for (size_t i = 0; i < options->scans.count; i++) {
        const char *scan = options->scans.items[i];
        if (!strchr(scan, '=') || *scan == '=')
            return error_new("--scan: '%s' is not NAME=a,b,c", scan);
        if (!expand(texts, scan))
            return error_new("--scan: no command holds {%.*s}", (int)strcspn(scan, "="), scan);
        expand(&options->outputs, scan);
    }
    if (texts->count < 2 || texts->count > MOST_COMMANDS)
        return error_new(
            "give from 2 to %d commands, each in quotes: ghc-perf ab './old 5' './new 5'",
            MOST_COMMANDS);
    if (options->outputs.count > 1 && options->outputs.count != texts->count)
        return error_new(
            "-o is given %zu times for %zu commands; give it once for each, or once for all",
            options->outputs.count, texts->count);
    if (options->measure.plan.repeat &&
        (options->limits.precision > 0 || options->limits.max_time > 0))
        return error_new(
            "-r fixes the number of rounds, so it does not go with --precision or --max-time");
    return NULL;
}

static struct destination output_of(const struct ab_options *options, size_t index)
{
    struct destination destination = options->measure.destination;
    destination.path = options->outputs.count
                           ? options->outputs.items[options->outputs.count > 1 ? index : 0]
                           : NULL;
    return destination;
}

static struct error *check_outputs(const struct ab_options *options, const struct contest *contest)
{
    for (size_t i = 0; i < contest->contestants.count; i++) {
        const struct subject *subject = &contest->contestants.items[i].subject;
        struct destination destination = output_of(options, i);
        if (destination.path && atomic_file_is_stdout(destination.path))
            return error_new(
                "the results and the comparison cannot both go to stdout; give -o a file");
        TRY(check_paths(&options->measure.plan, subject->path, subject->words.items, &destination,
                        NULL));
        for (size_t j = 0; j < i && options->outputs.count > 1; j++)
            if (path_same_file(destination.path, options->outputs.items[j]))
                return error_new("-o names %s twice; give each command a file of its own",
                                 destination.path);
    }
    return NULL;
}

static struct error *save(const struct ab_options *options, struct sides *sides)
{
    struct error *error = NULL;
    AUTO_RESULTS(all);
    for (size_t i = 0; i < sides->count && options->outputs.count; i++) {
        struct destination destination = output_of(options, i);
        if (options->outputs.count == 1)
            results_append(&all, &sides->items[i].results, NULL);
        if (options->outputs.count > 1 || i + 1 == sides->count)
            error =
                error_first(error, save_measurements(&destination, options->outputs.count > 1
                                                                       ? &sides->items[i].results
                                                                       : &all));
    }
    return error;
}

static struct error *ab(void *data, char **operands, int *status)
{
    struct ab_options *options = data;
    AUTO_STRVEC(texts);
    TRY(list_commands(options, operands, &texts));
    plan_hide_stdout(&options->measure.plan, options->measure.report.format > REPORT_MARKDOWN);
    AUTO(sides_deinit) struct sides sides;
    sides_init(&sides, texts.count);
    AUTO(contest_deinit)
    struct contest contest = {&options->measure, options->limits, .input = NO_INPUT};
    for (size_t i = 0; i < texts.count; i++)
        TRY(contest_add(&contest, texts.items[i], &sides.items[i]));
    TRY(check_outputs(options, &contest));
    struct error *error = contest_run(&contest);
    *status = status_after(contest.tally.failures);
    if (!contest.tally.rounds)
        return error;
    error = error_first(error, save(options, &sides));
    for (size_t i = 0; !options->measure.quiet && i < sides.count; i++)
        error = error_first(error, print_summaries(&sides.items[i].results,
                                                   &(struct report_options){0}, SUMMARY_DOUBTS));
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
     "make a command, and an -o, for each value of {NAME}"},
    {"output", 'o', "FILE", option_list, FIELD(outputs),
     "save the results: once for each command, or once for all"},
    {0},
};

const struct command ab_command = {
    .name = "ab",
    .usage = "[OPTION...] 'CMD' 'CMD'...",
    .purpose = "measure commands interleaved, and compare them",
    .details = "Run the commands in rounds, each in a random order, and compare the others with "
               "the first. Without -r it goes on "
               "until the answer is precise enough. Their output is discarded unless --stdout says "
               "otherwise.",
    .groups = (const struct option_group[]){{own_options, 0},
                                            {contest_options, FIELD(limits)},
                                            {compare_options, FIELD(compare)},
                                            {gate_options, FIELD(compare)},
                                            {comparison_format_options, FIELD(measure.report)},
                                            {detail_options, FIELD(measure.report)},
                                            {plan_options, FIELD(measure.plan)},
                                            {destination_options + 1 /* all but -o */,
                                             FIELD(measure.destination)},
                                            {summarize_options, FIELD(measure)},
                                            {quiet_options, FIELD(measure)},
                                            {0}},
    .options_size = sizeof(struct ab_options),
    .run = ab,
    .release = release,
};
