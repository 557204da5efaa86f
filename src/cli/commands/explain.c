/* ghc-perf explain: why it is slow, or slower. */
#include <math.h>
#include <unistd.h>

#include "cli/comparing.h"
#include "cli/console.h"
#include "cli/contest.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/signals.h"
#include "ghc-perf/render/explanation.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/sampling/session.h"

/* CPU time to sample of each command, and the wall time that this may take. */
#define SAMPLED_SECONDS 1.0
#define LONGEST_SAMPLING 3.0
#define DEFAULT_MAX_TIME 5.0
enum { SAMPLING_FREQUENCY = 997, MOST_SAMPLED_RUNS = 200, ROUNDS_OF_ONE_COMMAND = 3 };

struct explain_options {
    struct measure_options measure;
    struct contest_options limits;
    struct sampling_plan sampling;
};

static bool names_results(const char *operand)
{
    return equal(operand, "-") || path_is_folder(operand) ||
           (path_exists(operand) && access(operand, X_OK) != 0);
}

/* In runs of its own, so that sampling never touches the times. Without it there is less to say,
 * but still some. */
static void sample(const struct explain_options *options, struct contest *contest,
                   struct contestant *contestant)
{
    const struct pool *timed = side_entry_pool(contestant->side->entries.items, METRIC_WALL);
    if (!timed || signals_received())
        return;
    double runs = fmin(SAMPLED_SECONDS / pool_mean(timed, METRIC_CPU),
                       LONGEST_SAMPLING / pool_mean(timed, METRIC_WALL));
    struct measure_options sampled = options->measure;
    sampled.plan.repeat = (unsigned)fmax(fmin(round(runs), MOST_SAMPLED_RUNS), 1);
    sampled.plan.warmup = 0;
    sampled.plan.events = (struct strvec){0};
    sampled.plan.default_events = sampled.plan.cachegrind = false;
    sampled.extra = sampling_collector;
    sampled.extra_data = &options->sampling;
    sampled.warned_already = true;
    AUTO_RESULTS(results);
    struct runner_tally tally = {0};
    struct error *error =
        measure_subject(&contestant->subject, &sampled, &contest->input, &results, &tally);
    if (error && contestant == contest->contestants.items)
        warner_say(&console_warner, "no profile, so no functions are named: %s", error->message);
    if (!failed(error) && tally.good)
        results_merge(&contestant->side->results, &results, NULL);
    side_arrange(contestant->side);
}

static struct error *gather(struct explain_options *options, char **operands, struct sides *sides,
                            struct contest *contest)
{
    for (size_t i = 0; operands[i]; i++) {
        if (names_results(operands[i]))
            TRY(side_load(&sides->items[i], operands[i]));
        else
            TRY(error_hint(contest_add(contest, operands[i], &sides->items[i]),
                           "nor is it a file of results"));
    }
    if (contest->contestants.count == 1 && !options->measure.plan.repeat)
        options->measure.plan.repeat = ROUNDS_OF_ONE_COMMAND;
    for (size_t i = 0; i < contest->contestants.count; i++)
        TRY(check_paths(&options->measure.plan, contest->contestants.items[i].subject.path, NULL,
                        &(struct destination){0}, NULL));
    if (contest->contestants.count)
        TRY(contest_run(contest));
    for (size_t i = 0; i < contest->contestants.count; i++)
        sample(options, contest, &contest->contestants.items[i]);
    return NULL;
}

static struct error *explain(void *data, char **operands, int *status)
{
    struct explain_options *options = data;
    if (!operands[0] || (operands[1] && operands[2]))
        return error_new("give one or two files or commands, a command in quotes: ghc-perf explain "
                         "'./old 5' './new 5'");
    plan_hide_stdout(&options->measure.plan, options->measure.report.format > REPORT_MARKDOWN);
    options->sampling.for_explain = true;
    if (!options->sampling.frequency)
        options->sampling.frequency = SAMPLING_FREQUENCY;
    if (options->limits.max_time == 0)
        options->limits.max_time = DEFAULT_MAX_TIME;
    AUTO(sides_deinit) struct sides sides;
    sides_init(&sides, operands[1] ? 2 : 1);
    AUTO(contest_deinit)
    struct contest contest = {&options->measure, options->limits, .input = NO_INPUT};
    struct error *error = gather(options, operands, &sides, &contest);
    *status = status_after(contest.tally.failures);
    if (error || signals_received())
        return error;
    AUTO(explanation_deinit) struct explanation explanation;
    error = explanation_init(&explanation, sides.items, sides.count, options->measure.plan.name);
    if (error && contest.tally.failures) {
        console_error(error->message); /* the program's failure, and so no trouble of ours */
        error_destroy(error);
        return NULL;
    }
    TRY(error);
    AUTO_STRBUF(out);
    struct style style = report_style(&options->measure.report);
    explanation_render(&out, &style, &explanation);
    TRY(console_print(&out));
    for (size_t i = 0; !options->measure.quiet && i < explanation.warnings.count; i++)
        warner_say(&console_warner, "%s", explanation.warnings.items[i]);
    return NULL;
}

#define FIELD(name) offsetof(struct explain_options, name)

static const struct option_spec own_options[] = {
    {"format", 0, "text|markdown|json|html", option_choice, FIELD(measure.report.format),
     "the form of the report on stdout"},
    {"frequency", 'F', "HZ", option_positive, FIELD(sampling.frequency),
     "samples a second (default 997)"},
    {0},
};

const struct command explain_command = {
    .name = "explain",
    .usage = "[OPTION...] BASE [NEW]",
    .purpose = "say why a program is slow, or slower",
    .details = "Each argument is a 'CMD', which is measured and profiled, or a file that is not "
               "executable: results, a profile or a "
               "pasted +RTS -s report. The findings come with their evidence and a next step, the "
               "most important first.",
    .groups = (const struct option_group[]){{own_options, 0},
                                            {contest_options, FIELD(limits)},
                                            {plan_options, FIELD(measure.plan)},
                                            {quiet_options, FIELD(measure)},
                                            {0}},
    .options_size = sizeof(struct explain_options),
    .run = explain,
    .release = measure_options_release,
};
