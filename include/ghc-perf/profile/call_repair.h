/*
 * Undoes what stopping a thread does to its system call. The kernel restarts most calls by itself,
 * but a few fail with EINTR, and a large transfer comes back short. Only x86-64 keeps enough of a
 * call to repair it.
 */
#pragma once

#include "ghc-perf/profile/tracee.h"

/* All zeroes: no repair is under way. */
struct call_repair {
    enum { REPAIR_NONE, REPAIR_ENTERING, REPAIR_LEAVING } stage;
    struct user_regs_struct saved; /* the short result that the thread would have seen */
};

/* Whether the thread's call may have been cut short, so that the next two have work to do. */
bool call_was_cut(const struct tracee *tracee, const struct user_regs_struct *registers);
/* Makes an interrupted call start again, unless a signal's handler is about to run. WAITED seconds
 * come off epoll's time-out. */
void call_restart(const struct tracee *tracee, struct user_regs_struct registers, double waited);
/* Begins a repair if the call came back short. The thread must then go on with PTRACE_SYSCALL. */
void call_continue(struct call_repair *repair, const struct tracee *tracee,
                   struct user_regs_struct registers);
/* For every stop during a repair. One that is not AT_CALL ends it with what has been done. */
void call_repair_step(struct call_repair *repair, const struct tracee *tracee, bool at_call);
