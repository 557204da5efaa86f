/*
 * What ghc-perf knows about the CPU's architecture. Each architecture implements this header in one
 * file of src/linux/arch/, and the Makefile compiles only the file of the host.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "ghc-perf/base/span.h"

/* Whether ghc-perf can walk Haskell stacks on this architecture. */
extern const bool arch_walks_haskell_stacks;

/* The length in bytes of the instruction that a spin loop waits with. */
extern const size_t arch_spin_instruction_length;
/*
 * Whether CODE starts with that instruction. It takes far longer than the rest of its loop, so a
 * sample of a spinning thread falls just after it: pass the code that starts
 * arch_spin_instruction_length bytes before the sample's program counter.
 */
bool arch_is_spin_instruction(struct span code);
