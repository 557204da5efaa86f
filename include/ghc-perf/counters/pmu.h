/* The kernel's performance monitoring units, as sysfs lists them. */
#pragma once

#include <stdint.h>

#include "ghc-perf/base/error.h"
#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/span.h"
#include "ghc-perf/base/strvec.h"

struct pmu {
    char *name;
    uint32_t type;
    bool core;  /* it has a CPU core's own counters */
    char *cpus; /* that a core PMU covers, or NULL for all */
};

struct pmus {
    struct pmu *items;
    size_t count, capacity;
    size_t cores; /* the core PMUs come first; a hybrid CPU has more than one */
};

/* Read once, and kept. */
const struct pmus *pmus_get(void);
const struct pmu *pmu_named(struct span name);

/* The terms of a named event, such as "event=0x3c,umask=0", or NULL. */
char *pmu_event_terms(const struct pmu *pmu, const char *name);
/* What a named event's count must be multiplied by. */
double pmu_event_scale(const struct pmu *pmu, const char *name);
void pmu_event_names(const struct pmu *pmu, struct strvec *names);
/* Sets the bits of config, config1 and config2 that one TERM, such as "umask=0x2" or "edge", names.
 */
MUST_USE struct error *pmu_apply_term(const struct pmu *pmu, struct span term, uint64_t config[3]);
