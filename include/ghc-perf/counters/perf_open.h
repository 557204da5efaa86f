/* perf_event_open, and the true cause when it refuses. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <sys/types.h>

/* A close-on-exec descriptor that reads as a struct counter_reading, or -1 with errno set. */
int perf_open(struct perf_event_attr attr, pid_t pid, int cpu, int group);
/* Why opening ATTR gave the errno CODE, and the cure. For the caller to free. */
char *perf_open_explain(const struct perf_event_attr *attr, int code);
/* Whether the errno CODE came from a container or security policy, and not from the sysctl. */
bool perf_refusal_is_policy(int code, bool user_only);
/* kernel.perf_event_paranoid; false if the kernel has none. */
bool perf_paranoid_level(int *level);
/* Whether a seccomp filter applies to us, as it does in most containers. */
bool seccomp_is_active(void);
