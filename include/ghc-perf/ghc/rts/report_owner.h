/*
 * Decides whether a report is the measured program's own. A child process that is also a Haskell
 * program can write its report to the same place, so the report's times and size are checked
 * against what the kernel says about the process.
 */
#pragma once

#include "ghc-perf/ghc/rts/report.h"

/* What the kernel says about the process that was measured. */
struct process_evidence {
    double wall_seconds;
    double own_cpu_seconds;      /* Its CPU time without its children's; negative if unknown. */
    double children_cpu_seconds; /* The CPU time of the children that it waited for. */
    bool orphans;                /* It had descendants that it did not wait for. */
    int64_t bytes_written;       /* What its main thread wrote to any file; negative if unknown. */
};

bool process_had_children(const struct process_evidence *process);
/* Returns the report's total CPU time, or the sum of its phases if it gives no total. */
double rts_report_cpu_seconds(const struct rts_report *report);
/* Whether the evidence shows that PROCESS itself wrote REPORT. */
bool rts_report_is_own(const struct rts_report *report, const struct process_evidence *process);
