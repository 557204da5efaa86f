/* Lists of CPUs, such as 0,2-3. */
#pragma once

#include <sched.h>
#include <sys/types.h>

#include "ghc-perf/base/error.h"

MUST_USE struct error *cpu_list_parse(const char *text, cpu_set_t *cpus);
/* Keeps PID, and so its later children, on exactly these CPUs. */
MUST_USE struct error *cpu_list_pin(pid_t pid, const char *text);
