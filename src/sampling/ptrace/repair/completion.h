/*
 * Makes a stopped thread do the rest of an interrupted system call. The rest is done in pieces. A
 * piece is a call that the thread makes in the place of its own, under PTRACE_SYSCALL. After the
 * last piece, the thread gets its registers back, with the total of the results.
 */
#pragma once

#include "sampling/ptrace/repair/time_limit.h"

enum completion_stage {
    COMPLETION_IDLE,
    COMPLETION_BEFORE_PIECE, /* The registers are set up, and the thread has yet to enter the call.
                              */
    COMPLETION_IN_PIECE,
};

/* All zeroes is the idle state. */
struct call_completion {
    enum completion_stage stage;
    struct user_regs_struct registers; /* as they were at the end of the program's own call */
    struct system_call call;           /* that call, with its result so far */
    struct time_limit limit;
    double deadline;      /* when the call times out, by clock_seconds; or INFINITY */
    unsigned unexplained; /* how many pieces in a row were interrupted for no cause that we saw */
};

/*
 * Sets up the first piece if the thread's call was cut short, and otherwise stays idle. SIGNAL is
 * the one that the thread stopped for, or 0. The call has already waited for WAITED seconds.
 */
void call_completion_begin(struct call_completion *completion, const struct tracee *tracee,
                           const struct user_regs_struct *registers, int signal, double waited);
/* Handles the stop at the start or the end of a piece. After the last piece it becomes idle. */
void call_completion_step(struct call_completion *completion, const struct tracee *tracee);
/* Records that a stop which the program must not notice explains the latest interruption. */
void call_completion_note_interruption(struct call_completion *completion);
/* Gives the thread the result so far, and becomes idle. */
void call_completion_end(struct call_completion *completion, const struct tracee *tracee);
