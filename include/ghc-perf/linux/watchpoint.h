/*
 * Hardware watchpoints, which stop a traced thread when it has written a word or reaches some code.
 *
 * They are perf events where those are allowed. Such a watchpoint vanishes with our descriptor, and
 * stops the thread with a signal that is ignored by default, so no end of ours can harm the thread.
 * Elsewhere ptrace sets the debug registers, which must be cleared before the thread is let go.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

enum { WATCHPOINTS = 4 };

enum watch_method { WATCH_BY_NOTHING, WATCH_BY_PERF, WATCH_BY_PTRACE };

/* All zeroes watches nothing. */
struct watchpoint {
    uint64_t address;
    bool is_code;    /* The thread stops before it runs the instruction there. */
    uint32_t period; /* It stops at one hit in this many, which is at least 1. */
};

/* The watchpoints of one thread. It starts as all zeroes. */
struct watchpoints {
    struct watchpoint points[WATCHPOINTS];
    int events[WATCHPOINTS];      /* By perf, their descriptors; 0 until one is needed. */
    uint64_t counts[WATCHPOINTS]; /* By perf, the hits up to the last stop; by ptrace, since it. */
    /* These tell of hits that were missed. */
    bool could_not_open; /* There was no descriptor or debug register for an event. */
    bool was_deaf;       /* The thread had the signal blocked. */
};

struct watchpoint_hit {
    size_t slot;
    uint64_t count; /* The hits since it was set or last stopped the thread; 0 if it is not due. */
};

/* Finds out which method works, by trying it on a process of our own. */
enum watch_method watch_method_try(void);

/* Sets one watchpoint of the thread TID. By ptrace, the thread must be stopped. */
void watchpoints_set(struct watchpoints *own, enum watch_method method, pid_t tid, size_t slot,
                     struct watchpoint point);
/* The thread has stopped with SIGNAL. Returns whether that is ours, and must not be delivered. */
bool watchpoints_take_signal(struct watchpoints *own, enum watch_method method, pid_t tid,
                             int signal, struct watchpoint_hit *hit);
/* Whether a stopped thread has met a watchpoint whose signal, still to come, would kill it. */
bool watchpoints_owe_signal(enum watch_method method, pid_t tid);
/* Closes the perf events. The fields that tell of missed hits are then final. */
void watchpoints_close(struct watchpoints *own);
