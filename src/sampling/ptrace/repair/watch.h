/*
 * Keeps a final result from being repaired. A result is final if a repair gave it, or if a signal
 * handler rightly cut the call short. Unless arch_call_end_is_marked, a thread that stops again
 * before it has moved on from such a result looks as if a new call had just been interrupted. So
 * the thread's calls are watched, under PTRACE_SYSCALL, until it has finished a new call outside
 * any handler.
 */
#pragma once

#include <stdbool.h>

/* After this many calls we assume that the handlers have been left by longjmp. */
enum { MOST_CALLS_IN_HANDLER = 1000 };

/* All zeroes means that the thread is not watched. */
struct call_watch {
    bool result_is_final; /* The thread has made no call since it got a final result. */
    /*
     * The thread has entered a call, and we must see it leave. The stop at the entry may have taken
     * the place of one that the tracer asked for, and that request can still cut the call short.
     */
    bool in_call;
    unsigned handlers;   /* how many signal handlers have yet to return */
    unsigned calls_left; /* counts down from MOST_CALLS_IN_HANDLER */
};

bool call_watch_is_on(const struct call_watch *watch);

/* Records that a repair has given the thread its result. */
void call_watch_final_result(struct call_watch *watch);
/* Records that a handler is about to run. IN_CALL says that it will return to the end of a call. */
void call_watch_handler(struct call_watch *watch, bool in_call);
/* These record that the thread enters the system call NUMBER, and that it leaves a call. */
void call_watch_enter(struct call_watch *watch, long number);
void call_watch_leave(struct call_watch *watch);
