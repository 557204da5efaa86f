/* The system call that a stopped thread is on its way out of, as its registers hold it. */
#pragma once

#include "sampling/ptrace/tracee.h"

struct system_call {
    long number;
    uint64_t args[6];
    long result;
};

/* If not, a thread that is back from a signal handler looks as if it had just made a call. */
extern const bool system_call_end_is_marked;

/* At a stop of PTRACE_SYSCALL: the number of the call that begins, or -1 if one ends. */
long system_call_beginning(const struct tracee *tracee);
/* The number of the call that the thread was stopped in, or -1. */
long system_call_number(const struct tracee *tracee, const struct user_regs_struct *registers);
long system_call_result(const struct user_regs_struct *registers);
/* False if it is at the end of none. */
bool system_call_read(const struct tracee *tracee, const struct user_regs_struct *registers,
                      struct system_call *call);

/* REGISTERS are those at the end of a call. The thread will make CALL in its place. */
void system_call_make(const struct tracee *tracee, struct user_regs_struct registers,
                      const struct system_call *call);
/* The thread will go on from REGISTERS, with RESULT. */
void system_call_return(const struct tracee *tracee, struct user_regs_struct registers,
                        long result);
