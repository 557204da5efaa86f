/*
 * Tells a result that a thread has just got from one that is settled: that of a repair, or of a
 * call that a signal handler cut short. Where the registers do not (AArch64), the thread's calls
 * are watched under PTRACE_SYSCALL until it has ended a new one, outside the handler.
 */
#pragma once

#include <stdbool.h>

/* All zeroes: nothing is watched. */
struct call_watch {
    bool settled;        /* the thread has made no call since it was given a result for good */
    bool in_call;        /* its first stop may have swallowed one of ours that will still cut it */
    unsigned handlers;   /* those that have yet to return */
    unsigned calls_left; /* until we take it that they have left by longjmp */
};

bool call_watch_is_on(const struct call_watch *watch);
void call_watch_result_given(struct call_watch *watch);
/* The thread is about to run a handler. AT_CALL: it will come back to a system call. */
void call_watch_handler(struct call_watch *watch, bool at_call);
/* The thread begins the call NUMBER, or with -1 ends one. */
void call_watch_call(struct call_watch *watch, long number);
