/* The events that the kernel defines for every machine, under the names that perf gives them. */
#pragma once

#include "ghc-perf/counters/event.h"

/* A cache event's config holds the cache, the operation and the result, in one byte each. */
enum { CACHE_OPERATION_SHIFT = 8, CACHE_RESULT_SHIFT = 16 };

/* Sets ATTR if NAME is a generic event, and returns whether it is. */
bool event_generic_find(const char *name, struct perf_event_attr *attr);
/* Adds all the generic events to CATALOGUE. */
void event_generic_list(struct event_catalogue *catalogue);
