/*
 * The tracer's side of sampling/watcher.h. It finds the runtime of each traced process, and passes
 * the hits of watchpoints on to the watcher. Without a watcher, these functions do nothing.
 */
#pragma once

#include "ghc-perf/sampling/watcher.h"
#include "sampling/ptrace/capture.h"
#include "sampling/ptrace/traced_thread.h"

struct watching_process;

/* The owner sets the first five fields, and zeroes the rest. */
struct watching {
    struct watcher *watcher;
    enum watch_method method;
    struct capturer *capturer;
    struct recorder *recorder; /* Nothing is watched while it is paused. */
    struct traced_thread_list *threads;
    ARRAY(struct watching_process *) processes;
    struct page_cache *pages;
    bool found_any;
    bool could_not_open, was_deaf; /* As in struct watchpoints, of any thread. */
};

/* THREAD has just called exec, and is the only thread of its process. */
void watching_at_exec(struct watching *watching, struct traced_thread *thread);
/* THREAD has stopped with SIGNAL. Returns whether that is ours, and must not be delivered. */
bool watching_at_signal(struct watching *watching, struct traced_thread *thread, int signal);
/* Call it before a THREAD is resumed from a stop of any kind. */
void watching_before_resuming(struct watching *watching, struct traced_thread *thread);
void watching_tick(struct watching *watching);
/* Closes the watchpoints of a THREAD that has ended. */
void watching_forget_thread(struct watching *watching, struct traced_thread *thread);
/* The process has ended, or has called exec. */
void watching_forget(struct watching *watching, pid_t pid);
/* Returns whether the watcher is ready for us to stop watching. */
bool watching_wind_up(struct watching *watching);
/* Removes all watchpoints. By ptrace, a thread keeps its own until its next stop. */
void watching_stop(struct watching *watching);
/* Whether the thread would be harmed if the tracer let it go now. */
bool watching_needs_tracer(const struct watching *watching, const struct traced_thread *thread);
/* Warns of hits that were missed. */
void watching_warn(struct watching *watching, const struct warner *warner);
