/*
 * Samples elapsed time, by Haskell thread.
 *
 * At each tick, all the Haskell threads of a process are listed and their stacks walked. A thread
 * that is running has its stack in registers, so its sample comes from the OS thread that runs it.
 * Each thread is then taken to stay as it was seen until the next tick.
 */
#pragma once

#include "ghc-perf/ghc/stg/thread_list.h"
#include "sampling/ptrace/capture.h"

/* One Haskell thread, as it was last seen. */
struct wall_thread {
    uint64_t id;
    uint32_t name;   /* See stack_sample.thread. */
    bool is_manager; /* See stg_is_manager. Such a thread is not recorded. */
    bool is_running; /* It is running, and its OS thread has yet to give its stack. */
    struct strbuf sample;
};

struct wall_process {
    pid_t pid;
    uint64_t generations; /* The youngest generation of its heap, or 0 until that is found. */
    uint32_t main_id;     /* The ID of its main thread, or 0 until that is known. */
    ARRAY(struct wall_thread) threads; /* They are sorted by ID. */
    double seen_at;                    /* The time up to which those threads have been recorded. */
    bool is_listed;                    /* Its threads have been listed since the latest tick. */
};

/* The owner sets the first two fields, and zeroes the rest. It lasts as long as the tracer. */
struct wall {
    struct capturer *capturer;
    struct recorder *recorder;
    ARRAY(struct wall_process) processes;
    struct stg_threads listed;
    double cost; /* The CPU seconds that listing has taken since the latest tick. */
};

/* Records the time that has passed. Call it at each tick, and before the recorder is paused. */
void wall_advance(struct wall *wall);
/* Records the rest of the time of a process that has ended, and forgets it. */
void wall_forget(struct wall *wall, pid_t pid);
/*
 * Lists the threads of TRACEE's process, unless that has been done since the latest tick. That is
 * safest while an OS thread is stopped in it, or while all of them sleep.
 */
void wall_list(struct wall *wall, const struct tracee *tracee);
/* Returns how many Haskell threads of the process are running, and have no stack yet. */
size_t wall_count_running(struct wall *wall, pid_t pid);
/* Takes the stacks of an OS thread that is stopped. ASLEEP says that it was waiting in the kernel.
 */
void wall_sample(struct wall *wall, const struct tracee *tracee,
                 const struct user_regs_struct *registers, bool asleep);
