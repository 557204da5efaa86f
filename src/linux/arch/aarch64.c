/* Implements linux/arch.h for AArch64. */
#include "ghc-perf/linux/arch.h"

const bool arch_walks_haskell_stacks = false;

const size_t arch_spin_instruction_length = 4;

/* YIELD takes no longer than any other instruction, so samples do not gather after it. */
bool arch_is_spin_instruction(struct span code)
{
    return false;
}
