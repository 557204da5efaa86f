#include "ghc-perf/suite/trial.h"

#include <sys/stat.h>

#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/signals.h"
#include "ghc-perf/base/text.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/declared.h"
#include "ghc-perf/results/label.h"
#include "ghc-perf/results/parts.h"
#include "ghc-perf/run/schedule.h"
#include "suite/nofib/build.h"
#include "suite/resume.h"

/* What a trial needs while it is under way. */
struct trial_state {
    struct trial *trial;
    struct nofib_build own_build;
    const struct nofib_build *build; /* The trial's, or our own; or NULL if it needs none. */
    struct plan plan;                /* It borrows from the benchmark's plan. */
    struct launch base;
    struct strvec words;
    struct input input;
    struct warner log_warner;
    struct results results;
};

static void trial_state_deinit(struct trial_state *state)
{
    input_deinit(&state->input);
    nofib_build_deinit(&state->own_build);
    strvec_deinit(&state->words);
    launch_deinit(&state->base);
    results_deinit(&state->results);
}

static void warn_in_log(void *data, const char *message)
{
    const struct trial *trial = data;
    AUTO_STRBUF(line);
    strbuf_puts(&line, "ghc-perf: warning: ");
    text_printable(&line, span_of(message));
    strbuf_putc(&line, '\n');
    fd_write_all(trial->log, strbuf_span(&line));
}

/* A benchmark's stdout is discarded unless it says otherwise. That of the build goes to stderr. */
static struct plan plan_of(const struct trial *trial, const struct trial_options *options)
{
    struct plan plan = trial->benchmark->plan;
    plan.repeat = suite_repeat_of(trial->suite, trial->benchmark, options->repeat);
    plan.name = trial->benchmark->name;
    plan.stdout_is_taken = true;
    if (trial->benchmark != &trial->suite->build && !plan.stdout_target)
        plan.stdout_target = "null";
    return plan;
}

/* Finds the words of the command, checks its files, and opens its input. */
static struct error *open_command(struct trial_state *state)
{
    const struct plan *plan = &state->plan;
    const char *folder = state->base.env.folder;
    TRY(process_env_check_folder(&state->base.env));
    TRY(plan_words(plan, state->trial->benchmark->command, NULL, &state->words));
    const char *program = state->words.items[0];
    struct other_files others = {.program = strchr(program, '/') ? program : NULL};
    TRY(plan_check_files(plan, folder, others));
    return input_init(&state->input, folder, plan->stdin_path ? plan->stdin_path : "/dev/null");
}

static struct error *find_build(struct trial_state *state)
{
    const struct trial *trial = state->trial;
    state->build = trial->build;
    if (trial->build || !trial->benchmark->nofib)
        return NULL;
    state->own_build = (struct nofib_build){.suite = trial->suite, .benchmark = trial->benchmark};
    state->build = &state->own_build;
    TRY(nofib_builds_make(&state->own_build, 1, 1));
    return signals_received() ? error_new("its build was interrupted") : NULL;
}

/* Passes on what the build of a benchmark of nofib had to say, and moves the trial into it. */
static struct error *enter_build(struct trial_state *state, const struct warner *warner)
{
    TRY(find_build(state));
    const struct nofib_build *build = state->build;
    if (!build)
        return NULL;
    signals_write(state->base.stderr_fd, strbuf_span(&build->log));
    for (size_t i = 0; i < build->figures.labels.count; i++) {
        const struct label_info *label = &build->figures.labels.items[i];
        AUTO_FREE char *caveat = label_decoded(span_of(label->detail));
        if (label->key == KEY_UNAVAILABLE)
            warner_say(warner, "the compiles lack %s", caveat);
    }
    if (build->failure)
        return error_new("%s", build->failure);
    nofib_build_prepare_run(build, &state->plan, &state->base);
    return NULL;
}

/*
 * Sets up STATE, and the COMMAND for the schedule. A trial that cannot start gets its error there.
 */
static void start(struct trial *trial, const struct trial_options *options,
                  struct trial_state *state, struct scheduled_command *command)
{
    *state = (struct trial_state){.trial = trial, .plan = plan_of(trial, options)};
    suite_init_launch(trial->suite, trial->benchmark, &state->base);
    const struct warner *warner = options->warner;
    if (trial->log >= 0) {
        state->base.stdout_fd = trial->log;
        state->base.stderr_fd = trial->log;
        state->log_warner = (struct warner){.warn = warn_in_log, .data = trial};
        if (warner)
            warner = &state->log_warner;
    }
    command->error = enter_build(state, warner);
    if (!command->error)
        command->error = open_command(state);
    command->setup = (struct runner_setup){
        .plan = &state->plan,
        .name = trial->benchmark->name,
        .words = state->words.items,
        .command = trial->benchmark->command,
        .base = &state->base,
        .input = &state->input,
        .results = &state->results,
        .warner = warner,
    };
}

/* SIZES holds names and paths in turn. A later layer of settings may give a name again. */
static bool is_size_overridden(const struct strvec *sizes, size_t index)
{
    for (size_t later = index + 2; later < sizes->count; later += 2)
        if (equal(sizes->items[index], sizes->items[later]))
            return true;
    return false;
}

static struct error *add_sizes(struct trial_state *state)
{
    const struct benchmark *benchmark = state->trial->benchmark;
    for (size_t i = 0; i < benchmark->sizes.count; i += 2) {
        if (is_size_overridden(&benchmark->sizes, i))
            continue;
        const char *name = benchmark->sizes.items[i];
        const char *path = benchmark->sizes.items[i + 1];
        AUTO_FREE char *file = launch_resolve(&state->base, path);
        struct stat status;
        if (stat(file, &status) != 0)
            return error_errno("sizes: %s", path);
        if (!S_ISREG(status.st_mode))
            return error_new("sizes: %s is not a file", path);
        uint32_t label = results_label_of(&state->results, benchmark->name, "size", name);
        results_add(&state->results, label, number_natural((uint64_t)status.st_size));
    }
    return NULL;
}

/* Readers take the first declaration that they find, so those of the last layer are added first. */
static void add_declarations(struct results *results, const struct benchmark *benchmark,
                             struct interner *used)
{
    for (size_t i = benchmark->declarations.count; i-- > 0;) {
        const struct declaration *declaration = &benchmark->declarations.items[i];
        AUTO(interner_deinit) struct interner declared = {0};
        for (size_t label = 0; label < results->labels.count; label++) {
            const char *metric = results->labels.items[label].metric;
            if (results->labels.items[label].role != ROLE_FIGURE ||
                !metric_is_named(metric, declaration->metric) ||
                !interner_add_new(&declared, metric))
                continue;
            results_declare(results, benchmark->name, metric, declaration->property,
                            declaration->value);
            if (used)
                interner_add(used, span_of(declaration->metric));
        }
    }
}

char *trial_failure_in(const struct results *results, const char *benchmark)
{
    AUTO_STRBUF(encoded);
    label_encode_part(&encoded, span_of(benchmark));
    uint32_t id = interner_find(&results->benchmarks, strbuf_span(&encoded));
    char *failure = NULL;
    for (size_t i = 0; i < results->labels.count; i++) {
        const struct label_info *label = &results->labels.items[i];
        if (label->benchmark != id ||
            (label->key != KEY_FAILED_RUN && label->key != KEY_FAILED_WARMUP))
            continue;
        /* An error that ended the trial says more than any failed run does. */
        AUTO_FREE char *text = label_decoded(span_of(label->detail));
        if (!run_failure_cause(text)) {
            free(failure);
            return TAKE(text);
        }
        if (!failure)
            failure = xasprintf("run %s", text);
    }
    return failure;
}

/* Adds the context rows that only a benchmark of a suite has. */
static void add_suite_context(struct results *results, const struct suite *suite,
                              const struct benchmark *benchmark)
{
    const char *name = benchmark->name;
    bool is_build = benchmark == &suite->build;
    AUTO_FREE char *variables = benchmark_variables(benchmark);
    AUTO_FREE char *settings = resume_settings(suite, benchmark);
    results_add_context(results, name, KEY_VARIABLES, variables);
    results_add_context(results, name, KEY_SUITE_SETTINGS, settings);
    results_add_context(results, name, KEY_SUITE_ROLE,
                        is_build ? SUITE_ROLE_BUILD : SUITE_ROLE_BENCHMARK);
    results_add_context(results, name, KEY_DIRECTORY, benchmark->directory);
    if (!is_build)
        results_add_context(results, name, KEY_BUILT_BY, suite->build.command);
}

/* Completes the batch and hands it over. Returns the command's error only if that is a shortage. */
static struct error *finish(struct trial_state *state, struct scheduled_command *command,
                            const struct trial_options *options)
{
    struct trial *trial = state->trial;
    const struct benchmark *benchmark = trial->benchmark;
    struct results *results = &state->results;
    struct error *error = TAKE(command->error);
    trial->good_runs = command->tally.good;
    if (!results->samples.count) {
        results_open_batch(results, benchmark->name, NULL);
        results_add_context(results, benchmark->name, KEY_COMMAND, benchmark->command);
    }
    if (!error && trial->good_runs)
        error = add_sizes(state);
    if (error)
        results_add_context(results, benchmark->name, KEY_FAILED_RUN, error->message);
    trial->failure = trial_failure_in(results, benchmark->name);
    for (size_t i = 0; state->build && i < state->build->figures.samples.count; i++)
        results_copy(results, &state->build->figures, &state->build->figures.samples.items[i]);
    add_suite_context(results, trial->suite, benchmark);
    add_declarations(results, benchmark, options->used);
    results_share_context(results, benchmark->name);
    results_merge(trial->into, results, NULL);
    if (error_is_shortage(error))
        return error;
    error_destroy(error);
    return NULL;
}

struct error *trials_run(struct trial *trials, size_t count, const struct trial_options *options)
{
    TRY(signals_catch());
    AUTO_FREE struct trial_state *states = xcalloc(count, sizeof *states);
    AUTO_FREE struct scheduled_command *commands = xcalloc(count, sizeof *commands);
    for (size_t i = 0; i < count; i++)
        start(&trials[i], options, &states[i], &commands[i]);
    struct schedule schedule = {
        .commands = commands, .count = count, .on_error = DROP_FAILING_COMMAND};
    struct error *error = schedule_run(&schedule);
    for (size_t i = 0; i < count; i++) {
        error = error_first(error, finish(&states[i], &commands[i], options));
        trial_state_deinit(&states[i]);
    }
    for (size_t i = 0; error && i < count; i++)
        free(TAKE(trials[i].failure));
    return error;
}
