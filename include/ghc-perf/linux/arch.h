/*
 * What ghc-perf knows about the CPU's architecture: its instructions, its registers, and how it
 * makes system calls. Each architecture implements this header in one file of src/linux/arch/, and
 * the Makefile compiles only the file of the host.
 *
 * The sampled registers are those that unwinding a stack needs. They are kept in an array, in the
 * order in which perf_event writes them into a sample.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "ghc-perf/base/span.h"
#include "ghc-perf/linux/tracee.h"
#include "ghc-perf/linux/watchpoint.h"

/* Instructions */

/* The length in bytes of the instruction that a spin loop waits with. */
extern const size_t arch_spin_instruction_length;
/*
 * Whether CODE starts with that instruction. It takes far longer than the rest of its loop, so a
 * sample of a spinning thread falls just after it: pass the code that starts
 * arch_spin_instruction_length bytes before the sample's program counter.
 */
bool arch_is_spin_instruction(struct span code);

/* Sampled registers */

enum { MOST_SAMPLED_REGISTERS = 33 };

/* Selects the sampled registers in perf_event_attr.sample_regs_user. */
extern const uint64_t unwind_register_mask;
/* The indices of three of them in the array. */
extern const size_t arch_stack_pointer_index;
extern const size_t arch_frame_pointer_index;
extern const size_t arch_program_counter_index;
/* Returns the index of the register that libunwind calls NUMBER, or -1 if it is not sampled. */
int arch_register_index(int number);
/* Picks the sampled registers out of those that ptrace gives. */
void arch_sample_registers(const struct user_regs_struct *registers,
                           uint64_t sampled[MOST_SAMPLED_REGISTERS]);

/*
 * How many bytes under the stack pointer a function may use. A copy of the stack must include them,
 * because a function's unwinding rules may name saved registers that it has popped already.
 */
extern const size_t arch_red_zone;

/* Haskell stacks */

/* Whether ghc-perf can walk Haskell stacks on this architecture. */
extern const bool arch_walks_haskell_stacks;

/* What such a walk needs to know. It is all zeroes unless arch_walks_haskell_stacks is set. */
struct arch_haskell {
    /* libunwind's numbers for the registers in which Haskell code keeps Sp, SpLim and BaseReg. */
    int stack_pointer, stack_limit, base;
    /* Returns the pthread_t of the thread that has these registers. */
    uint64_t (*thread_pointer)(const struct user_regs_struct *registers);
    /*
     * Whether a word on the stack may be a return address. CODE starts call_window bytes before the
     * address, and the answer is whether a call instruction may end after that many bytes.
     */
    bool (*may_follow_call)(struct span code);
    size_t call_window;
    size_t closure_index; /* The sampled register that holds R1, the closure that is entered. */
    /* Returns where it leads if CODE, which is at ADDRESS, may start with a far jump; or 0. */
    uint64_t (*jump_target)(struct span code, uint64_t address);
    /*
     * If CODE starts with two instructions that add registers to the words at these offsets of one
     * structure, in either order, this returns their length; and otherwise 0.
     */
    size_t (*adds_to_fields)(struct span code, uint8_t one, uint8_t other);
};

extern const struct arch_haskell arch_haskell;

/* The debug registers of a stopped thread, through ptrace */

/* It is all zeroes where ghc-perf sets no watchpoints. */
struct arch_watchpoints {
    /* POINTS are all that the thread is to have. Only the one in SLOT has changed. */
    void (*set)(pid_t tid, const struct watchpoint points[WATCHPOINTS], size_t slot);
    /* Returns the slot that was hit since forget_hit, or WATCHPOINTS. */
    size_t (*last_hit)(pid_t tid);
    void (*forget_hit)(pid_t tid);
};

extern const struct arch_watchpoints arch_watchpoints;

/* Stopping a program within its main function */

/* It is all zeroes where ghc-perf cannot do that. */
struct arch_breakpoints {
    /* Returns the address of main, given the code at a program's ENTRY point; or 0. */
    uint64_t (*main_of)(struct span code, uint64_t entry);
    /* Returns the length of the call instruction with which CODE ends, or 0 if there is none. */
    size_t (*last_call_length)(struct span code);
    /* Returns the callee if CODE, which is at ADDRESS, may have a direct call at OFFSET; or 0. */
    uint64_t (*call_target)(struct span code, uint64_t address, size_t offset);
    uint8_t instruction; /* The one byte of a breakpoint. The thread stops after it. */
    /* Where PTRACE_PEEKUSER finds these two registers. */
    uint32_t program_counter_offset, stack_pointer_offset;
};

extern const struct arch_breakpoints arch_breakpoints;

/* System calls. In each function, REGISTERS are those of the stopped thread TRACEE. */

struct system_call {
    long number;
    uint64_t args[6];
    long result; /* an error is a negated errno */
};

/*
 * Whether the registers tell a thread that is leaving a system call from one that only stands
 * after the instruction that makes it, as it does when a signal handler has returned there.
 */
extern const bool arch_call_end_is_marked;

/* Returns the number of the call that the thread was stopped in, or -1 if it was in none. */
long arch_call_number(const struct tracee *tracee, const struct user_regs_struct *registers);
/* Returns the result of the call that the thread is leaving. */
long arch_call_result(const struct user_regs_struct *registers);
/* Reads the call that the thread is leaving. Returns false if it is leaving none. */
bool arch_call_read(const struct tracee *tracee, const struct user_regs_struct *registers,
                    struct system_call *call);
/* Winds the thread back from the end of a call, so that it makes CALL when it is resumed. */
void arch_call_make(const struct tracee *tracee, struct user_regs_struct registers,
                    const struct system_call *call);
/* Puts the thread at the end of a call, so that it sees RESULT when it is resumed. */
void arch_call_return(const struct tracee *tracee, struct user_regs_struct registers, long result);
