#include "ghc-perf/ghc/rts/report_owner.h"

/* No program can be started and run its runtime in less. */
#define LEAST_CHILD_SECONDS 0.0002
/* Old GHCs print two decimals and new ones three; a third that is 0 proves nothing. */
#define ROUNDING_SECONDS 0.006

static double total_of(const struct rts_report *report, const char *const keys[4])
{
    double parts = 0;
    for (int i = 1; i < 4; i++)
        parts += rts_report_get(report, keys[i], 0);
    return rts_report_get(report, keys[0], parts);
}

double rts_report_cpu_seconds(const struct rts_report *report)
{
    static const char *const keys[] = {"total_cpu_seconds", "init_cpu_seconds", "mut_cpu_seconds",
                                       "GC_cpu_seconds"};
    return total_of(report, keys);
}

bool process_had_children(const struct process_evidence *process)
{
    return process->orphans || process->children_cpu_seconds >= LEAST_CHILD_SECONDS;
}

bool rts_report_is_own(const struct rts_report *report, const struct process_evidence *process)
{
    static const char *const wall_keys[] = {"total_wall_seconds", "init_wall_seconds",
                                            "mut_wall_seconds", "GC_wall_seconds"};
    if (process->own_cpu_seconds < 0)
        return false;
    if (!process_had_children(process))
        return true;
    double cpu = rts_report_cpu_seconds(report);
    if (!process->orphans && cpu > process->children_cpu_seconds + ROUNDING_SECONDS)
        return true;
    if (cpu > process->own_cpu_seconds + ROUNDING_SECONDS ||
        (process->bytes_written >= 0 && (size_t)process->bytes_written < report->length))
        return false;
    /* Its own report misses only loading and exit, in CPU time and in wall time. */
    double missed_cpu = process->own_cpu_seconds - cpu;
    double missed_wall = process->wall_seconds - total_of(report, wall_keys);
    return missed_cpu < 0.05 + 0.2 * process->own_cpu_seconds &&
           missed_wall < 0.25 + 4 * missed_cpu;
}
