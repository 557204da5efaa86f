/* The pause of each collection, from the eventlog if the runtime has one, or else from +RTS -S. */
#include <unistd.h>

#include "ghc-perf/base/system/file.h"
#include "ghc-perf/ghc/binary/release.h"
#include "ghc-perf/ghc/rts/report.h"
#include "ghc-perf/ghc/trace/eventlog.h"
#include "ghc-perf/run/collector.h"

/* From this release on, every runtime has the eventlog. */
enum { EVENTLOG_EVERYWHERE = 904 };

#define FIGURES_OF_PAUSES "gc pauses"

struct gc_trace {
    struct collector base;
    int file;
    bool by_eventlog;
};

static struct error *before_run(struct collector *collector)
{
    if (ftruncate(((struct gc_trace *)collector)->file, 0) != 0)
        return error_errno("cannot empty the file for the trace of collections");
    return NULL;
}

/* The listing ends with the runtime's report, and the eventlog with a marker. */
static bool read_whole_trace(const struct gc_trace *trace, struct collections *collections)
{
    AUTO_STRBUF(bytes);
    if (lseek(trace->file, 0, SEEK_SET) != 0 || !fd_read_all(trace->file, &bytes))
        return false;
    if (!trace->by_eventlog) {
        AUTO(rts_reports_deinit) struct rts_reports reports;
        rts_reports_init(&reports, strbuf_span(&bytes));
        collections_read_listing(collections, strbuf_span(&bytes));
        return reports.count == 1 && reports.items[0].complete;
    }
    AUTO(eventlog_deinit) struct eventlog log;
    if (failed(eventlog_init(&log, strbuf_span(&bytes))) || log.is_cut_short)
        return false;
    *collections = log.collections;
    log.collections = (struct collections){0};
    return true;
}

static void record(struct collector *collector, const struct spawn_outcome *outcome)
{
    struct job *job = collector->job;
    AUTO(collections_deinit) struct collections collections = {0};
    const char *problem = NULL;
    if (outcome->flags & OUTCOME_SUSPENDED)
        problem = "the program was suspended";
    else if (!read_whole_trace((struct gc_trace *)collector, &collections) ||
             !collections.items.count)
        problem =
            "the runtime's trace is not whole, as the program forked, or ended by _exit or exec";
    else
        collections_save(&collections, job->name, job->results);
    if (problem && job_note(job, KEY_UNAVAILABLE, FIGURES_OF_PAUSES ": %s", problem) &&
        job->plan->gc_trace)
        warner_say(job->warner, "some GC pauses are missing: %s", problem);
}

static void destroy(struct collector *collector)
{
    fd_close(&((struct gc_trace *)collector)->file);
}

static bool has_eventlog(const struct ghc_binary *binary)
{
    return ghc_release_of(binary->version) >= EVENTLOG_EVERYWHERE ||
           ghc_way_has(binary->way, "l") || ghc_way_has(binary->way, "debug");
}

/*
 * The runtime has one eventlog, and one file for its statistics.
 * *BY_EVENTLOG tells which is free.
 */
static struct error *choose_source(const struct job *job, bool *by_eventlog)
{
    TRY(rts_check_takes_flags(&job->target));
    AUTO_STRVEC(flags);
    struct rts_request request = job_rts_request(job);
    rts_user_flags(&flags, &job->target, &request);
    *by_eventlog = has_eventlog(&job->target.binary);
    for (size_t i = 0; i < flags.count; i++)
        if (starts_with(flags.items[i], "-l") || starts_with(flags.items[i], "-v") ||
            starts_with(flags.items[i], "-ol"))
            *by_eventlog = false;
    const char *report_flag = strvec_contains(&flags, "-T") ? "-T" : rts_report_flag(&flags);
    if (*by_eventlog || !report_flag)
        return NULL;
    return error_new("it needs +RTS -S, which cannot go with the program's own %s; leave that out",
                     report_flag);
}

static struct error *setup(const struct collector_type *type, struct job *job, struct pass *pass)
{
    if (pass->kind != PASS_MAIN || (!job->plan->gc_trace && !pass->welcomes_gc_trace))
        return NULL;
    bool by_eventlog = false;
    AUTO_CLOSE int file = -1;
    struct error *error = choose_source(job, &by_eventlog);
    AUTO_FREE char *path = error ? NULL : job_open_memory_file(job, &file);
    if (!error && !path)
        error = error_new("%s may not open our files in /proc", job->target.name);
    if (error && job->plan->gc_trace)
        return error_at(error, "--gc-trace");
    if (failed(error))
        return NULL;
    struct gc_trace *trace = pass_add_collector(pass, type, job);
    trace->file = fd_take(&file);
    trace->by_eventlog = by_eventlog;
    if (by_eventlog)
        strvec_add(&pass->rts_flags, "-l-ag");
    strvec_adopt(&pass->rts_flags, xasprintf("%s%s", by_eventlog ? "-ol" : "-S", path));
    job_add_context(job, KEY_GC_TRACE, by_eventlog ? GC_TRACE_BY_EVENTLOG : GC_TRACE_BY_LISTING);
    return NULL;
}

const struct collector_type gc_trace_collector = {
    .size = sizeof(struct gc_trace),
    .setup = setup,
    .before_run = before_run,
    .record = record,
    .destroy = destroy,
};
