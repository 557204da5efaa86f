#include "ghc-perf/suite/trial.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ghc-perf/base/random.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/signals.h"
#include "ghc-perf/base/words.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/declared.h"
#include "ghc-perf/results/label.h"
#include "ghc-perf/suite/resume.h"

struct entrant {
    struct trial *trial;
    struct plan plan; /* borrows from the benchmark */
    struct input input;
    struct results results;
    struct runner *runner;
    struct error *error;
    char *folder;
};

/* What we had before we entered a benchmark's folder. */
struct home {
    int folder, output, complaints;
};

static void home_deinit(struct home *home)
{
    fd_close(&home->folder);
    fd_close(&home->output);
    fd_close(&home->complaints);
}

static struct error *enter(const struct entrant *entrant)
{
    if (entrant->trial->log >= 0) {
        dup2(entrant->trial->log, STDOUT_FILENO);
        dup2(entrant->trial->log, STDERR_FILENO);
    }
    return chdir(entrant->folder) == 0 ? NULL : error_errno("cannot enter %s", entrant->folder);
}

static struct error *leave(const struct home *home)
{
    dup2(home->output, STDOUT_FILENO);
    dup2(home->complaints, STDERR_FILENO);
    return fchdir(home->folder) == 0 ? NULL : error_errno("cannot return to the current folder");
}

static struct error *start(struct entrant *entrant, const char *batch,
                           const struct trial_options *options)
{
    const struct benchmark *benchmark = entrant->trial->benchmark;
    AUTO_STRVEC(words);
    TRY(enter(entrant));
    TRY(plan_words(&entrant->plan, benchmark->command, NULL, &words));
    TRY(plan_check_files(&entrant->plan, strchr(words.items[0], '/') ? words.items[0] : NULL, NULL,
                         NULL));
    TRY(input_init(&entrant->input,
                   entrant->plan.stdin_path ? entrant->plan.stdin_path : "/dev/null"));
    /* Every launch copies the environment, and PATH is looked up in it. */
    char **ours = environ;
    AUTO(launch_deinit) struct launch scratch = {0};
    strvec_extend(&scratch.environment, ours);
    launch_set_variable(&scratch, xasprintf("PWD=%s", entrant->folder));
    for (size_t i = 0; i < benchmark->environment.count; i++)
        launch_set_variable(&scratch, xstrdup(benchmark->environment.items[i]));
    environ = scratch.environment.items;
    struct error *error = runner_create(
        &(struct runner_setup){&entrant->plan, benchmark->name, words.items, benchmark->command,
                               batch, &entrant->input, &entrant->results, options->warner},
        &entrant->runner);
    environ = ours;
    return error;
}

/* Makes its next run, or as many as may be if it is ALONE. False if it needs no more. */
static bool advance(struct entrant *entrant, bool alone)
{
    struct runner_tally tally =
        entrant->runner ? runner_tally(entrant->runner) : (struct runner_tally){0};
    const struct plan *plan = &entrant->plan;
    /* One that has only ever failed is not tried for all its runs. */
    if (entrant->error || signals_received() || tally.rounds == plan->repeat ||
        (tally.rounds && !tally.good))
        return false;
    if (!alone)
        runner_forget_preparation(entrant->runner);
    if (!(entrant->error = enter(entrant)))
        entrant->error =
            tally.warmups < plan->warmup
                ? runner_warm_up(entrant->runner, alone ? plan->warmup - tally.warmups : 1)
                : runner_measure(entrant->runner, alone ? plan->repeat - tally.rounds : 1);
    return true;
}

static struct error *add_sizes(struct entrant *entrant)
{
    const struct benchmark *benchmark = entrant->trial->benchmark;
    for (size_t i = 0; i < benchmark->sizes.count; i += 2) {
        struct stat status;
        bool overridden = false;
        for (size_t later = i + 2; later < benchmark->sizes.count; later += 2)
            overridden =
                overridden || equal(benchmark->sizes.items[i], benchmark->sizes.items[later]);
        if (overridden)
            continue;
        if (stat(benchmark->sizes.items[i + 1], &status) != 0)
            return error_errno("sizes: %s", benchmark->sizes.items[i + 1]);
        if (!S_ISREG(status.st_mode))
            return error_new("sizes: %s is not a file", benchmark->sizes.items[i + 1]);
        results_add(
            &entrant->results,
            results_label_of(&entrant->results, benchmark->name, "size", benchmark->sizes.items[i]),
            number_natural((uint64_t)status.st_size));
    }
    return NULL;
}

/* The last declaration comes first, as that is the one that readers take. */
static void add_declarations(struct entrant *entrant, struct interner *used)
{
    const struct benchmark *benchmark = entrant->trial->benchmark;
    struct results *results = &entrant->results;
    for (size_t i = benchmark->declarations.count; i-- > 0;) {
        const struct declaration *declaration = &benchmark->declarations.items[i];
        for (size_t label = 0; label < results->labels.count; label++) {
            const char *metric = results->labels.items[label].metric;
            if (results->labels.items[label].role != ROLE_FIGURE ||
                !metric_is_named(metric, declaration->metric))
                continue;
            results_declare(results, benchmark->name, metric, declaration->property,
                            declaration->value);
            if (used)
                interner_add(used, span_of(declaration->metric));
        }
    }
}

static char *first_failure(const struct results *results)
{
    for (size_t i = 0; i < results->labels.count; i++)
        if (results->labels.items[i].key == KEY_FAILED_RUN ||
            results->labels.items[i].key == KEY_FAILED_WARMUP) {
            AUTO_FREE char *text =
                label_decoded(span_of(label_last_part(results->labels.items[i].metric)));
            return xasprintf("run %s", text);
        }
    return NULL;
}

static void add_place_in_suite(struct results *results, const struct suite *suite,
                               const struct benchmark *benchmark)
{
    bool is_build = benchmark == &suite->build;
    results_add_context(results, benchmark->name, KEY_SUITE_ROLE,
                        is_build ? SUITE_ROLE_BUILD : SUITE_ROLE_BENCHMARK);
    results_add_context(results, benchmark->name, KEY_DIRECTORY, benchmark->directory);
    results_add_context(results, benchmark->name, KEY_BUILT_BY,
                        is_build ? NULL : suite->build.command);
}

/* A shortage is no failure of the benchmark, and is returned. */
static struct error *finish(struct entrant *entrant, const struct trial_options *options)
{
    struct trial *trial = entrant->trial;
    const struct benchmark *benchmark = trial->benchmark;
    struct error *error = error_first(TAKE(entrant->error), enter(entrant));
    if (entrant->runner) {
        error = runner_finish(entrant->runner, error);
        trial->good_runs = runner_tally(entrant->runner).good;
        runner_release(&entrant->runner);
    } else if (!entrant->results.samples.count) {
        results_open_batch(&entrant->results, benchmark->name, NULL);
        results_add_context(&entrant->results, benchmark->name, KEY_COMMAND, benchmark->command);
    }
    if (!error && trial->good_runs)
        error = add_sizes(entrant);
    trial->failure = error ? xstrdup(error->message) : first_failure(&entrant->results);
    results_add_context(&entrant->results, benchmark->name, KEY_FAILED_RUN,
                        error ? error->message : NULL);
    AUTO_FREE char *variables = benchmark_variables(benchmark);
    results_add_context(&entrant->results, benchmark->name, KEY_VARIABLES, variables);
    AUTO_FREE char *settings = resume_settings(trial->suite, benchmark);
    results_add_context(&entrant->results, benchmark->name, KEY_SUITE_SETTINGS, settings);
    add_place_in_suite(&entrant->results, trial->suite, benchmark);
    add_declarations(entrant, options->used);
    results_merge(trial->into, &entrant->results, NULL);
    input_deinit(&entrant->input);
    free(entrant->folder);
    if (error_is_shortage(error))
        return error;
    error_destroy(error);
    return NULL;
}

static struct entrant entrant_of(struct trial *trial, const struct trial_options *options)
{
    const struct benchmark *benchmark = trial->benchmark;
    struct entrant entrant = {trial, benchmark->plan, NO_INPUT,
                              .folder = suite_folder_of(trial->suite, benchmark)};
    bool building = benchmark == &trial->suite->build;
    if (options->repeat && !building)
        entrant.plan.repeat = options->repeat;
    entrant.plan.repeat += !entrant.plan.repeat;
    entrant.plan.stdout_is_taken = true;
    if (!building && !entrant.plan.stdout_target)
        entrant.plan.stdout_target = "null";
    return entrant;
}

struct error *trials_run(struct trial *trials, size_t count, const struct trial_options *options)
{
    TRY(signals_catch());
    AUTO(home_deinit)
    struct home home = {open(".", O_PATH | O_CLOEXEC), fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0),
                        fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0)};
    if (home.folder < 0 || home.output < 0 || home.complaints < 0)
        return error_errno("cannot keep hold of the current folder");
    AUTO_FREE struct entrant *entrants = xcalloc(count, sizeof *entrants);
    AUTO_FREE char *batch = random_id();
    for (size_t i = 0; i < count; i++) {
        entrants[i] = entrant_of(&trials[i], options);
        entrants[i].error = start(&entrants[i], batch, options);
    }
    for (bool more = true; more;) {
        AUTO_FREE size_t *order = random_order(count);
        more = false;
        for (size_t i = 0; i < count; i++)
            more = advance(&entrants[order[i]], count == 1) || more;
    }
    struct error *shortage = NULL;
    for (size_t i = 0; i < count; i++)
        shortage = error_first(shortage, finish(&entrants[i], options));
    for (size_t i = 0; shortage && i < count; i++)
        free(TAKE(trials[i].failure));
    return error_first(shortage, leave(&home));
}
