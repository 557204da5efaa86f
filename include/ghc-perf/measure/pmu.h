/* The kernel's performance monitoring units, as sysfs lists them. */
#pragma once

#include <stdbool.h>

/* Whether the CPU's own counters are available. */
bool pmu_has_core(void);
