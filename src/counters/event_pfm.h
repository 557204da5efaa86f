/* The events of particular CPUs, from libpfm4's tables. */
#pragma once

#include "ghc-perf/counters/event.h"

/*
 * Sets *FOUND to whether libpfm4 knows NAME. If it knows the name only for another CPU, EVENT says
 * that it cannot be counted here.
 */
MUST_USE struct error *event_pfm_find(const char *name, struct event *event, bool *found);
/* Adds libpfm4's events for this CPU to CATALOGUE. */
void event_pfm_list(struct event_catalogue *catalogue);
