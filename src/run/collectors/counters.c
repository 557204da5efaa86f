/*
 * Performance counters. They are counted in the main pass and, with --passes, in as many more
 * passes as it takes to count each of them exactly.
 */
#include <math.h>

#include "ghc-perf/results/context.h"
#include "ghc-perf/results/metric.h"
#include "ghc-perf/run/collector.h"
#include "run/collectors/counter_set.h"

/* The kernel rotates events every few milliseconds, so an estimate from a shorter run is poor. */
#define SHORT_RUN_SECONDS 0.1

struct counters {
    struct collector base;
    struct counter_plan plan; /* The counters of all passes. Only the main pass's is filled in. */
    struct counter_set set;
    ARRAY(uint32_t) labels; /* The label of each slot's figure. */
    bool must_reopen;
};

/* Reports the events that could not be opened. Those with the same cause share one warning. */
static struct error *report_absences(struct counters *counters)
{
    struct job *job = counters->base.job;
    const struct counter_set *set = &counters->set;
    for (size_t i = 0; i < set->slots.count; i++) {
        const char *cause = set->slots.items[i].counter->event.absence;
        if (!cause)
            continue;
        AUTO_STRBUF(names);
        for (size_t j = i; j < set->slots.count; j++) {
            const struct counter *other = set->slots.items[j].counter;
            bool has_same_cause = other->event.absence && equal(other->event.absence, cause);
            if (has_same_cause && job_note(job, KEY_UNAVAILABLE, "%s: %s", other->name, cause))
                strbuf_list(&names, ", ", other->name);
        }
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

static struct error *before_burst(struct collector *collector)
{
    return ((struct counters *)collector)->must_reopen ? attach(collector) : NULL;
}

/* Lists of the events that first had each problem in this run. Each list gets one warning. */
struct new_problems {
    struct strbuf estimated, uncounted, partial;
};

static const char *cure(const struct counters *counters)
{
    return counters->set.crowded ? "--passes counts each exactly, in extra runs"
                                 : "something else is using the CPU's counters";
}

static void note_missing(struct counters *counters, const struct counter *counter,
                         const char *cause, struct strbuf *names)
{
    struct job *job = counters->base.job;
    if (job_note(job, KEY_UNAVAILABLE, "%s: %s", counter->name, cause))
        strbuf_list(names, ", ", counter->name);
    if (job->plan->require_events)
        job_report_missing(
            job, error_new("--require-events: %s: %s; %s", counter->name, cause, cure(counters)));
    /* Outside its group, the event needs only one free counter. */
    if (counter->group && !counters->set.ungrouped && !counters->set.crowded) {
        counters->set.ungrouped = true;
        counters->must_reopen = true;
    }
}

static struct number value_of(const struct counter *counter, struct count count)
{
    const struct event *event = &counter->event;
    double value = (double)count.raw;
    if (count.kind == COUNT_ESTIMATE)
        value = round(value / count.coverage);
    if (counter->in_milliseconds)
        return number_real(value / 1e6);
    if (count.kind != COUNT_ESTIMATE && event->scale == 1)
        return number_natural(count.raw);
    return number_real(value * event->scale);
}

static void record_slot(struct counters *counters, size_t index,
                        const struct spawn_outcome *outcome, struct new_problems *problems)
{
    struct job *job = counters->base.job;
    const struct counter *counter = counters->set.slots.items[index].counter;
    struct count count = {.kind = COUNT_EXACT};
    if (counter->from_rusage)
        count.raw = (uint64_t)(outcome->voluntary_switches + outcome->involuntary_switches);
    else
        count = counter_set_count(&counters->set, &counters->set.slots.items[index], outcome);
    if (count.kind == COUNT_NONE)
        note_missing(counters, counter, "not counted in a run, as it never got a counter",
                     &problems->uncounted);
    else if (count.kind == COUNT_PARTIAL)
        note_missing(counters, counter, "counted for only part of a run on a hybrid CPU",
                     &problems->partial);
    else
        results_add(job->results, counters->labels.items[index], value_of(counter, count));
    if (count.kind != COUNT_ESTIMATE)
        return;
    job_record(job, PATH_COVERAGE, counter->name, number_real(count.coverage));
    if (job_note(job, KEY_ESTIMATED, "%s: multiplexed, and scaled up from part of the run",
                 counter->name)) {
        strbuf_list(&problems->estimated, ", ", counter->name);
        strbuf_printf(&problems->estimated, " (%.0f%% coverage)", floor(count.coverage * 100));
    }
}

/* Warns about the events in NAMES, if there are any, and frees that list. */
static void warn_about(const struct counters *counters, struct strbuf *names, const char *what)
{
    if (names->length)
        warner_say(counters->base.job->warner, "%s: %s; %s", names->data, what, cure(counters));
    strbuf_deinit(names);
}

static void record(struct collector *collector, const struct spawn_outcome *outcome)
{
    struct counters *counters = (struct counters *)collector;
    struct new_problems problems = {0};
    for (size_t i = 0; i < counters->set.slots.count; i++)
        if (!counters->set.slots.items[i].counter->event.absence)
            record_slot(counters, i, outcome, &problems);
    warn_about(
        counters, &problems.estimated,
        outcome_cpu_seconds(outcome) < SHORT_RUN_SECONDS
            ? "estimated, and in so short a run perhaps wildly, as the events had to take turns"
            : "estimated, as the events had to take turns");
    warn_about(counters, &problems.uncounted, "not counted in a run, for want of a free counter");
    warn_about(
        counters, &problems.partial,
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

/* Gives this collector those of the plan's counters whose group is from FIRST to LAST. */
static void take_groups(struct counters *counters, const struct counter_plan *plan, unsigned first,
                        unsigned last)
{
    struct job *job = counters->base.job;
    for (size_t i = 0; i < plan->counters.count; i++) {
        struct counter *counter = &plan->counters.items[i];
        if (counter->group < first || counter->group > last)
            continue;
        ARRAY_PUSH(counters->set.slots, (struct counter_slot){.counter = counter});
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

static struct error *setup(const struct collector_type *type, struct job *job, struct pass *pass)
{
    AUTO_STRVEC(names);
    strvec_extend(&names, job->plan->events.items);
    if (job->plan->default_events)
        TRY(event_list_split(DEFAULT_EVENTS, &names));
    if (!names.count || pass->kind != PASS_MAIN)
        return NULL;
    struct counters *counters = pass_add_collector(pass, type, job);
    TRY(counter_plan_init(&counters->plan, &names));
    unsigned groups = counters->plan.groups;
    counters->set.crowded = groups > 1 && !job->plan->passes;
    take_groups(counters, &counters->plan, 0, job->plan->passes ? 1 : groups);
    for (unsigned group = 2; job->plan->passes && group <= groups; group++) {
        struct pass *extra;
        TRY(pass_create(job, PASS_COUNTERS, &extra));
        take_groups(pass_add_collector(extra, type, job), &counters->plan, group, group);
    }
    if (job->plan->passes && groups > 1)
        job_note(job, KEY_COUNTER_SOURCE, "%u passes in each round", groups);
    return NULL;
}

const struct collector_type counter_collector = {
    .size = sizeof(struct counters),
    .setup = setup,
    .attach = attach,
    .before_burst = before_burst,
    .record = record,
    .destroy = destroy,
};
