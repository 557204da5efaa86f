/* The events of particular CPUs, from libpfm4's tables. */
#pragma once

#include "ghc-perf/counters/event.h"

/* Sets *FOUND if libpfm4 knows NAME, for this CPU or (giving the event an absence) another. */
MUST_USE struct error *event_pfm_find(const char *name, struct event *event, bool *found);
/* Adds the events that it has for this CPU. */
void event_pfm_list(struct event_catalogue *catalogue);
