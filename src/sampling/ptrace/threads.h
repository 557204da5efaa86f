/*
 * The threads that the tracer follows. When a thread stops, its stacks are captured, its system
 * call is repaired if the stop broke into one, and it is resumed. All times of day here are those
 * of clock_seconds.
 */
#pragma once

#include "sampling/ptrace/capture.h"
#include "sampling/ptrace/injecting.h"
#include "sampling/ptrace/traced_thread.h"
#include "sampling/ptrace/wall.h"
#include "sampling/watch/watching.h"

/* With more threads than this, a tick on CPU time looks at a random part of them. */
enum { MOST_THREADS_PER_TICK = 128 };

struct traced_threads {
    const struct sampling_plan *plan;
    struct recorder recorder;
    struct capturer capturer;
    struct injecting injecting;
    struct wall wall;         /* It is used only if the plan is on elapsed time. */
    struct watching watching; /* If it has a watcher, no samples are taken at ticks. */
    struct traced_thread_list items;
    double weight;    /* the CPU seconds recorded since the owner last cleared this */
    double tick_due;  /* when the latest tick should have begun */
    double tick_woke; /* when it did begin */
    bool met_set_id;  /* A set-ID program was started, and ran without its rights. */
    bool giving_up;   /* The tracer is leaving, so repairs make no further calls. */
};

/* THREADS must not move afterwards. It lasts as long as the tracer's process. */
void traced_threads_init(struct traced_threads *threads, const struct sampling_plan *plan);
/*
 * Traces every thread of PID, and all that those start. Returns false, with errno set, if no thread
 * could be traced. SAMPLED is false if PID is the spawner.
 */
bool traced_threads_seize(struct traced_threads *threads, pid_t pid, bool sampled);
/* Records the samples that are held back, or drops them if the recorder is paused. */
void traced_threads_flush(struct traced_threads *threads);
/* Handles the threads that have stopped or ended, and resumes those that have stopped. */
void traced_threads_serve(struct traced_threads *threads);
/* Stops the threads whose repaired calls have timed out. Returns the time of the next time-out. */
double traced_threads_time_out(struct traced_threads *threads);
/*
 * Returns whether every thread could be let go now. With BY_FORCE it also starts to end the repairs
 * that stand in the way, whose transfers then come back short.
 */
bool traced_threads_settle(struct traced_threads *threads, bool by_force);
