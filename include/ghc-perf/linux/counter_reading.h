/*
 * What the kernel returns when a counter that perf_open has opened is read. The spawner uses this
 * header too, so it must need nothing from the C library.
 */
#pragma once

#include <stdint.h>

struct counter_reading {
    uint64_t value;
    uint64_t enabled_ns; /* how long the counter was switched on */
    uint64_t running_ns; /* how much of that time it had a hardware counter to count with */
};
