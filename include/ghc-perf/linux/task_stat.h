/* Reads /proc/PID/stat, which describes a task: a process or one of its threads. */
#pragma once

#include <stdint.h>

struct task_stat {
    char state;                            /* such as 'R' for running; 0 if the task is gone */
    double user, system;                   /* its CPU time, in seconds */
    double children_user, children_system; /* that of the children that it has waited for */
    uint64_t threads;
};

/* FD is the open stat file. Each call gives the current values. */
struct task_stat task_stat_read(int fd);
