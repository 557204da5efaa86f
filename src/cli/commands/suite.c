/* ghc-perf suite: build, and measure many benchmarks. */
#include <fnmatch.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/console.h"
#include "cli/measuring.h"
#include "cli/saving.h"
#include "ghc-perf/base/system/atomic_file.h"
#include "ghc-perf/base/system/clock.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/signals.h"
#include "ghc-perf/base/text.h"
#include "ghc-perf/formats/load.h"
#include "ghc-perf/git/source_state.h"
#include "ghc-perf/results/batch.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/label.h"
#include "ghc-perf/suite/resume.h"
#include "ghc-perf/suite/trial.h"

#define DEFAULT_OUTPUT "suite.perf.json"
#define SAVING_INTERVAL 1.0

struct shard {
    uint64_t own, count; /* from 1; both 0 for the whole */
};

struct suite_options {
    struct measure_options measure;
    struct strvec only;
    struct shard shard;
    bool list, resume, no_build;
};

struct session {
    struct suite_options *options;
    struct suite suite;
    struct results results;
    struct interner done; /* the benchmarks that --resume need not measure */
    struct interner used;
    struct strvec planned;        /* the benchmarks that were asked for */
    struct repository repository; /* that holds the suite; all zeroes if none does */
    struct source_state source;
    double saved_at;
    unsigned measured, failures;
};

static void session_deinit(struct session *session)
{
    suite_deinit(&session->suite);
    results_deinit(&session->results);
    interner_deinit(&session->done);
    interner_deinit(&session->used);
    strvec_deinit(&session->planned);
    repository_deinit(&session->repository);
    source_state_deinit(&session->source);
}

static bool is_wanted(const struct suite_options *options, const char *name)
{
    for (size_t i = 0; i < options->only.count; i++)
        if (equal(options->only.items[i], name) || fnmatch(options->only.items[i], name, 0) == 0)
            return true;
    return !options->only.count;
}

/* The shards take the wanted benchmarks in turn. */
static struct error *select_names(const struct session *session, struct strvec *names)
{
    const struct suite_options *options = session->options;
    const struct suite *suite = &session->suite;
    size_t wanted = 0;
    for (size_t i = 0; i < suite->benchmarks.count; i++)
        if (is_wanted(options, suite->benchmarks.items[i].name) &&
            wanted++ % (options->shard.count ? options->shard.count : 1) +
                    (options->shard.count > 0) ==
                options->shard.own)
            strvec_add(names, suite->benchmarks.items[i].name);
    return wanted || suite->unmatched_glob ||
                   (suite->build.name && is_wanted(options, suite->build.name))
               ? NULL
               : error_new("--only matches no benchmark; 'ghc-perf suite --list' names them");
}

static bool records_build(const struct session *session)
{
    const char *name = session->suite.build.name;
    return name && !session->options->no_build && session->options->shard.own <= 1 &&
           is_wanted(session->options, name);
}

static struct error *list(const struct session *session, const struct strvec *names)
{
    AUTO_STRBUF(out);
    for (size_t i = records_build(session) ? 0 : 1; i <= names->count; i++) {
        text_printable(&out, span_of(i ? names->items[i - 1] : session->suite.build.name));
        strbuf_putc(&out, '\n');
    }
    if (session->suite.unmatched_glob)
        warner_say(&console_warner, "nothing matches '%s' yet",
                   session->suite.unmatched_glob->text);
    return console_print(&out);
}

static void add_if_absent(struct results *results, const char *holder, enum context_key key,
                          const char *name, struct interner *settled)
{
    size_t known = settled->entries.count;
    if (interner_add(settled, span_of(name)) == known)
        results_add_context(results, holder, key, name);
}

/*
 * Names the benchmarks that the results lack, so that no gate takes them for ones that were
 * removed. The rows go on the last batch, and are true only of this saving.
 */
static void add_absences(struct session *session)
{
    struct results *results = &session->results;
    const struct suite *suite = &session->suite;
    AUTO(interner_deinit) struct interner settled = {0};
    for (uint32_t i = 0; i < results->benchmarks.entries.count; i++) {
        AUTO_FREE char *name = label_decoded(interner_span(&results->benchmarks, i));
        interner_add(&settled, span_of(name));
    }
    uint32_t last =
        sample_label(results, &results->samples.items[results->samples.count - 1])->benchmark;
    AUTO_FREE char *holder = label_decoded(interner_span(&results->benchmarks, last));
    for (size_t i = 0; i < session->planned.count; i++)
        add_if_absent(results, holder, KEY_NOT_REACHED, session->planned.items[i], &settled);
    for (size_t i = 0; i < suite->benchmarks.count; i++)
        add_if_absent(results, holder, KEY_LEFT_OUT, suite->benchmarks.items[i].name, &settled);
    if (suite->build.name)
        add_if_absent(results, holder, KEY_LEFT_OUT, suite->build.name, &settled);
}

static bool is_absence(const struct label_info *label)
{
    return label->key == KEY_NOT_REACHED || label->key == KEY_LEFT_OUT;
}

static struct error *save_progress(struct session *session)
{
    size_t count = session->results.samples.count;
    add_absences(session);
    struct error *error =
        save_measurements(&session->options->measure.destination, &session->results);
    session->results.samples.count = count;
    session->saved_at = clock_seconds();
    return error;
}

/* It is read before the build, so that an edit during a long one does not pass for measured. */
static void read_source(struct session *session)
{
    const struct suite *suite = &session->suite;
    AUTO_STRVEC(written);
    if (failed(repository_open_at(&session->repository, suite->folder)))
        return;
    for (size_t i = 0; i < suite->benchmarks.count; i++)
        resume_list_outputs(suite, &suite->benchmarks.items[i], &written);
    if (suite->build.command)
        resume_list_outputs(suite, &suite->build, &written);
    source_state_read(&session->source, &session->repository, &written);
}

static struct error *run_one(struct session *session, const struct benchmark *benchmark,
                             struct results *into, const char *place)
{
    const struct measure_options *options = &session->options->measure;
    struct trial trial = {&session->suite, benchmark, into, -1};
    if (!options->quiet)
        console_say("%s%s", place, benchmark->name);
    TRY(trials_run(&trial, 1,
                   &(struct trial_options){options->plan.repeat, &console_warner, &session->used}));
    AUTO_FREE char *failure = trial.failure;
    if (failure && !signals_received())
        console_say("%s failed: %s", benchmark->name, failure);
    session->failures += failure != NULL;
    session->measured += into == &session->results;
    source_state_record(&session->source, into, benchmark->name);
    if (into != &session->results || clock_seconds() - session->saved_at < SAVING_INTERVAL ||
        !has_figures(into) || atomic_file_is_direct(options->destination.path))
        return NULL;
    return save_progress(session);
}

/* What a benchmark runs can depend on any file, so in a repository no file may have changed. */
static bool can_keep(const struct session *session, const struct batch *batch, bool redone,
                     struct source_check *check)
{
    const char *commit = session->source.commit;
    const char *difference = commit ? source_check_batch(check, batch) : NULL;
    bool of_other_commit = commit && !batch_has_context(batch, KEY_SOURCE_COMMIT, commit);
    if (!redone) {
        bool outdated = difference || (of_other_commit && batch_context(batch, KEY_SOURCE_COMMIT));
        if (outdated)
            warner_say(&console_warner,
                       "the earlier results of %s are of other code, and are not kept",
                       batch->benchmark);
        return !outdated;
    }
    return !session->failures && !difference && !of_other_commit &&
           resume_can_keep(&session->suite, batch, session->options->measure.plan.repeat);
}

/* Keeps the earlier results, but for those of other code, and those of REDONE that are stale. */
static void take_earlier(struct session *session, const struct results *earlier,
                         const struct interner *redone)
{
    AUTO(batches_deinit) struct batches batches;
    AUTO_FREE bool *stale = xcalloc(earlier->benchmarks.entries.count, sizeof *stale);
    AUTO(source_check_deinit) struct source_check check = {.repository = &session->repository};
    batches_init(&batches, earlier);
    check.ended = source_end_of(&batches);
    const struct batch *end = batches.items + batches.count;
    for (const struct batch *batch = batches.items; batch < end; batch++)
        stale[batch->benchmark_id] |=
            !can_keep(session, batch, interner_has(redone, batch->benchmark), &check);
    for (const struct batch *batch = batches.items; batch < end; batch++)
        if (!stale[batch->benchmark_id])
            interner_add(&session->done, span_of(batch->benchmark));
    for (size_t i = 0; i < earlier->samples.count; i++) {
        const struct label_info *label = sample_label(earlier, &earlier->samples.items[i]);
        if (!stale[label->benchmark] && !is_absence(label))
            results_copy(&session->results, earlier, &earlier->samples.items[i]);
    }
}

static bool is_done(const struct session *session, const char *name)
{
    return interner_find(&session->done, span_of(name)) != NOT_INTERNED;
}

static void warn_of_unused(const struct session *session)
{
    AUTO(interner_deinit) struct interner told = {0};
    const struct suite *suite = &session->suite;
    for (size_t i = 0; i < suite->benchmarks.count; i++) {
        for (size_t j = 0; j < suite->benchmarks.items[i].declarations.count; j++) {
            const struct declaration *declaration =
                &suite->benchmarks.items[i].declarations.items[j];
            size_t known = told.entries.count;
            if (interner_find(&session->used, span_of(declaration->metric)) == NOT_INTERNED &&
                interner_add(&told, span_of(declaration->metric)) == known)
                warner_say(&console_warner, "%s:%zu: no benchmark gave a metric '%s'",
                           suite->document.path, declaration->line, declaration->metric);
        }
    }
}

static struct error *measure_all(struct session *session, const struct results *earlier)
{
    struct suite *suite = &session->suite;
    AUTO_RESULTS(built);
    const struct strvec *names = &session->planned;
    read_source(session);
    if (suite->build.command && !session->options->no_build)
        TRY(run_one(session, &suite->build, &built, ""));
    bool broken = session->failures || signals_received();
    if (!broken)
        TRY(suite_rescan(suite));
    TRY(select_names(session, &session->planned));
    AUTO(interner_deinit) struct interner redone = {0};
    bool with_build = records_build(session) || (broken && built.samples.count);
    if (with_build)
        interner_add(&redone, span_of(suite->build.name));
    for (size_t i = 0; i < names->count && !broken; i++)
        interner_add(&redone, span_of(names->items[i]));
    take_earlier(session, earlier, &redone);
    if (with_build && !is_done(session, suite->build.name))
        results_merge(&session->results, &built, NULL);
    for (size_t i = 0; i < names->count && !broken && !signals_received(); i++) {
        AUTO_FREE char *place = xasprintf("%zu of %zu: ", i + 1, names->count);
        if (!is_done(session, names->items[i]))
            TRY(run_one(session, suite_find(suite, names->items[i]), &session->results, place));
    }
    if (session->measured == suite->benchmarks.count && !session->failures && !signals_received())
        warn_of_unused(session);
    return NULL;
}

static struct error *prepare_output(struct suite_options *options, const char *path,
                                    struct results *earlier)
{
    struct destination *destination = &options->measure.destination;
    if (!destination->path)
        destination->path = DEFAULT_OUTPUT;
    AUTO_FREE char *unused = NULL;
    if (path_same_file(destination->path, path))
        return error_new("%s is the suite, and would be overwritten; give --output another file",
                         path);
    if (destination->append)
        return error_new("a suite's results replace the file; merge files with 'ghc-perf convert'");
    TRY(choose_output(&options->measure, "suite", NULL, &unused));
    return options->resume && path_exists(destination->path)
               ? results_load(destination->path, NULL, &console_warner, earlier)
               : NULL;
}

static struct error *run_suite(void *data, char **operands, int *status)
{
    struct suite_options *options = data;
    const char *path = operands[0] ? operands[0] : DEFAULT_SUITE;
    if (operands[0] && operands[1])
        return error_new("give one suite file; choose benchmarks with --only");
    AUTO(session_deinit) struct session session = {options};
    AUTO_STRVEC(names);
    AUTO_RESULTS(earlier);
    AUTO_STRBUF(text);
    TRY(suite_load(&session.suite, path, &text));
    TRY(select_names(&session, &names));
    if (options->list)
        return list(&session, &names);
    TRY(prepare_output(options, path, &earlier));
    TRY(measure_all(&session, &earlier));
    *status = status_after(session.failures);
    if (!session.results.samples.count)
        results_open_batch(&session.results, "suite", NULL); /* so that an empty shard merges too */
    add_absences(&session);
    AUTO_FREE char *what =
        xasprintf("%s%u benchmark%s measured, %u failed; the results are",
                  signals_received() ? "interrupted (go on with --resume); " : "", session.measured,
                  plural(session.measured), session.failures);
    TRY(save_and_report(&options->measure, &session.results, what));
    source_state_settle(&session.source);
    return NULL;
}

static struct error *set_shard(const struct option_spec *spec, const char *value, void *field)
{
    struct shard *shard = field;
    struct span count = span_of(value);
    struct span own;
    return span_split(&count, "/", &own) && count.data && natural_parse(own, &shard->own) &&
                   natural_parse(count, &shard->count) && shard->own >= 1 &&
                   shard->own <= shard->count
               ? NULL
               : error_new("'%s' is not K/N, with K from 1 to N", value);
}

static void release(void *options)
{
    strvec_deinit(&((struct suite_options *)options)->only);
}

#define FIELD(name) offsetof(struct suite_options, name)

static const struct option_spec own_options[] = {
    {"only", 0, "GLOB", option_list, FIELD(only), "measure only the benchmarks that match"},
    {"list", 0, NULL, option_flag, FIELD(list), "name the benchmarks, and run nothing"},
    {"shard", 0, "K/N", set_shard, FIELD(shard), "measure the K-th of N parts"},
    {"resume", 0, NULL, option_flag, FIELD(resume),
     "keep what the output holds, and measure the rest"},
    {"no-build", 0, NULL, option_flag, FIELD(no_build), "leave out the build"},
    {"repeat", 'r', "N", option_positive, FIELD(measure.plan.repeat),
     "measure N runs, whatever the suite says"},
    {0},
};

const struct command suite_command = {
    .name = "suite",
    .usage = "[OPTION...] [FILE]",
    .purpose = "build, and measure many benchmarks",
    .details = "Run the build and the benchmarks of FILE (default " DEFAULT_SUITE
               "), and save the results (default " DEFAULT_OUTPUT "). "
               "The least suite is: {build: ghc -O Main.hs, benchmarks: [{name: main, command: "
               "./Main, repeat: 5}]}. A benchmark takes any long option of 'run'.",
    .groups = (const struct option_group[]){{own_options, 0},
                                            {destination_options, FIELD(measure.destination)},
                                            {format_options, FIELD(measure.report)},
                                            {detail_options, FIELD(measure.report)},
                                            {summarize_options, FIELD(measure)},
                                            {quiet_options, FIELD(measure)},
                                            {0}},
    .options_size = sizeof(struct suite_options),
    .run = run_suite,
    .release = release,
};
