/*
 * The threads that the tracer follows, and what it does when one stops. A thread's CPU time is
 * shared out, a stretch at a time, among its samples, by how long each stands for.
 */
#pragma once

#include "sampling/ptrace/capture.h"
#include "sampling/ptrace/repair/repair.h"
#include "sampling/ptrace/repair/watch.h"

struct traced_thread {
    struct tracee tracee;
    bool sampled;              /* it runs a program of the user's, and not the spawner */
    bool interrupted;          /* we have asked it to stop */
    bool was_queued;           /* at its last sample it had to wait for a CPU, perhaps ours */
    uint64_t turns;            /* when we last looked */
    double queued;             /* its time in queues when we asked it to stop */
    double asleep_since;       /* at the latest; 0 if not known */
    double charged;            /* how much of its CPU time is accounted for */
    struct stack_sample *last; /* or NULL */
    double sampled_at;         /* its CPU time then */
    double last_span;          /* the seconds that it stands for */
    double seen_at;            /* when we last knew what the thread was doing */
    struct strbuf stretch;     /* its samples before the last, each weighing its span */
    double stretch_span;
    struct call_repair repair;
    struct call_watch watch;
};

struct traced_threads {
    const struct sampling_plan *plan;
    struct recorder recorder;
    struct capturer capturer;
    ARRAY(struct traced_thread) items;
    double weight;    /* recorded since the owner last cleared it */
    double due, woke; /* when we were to take the latest samples, and when we could */
    bool met_set_id;
    bool giving_up; /* on repairs, as we are leaving */
};

/* THREADS must not move afterwards. */
void traced_threads_init(struct traced_threads *threads, const struct sampling_plan *plan);
/* Traces every thread of PID, and all that they start. False with errno set. */
bool traced_threads_seize(struct traced_threads *threads, pid_t pid, bool sampled);
/* Asks the threads that are running to stop for the sample that was DUE. */
void traced_threads_interrupt(struct traced_threads *threads, double due);
/* Records the samples that are in hand, or drops them if the recorder is paused. */
void traced_threads_flush(struct traced_threads *threads);
/* Deals with every thread that has stopped or ended, and lets it go on. */
void traced_threads_serve(struct traced_threads *threads);
/* Ends the restarted calls whose time is up. Returns when the next one's will be. */
double traced_threads_time_out(struct traced_threads *threads);
/* Whether every thread could be let go now. BY_FORCE, transfers that we were completing end short.
 */
bool traced_threads_settle(struct traced_threads *threads, bool by_force);
