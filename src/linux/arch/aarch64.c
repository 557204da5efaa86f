/* Implements linux/arch.h for AArch64. */
#include <asm/perf_regs.h>
#include <libunwind.h>
#include <signal.h>
#include <sys/ptrace.h>

#include "ghc-perf/base/compiler.h"
#include "ghc-perf/linux/arch.h"

enum { INSTRUCTION_LENGTH = 4 };

const size_t arch_spin_instruction_length = INSTRUCTION_LENGTH;

/* YIELD takes no longer than any other instruction, so samples do not gather after it. */
bool arch_is_spin_instruction(struct span code)
{
    return false;
}

/* perf_event, ptrace and libunwind all number the registers alike: x0 to x30, sp and pc. */
const uint64_t unwind_register_mask = (UINT64_C(1) << PERF_REG_ARM64_MAX) - 1;
const size_t arch_stack_pointer_index = PERF_REG_ARM64_SP;
const size_t arch_frame_pointer_index = PERF_REG_ARM64_X29;
const size_t arch_program_counter_index = PERF_REG_ARM64_PC;

int arch_register_index(int number)
{
    return number >= 0 && number <= UNW_AARCH64_PC ? number : -1;
}

void arch_sample_registers(const struct user_regs_struct *registers,
                           uint64_t sampled[MOST_SAMPLED_REGISTERS])
{
    memcpy(sampled, registers, MOST_SAMPLED_REGISTERS * sizeof *sampled);
}

const size_t arch_red_zone = 0;

const bool arch_walks_haskell_stacks = false;
const struct arch_haskell arch_haskell = {0};
const struct arch_watchpoints arch_watchpoints = {0};
const struct arch_breakpoints arch_breakpoints = {0};

/*
 * By the time that a thread stops on its way out of a call, the kernel has forgotten the call. So
 * we look for the svc instruction that made it, and take its number from x8.
 */
const bool arch_call_end_is_marked = false;

enum { NUMBER_REGISTER = 8, STOP_KIND_REGISTER = 7 };

static const uint32_t svc_instruction = 0xd4000001;

/* The program counter is after the svc, or on it if the kernel is about to restart the call. */
long arch_call_number(const struct tracee *tracee, const struct user_regs_struct *registers)
{
    uint32_t code[2] = {0};
    tracee_read(tracee, registers->pc - INSTRUCTION_LENGTH, code, sizeof code);
    if (code[0] != svc_instruction && code[1] != svc_instruction)
        return -1;
    return (long)registers->regs[NUMBER_REGISTER];
}

long arch_call_result(const struct user_regs_struct *registers)
{
    return (long)registers->regs[0];
}

/* Whether the instruction is svc, ret or b. What precedes it says nothing about a later svc. */
static bool ends_sequence(uint32_t instruction)
{
    const uint32_t ret = 0xd65f03c0;
    const uint32_t branch = 0x14000000;
    const uint32_t branch_mask = 0xfc000000;
    return instruction == svc_instruction || instruction == ret ||
           (instruction & branch_mask) == branch;
}

/* Returns the constant that the instruction moves into x8 or w8, or -1 if it is no such move. */
static long number_loaded_by(uint32_t instruction)
{
    const uint32_t move = 0x52800000 | NUMBER_REGISTER;
    const uint32_t move_mask = 0x7fe0001f;
    const unsigned constant_shift = 5;
    if ((instruction & move_mask) != move)
        return -1;
    return (instruction >> constant_shift) & UINT16_MAX;
}

/*
 * Whether the thread has just executed the svc before its program counter. It may instead have
 * branched past that svc, with the number of some earlier call still in x8. So if the code before
 * the svc loads a number, x8 must hold that number.
 */
static bool follows_own_svc(const struct tracee *tracee, const struct user_regs_struct *registers)
{
    uint32_t code[8];
    size_t last = COUNT_OF(code) - 1;
    if (!tracee_read_all(tracee, registers->pc - sizeof code, code, sizeof code) ||
        code[last] != svc_instruction)
        return false;
    for (size_t i = last; i > 0 && !ends_sequence(code[i - 1]); i--) {
        long number = number_loaded_by(code[i - 1]);
        if (number >= 0)
            return (uint64_t)number == registers->regs[NUMBER_REGISTER];
    }
    return true;
}

/*
 * The call's result has replaced its first argument in x0. The kernel keeps a copy of the argument,
 * but shows it only at a stop that comes before a call. It recognises such a stop by its siginfo,
 * which a tracer may set. So we set the siginfo of a seccomp stop, ask, and put the real one back.
 */
static bool read_first_argument(const struct tracee *tracee, uint64_t *argument)
{
    siginfo_t real;
    if (ptrace(PTRACE_GETSIGINFO, tracee->tid, NULL, &real) != 0)
        return false;
    siginfo_t before_call = {.si_signo = SIGTRAP, .si_code = SIGTRAP | PTRACE_EVENT_SECCOMP << 8};
    struct __ptrace_syscall_info info = {0};
    ptrace(PTRACE_SETSIGINFO, tracee->tid, NULL, &before_call);
    ptrace(PTRACE_GET_SYSCALL_INFO, tracee->tid, sizeof info, &info);
    ptrace(PTRACE_SETSIGINFO, tracee->tid, NULL, &real);
    *argument = info.seccomp.args[0];
    return info.op == PTRACE_SYSCALL_INFO_SECCOMP;
}

bool arch_call_read(const struct tracee *tracee, const struct user_regs_struct *registers,
                    struct system_call *call)
{
    call->number = (long)registers->regs[NUMBER_REGISTER];
    call->result = arch_call_result(registers);
    memcpy(call->args, registers->regs, sizeof call->args);
    return follows_own_svc(tracee, registers) && read_first_argument(tracee, &call->args[0]);
}

void arch_call_make(const struct tracee *tracee, struct user_regs_struct registers,
                    const struct system_call *call)
{
    memcpy(registers.regs, call->args, sizeof call->args);
    registers.regs[NUMBER_REGISTER] = (uint64_t)call->number;
    registers.pc -= INSTRUCTION_LENGTH;
    tracee_set_registers(tracee, &registers);
}

void arch_call_return(const struct tracee *tracee, struct user_regs_struct registers, long result)
{
    /* At a stop of PTRACE_SYSCALL, x7 shows the kind of stop, so the caller's copy may be wrong. */
    struct user_regs_struct now;
    if (tracee_get_registers(tracee, &now))
        registers.regs[STOP_KIND_REGISTER] = now.regs[STOP_KIND_REGISTER];
    registers.regs[0] = (uint64_t)result;
    tracee_set_registers(tracee, &registers);
}
