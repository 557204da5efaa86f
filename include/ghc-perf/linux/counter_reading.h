/* What the kernel returns when a perf_event counter is read. The spawner uses this header too. */
#pragma once

#include <stdint.h>

struct counter_reading {
    uint64_t value;
    uint64_t enabled_ns; /* how long the counter was switched on */
    uint64_t running_ns; /* how much of that time it had a hardware counter to count with */
};
