/* The events that the kernel defines for every machine, under the names that perf gives them. */
#pragma once

#include "ghc-perf/counters/event.h"

bool event_generic_find(const char *name, struct perf_event_attr *attr);
void event_generic_list(struct event_catalogue *catalogue);
