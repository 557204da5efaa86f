#include "ghc-perf/profile/system_call.h"

#include <elf.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

#if defined(__x86_64__)
static void set_registers(const struct tracee *tracee, struct user_regs_struct *registers)
{
    ptrace(PTRACE_SETREGSET, tracee->tid, NT_PRSTATUS,
           &(struct iovec){registers, sizeof *registers});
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
                                 (long)r->rax};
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
/* The kernel has forgotten the call by now, but its number is still in x8. */
long system_call_number(const struct tracee *tracee, const struct user_regs_struct *registers)
{
    const uint32_t svc = 0xd4000001;
    uint32_t code[2] = {0};
    tracee_read(tracee, registers->pc - sizeof *code, code, sizeof code);
    return code[0] == svc || code[1] == svc ? (long)registers->regs[8] : -1;
}

/* The result has taken the place of the first argument, and the kernel shows no copy of that. */
bool system_call_read(const struct tracee *tracee, const struct user_regs_struct *registers,
                      struct system_call *call)
{
    return false;
}

void system_call_make(const struct tracee *tracee, struct user_regs_struct registers,
                      const struct system_call *call)
{
}

void system_call_return(const struct tracee *tracee, struct user_regs_struct registers, long result)
{
}
#endif
