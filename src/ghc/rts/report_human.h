/* Parses the reports for people that +RTS -s, -S and -t print, from GHC 7.0 on. */
#pragma once

#include "ghc-perf/ghc/rts/report.h"

/* Adds each such report in TEXT to REPORTS. */
void rts_parse_human(struct span text, struct rts_reports *reports);
