/*
 * Undoes what stopping a thread does to its system call. The kernel restarts most calls by itself,
 * but a few fail with EINTR, and a large transfer comes back short. The thread is then made to do
 * the rest, a piece at a time, under PTRACE_SYSCALL. Its memory is never written.
 */
#pragma once

#include "sampling/ptrace/repair/remainder.h"

/* All zeroes: no repair is under way. */
struct call_repair {
    enum { REPAIR_NONE, REPAIR_ENTERING, REPAIR_LEAVING } stage;
    struct user_regs_struct registers; /* at the end of the program's own call */
    struct system_call call;           /* that call, with its result so far */
    double deadline;                   /* when it times out, or INFINITY */
    struct time_limit limit;
    unsigned fruitless; /* pieces on end that were broken into for no cause that we saw */
};

/* Begins a repair if the thread's call was cut short. It began WAITED seconds ago, at the least.
 * SIGNAL is what the thread is stopped with, or 0. */
void call_repair_begin(struct call_repair *repair, const struct tracee *tracee,
                       const struct user_regs_struct *registers, double waited, int signal);
/* For each stop at the start or the end of a piece. */
void call_repair_step(struct call_repair *repair, const struct tracee *tracee);
/* For any other stop that the program would not notice. */
void call_repair_persist(struct call_repair *repair);
/* Ends a repair, if one is under way, with what has been done. */
void call_repair_abandon(struct call_repair *repair, const struct tracee *tracee);

/* When the thread must be interrupted for its call to time out; INFINITY if never. */
double call_repair_deadline(const struct call_repair *repair);
/* Whether the thread would get a wrong result if it were let go now. */
bool call_repair_needs_us(const struct call_repair *repair);
