/* The executable of a process, from /proc/PID/exe. */
#pragma once

#include <sys/types.h>

#include "ghc-perf/base/span.h"

/* The caller frees what the next two return. */

/* Returns the link, which leads to the file even if that has been deleted or replaced. */
char *proc_exe_link(pid_t tid);
/* Returns the path as the process's mappings spell it, or an empty one if TID is gone. */
char *proc_exe_path(pid_t tid);

/* Returns PATH without the mark that /proc adds once a file has been deleted or replaced. */
struct span proc_path_unmarked(const char *path);
