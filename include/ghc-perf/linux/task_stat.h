/* What /proc/PID/stat says of a process or a thread. */
#pragma once

#include <stdint.h>

struct task_stat {
    char state;                                          /* 0 if it is gone */
    double user, system, children_user, children_system; /* seconds */
    uint64_t threads;
};

struct task_stat task_stat_read(int fd);
