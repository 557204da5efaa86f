/* Works out what is left to do of a system call that a stop or a signal may have cut short. */
#pragma once

#include "ghc-perf/linux/arch.h"

/*
 * Sets PIECE to the call that does the next part of CALL, whose result is the total so far. Returns
 * false if nothing is left, or if CALL could have ended with that result without a tracer too.
 */
bool call_remainder(const struct tracee *tracee, const struct system_call *call,
                    struct system_call *piece);
/* Whether CALL must fail with the error PIECE_RESULT, although it has moved some bytes. */
bool call_must_fail(const struct system_call *call, long piece_result);
