/* The perf_event_open system call, and the settings that decide whether a process may use it. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <sys/types.h>

/* The highest values of kernel.perf_event_paranoid at which a plain user may count each. */
enum { PARANOID_ALLOWS_KERNEL = 1, PARANOID_ALLOWS_USER_SPACE = 2 };

/* Returns ATTR as perf_open completes it. */
struct perf_event_attr perf_attributes(struct perf_event_attr attr);
/*
 * Opens an event; PID, CPU and GROUP are as in perf_event_open(2). Returns a close-on-exec
 * descriptor that reads as a struct counter_reading, or -1 with errno set.
 */
int perf_open(struct perf_event_attr attr, pid_t pid, int cpu, int group);

/* Reads kernel.perf_event_paranoid. Returns false if the kernel has no such setting. */
bool perf_paranoid_level(int *level);
/* Whether a seccomp filter applies to this process, as it does in most containers. */
bool seccomp_is_active(void);
/* Whether the errno CODE says that permission was lacking. */
bool perf_refusal_is_permission(int code);
/*
 * Whether the errno CODE came from a container or a security policy, and not from the sysctl.
 * USER_ONLY says that the refused event excluded the kernel.
 */
bool perf_refusal_is_policy(int code, bool user_only);
