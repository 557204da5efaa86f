#include "sampling/ptrace/repair/system_call.h"

#include <elf.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

static void set_registers(const struct tracee *tracee, struct user_regs_struct *registers)
{
    ptrace(PTRACE_SETREGSET, tracee->tid, NT_PRSTATUS,
           &(struct iovec){registers, sizeof *registers});
}

#if defined(__x86_64__)
const bool system_call_end_is_marked = true;

long system_call_result(const struct user_regs_struct *registers)
{
    return (long)registers->rax;
}

long system_call_number(const struct tracee *tracee, const struct user_regs_struct *registers)
{
    return (long)registers->orig_rax < 0 ? -1 : (long)registers->orig_rax;
}

bool system_call_read(const struct tracee *tracee, const struct user_regs_struct *registers,
                      struct system_call *call)
{
    const struct user_regs_struct *r = registers;
    *call = (struct system_call){system_call_number(tracee, r),
                                 {r->rdi, r->rsi, r->rdx, r->r10, r->r8, r->r9},
                                 system_call_result(r)};
    return call->number >= 0;
}

void system_call_make(const struct tracee *tracee, struct user_regs_struct registers,
                      const struct system_call *call)
{
    enum { INSTRUCTION_LENGTH = 2 };
    unsigned long long *args[] = {&registers.rdi, &registers.rsi, &registers.rdx,
                                  &registers.r10, &registers.r8,  &registers.r9};
    for (size_t i = 0; i < COUNT_OF(args); i++)
        *args[i] = call->args[i];
    registers.rax = (uint64_t)call->number;
    registers.rip -= INSTRUCTION_LENGTH;
    set_registers(tracee, &registers);
}

void system_call_return(const struct tracee *tracee, struct user_regs_struct registers, long result)
{
    registers.rax = (uint64_t)result;
    set_registers(tracee, &registers);
}
#else
const bool system_call_end_is_marked = false;

enum { INSTRUCTION_LENGTH = 4, NUMBER_REGISTER = 8 };
static const uint32_t svc = 0xd4000001;

long system_call_result(const struct user_regs_struct *registers)
{
    return (long)registers->regs[0];
}

/* The kernel has forgotten the call by now, but its number is still in x8. */
long system_call_number(const struct tracee *tracee, const struct user_regs_struct *registers)
{
    uint32_t code[2] = {0};
    tracee_read(tracee, registers->pc - sizeof *code, code, sizeof code);
    return code[0] == svc || code[1] == svc ? (long)registers->regs[NUMBER_REGISTER] : -1;
}

/* A branch may lead past an svc, with the number of some earlier call in x8. */
static bool follows_own_svc(const struct tracee *tracee, const struct user_regs_struct *registers)
{
    const uint32_t move_to_x8 = 0x52800000 | NUMBER_REGISTER, operation = 0x7fe0001f;
    const uint32_t branch = 0x14000000, branch_kind = 0xfc000000, ret = 0xd65f03c0;
    uint32_t code[8];
    size_t at = COUNT_OF(code) - 1;
    if (tracee_read(tracee, registers->pc - sizeof code, code, sizeof code) != sizeof code ||
        code[at] != svc)
        return false;
    while (at-- > 0 && code[at] != svc && code[at] != ret && (code[at] & branch_kind) != branch)
        if ((code[at] & operation) == move_to_x8)
            return (code[at] >> 5 & 0xffff) == registers->regs[NUMBER_REGISTER];
    return true;
}

/*
 * The result has taken the place of the first argument. The kernel keeps a copy, but shows it only
 * at the stops that come before a call, and tells those by their siginfo, which a tracer may set.
 */
static bool first_argument(const struct tracee *tracee, uint64_t *argument)
{
    siginfo_t real,
        before_call = {.si_signo = SIGTRAP, .si_code = SIGTRAP | PTRACE_EVENT_SECCOMP << 8};
    struct __ptrace_syscall_info info = {0};
    if (ptrace(PTRACE_GETSIGINFO, tracee->tid, NULL, &real) != 0)
        return false;
    ptrace(PTRACE_SETSIGINFO, tracee->tid, NULL, &before_call);
    ptrace(PTRACE_GET_SYSCALL_INFO, tracee->tid, sizeof info, &info);
    ptrace(PTRACE_SETSIGINFO, tracee->tid, NULL, &real);
    *argument = info.seccomp.args[0];
    return info.op == PTRACE_SYSCALL_INFO_SECCOMP;
}

bool system_call_read(const struct tracee *tracee, const struct user_regs_struct *registers,
                      struct system_call *call)
{
    call->number = (long)registers->regs[NUMBER_REGISTER];
    call->result = system_call_result(registers);
    memcpy(call->args, registers->regs, sizeof call->args);
    return follows_own_svc(tracee, registers) && first_argument(tracee, &call->args[0]);
}

void system_call_make(const struct tracee *tracee, struct user_regs_struct registers,
                      const struct system_call *call)
{
    memcpy(registers.regs, call->args, sizeof call->args);
    registers.regs[NUMBER_REGISTER] = (uint64_t)call->number;
    registers.pc -= INSTRUCTION_LENGTH;
    set_registers(tracee, &registers);
}

void system_call_return(const struct tracee *tracee, struct user_regs_struct registers, long result)
{
    struct user_regs_struct now;
    /* At a stop of PTRACE_SYSCALL, x7 shows the kind of stop, so our copy may be wrong. */
    if (tracee_get_registers(tracee, &now))
        registers.regs[7] = now.regs[7];
    registers.regs[0] = (uint64_t)result;
    set_registers(tracee, &registers);
}
#endif

long system_call_beginning(const struct tracee *tracee)
{
    struct __ptrace_syscall_info info = {0};
    ptrace(PTRACE_GET_SYSCALL_INFO, tracee->tid, sizeof info, &info);
    return info.op == PTRACE_SYSCALL_INFO_ENTRY ? (long)info.entry.nr : -1;
}
