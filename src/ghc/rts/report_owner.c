#include "ghc-perf/ghc/rts/report_owner.h"

/* No program can be started and run its runtime in less CPU time than this. */
#define LEAST_CHILD_SECONDS 0.0002
/*
 * The most by which a report's time may have been rounded. Old GHCs print two decimals and new ones
 * three, and a third decimal that is 0 does not tell which it was.
 */
#define ROUNDING_SECONDS 0.006

/*
 * A program's own report misses only its loading and its exit. The CPU time that it misses may be
 * a fixed amount and a share of the whole. The wall time that it misses may be a fixed amount and a
 * multiple of the missed CPU time.
 */
#define MISSED_CPU_SECONDS 0.05
#define MISSED_CPU_SHARE 0.2
#define MISSED_WALL_SECONDS 0.25
#define MISSED_WALL_PER_CPU_SECOND 4

double rts_report_cpu_seconds(const struct rts_report *report)
{
    double phases = rts_report_get(report, "init_cpu_seconds", 0) +
                    rts_report_get(report, "mut_cpu_seconds", 0) +
                    rts_report_get(report, "GC_cpu_seconds", 0);
    return rts_report_get(report, "total_cpu_seconds", phases);
}

static double report_wall_seconds(const struct rts_report *report)
{
    double phases = rts_report_get(report, "init_wall_seconds", 0) +
                    rts_report_get(report, "mut_wall_seconds", 0) +
                    rts_report_get(report, "GC_wall_seconds", 0);
    return rts_report_get(report, "total_wall_seconds", phases);
}

bool process_had_children(const struct process_evidence *process)
{
    return process->orphans || process->children_cpu_seconds >= LEAST_CHILD_SECONDS;
}

bool rts_report_is_own(const struct rts_report *report, const struct process_evidence *process)
{
    if (process->own_cpu_seconds < 0)
        return false;
    if (!process_had_children(process))
        return true;

    double cpu = rts_report_cpu_seconds(report);
    bool exceeds_children = cpu > process->children_cpu_seconds + ROUNDING_SECONDS;
    if (exceeds_children && !process->orphans)
        return true;
    bool exceeds_process = cpu > process->own_cpu_seconds + ROUNDING_SECONDS;
    bool wrote_too_little =
        process->bytes_written >= 0 && (size_t)process->bytes_written < report->length;
    if (exceeds_process || wrote_too_little)
        return false;

    double missed_cpu = process->own_cpu_seconds - cpu;
    double missed_wall = process->wall_seconds - report_wall_seconds(report);
    return missed_cpu < MISSED_CPU_SECONDS + MISSED_CPU_SHARE * process->own_cpu_seconds &&
           missed_wall < MISSED_WALL_SECONDS + MISSED_WALL_PER_CPU_SECOND * missed_cpu;
}
