/* What the readers of the two forms of a .prof file share. */
#pragma once

#include "ghc-perf/ghc/trace/cost_centres.h"

/* The deepest stack that is read. Each stack is stored whole, so the cost grows as its square. */
enum { DEEPEST_CENTRE_STACK = 4096 };

/* A cost centre as the file names it. Before GHC 8.0 there is no source. */
struct centre_name {
    struct span label, module, source;
};

/* Returns the number of the cost centre in the report's table. */
uint32_t prof_report_add_centre(struct prof_report *report, struct centre_name name);
void prof_report_add_rts_flag(struct prof_report *report, struct span flag);
