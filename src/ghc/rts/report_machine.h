/* Parses the report of +RTS -t --machine-readable: a Haskell list of ("key", "value") pairs. */
#pragma once

#include "ghc-perf/ghc/rts/report.h"

/* Adds each such report in TEXT to REPORTS. */
void rts_parse_machine(struct span text, struct rts_reports *reports);
