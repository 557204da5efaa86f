/* One traced thread: what /proc says of it and, while it is stopped, its registers and memory. */
#pragma once

#include <sys/types.h>
#include <sys/user.h>

#include "ghc-perf/symbols/unwind.h"

struct tracee {
    pid_t tid, pid;
    int stat, schedstat; /* descriptors; the second is -1 where the kernel lacks it */
};

struct cpu_use {
    double seconds; /* exact only while it is stopped */
    uint64_t turns; /* how often it has been given a CPU; 0 if unknown */
    double queued;  /* seconds that it waited for those turns */
};

/* False if the thread is gone. */
bool tracee_open(struct tracee *tracee, pid_t tid);
void tracee_close(struct tracee *tracee);

/* On a CPU, or waiting for one. */
bool tracee_is_running(const struct tracee *tracee);
struct cpu_use tracee_cpu_use(const struct tracee *tracee);

/* False, too, for a 32-bit program. */
bool tracee_get_registers(const struct tracee *tracee, struct user_regs_struct *registers);
/* The thread's pthread_t, on x86-64. */
uint64_t tracee_thread_pointer(const struct user_regs_struct *registers);
/* Returns how many bytes could be read. */
size_t tracee_read(const struct tracee *tracee, uint64_t address, void *bytes, size_t size);
/* The snapshot borrows BUFFER for its copy of the stack. */
struct snapshot tracee_snapshot(const struct tracee *tracee,
                                const struct user_regs_struct *registers, char *buffer,
                                size_t size);

/* A field of /proc/TID/status, for the caller to free; NULL if there is none. */
char *thread_status_field(pid_t tid, const char *name);
