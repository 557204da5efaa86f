/*
 * The performance monitoring units (PMUs) that the kernel lists in sysfs. A core PMU has the
 * counters of a CPU core. The others belong to the rest of the chip, or are made of software.
 *
 * sysfs describes an event by terms, such as "event=0x3c,umask=0". For each term, the PMU says
 * which bits of the config words of perf_event_attr hold its value.
 */
#pragma once

#include <stdint.h>

#include "ghc-perf/base/error.h"
#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/span.h"
#include "ghc-perf/base/strvec.h"

/* The words are config, config1 and config2. */
enum { PMU_CONFIG_WORDS = 3 };
/* Event codes below this mean the same on every Arm core. */
enum { ARM_COMMON_EVENTS = 0x40 };

struct pmu {
    char *name;
    uint32_t type; /* the value of perf_event_attr.type that selects it */
    bool core;
    char *cpus; /* the list of CPUs that a core PMU covers, or NULL for all */
};

struct pmus {
    struct pmu *items; /* The core PMUs come first. */
    size_t count, capacity;
    size_t cores; /* how many are core PMUs */
};

/* The first call reads sysfs, and the result lasts until the process ends. */
const struct pmus *pmus_get(void);
/* Whether the CPU has more than one kind of core, and so more than one core PMU. */
bool cpu_is_hybrid(void);
/* Returns NULL if no PMU has that name. */
const struct pmu *pmu_named(struct span name);
/* Whether NAME is one that Arm's driver gives to a core PMU. */
bool pmu_name_is_arm(const char *name);

/* Returns the terms of a named event for the caller to free, or NULL if the PMU lacks it. */
char *pmu_event_terms(const struct pmu *pmu, const char *name);
/* Returns what a named event's count must be multiplied by. */
double pmu_event_scale(const struct pmu *pmu, const char *name);
/* Adds the names of the PMU's events to NAMES. */
void pmu_event_names(const struct pmu *pmu, struct strvec *names);
/* Sets the bits of CONFIG that one TERM, such as "umask=0x2" or "edge", stands for. */
MUST_USE struct error *pmu_apply_term(const struct pmu *pmu, struct span term,
                                      uint64_t config[PMU_CONFIG_WORDS]);
/* Reads at most 16 hexadecimal DIGITS, without a prefix, as event codes are written. */
bool pmu_code_parse(struct span digits, uint64_t *code);
