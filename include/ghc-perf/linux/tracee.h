/*
 * A tracee is a thread that this process traces with ptrace. What /proc says about it can be read
 * at any time. Its registers can be read and written only while it is stopped.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <sys/user.h>

struct tracee {
    pid_t tid;
    pid_t pid;        /* the process that the thread belongs to */
    int stat_fd;      /* its stat file in /proc */
    int schedstat_fd; /* its schedstat file, or -1 if the kernel has none */
};

/* What the scheduler has given a thread since it started. */
struct cpu_use {
    double seconds;        /* its CPU time, which is exact only while it is stopped */
    uint64_t timeslices;   /* how often it has been put on a CPU; 0 if that is unknown */
    double queued_seconds; /* how long it has waited for a CPU while it was ready to run */
};

/* Opens the thread's files in /proc. Returns false, with nothing open, if the thread is gone. */
bool tracee_open(struct tracee *tracee, pid_t tid);
void tracee_close(struct tracee *tracee);

/* Whether the thread is on a CPU or is waiting for one. */
bool tracee_is_running(const struct tracee *tracee);
struct cpu_use tracee_cpu_use(const struct tracee *tracee);

/* Returns false if the thread is not stopped, or if it runs a 32-bit program. */
bool tracee_get_registers(const struct tracee *tracee, struct user_regs_struct *registers);
void tracee_set_registers(const struct tracee *tracee, const struct user_regs_struct *registers);
/* Copies SIZE bytes of the thread's memory to BYTES. Returns how many of them could be read. */
size_t tracee_read(const struct tracee *tracee, uint64_t address, void *bytes, size_t size);
/* Like tracee_read, but returns whether all the bytes could be read. */
bool tracee_read_all(const struct tracee *tracee, uint64_t address, void *bytes, size_t size);
/* Writes SIZE bytes of writable memory, even while the thread runs. Returns whether it could. */
bool tracee_write_all(const struct tracee *tracee, uint64_t address, const void *bytes,
                      size_t size);

/*
 * PTRACE_SYSCALL stops a thread as it enters a system call and as it leaves one. At such a stop,
 * this returns the number of the call that the thread enters, or -1 if it is leaving one.
 */
long tracee_entering_call(const struct tracee *tracee);

/* Returns a field of /proc/TID/status for the caller to free, or NULL if there is no such field. */
char *thread_status_field(pid_t tid, const char *name);
