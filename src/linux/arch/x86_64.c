/* Implements linux/arch.h for x86-64. */
#include "ghc-perf/linux/arch.h"

const bool arch_walks_haskell_stacks = true;

static const char pause_instruction[] = "\xf3\x90";
const size_t arch_spin_instruction_length = sizeof pause_instruction - 1;

bool arch_is_spin_instruction(struct span code)
{
    return span_starts(code, pause_instruction);
}
