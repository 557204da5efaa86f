/* The system call that a stopped thread is on its way out of, as its registers hold it. */
#pragma once

#include "ghc-perf/profile/tracee.h"

struct system_call {
    long number;
    uint64_t args[6];
    long result;
};

/* The number of the call that the thread was stopped in, or -1. */
long system_call_number(const struct tracee *tracee, const struct user_regs_struct *registers);
/* False if it was in none. Only x86-64 keeps enough of a call. */
bool system_call_read(const struct tracee *tracee, const struct user_regs_struct *registers,
                      struct system_call *call);

/* REGISTERS are those at the end of a call. The thread will make CALL in its place. */
void system_call_make(const struct tracee *tracee, struct user_regs_struct registers,
                      const struct system_call *call);
/* The thread will go on from REGISTERS, with RESULT. */
void system_call_return(const struct tracee *tracee, struct user_regs_struct registers,
                        long result);
