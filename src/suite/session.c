#include "ghc-perf/suite/session.h"

#include <math.h>

#include "ghc-perf/base/system/clock.h"
#include "ghc-perf/base/system/signals.h"
#include "ghc-perf/base/text.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/parts.h"
#include "ghc-perf/suite/trial.h"
#include "suite/absences.h"
#include "suite/portion.h"
#include "suite/resume.h"

#define LEAST_SAVING_INTERVAL 1.0
/* Large results are saved less often, so that saving takes no more than this share of the time. */
#define MOST_SHARE_OF_SAVING 0.001

void session_group_deinit(struct session_group *group)
{
    for (size_t i = 0; i < group->count; i++) {
        struct session *session = &group->sessions[i];
        for (size_t source = 0; source < EARLIER_SOURCES; source++)
            results_deinit(&session->earlier[source]);
        results_deinit(&session->results);
        interner_deinit(&session->kept);
        interner_deinit(&session->declared_metrics);
    }
    source_state_deinit(&group->source);
    repository_deinit(&group->repository);
    strvec_deinit(&group->selected);
}

static struct error *save_progress(struct session_group *group)
{
    double start = clock_seconds();
    if (!group->is_built || start < group->next_saving)
        return NULL;
    bool saved = false;
    for (size_t i = 0; i < group->count; i++) {
        struct session *session = &group->sessions[i];
        /* The absences are true only of this saving, so they are taken out again. */
        size_t count = session->results.samples.count;
        absences_add(&session->results, session->suite, &group->selected);
        struct error *error = group->save(session->save_data, &session->results, &saved);
        session->results.samples.count = count;
        TRY(error);
    }
    double now = clock_seconds();
    if (saved)
        group->next_saving =
            now + fmax(LEAST_SAVING_INTERVAL, (now - start) / MOST_SHARE_OF_SAVING);
    return NULL;
}

/* This comes before the build, so that an edit during a long build does not pass for measured. */
static void read_source_state(struct session_group *group)
{
    const struct suite *suite = group->sessions->suite;
    if (!group->measures_checkout || failed(repository_open_at(&group->repository, suite->folder)))
        return;
    AUTO_STRVEC(written);
    for (size_t i = 0; i < suite->benchmarks.count; i++)
        suite_list_outputs(suite, &suite->benchmarks.items[i], &written);
    if (suite->build.command)
        suite_list_outputs(suite, &suite->build, &written);
    source_state_read(&group->source, &group->repository, &written);
}

/* Returns whether the benchmark NAME failed in the PART of the session, and says so if it did. */
static bool report_failure(const struct session_group *group, const struct session *session,
                           const struct results *part, const char *name)
{
    AUTO_FREE char *failure = trial_failure_in(part, name);
    if (!failure || signals_received())
        return failure != NULL;
    if (session->name)
        warner_say(group->failures, "%s failed with %s: %s", name, session->name, failure);
    else
        warner_say(group->failures, "%s failed: %s", name, failure);
    return true;
}

struct error *session_group_receive(struct session_group *group, const struct strvec *names,
                                    struct results *parts)
{
    for (size_t i = 0; i < group->count; i++)
        TRY(resume_check_compilers(group->sessions[i].suite, &parts[i]));
    for (size_t i = 0; i < names->count; i++) {
        bool has_failed = false;
        for (size_t j = 0; j < group->count; j++) {
            has_failed |= report_failure(group, &group->sessions[j], &parts[j], names->items[i]);
            source_state_record(&group->source, &parts[j], names->items[i]);
            results_share_context(&parts[j], names->items[i]);
        }
        group->failed += has_failed ? 1 : 0;
        group->measured += group->is_built ? 1 : 0;
    }
    for (size_t i = 0; i < group->count; i++)
        results_merge(&group->sessions[i].results, &parts[i], NULL);
    return save_progress(group);
}

static struct error *receive_one(void *data, const char *name, struct results *parts)
{
    AUTO_STRVEC(names);
    strvec_add(&names, name);
    return session_group_receive(data, &names, parts);
}

struct error *session_group_measure_part(struct session_group *group, const struct strvec *names)
{
    for (size_t i = 0; i < names->count; i++)
        if (!suite_find(group->sessions->suite, names->items[i]))
            return error_new("the suite no longer has a benchmark %s", names->items[i]);
    return portions_measure(group, names, (struct receiver){.receive = receive_one, .data = group});
}

static struct error *measure(struct session_group *group, const struct strvec *names)
{
    if (group->delegate.measure)
        return group->delegate.measure(group->delegate.data, group, names);
    return session_group_measure_part(group, names);
}

/* Warns of each tolerance or user metric that applied to nothing, as its name may be misspelt. */
static void warn_of_unused_declarations(const struct session_group *group)
{
    const struct session *session = group->sessions;
    const struct suite *suite = session->suite;
    AUTO(interner_deinit) struct interner warned = {0};
    for (size_t i = 0; i < suite->benchmarks.count; i++) {
        const struct benchmark *benchmark = &suite->benchmarks.items[i];
        for (size_t j = 0; j < benchmark->declarations.count; j++) {
            const struct declaration *declaration = &benchmark->declarations.items[j];
            if (!interner_has(&session->declared_metrics, declaration->metric) &&
                interner_add_new(&warned, declaration->metric))
                warner_say(group->warner, "%s:%zu: no benchmark gave a metric '%s'",
                           suite->document.path, declaration->line, declaration->metric);
        }
    }
}

/* A benchmark that is due is kept only if every session can keep it, so all are interleaved. */
static void keep_earlier_results(struct session_group *group, enum earlier_source source,
                                 const struct interner *due)
{
    AUTO_FREE struct interner *valid = xcalloc(group->count, sizeof *valid);
    for (size_t i = 0; i < group->count; i++) {
        struct resumption resumption = {.suite = group->sessions[i].suite,
                                        .repeat = group->repeat,
                                        .due = due,
                                        .build_failed = group->failed > 0,
                                        .repository = &group->repository,
                                        .source = &group->source,
                                        .warner = group->warner};
        resume_find_valid(&resumption, &group->sessions[i].earlier[source], &valid[i]);
    }
    for (size_t i = 0; i < group->count; i++) {
        struct session *session = &group->sessions[i];
        AUTO(interner_deinit) struct interner taken = {0};
        for (uint32_t id = 0; id < valid[i].entries.count; id++) {
            const char *name = interner_text(&valid[i], id);
            bool is_kept = true;
            for (size_t j = 0; j < group->count && interner_has(due, name); j++)
                is_kept = is_kept && interner_has(&valid[j], name);
            if (is_kept && interner_add_new(&session->kept, name))
                interner_add(&taken, span_of(name));
        }
        resume_copy(&session->earlier[source], &taken, &session->results);
    }
    for (size_t i = 0; i < group->count; i++)
        interner_deinit(&valid[i]);
}

/* Starts the results with what is kept of the earlier ones, and with the build's batch. */
static void start_results(struct session_group *group, bool build_succeeded)
{
    struct session *first = group->sessions;
    const struct suite *suite = first->suite;
    AUTO_RESULTS(built);
    results_merge(&built, &first->results, NULL);
    /* A build that failed is recorded even if it was not selected. */
    bool records_build = selection_records_build(group->selection, suite) ||
                         (!build_succeeded && built.samples.count);
    AUTO(interner_deinit) struct interner due = {0};
    if (records_build)
        interner_add(&due, span_of(suite->build.name));
    for (size_t i = 0; build_succeeded && i < group->selected.count; i++)
        interner_add(&due, span_of(group->selected.items[i]));
    for (enum earlier_source source = 0; source < EARLIER_SOURCES; source++)
        keep_earlier_results(group, source, &due);
    if (records_build && !interner_has(&first->kept, suite->build.name))
        results_merge(&first->results, &built, NULL);
    group->is_built = true;
}

static struct error *measure_selected(struct session_group *group)
{
    AUTO_STRVEC(names);
    for (size_t i = 0; i < group->selected.count; i++)
        if (!interner_has(&group->sessions->kept, group->selected.items[i]))
            strvec_add(&names, group->selected.items[i]);
    size_t kept = group->selected.count - names.count;
    if (kept)
        warner_say(group->progress,
                   "the earlier results of %zu benchmark%s are still valid, and "
                   "are kept",
                   kept, plural(kept));
    return measure(group, &names);
}

struct error *session_group_measure(struct session_group *group)
{
    struct suite *suite = group->sessions->suite;
    read_source_state(group);
    AUTO_STRVEC(build);
    if (suite->build.command && !group->selection->no_build) {
        strvec_add(&build, suite->build.name);
        TRY(measure(group, &build));
    }
    bool build_succeeded = !group->failed && !signals_received();
    for (size_t i = 0; i < group->count && build_succeeded; i++)
        TRY(suite_rescan(group->sessions[i].suite));
    TRY(selection_list(group->selection, suite, &group->selected));
    start_results(group, build_succeeded);
    struct error *error = build_succeeded ? measure_selected(group) : NULL;
    bool saw_all = group->measured == suite->benchmarks.count && !group->delegate.measure;
    if (saw_all && !group->failed && !signals_received())
        warn_of_unused_declarations(group);

    for (size_t i = 0; i < group->count; i++) {
        struct session *session = &group->sessions[i];
        /* A shard with no benchmarks still needs a batch, so its file merges with the others. */
        if (!session->results.samples.count)
            results_open_batch(&session->results, "suite", NULL);
        absences_add(&session->results, session->suite, &group->selected);
    }
    return error;
}
