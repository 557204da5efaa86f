/*
 * Samples elapsed time, by Haskell thread.
 *
 * At each tick, all the Haskell threads of a process are listed and their stacks walked. A thread
 * that is running has its stack in registers, so its sample comes from the OS thread that runs it.
 * wall_time.h says how much time each sample stands for.
 */
#pragma once

#include "ghc-perf/ghc/stg/thread_list.h"
#include "sampling/ptrace/capture.h"

/* What was last seen of one Haskell thread. */
struct wall_thread {
    uint64_t id;
    uint32_t name;  /* See stack_sample.thread. */
    bool is_wanted; /* It is running, and its OS thread has yet to be asked for its stack. */
    bool is_running;
    bool is_kept;            /* See wall_keep. */
    struct strbuf sample;    /* It is empty for the runtime's managers, which are not recorded. */
    enum activity activity;  /* What it was last seen to do. */
    struct strbuf last_wait; /* The latest of its earlier samples in which it waited, if any. */
    uint64_t last_wait_age;  /* How many listings ago that was. */
    uint64_t quiet_listings; /* For how many listings in a row it has seemed not to run. */
};

struct wall_process {
    pid_t pid;
    unsigned number;      /* It counts from 1 among the Haskell processes that run together. */
    uint64_t generations; /* The youngest generation of its heap, or 0 until that is found. */
    uint64_t main_id;     /* The ID of its main thread, or 0 until that is known. */
    struct stg_threads listed;
    ARRAY(struct wall_thread) threads; /* One for each that is listed, in the same order. */
    double ticked_at;                  /* The time of the latest tick. */
    double earlier_gap; /* The seconds from the tick before until that one was due. */
    double tick_cost;   /* The CPU seconds that its listing took at the latest tick. */
    double usual_cost;  /* A slow average of those. */
    bool is_listed;     /* Its threads have been listed since the latest tick. */
};

/* The owner sets the first two fields, and zeroes the rest. It lasts as long as the tracer. */
struct wall {
    struct capturer *capturer;
    struct recorder *recorder;
    ARRAY(struct wall_process) processes;
    struct page_cache *pages;
    double tick_weight; /* The seconds recorded for the latest tick, over all the threads. */
};

/* Records the rest of the time of a process that has ended, and forgets it. */
void wall_forget(struct wall *wall, pid_t pid);
/*
 * Lists the threads of TRACEE's process, unless that has been done since the latest tick. That is
 * safest while an OS thread is stopped in it, or while all of them sleep.
 */
void wall_list(struct wall *wall, const struct tracee *tracee);
/*
 * Finds a Haskell thread of the process that is running, but whose OS thread has not been asked for
 * its stack. Gives each once, and then NULL. The pointer lasts until the next listing.
 */
const struct stg_thread *wall_next_wanted(struct wall *wall, pid_t pid);
/*
 * Says that the Haskell thread with that ID is in a call in which its OS thread cannot be sampled.
 * It keeps its stack at the next listing, and only whether it is ASLEEP changes.
 */
void wall_keep(struct wall *wall, pid_t pid, uint64_t id, bool asleep);
/*
 * Says that the Haskell thread with that ID was still waiting at the tick, and has woken since. It
 * is given the wait in which it was last seen. Returns false if it has not been seen in one of
 * late.
 */
bool wall_put_back_to_wait(struct wall *wall, pid_t pid, uint64_t id);
/*
 * Takes the stacks of a stopped OS thread. ASLEEP says that it was waiting in the kernel. Returns
 * the ID of the Haskell thread that it works for, or 0.
 */
uint64_t wall_sample(struct wall *wall, const struct tracee *tracee,
                     const struct user_regs_struct *registers, bool asleep);
