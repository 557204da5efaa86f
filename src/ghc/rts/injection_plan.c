#include "ghc-perf/ghc/rts/injection_plan.h"

#include "ghc-perf/base/cursor.h"
#include "ghc-perf/linux/arch.h"
#include "ghc-perf/linux/ptrace_access.h"
#include "ghc-perf/linux/unwind_table.h"

#define LINK_CURE "link it with -rtsopts"

/* Returns the program's code from ADDRESS on; empty if there is none. */
static struct span code_at(const struct elf_file *file, uint64_t address)
{
    struct span text = elf_file_section(file, ".text");
    uint64_t offset = address - elf_file_section_address(file, ".text");
    return offset < text.length ? span_skip(text, offset) : span_of("");
}

/*
 * Whether CODE, which is at ADDRESS, calls a function. Its instructions are not decoded, so bytes
 * that look like a call count only if they lead to a function's start, or to a stub in the PLT.
 */
static bool makes_a_call(const struct elf_file *file, const struct unwind_table *functions,
                         struct span code, uint64_t address)
{
    for (size_t at = 0; at < code.length; at++) {
        uint64_t callee = arch_breakpoints.call_target(code, address, at);
        uint64_t start;
        if (callee && unwind_table_find(functions, callee, &start) &&
            (callee == start || !code_at(file, callee).length))
            return true;
    }
    return false;
}

/* hs_main never returns, so GHC's main ends with that call. Returns its address, or 0. */
static uint64_t find_call_of_hs_main(const struct elf_file *file, uint64_t entry)
{
    AUTO(unwind_table_deinit) struct unwind_table functions;
    unwind_table_init(&functions, file);
    uint64_t address = arch_breakpoints.main_of(code_at(file, entry), entry);
    struct function_bounds bounds = unwind_table_bounds(&functions, address);
    struct span code = span_head(code_at(file, address), bounds.size);
    size_t call_length = arch_breakpoints.last_call_length(code);
    if (bounds.start != address || !call_length)
        return 0;
    code.length -= call_length;
    return makes_a_call(file, &functions, code, address) ? 0 : address + code.length;
}

struct error *injection_plan(struct injection *injection, const struct target *target)
{
    if (target->set_id)
        return error_new("%s is set-user-ID or set-group-ID; measure a copy without that bit",
                         target->name);
    if (!arch_breakpoints.main_of)
        return error_new("%s may refuse RTS flags, and only on x86-64 can ghc-perf get round "
                         "that; " LINK_CURE,
                         target->name);
    AUTO(elf_file_close) struct elf_file file = {0};
    GElf_Ehdr header;
    if (!elf_file_open(target->executable, &file) || !gelf_getehdr(file.elf, &header))
        return error_new("cannot read %s; " LINK_CURE, target->executable);
    uint64_t call = find_call_of_hs_main(&file, header.e_entry);
    struct cursor code = {code_at(&file, call)};
    if (!call)
        return error_new("%s starts its runtime from a main of its own, in C; give its flags to "
                         "hs_init_ghc there, or call hs_init_with_rtsopts and use +RTS",
                         target->name);
    struct ptrace_refusal refusal = ptrace_try();
    if (refusal.cause)
        return error_new("%s may refuse RTS flags, and to get round that takes ptrace, which is "
                         "refused (%s); " LINK_CURE,
                         target->name, refusal.cause);
    *injection = (struct injection){
        .distance = call - header.e_entry,
        .code = cursor_u32(&code),
        .program_counter_offset = arch_breakpoints.program_counter_offset,
        .stack_pointer_offset = arch_breakpoints.stack_pointer_offset,
        .breakpoint = arch_breakpoints.instruction,
    };
    return NULL;
}

struct error *injection_add_flags(struct injection *injection, const struct strvec *flags)
{
    AUTO_FREE char *joined = strvec_join(flags, " ");
    AUTO_FREE char *all = xasprintf("%s %s", injection->flags, joined);
    if (strlen(all) >= sizeof injection->flags)
        return error_new("the RTS flags are longer than %zu bytes; " LINK_CURE,
                         sizeof injection->flags);
    memcpy(injection->flags, all, strlen(all) + 1);
    return NULL;
}
