#include "history/measuring/benchmarks.h"

#include "ghc-perf/base/system/signals.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/suite/trial.h"

/* A benchmark that is newer than the commit may well not run there. The gate takes it as added. */
static void record_failure(struct build *build, const struct measurer *measurer,
                           const struct trial *trial)
{
    const char *name = trial->benchmark->name;
    bool may_be_newer = !trial->good_runs && !interner_has(&build->own_benchmarks, name);
    if (may_be_newer)
        results_add_context(&build->side.results, name, KEY_NOT_IN_SUITE,
                            build->has_own_suite ? SUITE_LACKS_IT : SUITE_IS_MISSING);
    if (may_be_newer && build->has_own_suite) {
        build->too_new++;
        warner_say(measurer->warner, "%s does not run at %.*s, whose own suite lacks it", name,
                   SHORT_ID, build->commit->id);
        return;
    }
    build->failures++;
    warner_say(measurer->warner, "%s failed at %.*s: %s; see %s", name, SHORT_ID, build->commit->id,
               trial->failure, build->log.path);
}

static struct error *run_benchmark(struct build *const *builds, size_t count,
                                   const struct measurer *measurer, const char *name,
                                   unsigned repeat)
{
    AUTO_FREE struct trial *trials = xcalloc(count, sizeof *trials);
    AUTO_FREE struct build **build_of_trial = xcalloc(count, sizeof(struct build *));
    size_t trial_count = 0;
    for (size_t i = 0; i < count; i++) {
        struct build *build = builds[i];
        const struct benchmark *benchmark = build->broken ? NULL : suite_find(&build->suite, name);
        if (!benchmark)
            continue;
        trials[trial_count] = (struct trial){
            .suite = &build->suite,
            .benchmark = benchmark,
            .into = &build->side.results,
            .log = build->log.fd,
        };
        build_of_trial[trial_count] = build;
        trial_count++;
    }
    struct trial_options options = {.repeat = repeat, .warner = measurer->warner};
    struct error *error = trials_run(trials, trial_count, &options);
    for (size_t i = 0; i < trial_count; i++) {
        if (trials[i].failure && !signals_received())
            record_failure(build_of_trial[i], measurer, &trials[i]);
        free(trials[i].failure);
    }
    return error;
}

/* A suite that scans its folder for benchmarks can find different ones in each build. */
static void list_benchmarks(struct build *const *builds, size_t count, struct interner *names)
{
    for (size_t i = 0; i < count; i++) {
        if (builds[i]->broken)
            continue;
        const struct suite *suite = &builds[i]->suite;
        for (size_t j = 0; j < suite->benchmarks.count; j++)
            interner_add(names, span_of(suite->benchmarks.items[j].name));
    }
}

struct error *benchmarks_run(struct build *const *builds, size_t count,
                             const struct measurer *measurer, const char *only, unsigned repeat)
{
    AUTO(interner_deinit) struct interner names = {0};
    if (only)
        interner_add(&names, span_of(only));
    else
        list_benchmarks(builds, count, &names);
    struct error *error = NULL;
    for (uint32_t i = 0; i < names.entries.count && !error && !signals_received(); i++)
        error = run_benchmark(builds, count, measurer, interner_text(&names, i), repeat);
    for (size_t i = 0; i < count; i++)
        side_arrange(&builds[i]->side);
    return error;
}
