/*
 * --harness: the figures that criterion or tasty-bench measures for each of its benchmarks. Without
 * that option, this warns that the figures of such a program's whole process mislead.
 */
#include <errno.h>
#include <unistd.h>

#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/scratch.h"
#include "ghc-perf/ghc/harness/report.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/parts.h"
#include "ghc-perf/run/collector.h"

#define FIGURES_OF_HARNESS "harness"

struct harness_collector {
    struct collector base;
    const struct harness *harness;
    const char *clock; /* The metric of tasty-bench's times. */
    struct scratch folder;
    char *path;             /* The file in that folder that the program writes. */
    struct interner parts;  /* The names of the batches that we have opened. */
    ARRAY(unsigned) rounds; /* How many rounds each of those has. */
};

static struct error *before_run(struct collector *collector)
{
    const struct harness_collector *self = (const struct harness_collector *)collector;
    if (unlink(self->path) != 0 && errno != ENOENT)
        return error_errno("--harness: cannot remove %s", self->path);
    return NULL;
}

static struct error *read_report(const struct harness_collector *self,
                                 struct harness_report *report)
{
    const struct harness *harness = self->harness;
    if (!path_exists(self->path))
        return error_new("the program did not write the file of %s; give it no option that stops "
                         "%s from measuring, such as --list or --iters",
                         harness->file_option, harness->name);
    AUTO_STRBUF(text);
    TRY(file_read_text(self->path, &text));
    AUTO_FREE char *title = xasprintf("the file of %s", harness->file_option);
    struct source_file source = {.path = title, .text = strbuf_span(&text)};
    if (harness == &criterion_harness)
        TRY(criterion_json_read(&source, report));
    else
        TRY(harness_csv_read(&source, self->clock, report));
    if (!report->benchmarks.count)
        return error_new("%s measured no benchmark; see that the arguments choose some",
                         harness->name);
    return NULL;
}

/* A part must not be filed under the name of the process. The caller frees the result. */
static char *name_of_part(const struct job *job, const char *name)
{
    if (job->plan->name || equal(name, job->name))
        return xasprintf("%s" PART_SEPARATOR "%s", job->name, name);
    return xstrdup(name);
}

/* A part has every round of the job, so a round that lacks its figures shows as such. */
static void open_rounds(struct harness_collector *self, uint32_t part)
{
    const struct job *job = self->base.job;
    while (self->rounds.items[part] < job->round)
        results_open_round(job->results, interner_text(&self->parts, part),
                           ++self->rounds.items[part]);
}

static void record_benchmark(struct harness_collector *self,
                             const struct harness_benchmark *benchmark)
{
    struct job *job = self->base.job;
    AUTO_FREE char *name = name_of_part(job, benchmark->name);
    uint32_t part = interner_add(&self->parts, span_of(name));
    if (part == self->rounds.count) {
        ARRAY_PUSH(self->rounds, 0);
        results_open_batch(job->results, name, job->batch_id);
        results_add_context(job->results, name, KEY_PART_OF, job->name);
        results_add_context(job->results, name, KEY_HARNESS, self->harness->name);
    }
    open_rounds(self, part);
    harness_record_means(self->harness, benchmark, name, job->results);
}

static void record(struct collector *collector, const struct spawn_outcome *outcome)
{
    struct harness_collector *self = (struct harness_collector *)collector;
    struct job *job = collector->job;
    AUTO_HARNESS_REPORT(report);
    struct error *problem = read_report(self, &report);
    if (problem) {
        job_note(job, KEY_UNAVAILABLE, FIGURES_OF_HARNESS CAVEAT_SEPARATOR "%s", problem->message);
        job_report_missing(job, error_at(problem, "--harness"));
        return;
    }
    job_record(job, METRIC_BENCHMARKS, NULL, number_natural(report.benchmarks.count));
    /* Interleaved batches share their ID, so only a figure that varies tells them from copies. */
    job_record(job, METRIC_HARNESS_SECONDS, NULL, number_real((double)outcome->wall_ns / 1e9));
    for (size_t i = 0; i < report.benchmarks.count; i++)
        record_benchmark(self, &report.benchmarks.items[i]);
}

static void finish(struct collector *collector)
{
    struct harness_collector *self = (struct harness_collector *)collector;
    for (uint32_t i = 0; i < self->rounds.count; i++)
        open_rounds(self, i);
}

static void destroy(struct collector *collector)
{
    struct harness_collector *self = (struct harness_collector *)collector;
    scratch_remove(&self->folder);
    free(self->path);
    interner_deinit(&self->parts);
    free(self->rounds.items);
}

static struct error *choose_harness(const struct job *job, const struct harness **harness)
{
    const char *wanted = job->plan->harness;
    const struct harness *seen = job->target.binary.harness;
    *harness = *wanted ? harness_named(wanted) : seen;
    if (seen && seen != *harness)
        return error_new("%s uses %s, and not %s", job->target.name, seen->name, wanted);
    if (*harness)
        return NULL;
    return error_new("%s is not seen to use criterion or tasty-bench; if it passes its arguments "
                     "on to a program that does, give --harness=criterion or --harness=tasty-bench",
                     job->target.name);
}

/* Returns an option of PLAN that cannot serve the benchmarks of a harness, or NULL. */
static const char *conflicting_option(const struct plan *plan)
{
    if (plan->events.count || plan->default_events)
        return "counting events";
    if (plan->cachegrind)
        return "--cachegrind";
    return plan->gc_trace ? "--gc-trace" : NULL;
}

static struct error *check_plan(const struct job *job, const struct harness *harness)
{
    const char *conflict = conflicting_option(job->plan);
    if (job->plan->needs_fixed_work || job->extra_data || conflict)
        return error_new("%s needs the figures of a whole process; leave --harness out, and fix "
                         "the work by giving the program '%s'",
                         conflict ? conflict : "this command", harness->fixing_arguments);
    if (job->plan->shell)
        return error_new("it adds arguments to the program, so it does not go with --shell");
    if (harness_has_option(job->words.items + 1, harness->file_option))
        return error_new("it gives the program %s itself; take that out of the command",
                         harness->file_option);
    return NULL;
}

/* A launcher's arguments begin with its own options, and any program's may end inside +RTS. */
static size_t place_of_option(const struct job *job, const struct strvec *arguments)
{
    size_t place = 1;
    while (!job->target.binary.harness && place < arguments->count &&
           !equal(arguments->items[place], "+RTS"))
        place++;
    return place;
}

static struct error *set_up_collecting(const struct collector_type *type, struct job *job,
                                       struct pass *pass)
{
    const struct harness *harness;
    TRY(choose_harness(job, &harness));
    TRY(check_plan(job, harness));
    struct harness_collector *self = pass_add_collector(pass, type, job);
    self->harness = harness;
    self->clock = tasty_bench_clock(job->words.items + 1, &job->base.env);
    if (!self->clock && harness == &tasty_bench_harness)
        return error_new("the --time-mode is not one of cpu, wall, mutcpu and mutwall");
    TRY(scratch_create(&self->folder, scratch_folder()));
    self->path = xasprintf("%s/report", self->folder.path);

    struct strvec *arguments = &pass->launch.arguments;
    size_t place = place_of_option(job, arguments);
    strvec_insert(arguments, place, (char *[]){(char *)harness->file_option, self->path, NULL});
    return NULL;
}

static struct error *warn_of_pace(struct job *job, const struct harness *harness)
{
    if (job->plan->needs_fixed_work)
        return error_new("%s uses %s, which runs faster code more often, so the figures of its "
                         "whole process mislead; fix the work by giving it '%s'",
                         job->target.name, harness->name, harness->fixing_arguments);
    job_add_context(job, KEY_PACED_BY, harness->name);
    if (job->extra_data)
        warner_say(job->warner,
                   "%s uses %s, which runs faster code more often, so its totals mislead; to fix "
                   "the work, give it '%s'",
                   job->name, harness->name, harness->fixing_arguments);
    else
        warner_say(job->warner,
                   "%s uses %s, which runs faster code more often, so the figures of its whole "
                   "process mislead; " HARNESS_CURE,
                   job->name, harness->name);
    return NULL;
}

static struct error *setup(const struct collector_type *type, struct job *job, struct pass *pass)
{
    const struct harness *harness = job->target.binary.harness;
    if (pass->kind != PASS_MAIN)
        return NULL;
    if (job->plan->harness)
        return error_at(set_up_collecting(type, job, pass), "--harness");
    if (harness && harness_sets_pace(harness, job->words.items + 1, &job->base.env))
        return warn_of_pace(job, harness);
    return NULL;
}

const struct collector_type harness_collector = {
    .size = sizeof(struct harness_collector),
    .setup = setup,
    .before_run = before_run,
    .record = record,
    .finish = finish,
    .destroy = destroy,
};
