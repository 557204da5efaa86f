/* Counters, in the main pass and, with --passes, in as many more as it takes to count them exactly.
 */
#include <math.h>

#include "ghc-perf/results/context.h"
#include "ghc-perf/results/metric.h"
#include "run/collectors/counter_set.h"
#include "run/pass.h"

struct counters {
    struct collector base;
    struct counter_plan plan; /* of every pass; held by the main one */
    struct counter_set set;
    ARRAY(uint32_t) labels; /* by slot */
    bool must_reopen;
};

/* Events with the same cause share one warning. */
static struct error *report_absences(struct counters *counters)
{
    struct job *job = counters->base.job;
    const struct counter_slot *end = counters->set.slots.items + counters->set.slots.count;
    for (const struct counter_slot *first = counters->set.slots.items; first < end; first++) {
        const char *cause = first->counter->event.absence;
        AUTO_STRBUF(names);
        for (const struct counter_slot *other = first; cause && other < end; other++)
            if (other->counter->event.absence && equal(other->counter->event.absence, cause) &&
                job_note(job, KEY_UNAVAILABLE, "%s: %s", other->counter->name, cause))
                strbuf_list(&names, ", ", other->counter->name);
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
    counters->must_reopen = false;
    TRY(counter_set_open(&counters->set, &collector->pass->spawner));
    return report_absences(counters);
}

static struct error *between_runs(struct collector *collector)
{
    return ((struct counters *)collector)->must_reopen ? attach(collector) : NULL;
}

/* The events that something new befell in one run, so that each kind of news is told once. */
struct news {
    struct strbuf estimated, uncounted, partial;
};

static const char *cure(const struct counters *counters)
{
    return counters->set.crowded ? "--passes counts each exactly, in extra runs"
                                 : "something else is using the CPU's counters";
}

static void note_missing(struct counters *counters, const struct counter *counter,
                         const char *cause, struct strbuf *news)
{
    struct job *job = counters->base.job;
    if (job_note(job, KEY_UNAVAILABLE, "%s: %s", counter->name, cause))
        strbuf_list(news, ", ", counter->name);
    if (job->plan->require_events)
        job_set_unmet(
            job, error_new("--require-events: %s: %s; %s", counter->name, cause, cure(counters)));
    /* Alone it needs only one free counter. */
    if (counter->group && !counters->set.ungrouped && !counters->set.crowded)
        counters->set.ungrouped = counters->must_reopen = true;
}

static struct number value_of(const struct counter *counter, struct count count)
{
    const struct event *event = &counter->event;
    double value = count.kind == COUNT_ESTIMATE ? round((double)count.raw / count.coverage)
                                                : (double)count.raw;
    if (counter->in_milliseconds)
        return number_real(value / 1e6);
    return count.kind != COUNT_ESTIMATE && event->scale == 1 ? number_natural(count.raw)
                                                             : number_real(value * event->scale);
}

static void record_slot(struct counters *counters, size_t index,
                        const struct spawn_outcome *outcome, struct news *news)
{
    struct job *job = counters->base.job;
    const struct counter *counter = counters->set.slots.items[index].counter;
    struct count count = {COUNT_EXACT,
                          (uint64_t)(outcome->voluntary_switches + outcome->involuntary_switches)};
    if (!counter->from_rusage)
        count = counter_set_count(&counters->set, &counters->set.slots.items[index], outcome);
    if (count.kind == COUNT_NONE)
        note_missing(counters, counter, "not counted in a run, as it never got a counter",
                     &news->uncounted);
    else if (count.kind == COUNT_PARTIAL)
        note_missing(counters, counter, "counted for only part of a run on a hybrid CPU",
                     &news->partial);
    else
        results_add(job->results, counters->labels.items[index], value_of(counter, count));
    if (count.kind != COUNT_ESTIMATE)
        return;
    job_record(job, PATH_COVERAGE, counter->name, number_real(count.coverage));
    if (job_note(job, KEY_ESTIMATED, "%s: multiplexed, and scaled up from part of the run",
                 counter->name)) {
        strbuf_list(&news->estimated, ", ", counter->name);
        strbuf_printf(&news->estimated, " (%.0f%% coverage)", floor(count.coverage * 100));
    }
}

static void tell(const struct counters *counters, struct strbuf *names, const char *what)
{
    if (names->length)
        warner_say(counters->base.job->warner, "%s: %s; %s", names->data, what, cure(counters));
    strbuf_deinit(names);
}

static void record(struct collector *collector, const struct spawn_outcome *outcome)
{
    struct counters *counters = (struct counters *)collector;
    struct news news = {0};
    for (size_t i = 0; i < counters->set.slots.count; i++)
        if (!counters->set.slots.items[i].counter->event.absence)
            record_slot(counters, i, outcome, &news);
    /* The kernel changes turns every few milliseconds. */
    tell(counters, &news.estimated,
         outcome->user_us + outcome->system_us < 100000
             ? "estimated, and in so short a run perhaps wildly, as the events had to take turns"
             : "estimated, as the events had to take turns");
    tell(counters, &news.uncounted, "not counted in a run, for want of a free counter");
    tell(counters, &news.partial,
         "left out, as the events had to take turns, and on a hybrid CPU a part says little of the "
         "whole");
}

static void destroy(struct collector *collector)
{
    struct counters *counters = (struct counters *)collector;
    counter_set_deinit(&counters->set);
    free(counters->labels.items);
    counter_plan_deinit(&counters->plan);
}

static struct counters *join(struct job *job, struct pass *pass)
{
    static const struct collector_ops ops = {
        .attach = attach, .between_runs = between_runs, .record = record, .destroy = destroy};
    return collector_create(job, pass, &ops, sizeof(struct counters));
}

/* Takes the plan's counters whose group is from FIRST to LAST. */
static void take_groups(struct counters *counters, const struct counter_plan *plan, unsigned first,
                        unsigned last)
{
    struct job *job = counters->base.job;
    for (struct counter *counter = plan->counters.items;
         counter < plan->counters.items + plan->counters.count; counter++) {
        if (counter->group < first || counter->group > last)
            continue;
        ARRAY_PUSH(counters->set.slots, (struct counter_slot){counter});
        ARRAY_PUSH(counters->labels,
                   results_label_of(job->results, job->name, PATH_PERF, counter->name));
        if (counter->event.levels_given && !counter->event.absence &&
            event_is_clock(&counter->event))
            warner_say(job->warner, "%s includes time in the kernel all the same; see user_seconds",
                       counter->name);
        if (counter->from_rusage)
            job_note(job, KEY_COUNTER_SOURCE,
                     "%s: from getrusage, as the kernel may not be counted", counter->name);
    }
}

struct error *counter_collector(struct job *job, struct pass *pass)
{
    AUTO_STRVEC(names);
    strvec_extend(&names, job->plan->events.items);
    if (job->plan->default_events)
        TRY(event_list_split(DEFAULT_EVENTS, &names));
    if (!names.count || pass->kind != PASS_MAIN)
        return NULL;
    struct counters *counters = join(job, pass);
    TRY(counter_plan_init(&counters->plan, &names));
    unsigned groups = counters->plan.groups;
    counters->set.crowded = groups > 1 && !job->plan->passes;
    take_groups(counters, &counters->plan, 0, job->plan->passes ? 1 : groups);
    for (unsigned group = 2; job->plan->passes && group <= groups; group++) {
        struct pass *extra;
        TRY(pass_create(job, PASS_COUNTERS, &extra));
        take_groups(join(job, extra), &counters->plan, group, group);
    }
    if (job->plan->passes && groups > 1)
        job_note(job, KEY_COUNTER_SOURCE, "%u passes in each round", groups);
    return NULL;
}
