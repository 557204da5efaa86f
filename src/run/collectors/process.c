/* What the kernel reports of every process: times, peak memory, faults and switches. */
#include "ghc-perf/results/metric.h"
#include "ghc-perf/run/collector.h"

static const char *const names[] = {
    "wall_seconds", "cpu_seconds",  "user_seconds",       "system_seconds",       "max_rss_bytes",
    "minor_faults", "major_faults", "voluntary_switches", "involuntary_switches",
};

struct process {
    struct collector base;
    uint32_t labels[COUNT_OF(names)];
};

static void record(struct collector *collector, const struct spawn_outcome *outcome)
{
    const struct process *process = (const struct process *)collector;
    const double values[COUNT_OF(names)] = {
        (double)outcome->wall_ns / 1e9,
        (double)(outcome->user_us + outcome->system_us) / 1e6,
        (double)outcome->user_us / 1e6,
        (double)outcome->system_us / 1e6,
        (double)outcome->max_rss_kb * 1024,
        (double)outcome->minor_faults,
        (double)outcome->major_faults,
        (double)outcome->voluntary_switches,
        (double)outcome->involuntary_switches,
    };
    /* A run that was suspended has no wall time worth the name. */
    for (size_t i = outcome->flags & OUTCOME_SUSPENDED ? 1 : 0; i < COUNT_OF(names); i++)
        results_add(collector->job->results, process->labels[i], number_real(values[i]));
}

struct error *process_collector(struct job *job, struct pass *pass)
{
    static const struct collector_ops ops = {.record = record};
    if (pass->kind != PASS_MAIN)
        return NULL;
    struct process *process = collector_create(job, pass, &ops, sizeof *process);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        process->labels[i] = results_label_of(job->results, job->name, PATH_PROCESS, names[i]);
    return NULL;
}
