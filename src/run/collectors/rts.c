/* The figures of GHC's runtime, which are asked for in the way that ghc/rts/route.h chooses. */
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "ghc-perf/base/system/file.h"
#include "ghc-perf/ghc/rts/report_owner.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/metric.h"
#include "ghc-perf/run/collector.h"
#include "ghc-perf/run/describe.h"

/* A report counts as partial if it covers less of the command's CPU time than these allow. */
#define LEAST_REPORTED_SHARE 0.8
#define REPORTED_SECONDS_SLACK 0.01

struct rts {
    struct collector base;
    struct rts_route route;
    struct report_filter filter;
    int memory_file;          /* The report's file under ROUTE_MACHINE, or -1. */
    char *user_file;          /* The path by which we reach route.user_file, or NULL. */
    struct file_stamp before; /* The stamp of that file before this run. */
    bool warned_of_ghcrts;    /* We have said that our GHCRTS may be to blame for a failure. */

    /* These describe the last run. */
    struct rts_reports reports;
    const struct rts_report *own; /* The program's own report, or NULL. */
    const char *problem;          /* Why there is none. */
};

static bool was_rewritten(const struct rts *rts)
{
    struct stat status;
    return stat(rts->user_file, &status) == 0 && S_ISREG(status.st_mode) &&
           !file_stamps_equal(file_stamp_of(rts->user_file), rts->before);
}

/* Files are dated by a clock that moves in ticks, so two short runs could leave the same stamp. */
static void await_next_tick(struct file_stamp stamp)
{
    struct timespec now, tick;
    if (clock_gettime(CLOCK_REALTIME_COARSE, &now) == 0 && now.tv_sec == stamp.seconds &&
        now.tv_nsec == stamp.nanoseconds && clock_getres(CLOCK_REALTIME_COARSE, &tick) == 0)
        nanosleep(&tick, NULL);
}

static void read_reports(struct rts *rts)
{
    AUTO_STRBUF(text);
    if (rts->memory_file >= 0 && lseek(rts->memory_file, 0, SEEK_SET) == 0)
        fd_read_all(rts->memory_file, &text);
    else if (rts->user_file && was_rewritten(rts))
        failed(file_read(rts->user_file, &text));
    rts_reports_init(&rts->reports,
                     strbuf_span(rts->base.pass->filter ? &rts->filter.transcript : &text));
}

static struct process_evidence evidence_of(const struct spawn_outcome *outcome)
{
    double own = (double)outcome->own_cpu_ns / 1e9;
    return (struct process_evidence){
        .wall_seconds = (double)outcome->wall_ns / 1e9,
        .own_cpu_seconds = own,
        .children_cpu_seconds = outcome_cpu_seconds(outcome) - own,
        .orphans = outcome->flags & OUTCOME_ORPHANS,
        .bytes_written = outcome->bytes_written,
    };
}

static bool had_children(const struct spawn_outcome *outcome)
{
    struct process_evidence evidence = evidence_of(outcome);
    return evidence.own_cpu_seconds >= 0 && process_had_children(&evidence);
}

/*
 * Finds the program's own report. That is the last one, unless a descendant that the program did
 * not wait for wrote a later one.
 */
static const struct rts_report *find_own(const struct rts *rts, const struct spawn_outcome *outcome)
{
    struct process_evidence evidence = evidence_of(outcome);
    const struct ghc_binary *binary = &rts->base.job->target.binary;
    /* A stripped program does not show whether it forks. */
    bool may_fork = binary->forks || binary->mode == LINK_UNKNOWN;
    bool alone = rts->route.way_in == ROUTE_MACHINE && !may_fork;
    for (size_t i = rts->reports.count; i-- > 0;) {
        const struct rts_report *report = &rts->reports.items[i];
        if (report->complete && (alone || rts_report_is_own(report, &evidence)))
            return report;
        if (!evidence.orphans)
            break;
    }
    return NULL;
}

static const char *why_no_report(const struct rts *rts, const struct spawn_outcome *outcome)
{
    if (WIFSIGNALED(outcome->status))
        return "the program was killed before its runtime could report";
    if (rts->route.user_file && !rts->reports.count)
        return "the report that the command asks for did not appear in a plain file; send it to "
               "one, or to stderr";
    if (outcome->status && !rts->reports.count)
        return "the program failed without a report, perhaps before its runtime had started";
    if (rts->route.indirect)
        return "no Haskell program reported on stderr; measure the Haskell program itself";
    if (rts->filter.refused && !rts->reports.count)
        return "the program was linked with -rtsopts=none; link it with -rtsopts, or without that "
               "flag";
    if (rts->reports.count)
        return "the only report seems to be that of a child process; link the program with "
               "-rtsopts, do not strip it, and let it end normally";
    if (rts->route.way_in == ROUTE_ENVIRONMENT && rts->base.job->target.binary.mode == LINK_UNKNOWN)
        return "the runtime made no report: the program was linked with -rtsopts=none or "
               "ignoreAll, or closed stderr, or ended by _exit or exec; link it with -rtsopts and "
               "do not strip it";
    if (rts->base.pass->filter)
        return "the runtime made no report: the program closed stderr (link it with -rtsopts), or "
               "ended by _exit or exec";
    return "the runtime made no report: the program ended by _exit or exec, or wrote it elsewhere";
}

static struct error *before_run(struct collector *collector)
{
    struct rts *rts = (struct rts *)collector;
    rts_reports_deinit(&rts->reports);
    report_filter_reset(&rts->filter);
    rts->before = file_stamp_of(rts->user_file);
    await_next_tick(rts->before);
    if (rts->memory_file >= 0 && ftruncate(rts->memory_file, 0) != 0)
        return error_errno("cannot empty the file for RTS figures");
    return NULL;
}

static void after_run(struct collector *collector, const struct spawn_outcome *outcome)
{
    struct rts *rts = (struct rts *)collector;
    read_reports(rts);
    rts->own = NULL;
    rts->problem = why_no_report(rts, outcome);
    if (!rts->route.indirect)
        rts->own = find_own(rts, outcome);
    else if (rts->reports.count == 1 && rts->filter.report_count <= 1)
        rts->own = &rts->reports.items[0];
    else if (rts->reports.count)
        rts->problem = "several Haskell programs reported; measure the one that you mean by itself";
    if (outcome->status && rts->route.way_in == ROUTE_ENVIRONMENT && !rts->warned_of_ghcrts &&
        had_children(outcome)) {
        rts->warned_of_ghcrts = true;
        warner_say(collector->job->warner,
                   "the program's children inherit GHCRTS=-s, and print a report on stderr; "
                   "if that is why it failed, use --rts off, or a build that is not stripped");
    }
    /*
     * After an interrupted run we cannot tell whose report it was. It is removed from stderr all
     * the same, since we asked for it.
     */
    if (rts->own || outcome->own_cpu_ns < 0)
        report_filter_remove_pending(&rts->filter);
}

static void note_missing(struct job *job, const char *why, bool warn)
{
    if (job_note(job, KEY_UNAVAILABLE, FIGURES_OF_RTS ": %s", why) && warn)
        warner_say(job->warner, "no RTS figures (allocation, residency, GC time): %s", why);
}

/* Behind a script, the one report may be of a small part of the work. */
static void note_partial(const struct rts *rts, const struct spawn_outcome *outcome)
{
    double all = outcome_cpu_seconds(outcome);
    double reported = rts_report_cpu_seconds(rts->own);
    struct job *job = rts->base.job;
    if (reported < all * LEAST_REPORTED_SHARE - REPORTED_SECONDS_SLACK &&
        job_note(job, KEY_DISTURBED,
                 "the RTS figures are of one program among others that the command ran"))
        warner_say(
            job->warner,
            "the RTS figures are of a program that took %.3f s of the command's %.3f s of CPU "
            "time; to be sure of them, measure that program by itself",
            reported, all);
}

static void record(struct collector *collector, const struct spawn_outcome *outcome)
{
    const struct rts *rts = (const struct rts *)collector;
    struct job *job = collector->job;
    /* A harness needs the runtime to keep its statistics, but the report is of no use. */
    if (collector->pass->kind != PASS_MAIN || job->plan->harness)
        return;
    if (!rts->own) {
        bool may_be_closed = rts->route.way_in == ROUTE_ENVIRONMENT && !rts->reports.count &&
                             job->target.binary.mode == LINK_UNKNOWN && job->plan->rts != RTS_ON;
        AUTO_FREE char *problem =
            xasprintf("%s%s", rts->problem, may_be_closed ? ", or add --rts on" : "");
        note_missing(job, problem, job->plan->rts != RTS_ON);
        if (job->plan->rts == RTS_ON)
            job_report_missing(job, error_new("--rts on: no RTS figures: %s", rts->problem));
        return;
    }
    if (rts->route.indirect)
        note_partial(rts, outcome);
    bool suspended = outcome->flags & OUTCOME_SUSPENDED;
    for (size_t i = 0; i < rts->own->figures.count; i++) {
        const struct rts_figure *figure = &rts->own->figures.items[i];
        if (!suspended || !rts_key_is_wall_time(figure->key))
            job_record(job, PATH_RTS, figure->key, figure->value);
    }
    for (size_t i = 0; i < rts->own->dropped.count; i++)
        job_note(job, KEY_DROPPED, RTS_DROPPED_NOTE, rts->own->dropped.items[i]);
}

static void destroy(struct collector *collector)
{
    struct rts *rts = (struct rts *)collector;
    rts_route_deinit(&rts->route);
    report_filter_reset(&rts->filter);
    rts_reports_deinit(&rts->reports);
    fd_close(&rts->memory_file);
    free(rts->user_file);
}

/* Changes the pass as the route needs. FILE is for ROUTE_MACHINE. */
static struct error *pass_flags(struct job *job, struct pass *pass, struct rts_route *route,
                                const char *file)
{
    /* Under valgrind, the command's words are the last of the arguments. */
    struct strvec *arguments = &pass->launch.arguments;
    size_t after_name = arguments->count - (job->words.count - 1);
    AUTO_STRVEC(flags);
    TRY(rts_route_pass_flags(route, file, &flags));
    strvec_insert(arguments, after_name, flags.items);
    pass->injection = TAKE(route->injection);
    char *entry = rts_route_environment(route, job_rts_request(job).ghcrts);
    if (entry)
        variables_set(&pass->launch.env.variables, entry);
    return NULL;
}

static void watch_for_report(struct rts *rts, struct pass *pass)
{
    enum rts_way_in way_in = rts->route.way_in;
    pass->inspections |= SPAWN_INSPECT;
    if (way_in == ROUTE_USER_FILE || way_in == ROUTE_MACHINE)
        return;
    bool children_report = way_in == ROUTE_ENVIRONMENT || rts->base.job->target.binary.forks;
    if (way_in == ROUTE_USER_STDERR)
        rts->filter.policy = REPORTS_KEEP;
    else
        rts->filter.policy = children_report ? REPORTS_REMOVE_ALL : REPORTS_REMOVE_LAST;
    rts->filter.removes_refusals =
        way_in == ROUTE_ENVIRONMENT && !job_rts_request(rts->base.job).ghcrts;
    pass->filter = &rts->filter;
}

static void describe_runtime(struct job *job, const struct rts_route *route)
{
    job_describe_runtime(job);
    job_add_context(job, KEY_RTS_FLAGS, route->user_flags);
    job_add_context(job, KEY_RTS_SOURCE, job->plan->harness ? NULL : rts_route_name(route));
    if (route->obstacle)
        note_missing(job, route->obstacle, route->expected);
}

static struct error *setup(const struct collector_type *type, struct job *job, struct pass *pass)
{
    /* A simulated run gets the user's flags, but makes no report. */
    struct rts_request request = job_rts_request(job);
    request.own_flags = pass->rts_flags.items;
    if (pass->kind == PASS_SIMULATED)
        request.mode = RTS_OFF;
    AUTO(rts_route_deinit) struct rts_route route;
    TRY(rts_route_init(&route, &job->target, &request));
    if (pass->kind == PASS_SIMULATED && route.injection)
        return error_new("--rts-flags cannot reach %s under --cachegrind; link it with -rtsopts",
                         job->target.name);
    if (route.way_in == ROUTE_NONE) {
        /* No collector is added, so the runs can still be made in bursts. */
        if (request.mode == RTS_ON)
            return error_new("--rts on: no RTS figures: %s", route.obstacle);
        if (pass->kind == PASS_MAIN)
            describe_runtime(job, &route);
        return pass_flags(job, pass, &route, NULL);
    }
    struct rts *rts = pass_add_collector(pass, type, job);
    rts->route = route;
    route = (struct rts_route){0};
    rts->memory_file = -1;
    rts->user_file = launch_resolve(&pass->launch, rts->route.user_file);
    AUTO_FREE char *file =
        rts->route.way_in == ROUTE_MACHINE ? job_open_memory_file(job, &rts->memory_file) : NULL;
    if (rts->route.way_in == ROUTE_MACHINE && !file)
        rts->route.way_in = ROUTE_ARGUMENT;
    watch_for_report(rts, pass);
    if (pass->kind == PASS_MAIN)
        describe_runtime(job, &rts->route);
    return pass_flags(job, pass, &rts->route, file);
}

const struct collector_type rts_collector = {
    .size = sizeof(struct rts),
    .setup = setup,
    .before_run = before_run,
    .after_run = after_run,
    .record = record,
    .destroy = destroy,
};
