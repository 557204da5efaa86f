/* Lists of CPUs, such as 0,2-3, as sysfs writes them and as --cpu takes them. */
#pragma once

#include <sched.h>
#include <sys/types.h>

#include "ghc-perf/base/error.h"

MUST_USE struct error *cpu_list_parse(const char *text, cpu_set_t *cpus);
/* Pins PID, and so its later children, to the CPUs in TEXT. Fails unless it may use them all. */
MUST_USE struct error *cpu_list_pin(pid_t pid, const char *text);
