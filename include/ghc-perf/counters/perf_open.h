/* Explains why perf_event_open refused an event. The errno alone seldom names the true cause. */
#pragma once

#include "ghc-perf/linux/perf_open.h"

/* Returns why opening ATTR gave the errno CODE, and the cure, for the caller to free. */
char *perf_open_explain(const struct perf_event_attr *attr, int code);
