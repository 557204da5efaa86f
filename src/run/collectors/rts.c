/* The figures of GHC's runtime, by the route that ghc/route.h chooses. */
#include <sys/mman.h>
#include <sys/prctl.h>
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

struct rts {
    struct collector base;
    struct rts_route route;
    struct report_filter filter;
    int memory_file;          /* for ROUTE_MACHINE */
    struct file_stamp before; /* of the user's report file, before this run */
    bool suspected;           /* we have said that GHCRTS may be to blame for a failure */
    struct rts_reports reports;
    const struct rts_report *own; /* of the last run, or NULL */
    const char *problem;          /* why not */
};

static bool was_rewritten(const struct rts *rts)
{
    struct file_stamp now = file_stamp_of(rts->route.user_file);
    struct stat status;
    return stat(rts->route.user_file, &status) == 0 && S_ISREG(status.st_mode) &&
           memcmp(&now, &rts->before, sizeof now) != 0;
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
    else if (rts->route.user_file && was_rewritten(rts))
        failed(file_read(rts->route.user_file, &text));
    rts_reports_init(&rts->reports,
                     strbuf_span(rts->base.pass->filter ? &rts->filter.transcript : &text));
}

static struct process_evidence evidence_of(const struct spawn_outcome *outcome)
{
    double own = (double)outcome->own_cpu_ns / 1e9;
    return (struct process_evidence){
        .wall_seconds = (double)outcome->wall_ns / 1e9,
        .own_cpu_seconds = own,
        .children_cpu_seconds = (double)(outcome->user_us + outcome->system_us) / 1e6 - own,
        .orphans = outcome->flags & OUTCOME_ORPHANS,
        .bytes_written = outcome->bytes_written,
    };
}

static bool had_children(const struct spawn_outcome *outcome)
{
    struct process_evidence evidence = evidence_of(outcome);
    return evidence.own_cpu_seconds >= 0 && process_had_children(&evidence);
}

/* The last report, unless a descendant that the program did not wait for wrote a later one. */
static const struct rts_report *find_own(const struct rts *rts, const struct spawn_outcome *outcome)
{
    struct process_evidence evidence = evidence_of(outcome);
    for (size_t i = rts->reports.count; i-- > 0;) {
        const struct rts_report *report = &rts->reports.items[i];
        bool alone = rts->route.way_in == ROUTE_MACHINE && !rts->base.job->target.binary.forks;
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
    if (rts->base.job->target.binary.mode == LINK_UNKNOWN)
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
    rts->before = file_stamp_of(rts->route.user_file);
    await_next_tick(rts->before);
    if (rts->memory_file >= 0 && ftruncate(rts->memory_file, 0) != 0)
        return error_errno("cannot empty the file for RTS figures");
    return NULL;
}

static void after_run(struct collector *collector, const struct spawn_outcome *outcome)
{
    struct rts *rts = (struct rts *)collector;
    read_reports(rts);
    if (!rts->route.indirect)
        rts->own = find_own(rts, outcome);
    else
        rts->own =
            rts->reports.count == 1 && rts->filter.report_count <= 1 ? rts->reports.items : NULL;
    rts->problem =
        rts->route.indirect && rts->reports.count
            ? "several Haskell programs reported; measure the one that you mean by itself"
            : why_no_report(rts, outcome);
    if (outcome->status && rts->route.way_in == ROUTE_ENVIRONMENT && !rts->suspected &&
        had_children(outcome)) {
        rts->suspected = true;
        warner_say(collector->job->warner,
                   "the program's children inherit GHCRTS=-s, and print a report on stderr; "
                   "if that is why it failed, use --rts off, or a build that is not stripped");
    }
    /* An interrupted run has no evidence, but the report that it printed is still our doing. */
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
    double all = (double)(outcome->user_us + outcome->system_us) / 1e6;
    double reported = rts_report_cpu_seconds(rts->own);
    struct job *job = rts->base.job;
    if (reported < all * 0.8 - 0.01 &&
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
    if (collector->pass->kind != PASS_MAIN)
        return;
    if (!rts->own) {
        note_missing(job, rts->problem, job->plan->rts != RTS_ON);
        if (job->plan->rts == RTS_ON)
            job_set_unmet(job, error_new("--rts on: no RTS figures: %s", rts->problem));
        return;
    }
    if (rts->route.indirect)
        note_partial(rts, outcome);
    for (size_t i = 0; i < rts->own->figures.count; i++)
        if (!(outcome->flags & OUTCOME_SUSPENDED) ||
            !rts_key_is_wall_time(rts->own->figures.items[i].key))
            job_record(job, PATH_RTS, rts->own->figures.items[i].key,
                       rts->own->figures.items[i].value);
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
}

/*
 * The runtime writes to a file in our memory, by its name under /proc: the program inherits no
 * descriptor, and nothing is left on disk. NULL where the program could not open that name.
 */
static char *open_memory_file(struct rts *rts)
{
    char self[32] = "";
    if (prctl(PR_GET_DUMPABLE) != 1 || rts->base.job->target.privileged ||
        readlink("/proc/self", self, sizeof self - 1) < 0)
        return NULL;
    rts->memory_file = memfd_create("rts-stats", MFD_CLOEXEC);
    char *path = xasprintf("/proc/%s/fd/%d", self, rts->memory_file);
    if (access(path, W_OK) == 0)
        return path;
    fd_close(&rts->memory_file);
    free(path);
    return NULL;
}

static void ask_for_report(struct rts *rts, struct launch *launch)
{
    AUTO_FREE char *file = rts->route.way_in == ROUTE_MACHINE ? open_memory_file(rts) : NULL;
    if (rts->route.way_in == ROUTE_MACHINE && !file)
        rts->route.way_in = ROUTE_ARGUMENT;
    struct strvec arguments = {0};
    strvec_add(&arguments, launch->arguments.items[0]);
    rts_route_arguments(&rts->route, file, &arguments);
    strvec_extend(&arguments, launch->arguments.items + 1);
    strvec_deinit(&launch->arguments);
    launch->arguments = arguments;
    char *entry = rts_route_environment(&rts->route, getenv("GHCRTS"));
    if (entry)
        launch_set_variable(launch, entry);
}

static void watch_for_report(struct rts *rts, struct pass *pass)
{
    enum rts_way_in way_in = rts->route.way_in;
    pass->inspect = true;
    if (way_in == ROUTE_USER_FILE || way_in == ROUTE_MACHINE)
        return;
    bool inherited = way_in == ROUTE_ENVIRONMENT || rts->base.job->target.binary.forks;
    rts->filter.policy = way_in == ROUTE_USER_STDERR ? REPORTS_KEEP
                         : inherited                 ? REPORTS_REMOVE_ALL
                                                     : REPORTS_REMOVE_LAST;
    rts->filter.removes_refusals = way_in == ROUTE_ENVIRONMENT && !getenv("GHCRTS");
    pass->filter = &rts->filter;
}

static void describe_runtime(struct job *job, const struct rts_route *route)
{
    job_describe_runtime(job);
    results_add_context(job->results, job->name, KEY_RTS_FLAGS, route->user_flags);
    results_add_context(job->results, job->name, KEY_RTS_SOURCE, rts_route_name(route));
    if (route->obstacle)
        note_missing(job, route->obstacle, route->expected);
}

struct error *rts_collector(struct job *job, struct pass *pass)
{
    static const struct collector_ops ops = {
        .before_run = before_run, .after_run = after_run, .record = record, .destroy = destroy};
    static const struct collector_ops idle_ops = {.destroy = destroy};
    if (pass->kind == PASS_SIMULATED)
        return NULL;
    struct rts *rts = collector_create(job, pass, &idle_ops, sizeof *rts);
    rts->memory_file = -1;
    rts_route_init(&rts->route, &job->target, job->words.items + 1, getenv("GHCRTS"),
                   job->plan->rts);
    if (rts->route.way_in != ROUTE_NONE) {
        rts->base.ops = &ops;
        ask_for_report(rts, &pass->launch);
        watch_for_report(rts, pass);
    } else if (job->plan->rts == RTS_ON) {
        return error_new("--rts on: no RTS figures: %s", rts->route.obstacle);
    }
    if (pass->kind == PASS_MAIN)
        describe_runtime(job, &rts->route);
    return NULL;
}
