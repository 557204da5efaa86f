/* Walks the processes under another, through /proc/PID/task. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "ghc-perf/base/memory.h"

typedef ARRAY(pid_t) pid_list;

void pid_list_deinit(pid_list *list);

/* Whether the kernel lists a thread's children, which the other functions need. */
bool process_tree_is_visible(void);
/* Adds the processes that the main thread of PROCESS has started. */
void process_list_children(pid_t process, pid_list *children);
/* Whether some thread of a process under ANCESTOR is on a CPU, or is queued for one. */
bool descendant_is_runnable(pid_t ancestor);
