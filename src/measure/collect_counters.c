/*
 * Counters. They are opened once, on the spawner, switched off; each run inherits a copy that its
 * exec switches on, and that adds itself to ours when it ends.
 */
#include <errno.h>
#include <fcntl.h>
#include <math.h>

#include "ghc-perf/base/file.h"
#include "ghc-perf/measure/collector.h"
#include "ghc-perf/measure/counter_plan.h"
#include "ghc-perf/measure/perf_open.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/metric.h"

/* Left free for pipes and for saving the results. */
enum { SPARE_DESCRIPTORS = 8 };

struct slot {
    struct counter *counter;
    uint32_t label;
    size_t reading; /* its place in an outcome */
};

struct counters {
    struct collector base;
    struct counter_plan plan;
    ARRAY(struct slot) slots;
    ARRAY(int) fds;
    int anchor;
    bool ungrouped, must_reopen;
};

static void close_all(struct counters *counters)
{
    while (counters->fds.count)
        fd_close(&counters->fds.items[--counters->fds.count]);
    fd_close(&counters->anchor);
}

static bool open_slot(struct counters *counters, struct slot *slot, int *leader)
{
    struct perf_event_attr attr = slot->counter->event.attr;
    attr.inherit = true;
    attr.disabled = attr.enable_on_exec = *leader < 0;
    attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    int fd = perf_open(attr, counters->base.pass->spawner.pid, -1, *leader);
    if (fd < 0)
        return false;
    if (slot->counter->group && !counters->ungrouped && *leader < 0)
        *leader = fd;
    slot->reading = counters->fds.count;
    ARRAY_PUSH(counters->fds, fd);
    return true;
}

/*
 * When a child's counters are an exact copy of its parent's, the kernel may swap the two sets at
 * a context switch, and later runs then count nothing. One event that is not inherited stops that.
 */
static int open_anchor(pid_t spawner)
{
    struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                   .config = PERF_COUNT_SW_DUMMY,
                                   .disabled = true,
                                   .exclude_kernel = true,
                                   .exclude_hv = true};
    return perf_open(attr, spawner, -1, -1);
}

static void open_slots(struct counters *counters)
{
    AUTO_FREE int *leaders = xcalloc(counters->plan.groups + 1, sizeof *leaders);
    memset(leaders, -1, (counters->plan.groups + 1) * sizeof *leaders);
    counters->anchor = open_anchor(counters->base.pass->spawner.pid);
    int anchor_errno = errno;
    for (size_t i = 0; i < counters->slots.count; i++) {
        struct slot *slot = &counters->slots.items[i];
        struct event *event = &slot->counter->event;
        errno = anchor_errno;
        if (!event->absence && !slot->counter->from_rusage &&
            (counters->anchor < 0 || !open_slot(counters, slot, &leaders[slot->counter->group])))
            event->absence = perf_open_explain(&event->attr, errno);
    }
}

/* Events with the same cause share one warning. */
static struct error *report_absences(struct counters *counters)
{
    struct job *job = counters->base.job;
    const struct counter *end = counters->plan.counters.items + counters->plan.counters.count;
    for (const struct counter *first = counters->plan.counters.items; first < end; first++) {
        const char *cause = first->event.absence;
        AUTO_STRBUF(names);
        for (const struct counter *other = first; cause && other < end; other++)
            if (other->event.absence && equal(other->event.absence, cause) &&
                job_note(job, KEY_UNAVAILABLE, "%s: %s", other->name, cause))
                strbuf_list(&names, ", ", other->name);
        if (names.length && job->plan->require_events)
            return error_new("--require-events: %s unavailable: %s", names.data, cause);
        if (names.length)
            warner_say(job->warner, "%s unavailable: %s", names.data, cause);
    }
    return NULL;
}

static struct error *attach(struct collector *collector)
{
    struct counters *counters = (struct counters *)collector;
    int spares[SPARE_DESCRIPTORS];
    close_all(counters);
    for (size_t i = 0; i < SPARE_DESCRIPTORS; i++)
        spares[i] = open("/", O_PATH | O_CLOEXEC);
    open_slots(counters);
    for (size_t i = 0; i < SPARE_DESCRIPTORS; i++)
        fd_close(&spares[i]);
    TRY(report_absences(counters));
    return spawner_set_counters(&collector->pass->spawner, counters->fds.items,
                                counters->fds.count);
}

static struct error *between_runs(struct collector *collector)
{
    struct counters *counters = (struct counters *)collector;
    if (!counters->must_reopen)
        return NULL;
    counters->must_reopen = false;
    return attach(collector);
}

static void note_uncounted(struct counters *counters, const struct counter *counter)
{
    static const char cause[] = "not counted in a run, as it never got one of the CPU's counters";
    struct job *job = counters->base.job;
    if (job_note(job, KEY_UNAVAILABLE, "%s: %s", counter->name, cause))
        warner_say(job->warner, "%s was %s; ask for fewer events", counter->name, cause);
    if (job->plan->require_events)
        job_set_unmet(job, error_new("--require-events: %s was %s", counter->name, cause));
    /* Alone it needs only one free counter. */
    if (counter->group && !counters->ungrouped)
        counters->ungrouped = counters->must_reopen = true;
}

static void record_estimate(struct counters *counters, const struct slot *slot,
                            const struct counter_reading *reading, struct strbuf *news)
{
    struct job *job = counters->base.job;
    const char *name = slot->counter->name;
    double coverage = (double)reading->running_ns / (double)reading->enabled_ns;
    results_add(job->results, slot->label, number_real(round((double)reading->value / coverage)));
    job_record(job, PATH_COVERAGE, name, number_real(coverage));
    if (job_note(job, KEY_ESTIMATED, "%s: multiplexed, and scaled up from part of the run", name)) {
        AUTO_FREE char *entry = xasprintf("%s (%.0f%% coverage)", name, floor(coverage * 100));
        strbuf_list(news, ", ", entry);
    }
}

static void record_slot(struct counters *counters, const struct slot *slot,
                        const struct spawn_outcome *outcome, struct strbuf *news)
{
    struct results *results = counters->base.job->results;
    const struct event *event = &slot->counter->event;
    if (slot->counter->from_rusage) {
        results_add(results, slot->label,
                    number_natural(
                        (uint64_t)(outcome->voluntary_switches + outcome->involuntary_switches)));
        return;
    }
    const struct counter_reading *reading = &outcome->counters[slot->reading];
    if (!reading->running_ns)
        note_uncounted(counters, slot->counter);
    else if (reading->running_ns < reading->enabled_ns)
        record_estimate(counters, slot, reading, news);
    else if (event_is_clock(event))
        results_add(results, slot->label, number_real((double)reading->value / 1e6));
    else
        results_add(results, slot->label, number_natural(reading->value));
}

static void record(struct collector *collector, const struct spawn_outcome *outcome)
{
    struct counters *counters = (struct counters *)collector;
    AUTO_STRBUF(estimates);
    for (size_t i = 0; i < counters->slots.count; i++)
        if (!counters->slots.items[i].counter->event.absence)
            record_slot(counters, &counters->slots.items[i], outcome, &estimates);
    if (estimates.length)
        warner_say(collector->job->warner,
                   "more events than free counters, so these are estimates: %s", estimates.data);
}

static void destroy(struct collector *collector)
{
    struct counters *counters = (struct counters *)collector;
    close_all(counters);
    free(counters->fds.items);
    free(counters->slots.items);
    counter_plan_deinit(&counters->plan);
}

struct error *counter_collector(struct job *job, struct pass *pass)
{
    static const struct collector_ops ops = {
        .attach = attach, .between_runs = between_runs, .record = record, .destroy = destroy};
    AUTO_STRVEC(names);
    strvec_extend(&names, job->plan->events.items);
    if (job->plan->default_events)
        TRY(event_list_split("cycles,instructions,cache-misses,branches,branch-misses", &names));
    if (!names.count)
        return NULL;
    struct counters *counters = collector_create(job, pass, &ops, sizeof *counters);
    counters->anchor = -1;
    TRY(counter_plan_init(&counters->plan, &names));
    for (size_t i = 0; i < counters->plan.counters.count; i++) {
        struct counter *counter = &counters->plan.counters.items[i];
        ARRAY_PUSH(counters->slots,
                   (struct slot){counter, results_label_of(job->results, job->name, PATH_PERF,
                                                           counter->name)});
        if (counter->from_rusage)
            job_note(job, KEY_COUNTER_SOURCE,
                     "%s: from getrusage, as the kernel may not be counted", counter->name);
    }
    return NULL;
}
