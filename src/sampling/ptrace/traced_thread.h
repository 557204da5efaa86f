/* What the tracer knows of one OS thread. All times of day here are those of clock_seconds. */
#pragma once

#include "ghc-perf/linux/watchpoint.h"
#include "sampling/ptrace/held_samples.h"
#include "sampling/ptrace/repair/repair.h"

struct traced_thread {
    struct tracee tracee;
    bool sampled;            /* It runs one of the user's programs, and not the spawner. */
    bool interrupted;        /* We have asked it to stop, and it has not stopped yet. */
    bool was_asleep;         /* It was waiting in the kernel when we asked that. */
    bool was_queued;         /* It had to wait for a CPU, perhaps ours, before its latest stop. */
    struct cpu_use seen_use; /* when we last saw it asleep or asked it to stop */
    double interrupted_at;   /* when we asked it to stop */
    double seen_at;          /* when we last knew what it was doing */
    double asleep_since;     /* the latest time at which it can have fallen asleep; 0 if unknown */
    uint64_t first_timeslices; /* its timeslices when we began to trace it */
    uint64_t repairs_for;      /* the Haskell thread whose call is under repair; see wall_keep */
    pid_t own_tid;             /* its ID within its own PID namespace; 0 until that is needed */
    struct held_samples held;
    struct call_repair repair;
    struct watchpoints watchpoints;
    bool owes_signal; /* See watchpoints_owe_signal. It is kept only while we are leaving. */
};

struct traced_thread_list {
    struct traced_thread *items;
    size_t count, capacity;
};

/* Asks the thread to stop. */
void traced_thread_interrupt(struct traced_thread *thread);
