#include "analysis/tune/compiler/builder.h"

#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/tune/memory_guard.h"
#include "ghc-perf/base/system/clock.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/folder.h"
#include "ghc-perf/base/system/signals.h"
#include "ghc-perf/base/text.h"
#include "ghc-perf/ghc/build/optimisations.h"
#include "ghc-perf/ghc/build/pragmas.h"

/* A build or a run is taken to hang if it lasts so much longer than the baseline's. */
#define PATIENCE 10.0
#define LEAST_BUILD_TIMEOUT 30.0
#define LEAST_RUN_TIMEOUT 5.0

/*
 * A flag may cause a leak. So a run is killed at this share of the available memory, unless that is
 * less than this many times what the baseline needs.
 */
#define MEMORY_SHARE 0.5
#define MEMORY_SLACK 1.5

enum { LONGEST_COMPLAINT = 200 };

static struct error *check_signals(void)
{
    return signals_received() ? error_new("it was interrupted") : NULL;
}

static struct error *make_folder(const char *path)
{
    return mkdir(path, 0700) == 0 ? NULL : error_errno("cannot create %s", path);
}

static void fill_flags(const struct builder *builder, struct build_order order,
                       struct tuned_build *build)
{
    AUTO_STRVEC(flags);
    if (builder->baseline)
        strvec_extend(&flags, builder->baseline->flags.items);
    if (order.flags && order.files) {
        optimisations_arrange(order.flags, &build->pragma);
        strvec_extend(&build->files, order.files->items);
        strvec_sort(&build->files);
    } else if (order.flags) {
        strvec_extend(&flags, order.flags->items);
    }
    optimisations_arrange(&flags, &build->flags);
}

static bool lists_equal(const struct strvec *a, const struct strvec *b)
{
    for (size_t i = 0; i < a->count && i < b->count; i++)
        if (!equal(a->items[i], b->items[i]))
            return false;
    return a->count == b->count;
}

struct tuned_build *builder_find(const struct builder *builder, struct build_order order)
{
    struct tuned_build wanted = {0};
    fill_flags(builder, order, &wanted);
    struct tuned_build *found = NULL;
    for (size_t i = 0; i < builder->tuning->builds.count; i++) {
        struct tuned_build *build = builder->tuning->builds.items[i];
        if ((build->stage == STAGE_CORE) == (order.stage == STAGE_CORE) &&
            lists_equal(&build->flags, &wanted.flags) &&
            lists_equal(&build->pragma, &wanted.pragma) &&
            lists_equal(&build->files, &wanted.files))
            found = build;
    }
    strvec_deinit(&wanted.flags);
    strvec_deinit(&wanted.pragma);
    strvec_deinit(&wanted.files);
    return found;
}

static struct error *add_build(struct builder *builder, struct build_order order,
                               struct tuned_build **added)
{
    struct tuned_build *build = xcalloc(1, sizeof *build);
    ARRAY_PUSH(builder->tuning->builds, build);
    size_t number = builder->tuning->builds.count;
    build->stage = order.stage;
    fill_flags(builder, order, build);
    for (enum cost cost = 0; cost < COSTS; cost++)
        build->costs[cost] = NAN;
    build->time_change = NAN;
    /* The paths are equally long, since a program's allocation depends on that of its own. */
    build->folder = xasprintf("%s/build-%03zu", builder->scratch.path, number);
    AUTO_FREE char *label = tuned_build_label(build);
    warner_say(builder->request->narrator, "build %zu: %s", number, label);
    *added = build;
    return make_folder(build->folder);
}

/* Adds the flags that give BUILD its pragmas and dump its Core, if it needs either. */
static struct error *add_preprocessor(const struct builder *builder,
                                      const struct tuned_build *build, struct strvec *flags)
{
    AUTO_FREE char *root =
        builder->request->command ? trial_copy_path(build->folder) : path_absolute(".");
    struct pragmas pragmas = {.folder = build->folder,
                              .root = root,
                              .files = &build->files,
                              .flags = &build->pragma,
                              .dumps_core = build->stage == STAGE_CORE};
    /* The command line does not reach a module whose pragma overrules it, but a later one does. */
    AUTO_STRVEC(tried);
    for (size_t i = 0; builder->baseline && i < build->flags.count; i++)
        if (is_optimisation(build->flags.items[i]) &&
            !strvec_contains(&builder->baseline->flags, build->flags.items[i]))
            strvec_add(&tried, build->flags.items[i]);
    if (tried.count) {
        pragmas.files = &builder->tuning->files_with_level;
        pragmas.flags = &tried;
    }
    return pragmas.dumps_core || pragmas.files->count ? pragmas_prepare(&pragmas, flags) : NULL;
}

static struct error *compile(struct builder *builder, const struct tuned_build *build,
                             struct launch *tools, struct built_program *built)
{
    const struct compiler_request *request = builder->request;
    AUTO_STRVEC(flags);
    strvec_extend(&flags, build->flags.items);
    TRY(add_preprocessor(builder, build, &flags));
    struct trial_request trial = {
        .source = request->setup.words[0],
        .ghc = request->setup.plan->ghc,
        .for_profile = build->stage == STAGE_CORE,
        .trial = {.folder = build->folder,
                  .flags = flags.items,
                  .command = request->command,
                  .compiler = builder->compiler},
        .timeout = builder->timeout,
    };
    return compile_trial(&trial, tools, built);
}

/* Returns what the tools wrote to LOG from their first error on, in one line. Free it. */
static char *complaint_in(int log)
{
    AUTO_STRBUF(text);
    if (lseek(log, 0, SEEK_SET) == 0)
        fd_read_all(log, &text);
    struct span rest = strbuf_span(&text);
    const char *error = span_find(rest, "error:");
    if (error)
        rest = span_between(error + strlen("error:"), span_end(rest));
    AUTO_STRBUF(joined);
    struct span line;
    while (span_line(&rest, &line) && joined.length < LONGEST_COMPLAINT) {
        line = span_trim(line);
        if (line.length)
            strbuf_printf(&joined, "%s%.*s", joined.length ? " " : "", SPAN_ARG(line));
    }
    return text_shortened(strbuf_text(&joined), LONGEST_COMPLAINT);
}

/* What the tools print is kept from the user, but for the cause of a failure. */
static struct error *compile_quietly(struct builder *builder, struct tuned_build *build)
{
    AUTO_CLOSE int log = -1;
    TRY(file_create_scratch(&log));
    AUTO(launch_deinit) struct launch tools;
    launch_init_copy(&tools, &builder->tools);
    tools.stderr_fd = log;
    AUTO(built_program_deinit) struct built_program built = {0};
    struct error *error = compile(builder, build, &tools, &built);
    if (error_is_shortage(error))
        return error;
    if (error) {
        AUTO_FREE char *complaint = complaint_in(log);
        build->failure = xasprintf("it was not built: %s%s%s", error->message,
                                   *complaint ? ": " : "", complaint);
        error_destroy(error);
    }
    build->program = TAKE(built.path);
    return check_signals();
}

static struct error *run_rounds(struct builder *builder, struct tuned_build *build, unsigned count)
{
    struct variant *variant = &build->variant;
    variant->program = build->program;
    variant->memory_limit = builder->memory_limit;
    TRY(experiment_measure(&builder->experiment, &variant, 1,
                           (struct rounds){.fewest = count, .most = count}));
    for (enum cost cost = 0; cost < COSTS && !variant->failure; cost++)
        build->costs[cost] = pool_mean(variant_pool(variant, cost_metric(cost)), cost_metric(cost));
    return check_signals();
}

static struct error *run_and_check(struct builder *builder, struct tuned_build *build)
{
    TRY(run_rounds(builder, build, 1));
    if (build->variant.failure) {
        AUTO_FREE char *failure = variant_failure_text(&build->variant);
        build->failure = xasprintf("its run failed: %s", failure);
        return NULL;
    }
    struct variant *baseline = &builder->baseline->variant;
    /* The baseline may print something else by now too, such as the date. */
    if (variants_check_output(baseline, &build->variant) == OUTPUT_DIFFERS)
        TRY(run_rounds(builder, builder->baseline, 1));
    if (variants_check_output(baseline, &build->variant) == OUTPUT_DIFFERS)
        build->failure = xstrdup("its output differs from the baseline's");
    builder->tuning->is_output_unknown |= baseline->output_varies;
    builder->tuning->is_output_empty = !baseline->output_varies && !*or_empty(baseline->output);
    return NULL;
}

struct error *builder_get(struct builder *builder, struct build_order order,
                          struct tuned_build **result)
{
    *result = builder_find(builder, order);
    if (*result)
        return NULL;
    TRY(add_build(builder, order, result));
    struct tuned_build *build = *result;
    TRY(compile_quietly(builder, build));
    if (!build->failure)
        TRY(run_and_check(builder, build));
    if (build->failure) {
        AUTO_FREE char *label = tuned_build_label(build);
        warner_say(builder->request->setup.warner, "skipping %s: %s", label, build->failure);
        tuned_build_discard(build);
    }
    return NULL;
}

double tuned_build_peak_memory(const struct tuned_build *build)
{
    return pool_mean(variant_pool(&build->variant, METRIC_RESIDENT), METRIC_RESIDENT);
}

void tuned_build_discard(struct tuned_build *build)
{
    folder_remove(build->folder);
    build->variant.program = NULL;
    free(TAKE(build->program));
}

/* A tool that is killed leaves its temporary files behind, so they go in a folder of ours. */
static struct error *set_up_tools(struct builder *builder)
{
    TRY(signals_catch());
    if (folder_forbids_running(scratch_folder()))
        return error_new("no program can run in %s; set TMPDIR to another folder",
                         scratch_folder());
    TRY(scratch_create(&builder->scratch, scratch_folder()));
    char *resolved = path_absolute(builder->scratch.path);
    free(builder->scratch.path);
    builder->scratch.path = resolved;
    AUTO_FREE char *temporary = xasprintf("%s/tmp", builder->scratch.path);
    variables_set(&builder->tools.env.variables, xasprintf("TMPDIR=%s", temporary));
    return make_folder(temporary);
}

/* The program gets the variables that its build has added, but keeps the user's TMPDIR. */
static struct error *start_experiment(struct builder *builder, const char *program)
{
    struct runner_setup setup = builder->request->setup;
    AUTO(launch_deinit) struct launch base;
    launch_init(&base, NULL);
    const struct strvec *variables = &builder->tools.env.variables;
    for (size_t i = 0; i < variables->count; i++)
        if (!starts_with(variables->items[i], "TMPDIR="))
            variables_set(&base.env.variables, xstrdup(variables->items[i]));
    AUTO_STRVEC(words);
    strvec_add(&words, program);
    strvec_extend(&words, setup.words + 1);
    setup.words = words.items;
    setup.base = &base;
    setup.compiling.warner = NULL;
    TRY(experiment_init(&builder->experiment, &setup));
    builder->experiment.hides_stderr = true;
    return NULL;
}

/* The baseline runs twice, which shows whether its output is the same every time. */
static struct error *measure_baseline(struct builder *builder)
{
    struct tuned_build *baseline = builder->baseline;
    TRY(start_experiment(builder, baseline->program));
    TRY(run_rounds(builder, baseline, 2));
    if (baseline->variant.failure) {
        AUTO_FREE char *failure = variant_failure_text(&baseline->variant);
        return error_new("%s fails as it is, so there is nothing to compare with: %s",
                         builder->tuning->name, failure);
    }
    builder->memory_limit =
        fmax(MEMORY_SHARE * memory_available(), MEMORY_SLACK * tuned_build_peak_memory(baseline));
    double seconds = pool_mean(variant_pool(&baseline->variant, METRIC_WALL), METRIC_WALL);
    if (builder->experiment.plan.timeout == 0)
        builder->experiment.plan.timeout = ceil(fmax(PATIENCE * seconds, LEAST_RUN_TIMEOUT));
    if (isnan(baseline->costs[COST_ALLOCATION]))
        warner_say(builder->request->setup.warner,
                   "%s gives no RTS figures, so builds are compared by their times alone",
                   builder->tuning->name);
    return NULL;
}

struct error *builder_init(struct builder *builder, const struct compiler_request *request,
                           struct compiler_tuning *tuning)
{
    *builder = (struct builder){.request = request,
                                .tuning = tuning,
                                .timeout = request->build_timeout,
                                .memory_limit = INFINITY};
    launch_init(&builder->tools, NULL);
    TRY(set_up_tools(builder));
    struct tuned_build *baseline;
    TRY(add_build(builder, (struct build_order){.stage = STAGE_BASELINE}, &baseline));
    double start = clock_seconds();
    AUTO(built_program_deinit) struct built_program built = {0};
    TRY(error_at(compile(builder, baseline, &builder->tools, &built), "cannot build %s",
                 request->setup.words[0]));
    if (builder->timeout == 0)
        builder->timeout = ceil(fmax(PATIENCE * (clock_seconds() - start), LEAST_BUILD_TIMEOUT));
    baseline->program = TAKE(built.path);
    builder_set_baseline(builder, baseline);
    builder->compiler = TAKE(built.compiler);
    char *ask[] = {builder->compiler, LIST_FLAGS_OPTION, NULL};
    TRY(error_hint(compile_ask(&builder->tools, ask, &builder->listing),
                   "or name the compiler with --ghc"));
    return measure_baseline(builder);
}

void builder_set_baseline(struct builder *builder, struct tuned_build *build)
{
    if (builder->baseline) {
        build->variant.output_varies |= builder->baseline->variant.output_varies;
        /* The limit was set for the runs of the old baseline, which may be far shorter. */
        double seconds = pool_mean(variant_pool(&build->variant, METRIC_WALL), METRIC_WALL);
        double *timeout = &builder->experiment.plan.timeout;
        if (builder->request->setup.plan->timeout == 0)
            *timeout = ceil(fmax(PATIENCE * seconds, *timeout));
    }
    builder->baseline = build;
    builder->tuning->baseline = build;
}

void builder_deinit(struct builder *builder)
{
    experiment_deinit(&builder->experiment);
    launch_deinit(&builder->tools);
    scratch_remove(&builder->scratch);
    free(builder->compiler);
    strbuf_deinit(&builder->listing);
}

struct error *builder_rerun(struct builder *builder, struct tuned_build *const *builds,
                            size_t count, struct rounds rounds, struct rerun *rerun)
{
    *rerun = (struct rerun){.variants = xcalloc(count, sizeof *rerun->variants), .count = count};
    AUTO_FREE struct variant **variants = xcalloc(count, sizeof(struct variant *));
    for (size_t i = 0; i < count; i++) {
        rerun->variants[i].program = builds[i]->program;
        rerun->variants[i].memory_limit = builder->memory_limit;
        variants[i] = &rerun->variants[i];
    }
    TRY(experiment_measure(&builder->experiment, variants, count, rounds));
    for (size_t i = 1; i < count && builds[0] == builder->baseline; i++) {
        struct judgement time;
        if (variants_judge(variants[0], variants[i], METRIC_CPU, &time))
            builds[i]->time_change = time.change;
    }
    return check_signals();
}

void rerun_deinit(struct rerun *rerun)
{
    for (size_t i = 0; i < rerun->count; i++)
        variant_deinit(&rerun->variants[i]);
    free(rerun->variants);
    *rerun = (struct rerun){0};
}
