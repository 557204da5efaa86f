/* What is left to do of a system call that a stop or a signal cut short. */
#pragma once

#include "sampling/ptrace/repair/system_call.h"

struct time_limit {
    double seconds; /* INFINITY if the call has none */
    long result;    /* of a call that reaches it */
};

/* The call that does the next piece. False if CALL would have ended as it did anyway. */
bool call_rest(const struct tracee *tracee, const struct system_call *call,
               struct system_call *piece);
/* Whether the error of a piece must be that of CALL, though a part of it was done. */
bool call_must_fail(const struct system_call *call, long piece_result);
struct time_limit call_time_limit(const struct tracee *tracee, const struct system_call *call);
