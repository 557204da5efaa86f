#include "sampling/ptrace/repair/repair.h"

#include <errno.h>
#include <math.h>
#include <signal.h>

#include "ghc-perf/base/system/clock.h"

enum {
    /* The kernel's own codes for a call that is to be restarted. */
    FIRST_RESTART = 512,
    LAST_RESTART = 516,
    /* Another thread may take the signal that woke this one, but a file system may also say EINTR.
     */
    MOST_FRUITLESS = 8,
};

static bool start_piece(struct call_repair *repair, const struct tracee *tracee)
{
    struct system_call piece;
    if (!call_rest(tracee, &repair->call, &piece))
        return false;
    system_call_make(tracee, repair->registers, &piece);
    repair->stage = REPAIR_ENTERING;
    return true;
}

void call_repair_begin(struct call_repair *repair, const struct tracee *tracee,
                       const struct user_regs_struct *registers, double waited, int signal)
{
    struct system_call *call = &repair->call;
    bool tells_why_short = signal == SIGPIPE || signal == SIGXFSZ;
    repair->registers = *registers;
    if (!system_call_read(tracee, registers, call) || (call->result > 0 && tells_why_short) ||
        !start_piece(repair, tracee))
        return;
    repair->limit = call_time_limit(tracee, call);
    repair->deadline = clock_seconds() + repair->limit.seconds - (call->result > 0 ? 0 : waited);
    repair->fruitless = 0;
}

/* Adds a piece's RESULT to the call's. False if that is the end of it. */
static bool take_result(struct call_repair *repair, long result)
{
    long *total = &repair->call.result;
    bool broken_into = result == -EINTR || (result <= -FIRST_RESTART && result >= -LAST_RESTART);
    if (broken_into && clock_seconds() < repair->deadline)
        return ++repair->fruitless < MOST_FRUITLESS;
    if (broken_into ||
        result == -EALREADY) /* the second is connect's time-out, when it is repeated */
        result = repair->limit.result;
    *total = *total < 0 || call_must_fail(&repair->call, result)
                 ? result
                 : *total + (result > 0 ? result : 0);
    repair->deadline = clock_seconds() + repair->limit.seconds;
    return result > 0;
}

void call_repair_step(struct call_repair *repair, const struct tracee *tracee)
{
    struct user_regs_struct now;
    if (repair->stage == REPAIR_ENTERING)
        repair->stage = REPAIR_LEAVING;
    else if (!tracee_get_registers(tracee, &now) ||
             !take_result(repair, system_call_result(&now)) || !start_piece(repair, tracee))
        call_repair_abandon(repair, tracee);
}

void call_repair_persist(struct call_repair *repair)
{
    repair->fruitless = 0;
}

void call_repair_abandon(struct call_repair *repair, const struct tracee *tracee)
{
    if (repair->stage)
        system_call_return(tracee, repair->registers, repair->call.result);
    repair->stage = REPAIR_NONE;
}

double call_repair_deadline(const struct call_repair *repair)
{
    return repair->stage == REPAIR_LEAVING ? repair->deadline : INFINITY;
}

bool call_repair_needs_us(const struct call_repair *repair)
{
    return repair->stage && repair->call.result > 0;
}
