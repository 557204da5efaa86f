#include "ghc-perf/suite/session.h"

#include "ghc-perf/base/system/clock.h"
#include "ghc-perf/base/system/signals.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/label.h"
#include "ghc-perf/suite/trial.h"
#include "suite/resume.h"

#define SAVING_INTERVAL_SECONDS 1.0

void session_deinit(struct session *session)
{
    results_deinit(&session->results);
    source_state_deinit(&session->source);
    repository_deinit(&session->repository);
    strvec_deinit(&session->selected);
    interner_deinit(&session->kept);
    interner_deinit(&session->declared_metrics);
}

/* Adds NAME to SEEN, and returns whether it was new there. */
static bool is_first_mention(struct interner *seen, const char *name)
{
    size_t known = seen->entries.count;
    return interner_add(seen, span_of(name)) == known;
}

/*
 * Names the benchmarks that the results lack, so that no gate takes them for benchmarks that were
 * removed from the suite. The rows go in the last batch.
 */
static void add_absences(struct session *session)
{
    struct results *results = &session->results;
    const struct suite *suite = session->setup.suite;
    AUTO(interner_deinit) struct interner seen = {0};
    for (uint32_t i = 0; i < results->benchmarks.entries.count; i++) {
        AUTO_FREE char *name = label_decoded(interner_span(&results->benchmarks, i));
        interner_add(&seen, span_of(name));
    }
    const struct sample *last = &results->samples.items[results->samples.count - 1];
    AUTO_FREE char *last_benchmark =
        label_decoded(interner_span(&results->benchmarks, sample_label(results, last)->benchmark));

    for (size_t i = 0; i < session->selected.count; i++) {
        const char *name = session->selected.items[i];
        if (is_first_mention(&seen, name))
            results_add_context(results, last_benchmark, KEY_NOT_REACHED, name);
    }
    for (size_t i = 0; i < suite->benchmarks.count; i++) {
        const char *name = suite->benchmarks.items[i].name;
        if (is_first_mention(&seen, name))
            results_add_context(results, last_benchmark, KEY_LEFT_OUT, name);
    }
    if (suite->build.name && is_first_mention(&seen, suite->build.name))
        results_add_context(results, last_benchmark, KEY_LEFT_OUT, suite->build.name);
}

static struct error *save_progress(struct session *session)
{
    const struct session_setup *setup = &session->setup;
    if (clock_seconds() - session->saved_at < SAVING_INTERVAL_SECONDS)
        return NULL;
    /* The absences are true only of this saving, so they are taken out again. */
    size_t count = session->results.samples.count;
    add_absences(session);
    bool saved = false;
    struct error *error = setup->save(setup->save_data, &session->results, &saved);
    session->results.samples.count = count;
    if (saved)
        session->saved_at = clock_seconds();
    return error;
}

/* This comes before the build, so that an edit during a long build does not pass for measured. */
static void read_source_state(struct session *session)
{
    const struct suite *suite = session->setup.suite;
    if (failed(repository_open_at(&session->repository, suite->folder)))
        return;
    AUTO_STRVEC(written);
    for (size_t i = 0; i < suite->benchmarks.count; i++)
        suite_list_outputs(suite, &suite->benchmarks.items[i], &written);
    if (suite->build.command)
        suite_list_outputs(suite, &suite->build, &written);
    source_state_read(&session->source, &session->repository, &written);
}

static struct error *measure_one(struct session *session, const struct benchmark *benchmark,
                                 struct results *into)
{
    const struct session_setup *setup = &session->setup;
    struct trial trial = {.suite = setup->suite, .benchmark = benchmark, .into = into, .log = -1};
    struct trial_options options = {
        .repeat = setup->repeat, .warner = setup->warner, .used = &session->declared_metrics};
    TRY(trials_run(&trial, 1, &options));
    AUTO_FREE char *failure = trial.failure;
    if (failure) {
        session->failed++;
        if (!signals_received())
            warner_say(setup->failures, "%s failed: %s", benchmark->name, failure);
    }
    source_state_record(&session->source, into, benchmark->name);
    return NULL;
}

/* Warns of each tolerance or user metric that applied to nothing, as its name may be misspelt. */
static void warn_of_unused_declarations(const struct session *session)
{
    const struct suite *suite = session->setup.suite;
    AUTO(interner_deinit) struct interner warned = {0};
    for (size_t i = 0; i < suite->benchmarks.count; i++) {
        const struct benchmark *benchmark = &suite->benchmarks.items[i];
        for (size_t j = 0; j < benchmark->declarations.count; j++) {
            const struct declaration *declaration = &benchmark->declarations.items[j];
            if (!interner_has(&session->declared_metrics, declaration->metric) &&
                is_first_mention(&warned, declaration->metric))
                warner_say(session->setup.warner, "%s:%zu: no benchmark gave a metric '%s'",
                           suite->document.path, declaration->line, declaration->metric);
        }
    }
}

/* Starts the results with what is kept of the earlier ones, and with the build's batch in BUILT. */
static void start_results(struct session *session, struct results *built, bool build_succeeded)
{
    const struct session_setup *setup = &session->setup;
    const struct suite *suite = setup->suite;
    /* A build that failed is recorded even if it was not selected. */
    bool records_build = selection_records_build(setup->selection, suite) ||
                         (!build_succeeded && built->samples.count);
    AUTO(interner_deinit) struct interner due = {0};
    if (records_build)
        interner_add(&due, span_of(suite->build.name));
    for (size_t i = 0; build_succeeded && i < session->selected.count; i++)
        interner_add(&due, span_of(session->selected.items[i]));

    struct resumption resumption = {.suite = suite,
                                    .repeat = setup->repeat,
                                    .due = &due,
                                    .build_failed = session->failed > 0,
                                    .repository = &session->repository,
                                    .source = &session->source,
                                    .warner = setup->warner};
    resume_keep(&resumption, setup->earlier, &session->results, &session->kept);
    if (records_build && !interner_has(&session->kept, suite->build.name))
        results_merge(&session->results, built, NULL);
}

static struct error *measure_selected(struct session *session)
{
    const struct strvec *names = &session->selected;
    for (size_t i = 0; i < names->count && !signals_received(); i++) {
        const char *name = names->items[i];
        if (interner_has(&session->kept, name))
            continue;
        warner_say(session->setup.progress, "%zu of %zu: %s", i + 1, names->count, name);
        TRY(measure_one(session, suite_find(session->setup.suite, name), &session->results));
        session->measured++;
        TRY(save_progress(session));
    }
    return NULL;
}

struct error *session_measure(struct session *session)
{
    const struct session_setup *setup = &session->setup;
    struct suite *suite = setup->suite;
    read_source_state(session);
    AUTO_RESULTS(built);
    if (suite->build.command && !setup->selection->no_build) {
        warner_say(setup->progress, "%s", suite->build.name);
        TRY(measure_one(session, &suite->build, &built));
    }
    bool build_succeeded = !session->failed && !signals_received();
    if (build_succeeded)
        TRY(suite_rescan(suite));
    TRY(selection_list(setup->selection, suite, &session->selected));
    start_results(session, &built, build_succeeded);
    if (build_succeeded)
        TRY(measure_selected(session));
    if (session->measured == suite->benchmarks.count && !session->failed && !signals_received())
        warn_of_unused_declarations(session);

    /* A shard with no benchmarks still needs a batch, so that its file merges with the others. */
    if (!session->results.samples.count)
        results_open_batch(&session->results, "suite", NULL);
    add_absences(session);
    return NULL;
}
