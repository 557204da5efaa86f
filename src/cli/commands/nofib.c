/* ghc-perf nofib: build and measure nofib with one or more compilers, and compare them. */
#include "ghc-perf/suite/nofib.h"

#include "cli/comparing.h"
#include "cli/console.h"
#include "cli/sessions.h"
#include "ghc-perf/base/system/atomic_file.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/signals.h"
#include "ghc-perf/base/text.h"
#include "ghc-perf/results/context.h"

/* Without several runs, a comparison could say nothing about times. */
enum { RUNS_TO_COMPARE = 5 };

struct nofib_options {
    struct measure_options measure;
    struct session_options session;
    struct compare_plan compare;
    struct strvec compilers, outputs, skipped;
    enum nofib_mode mode;
    unsigned jobs;
};

/* What each compiler has. The arrays are as long as the list of compilers. */
struct compilers {
    size_t count;
    struct suite *suites;
    struct destination *destinations;
    struct session *sessions;
    struct strvec names;
};

static void compilers_deinit(struct compilers *compilers)
{
    for (size_t i = 0; i < compilers->count; i++)
        suite_deinit(&compilers->suites[i]);
    free(compilers->suites);
    free(compilers->destinations);
    free(compilers->sessions);
    strvec_deinit(&compilers->names);
}

/* Gives each compiler its output file, which is called nofib.perf.json if it has only one. */
static struct error *choose_outputs(struct nofib_options *options)
{
    struct strvec *outputs = &options->outputs;
    size_t count = options->compilers.count;
    const struct format *format = options->measure.destination.format;
    if (outputs->count && outputs->count != count)
        return error_new("-o is given %zu time%s for %zu compiler%s; give it once for each --ghc",
                         outputs->count, plural(outputs->count), count, plural(count));
    while (outputs->count < count) {
        AUTO_FREE char *name =
            count > 1 ? xasprintf("nofib-%zu", outputs->count + 1) : xstrdup("nofib");
        strvec_adopt(outputs, default_output(name, format));
    }
    for (size_t i = 0; i < count; i++) {
        bool has_report = count > 1 || wants_report(&options->measure);
        if (has_report && atomic_file_is_stdout(outputs->items[i]))
            return error_new("the results and the report cannot both go to stdout; give -o a file");
        for (size_t j = 0; j < i; j++)
            if (path_same_file(outputs->items[i], outputs->items[j]))
                return error_new("-o names %s twice; give each compiler a file of its own",
                                 outputs->items[i]);
    }
    return NULL;
}

static struct error *settle_options(struct nofib_options *options)
{
    struct plan *plan = &options->measure.plan;
    if (!options->compilers.count)
        strvec_add(&options->compilers, "ghc");
    bool compares = options->compilers.count > 1;
    if (!compares && (options->compare.gates.count || options->measure.report.format > REPORT_JSON))
        return error_new("there is nothing to compare; give --ghc once for each compiler");
    if (options->compare.layout == LAYOUT_BY_SIZE)
        options->compare.layout = LAYOUT_BY_METRIC;
    if (compares && !plan->repeat && !plan->cachegrind)
        plan->repeat = RUNS_TO_COMPARE;
    return choose_outputs(options);
}

/* A compiler that is given twice is told apart by its number. */
static char *name_of(const struct strvec *compilers, size_t index)
{
    for (size_t i = 0; i < compilers->count; i++)
        if (i != index && equal(compilers->items[i], compilers->items[index]))
            return xasprintf("%s (%zu)", compilers->items[index], index + 1);
    return xstrdup(compilers->items[index]);
}

/* COMPILERS needs its deinit even after a failure. */
static struct error *compilers_init(struct compilers *compilers,
                                    const struct nofib_options *options,
                                    const struct nofib_choice *choice)
{
    size_t count = options->compilers.count;
    *compilers = (struct compilers){.count = count,
                                    .suites = xcalloc(count, sizeof(struct suite)),
                                    .destinations = xcalloc(count, sizeof(struct destination)),
                                    .sessions = xcalloc(count, sizeof(struct session))};
    for (size_t i = 0; i < count; i++) {
        struct plan plan = options->measure.plan;
        plan.ghc = options->compilers.items[i];
        TRY(suite_init_nofib(&compilers->suites[i], choice, &plan));
        strvec_adopt(&compilers->names, name_of(&options->compilers, i));
        compilers->destinations[i] = options->measure.destination;
        compilers->destinations[i].path = options->outputs.items[i];
        compilers->sessions[i] =
            (struct session){.suite = &compilers->suites[i],
                             .name = count > 1 ? compilers->names.items[i] : NULL,
                             .save_data = &compilers->destinations[i]};
    }
    return NULL;
}

static struct error *save_and_compare(struct nofib_options *options, struct compilers *compilers,
                                      const char *what, int *status)
{
    AUTO(sides_deinit) struct sides sides;
    sides_init(&sides, compilers->count);
    struct error *error = NULL;
    for (size_t i = 0; i < compilers->count; i++) {
        struct side *side = &sides.items[i];
        side->name = compilers->names.items[i];
        results_merge(&side->results, &compilers->sessions[i].results, NULL);
        side_arrange(side);
        error = error_first(error, save_measurements(&compilers->destinations[i], &side->results));
    }
    AUTO_FREE char *paths = strvec_join(&options->outputs, " and ");
    if (!error && (!options->measure.quiet || signals_received()))
        console_say("%s saved in %s", what, equal(paths, "-") ? "standard output" : paths);
    const struct report_options *report = &options->measure.report;
    if (signals_received())
        return error;
    if (sides.count > 1)
        return error_first(error, print_comparison(&sides, &options->compare, report, status));
    if (wants_report(&options->measure))
        return error_first(error, print_summaries(&sides.items->results, report, SUMMARY_REPORT));
    return error;
}

static struct error *nofib(void *data, char **operands, int *status)
{
    struct nofib_options *options = data;
    if (!operands[0])
        return error_new("give the folder of a nofib tree: ghc-perf nofib DIR --ghc OLD --ghc NEW");
    TRY(settle_options(options));
    const struct nofib_choice choice = {.tree = operands[0],
                                        .names = operands + 1,
                                        .skipped = options->skipped.items,
                                        .mode = options->mode};
    const struct selection everything = {0};
    AUTO(compilers_deinit) struct compilers compilers;
    TRY(compilers_init(&compilers, options, &choice));
    if (options->session.list)
        return list_benchmarks(compilers.suites, &everything);
    for (size_t i = 0; i < compilers.count; i++) {
        TRY(suite_rescan(&compilers.suites[i]));
        TRY(check_paths(&options->measure.plan, NULL, &compilers.destinations[i], NULL));
    }

    AUTO(session_group_deinit)
    struct session_group group = group_on_console(&options->measure, &everything);
    group.sessions = compilers.sessions;
    group.count = compilers.count;
    group.jobs = options->jobs;
    /* What is amiss with the machine or with a compiler is so for every benchmark. */
    AUTO(interner_deinit) struct interner warnings = {0};
    const struct warner warner = console_warner_once(&warnings);
    group.warner = &warner;
    AUTO_FREE char *what = NULL;
    struct error *error = measure_sessions(&group, &options->session, status, &what);
    if (group.failed && options->compare.gates.count)
        console_say("a gate needs every benchmark to work; --resume --skip NAME leaves one out");
    return what ? error_first(error, save_and_compare(options, &compilers, what, status)) : error;
}

static void release(void *data)
{
    struct nofib_options *options = data;
    measure_options_release(options);
    compare_plan_deinit(&options->compare);
    strvec_deinit(&options->compilers);
    strvec_deinit(&options->outputs);
    strvec_deinit(&options->skipped);
}

#define FIELD(name) offsetof(struct nofib_options, name)

static const struct option_spec own_options[] = {
    {"ghc", 0, "CMD", option_list, FIELD(compilers),
     "a compiler and its flags (default: ghc); give it once for each, the base first"},
    {"mode", 0, NOFIB_MODES, option_choice, FIELD(mode), "the size of the runs (default norm)"},
    {"skip", 0, "NAME", option_list, FIELD(skipped),
     "leave out a benchmark or a set, such as one that needs a package that you lack"},
    {"jobs", 'j', "N", option_positive, FIELD(jobs),
     "make N builds at a time, which disturbs compile times but no run"},
    {"output", 'o', "FILE", option_list, FIELD(outputs),
     "save the results; give it once for each compiler (default nofib-1.perf.json and so on)"},
    {0},
};

/* The tree says how each benchmark is run, and our own --ghc takes the place of that of `run`. */
static const char *const not_for_nofib[] = {"ghc",   "name",          "cabal",  "shell",
                                            "stdin", "expect-stdout", "append", NULL};

const struct command nofib_command = {
    .name = "nofib",
    .usage = "[OPTION...] DIR [BENCHMARK | SET...]",
    .purpose = "build and measure nofib, and compare compilers",
    .details = "Build the benchmarks of the nofib tree DIR with each --ghc, measure each module's "
               "compile, run them interleaved, check their output, and compare the other "
               "compilers with the first. The default sets are imaginary, spectral, real and "
               "shootout. Several compilers get 5 runs each, unless -r or --cachegrind is given. "
               "Nothing is written in DIR.",
    .groups =
        (const struct option_group[]){{own_options, 0},
                                      {session_options, FIELD(session)},
                                      {compare_options, FIELD(compare)},
                                      {layout_options, FIELD(compare)},
                                      {gate_options, FIELD(compare)},
                                      {comparison_format_options, FIELD(measure.report)},
                                      {detail_options, FIELD(measure.report)},
                                      {plan_options, FIELD(measure.plan), not_for_nofib},
                                      {saving_options, FIELD(measure.destination), not_for_nofib},
                                      {summarize_options, FIELD(measure)},
                                      {quiet_options, FIELD(measure)},
                                      {0}},
    .options_size = sizeof(struct nofib_options),
    .run = nofib,
    .release = release,
};
