/* Implements linux/arch.h for x86-64. */
#include <asm/perf_regs.h>
#include <libunwind.h>
#include <sys/ptrace.h>

#include "ghc-perf/linux/arch.h"

static const char pause_instruction[] = "\xf3\x90";
const size_t arch_spin_instruction_length = sizeof pause_instruction - 1;

bool arch_is_spin_instruction(struct span code)
{
    return span_starts(code, pause_instruction);
}

/* The mask selects AX to IP, and R8 to R15. The flags and segment registers lie between them. */
const uint64_t unwind_register_mask = 0xff01ff;
const size_t arch_stack_pointer_index = PERF_REG_X86_SP;
const size_t arch_frame_pointer_index = PERF_REG_X86_BP;
const size_t arch_program_counter_index = PERF_REG_X86_IP;
enum { R8_INDEX = PERF_REG_X86_IP + 1 };

int arch_register_index(int number)
{
    static const int indices[] = {
        [UNW_X86_64_RAX] = PERF_REG_X86_AX, [UNW_X86_64_RDX] = PERF_REG_X86_DX,
        [UNW_X86_64_RCX] = PERF_REG_X86_CX, [UNW_X86_64_RBX] = PERF_REG_X86_BX,
        [UNW_X86_64_RSI] = PERF_REG_X86_SI, [UNW_X86_64_RDI] = PERF_REG_X86_DI,
        [UNW_X86_64_RBP] = PERF_REG_X86_BP, [UNW_X86_64_RSP] = PERF_REG_X86_SP,
    };
    if (number >= 0 && number < UNW_X86_64_R8)
        return indices[number];
    if (number >= UNW_X86_64_R8 && number <= UNW_X86_64_R15)
        return R8_INDEX + number - UNW_X86_64_R8;
    return number == UNW_X86_64_RIP ? PERF_REG_X86_IP : -1;
}

void arch_sample_registers(const struct user_regs_struct *registers,
                           uint64_t sampled[MOST_SAMPLED_REGISTERS])
{
    const uint64_t in_perf_order[MOST_SAMPLED_REGISTERS] = {
        registers->rax, registers->rbx, registers->rcx, registers->rdx, registers->rsi,
        registers->rdi, registers->rbp, registers->rsp, registers->rip, registers->r8,
        registers->r9,  registers->r10, registers->r11, registers->r12, registers->r13,
        registers->r14, registers->r15,
    };
    memcpy(sampled, in_perf_order, sizeof in_perf_order);
}

const size_t arch_red_zone = 128;

const bool arch_walks_haskell_stacks = true;

static uint64_t thread_pointer(const struct user_regs_struct *registers)
{
    return registers->fs_base;
}

enum { DIRECT_CALL = 0xe8, INDIRECT_CALL = 0xff, CALL_WINDOW = 6 };

/* A direct call has five bytes. The usual indirect ones have two, three or six. */
static bool may_follow_call(struct span code)
{
    if (code.length < CALL_WINDOW)
        return false;
    const unsigned char *end = (const unsigned char *)code.data + CALL_WINDOW;
    return end[-5] == DIRECT_CALL || end[-2] == INDIRECT_CALL || end[-3] == INDIRECT_CALL ||
           end[-6] == INDIRECT_CALL;
}

/* If CODE starts with OPCODE and a 32-bit operand, this gives that operand. */
static bool has_operand(struct span code, const char *opcode, int32_t *operand)
{
    if (!span_eat(&code, opcode) || code.length < sizeof *operand)
        return false;
    memcpy(operand, code.data, sizeof *operand);
    return true;
}

static uint64_t jump_target(struct span code, uint64_t address)
{
    enum { JUMP_LENGTH = 5 };
    int32_t distance;
    return has_operand(code, "\xe9", &distance) ? address + JUMP_LENGTH + (uint64_t)distance : 0;
}

/* Each is "add %REGISTER, OFFSET(%BASE)": a prefix, the opcode, the operands and the offset. */
static size_t adds_to_fields(struct span code, uint8_t one, uint8_t other)
{
    enum { LENGTH = 4, WIDE = 0x48, REGISTER_IN_PREFIX = 0x04, BASE_IN_PREFIX = 0x01, ADD = 0x01 };
    enum { FORM_MASK = 0xc0, SHORT_OFFSET = 0x40, REGISTER_MASK = 0x38 };
    if (code.length < 2 * (size_t)LENGTH)
        return 0;
    const uint8_t *first = (const uint8_t *)code.data;
    const uint8_t *second = first + LENGTH;
    bool is_add = first[1] == ADD && (first[0] & ~(REGISTER_IN_PREFIX | BASE_IN_PREFIX)) == WIDE &&
                  (first[2] & FORM_MASK) == SHORT_OFFSET;
    bool are_alike = is_add && second[1] == ADD &&
                     !((first[0] ^ second[0]) & ~REGISTER_IN_PREFIX) &&
                     !((first[2] ^ second[2]) & ~REGISTER_MASK);
    bool has_offsets =
        (first[3] == one && second[3] == other) || (first[3] == other && second[3] == one);
    return are_alike && has_offsets ? 2 * LENGTH : 0;
}

const struct arch_haskell arch_haskell = {
    .stack_pointer = UNW_X86_64_RBP,
    .stack_limit = UNW_X86_64_R15,
    .base = UNW_X86_64_R13,
    .thread_pointer = thread_pointer,
    .may_follow_call = may_follow_call,
    .call_window = CALL_WINDOW,
    .closure_index = PERF_REG_X86_BX,
    .jump_target = jump_target,
    .adds_to_fields = adds_to_fields,
};

enum { DEBUG_STATUS = 6, DEBUG_CONTROL = 7 };

static size_t debug_register(size_t number)
{
    return offsetof(struct user, u_debugreg) + number * sizeof(uint64_t);
}

/* The control register has a bit that enables each slot, and four for its kind and its length. */
static uint64_t debug_control(const struct watchpoint points[WATCHPOINTS])
{
    enum { FIRST_KIND_BIT = 16, WRITE_OF_WORD = 0x9 };
    uint64_t control = 0;
    for (size_t slot = 0; slot < WATCHPOINTS; slot++) {
        if (!points[slot].address)
            continue;
        control |= UINT64_C(1) << (2 * slot);
        if (!points[slot].is_code)
            control |= (uint64_t)WRITE_OF_WORD << (FIRST_KIND_BIT + 4 * slot);
    }
    return control;
}

/* The kernel checks an address against the slot's old kind, which any multiple of 8 suits. */
static void set_watchpoint(pid_t tid, const struct watchpoint points[WATCHPOINTS], size_t slot)
{
    if (points[slot].is_code) {
        ptrace(PTRACE_POKEUSER, tid, debug_register(slot), 0L);
        ptrace(PTRACE_POKEUSER, tid, debug_register(DEBUG_CONTROL), debug_control(points));
    }
    ptrace(PTRACE_POKEUSER, tid, debug_register(slot), points[slot].address);
    ptrace(PTRACE_POKEUSER, tid, debug_register(DEBUG_CONTROL), debug_control(points));
}

static size_t last_watchpoint_hit(pid_t tid)
{
    long status = ptrace(PTRACE_PEEKUSER, tid, debug_register(DEBUG_STATUS), NULL);
    size_t slot = 0;
    while (slot < WATCHPOINTS && (status == -1 || !(status & (1L << slot))))
        slot++;
    return slot;
}

static void forget_watchpoint_hit(pid_t tid)
{
    ptrace(PTRACE_POKEUSER, tid, debug_register(DEBUG_STATUS), 0L);
}

const struct arch_watchpoints arch_watchpoints = {
    .set = set_watchpoint,
    .last_hit = last_watchpoint_hit,
    .forget_hit = forget_watchpoint_hit,
};

/* The C library's entry code passes main in rdi, by one of two instructions of seven bytes. */
static uint64_t main_of(struct span code, uint64_t entry)
{
    enum { ENTRY_CODE_SIZE = 48, LOAD_LENGTH = 7 };
    static const char load_constant[] = "\x48\xc7\xc7";
    static const char load_relative[] = "\x48\x8d\x3d";
    for (size_t at = 0; at < ENTRY_CODE_SIZE && at < code.length; at++) {
        int32_t operand;
        if (has_operand(span_skip(code, at), load_constant, &operand))
            return (uint64_t)operand;
        if (has_operand(span_skip(code, at), load_relative, &operand))
            return entry + at + LOAD_LENGTH + (uint64_t)operand;
    }
    return 0;
}

enum { DIRECT_CALL_LENGTH = 5, CALL_THROUGH_GOT_LENGTH = 6 };

static size_t last_call_length(struct span code)
{
    if (code.length < CALL_THROUGH_GOT_LENGTH)
        return 0;
    if (span_starts(span_skip(code, code.length - DIRECT_CALL_LENGTH), "\xe8"))
        return DIRECT_CALL_LENGTH;
    if (span_starts(span_skip(code, code.length - CALL_THROUGH_GOT_LENGTH), "\xff\x15"))
        return CALL_THROUGH_GOT_LENGTH;
    return 0;
}

/* A call's first byte also ends the common operand -0x18(%rbp), which the byte before it shows. */
static uint64_t call_target(struct span code, uint64_t address, size_t offset)
{
    enum { OPERAND_FORM_MASK = 0xc7, NEAR_FRAME_POINTER = 0x45 };
    int32_t distance;
    bool is_operand = offset && (code.data[offset - 1] & OPERAND_FORM_MASK) == NEAR_FRAME_POINTER;
    if (is_operand || !has_operand(span_skip(code, offset), "\xe8", &distance))
        return 0;
    return address + offset + DIRECT_CALL_LENGTH + (uint64_t)distance;
}

const struct arch_breakpoints arch_breakpoints = {
    .main_of = main_of,
    .last_call_length = last_call_length,
    .call_target = call_target,
    .instruction = 0xcc,
    .program_counter_offset = offsetof(struct user_regs_struct, rip),
    .stack_pointer_offset = offsetof(struct user_regs_struct, rsp),
};

/* The kernel keeps the call's number in orig_rax, which is negative outside a call. */
const bool arch_call_end_is_marked = true;

long arch_call_number(const struct tracee *tracee, const struct user_regs_struct *registers)
{
    long number = (long)registers->orig_rax;
    return number < 0 ? -1 : number;
}

long arch_call_result(const struct user_regs_struct *registers)
{
    return (long)registers->rax;
}

bool arch_call_read(const struct tracee *tracee, const struct user_regs_struct *registers,
                    struct system_call *call)
{
    *call = (struct system_call){
        .number = arch_call_number(tracee, registers),
        .args = {registers->rdi, registers->rsi, registers->rdx, registers->r10, registers->r8,
                 registers->r9},
        .result = arch_call_result(registers),
    };
    return call->number >= 0;
}

void arch_call_make(const struct tracee *tracee, struct user_regs_struct registers,
                    const struct system_call *call)
{
    enum { SYSCALL_LENGTH = 2 };
    registers.rax = (uint64_t)call->number;
    registers.rdi = call->args[0];
    registers.rsi = call->args[1];
    registers.rdx = call->args[2];
    registers.r10 = call->args[3];
    registers.r8 = call->args[4];
    registers.r9 = call->args[5];
    registers.rip -= SYSCALL_LENGTH;
    tracee_set_registers(tracee, &registers);
}

void arch_call_return(const struct tracee *tracee, struct user_regs_struct registers, long result)
{
    registers.rax = (uint64_t)result;
    tracee_set_registers(tracee, &registers);
}
