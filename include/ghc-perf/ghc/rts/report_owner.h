/* Tells a program's own report from one that a child wrote to the same place. */
#pragma once

#include "ghc-perf/ghc/rts/report.h"

/* What the kernel says about the process that was measured. */
struct process_evidence {
    double wall_seconds;
    double own_cpu_seconds;      /* negative if unknown */
    double children_cpu_seconds; /* of those that it waited for */
    bool orphans;                /* it had descendants that it did not wait for */
    int64_t bytes_written;       /* by its main thread, to anything; negative if unknown */
};

bool process_had_children(const struct process_evidence *process);
double rts_report_cpu_seconds(const struct rts_report *report);
bool rts_report_is_own(const struct rts_report *report, const struct process_evidence *process);
