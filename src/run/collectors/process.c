/* What the kernel reports of every process: times, peak memory, faults and switches. */
#include "ghc-perf/results/metric.h"
#include "ghc-perf/run/collector.h"

/* The wall time comes first, so that it can be skipped. */
static const char *const names[] = {
    "wall_seconds", "cpu_seconds",  "user_seconds",       "system_seconds",       "max_rss_bytes",
    "minor_faults", "major_faults", "voluntary_switches", "involuntary_switches",
};

struct process_collector {
    struct collector base;
    uint32_t labels[COUNT_OF(names)];
};

static void record(struct collector *collector, const struct spawn_outcome *outcome)
{
    const struct process_collector *process = (const struct process_collector *)collector;
    const double values[COUNT_OF(names)] = {
        (double)outcome->wall_ns / 1e9,        outcome_cpu_seconds(outcome),
        (double)outcome->user_us / 1e6,        (double)outcome->system_us / 1e6,
        (double)outcome->max_rss_kb * 1024,    (double)outcome->minor_faults,
        (double)outcome->major_faults,         (double)outcome->voluntary_switches,
        (double)outcome->involuntary_switches,
    };
    /* The wall time of a run that was suspended includes the pause, so it is left out. */
    size_t first = outcome->flags & OUTCOME_SUSPENDED ? 1 : 0;
    for (size_t i = first; i < COUNT_OF(names); i++)
        results_add(collector->job->results, process->labels[i], number_real(values[i]));
}

static struct error *setup(const struct collector_type *type, struct job *job, struct pass *pass)
{
    if (pass->kind != PASS_MAIN || job->plan->harness)
        return NULL;
    struct process_collector *process = pass_add_collector(pass, type, job);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        process->labels[i] = results_label_of(job->results, job->name, PATH_PROCESS, names[i]);
    return NULL;
}

const struct collector_type process_collector = {
    .size = sizeof(struct process_collector),
    .setup = setup,
    .record = record,
};
