/* The events that the kernel defines for every machine, under the names that perf gives them. */
#pragma once

#include <linux/perf_event.h>

#include "ghc-perf/base/strvec.h"

bool event_generic_find(const char *name, struct perf_event_attr *attr);
void event_generic_names(struct strvec *names);
