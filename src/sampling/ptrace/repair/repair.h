/*
 * Repairs the system calls that tracing interrupts, so that the program never notices the sampler.
 *
 * To take a sample, the tracer stops a thread. Signals that the program ignores stop a traced
 * thread too. The kernel restarts most calls after such a stop, but a few (such as epoll_wait) fail
 * with EINTR, and a large transfer (such as a write to a pipe) comes back short. The repair then
 * makes the thread do the rest of the call, and gives it the result that it would have had without
 * a tracer. Only the thread's registers are changed, and never its memory.
 *
 * The tracer needs only this header. It reports each stop, and asks how to resume the thread. The
 * other files of this folder are the parts:
 *
 *   remainder.c   works out which call would do the rest of an interrupted one
 *   time_limit.c  finds a call's time-out, which must not start afresh at each interruption
 *   completion.c  makes the thread do the rest, and adds up the results
 *   watch.c       keeps a final result from being repaired, on AArch64
 *   call_info.c   answers the questions about a call that these share
 */
#pragma once

#include "sampling/ptrace/repair/completion.h"
#include "sampling/ptrace/repair/watch.h"

/* The state of one thread. It starts as all zeroes, and owns nothing. */
struct call_repair {
    struct call_completion completion;
    struct call_watch watch;
};

/*
 * Reports a stop that the tracer asked for (SIGNAL is 0), or one for a SIGNAL on its way to the
 * thread. If the thread was in a call, it had been waiting there for at least WAITED seconds.
 */
void call_repair_at_interruption(struct call_repair *repair, const struct tracee *tracee,
                                 const struct user_regs_struct *registers, int signal,
                                 double waited);
/* Reports a stop of PTRACE_SYSCALL, at the start or the end of a call. WAITED is as above. */
void call_repair_at_call(struct call_repair *repair, const struct tracee *tracee, double waited);
/* Reports a stop by job control. That ends a repair, as it interrupts a call without a tracer. */
void call_repair_at_job_stop(struct call_repair *repair, const struct tracee *tracee);
/* Keeps a stopped thread from making a further call for a repair, so that the tracer can leave. */
void call_repair_give_up(struct call_repair *repair, const struct tracee *tracee);

/* Whether the thread is doing the rest of a call. */
bool call_repair_is_active(const struct call_repair *repair);
/* Whether the thread must be resumed with PTRACE_SYSCALL, and not with PTRACE_CONT. */
bool call_repair_needs_call_stops(const struct call_repair *repair);
/* Whether the thread would get a wrong result if the tracer let it go now. */
bool call_repair_needs_tracer(const struct call_repair *repair);
/* When, by clock_seconds, the tracer must stop the thread for its call to time out; or INFINITY. */
double call_repair_deadline(const struct call_repair *repair);

/*
 * Whether a sleeping thread is in a call whose time-out a repair would have to make up. That is
 * exact only if the tracer knows how long the thread has waited.
 */
bool is_in_timed_call(const struct tracee *tracee);
/* Whether SIGNAL is one that job control stops a process with. */
bool is_job_stop_signal(int signal);
