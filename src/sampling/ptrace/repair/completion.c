#include "sampling/ptrace/repair/completion.h"

#include <errno.h>
#include <signal.h>

#include "ghc-perf/base/system/clock.h"
#include "sampling/ptrace/repair/remainder.h"

enum {
    /* The kernel's own error codes for a call that is to be restarted, from ERESTARTSYS on. */
    FIRST_RESTART_CODE = 512,
    LAST_RESTART_CODE = 516,
    /*
     * A piece can fail with EINTR though we saw no stop, because another thread took the signal
     * that woke this one. But a file system may also answer EINTR every time, so retries must end.
     */
    MOST_UNEXPLAINED = 8,
};

/* Returns false if nothing is left to do. */
static bool start_piece(struct call_completion *completion, const struct tracee *tracee)
{
    struct system_call piece;
    if (!call_remainder(tracee, &completion->call, &piece))
        return false;
    arch_call_make(tracee, completion->registers, &piece);
    completion->stage = COMPLETION_BEFORE_PIECE;
    return true;
}

void call_completion_begin(struct call_completion *completion, const struct tracee *tracee,
                           const struct user_regs_struct *registers, int signal, double waited)
{
    completion->registers = *registers;
    if (!arch_call_read(tracee, registers, &completion->call))
        return;
    bool made_progress = completion->call.result > 0;
    /* With these signals, the transfer is short because its reader left or its file is too big. */
    if (made_progress && (signal == SIGPIPE || signal == SIGXFSZ))
        return;
    if (!start_piece(completion, tracee))
        return;
    completion->limit = call_time_limit(tracee, &completion->call);
    completion->deadline = clock_seconds() + completion->limit.seconds;
    if (!made_progress)
        completion->deadline -= waited;
    completion->unexplained = 0;
}

static bool was_interrupted(long result)
{
    return result == -EINTR || (result <= -FIRST_RESTART_CODE && result >= -LAST_RESTART_CODE);
}

/* Adds the RESULT of a piece to that of the call. Returns whether another piece may follow. */
static bool add_result(struct call_completion *completion, long result)
{
    if (was_interrupted(result) && clock_seconds() < completion->deadline) {
        completion->unexplained++;
        return completion->unexplained < MOST_UNEXPLAINED;
    }
    /* A connect that is repeated reports its time-out as EALREADY. */
    if (was_interrupted(result) || result == -EALREADY)
        result = completion->limit.result;
    struct system_call *call = &completion->call;
    if (call->result < 0 || call_must_fail(call, result))
        call->result = result;
    else if (result > 0)
        call->result += result;
    completion->deadline = clock_seconds() + completion->limit.seconds;
    return result > 0;
}

void call_completion_step(struct call_completion *completion, const struct tracee *tracee)
{
    if (completion->stage == COMPLETION_BEFORE_PIECE) {
        completion->stage = COMPLETION_IN_PIECE;
        return;
    }
    struct user_regs_struct registers;
    bool may_go_on = tracee_get_registers(tracee, &registers) &&
                     add_result(completion, arch_call_result(&registers));
    if (!may_go_on || !start_piece(completion, tracee))
        call_completion_end(completion, tracee);
}

void call_completion_note_interruption(struct call_completion *completion)
{
    completion->unexplained = 0;
}

void call_completion_end(struct call_completion *completion, const struct tracee *tracee)
{
    arch_call_return(tracee, completion->registers, completion->call.result);
    completion->stage = COMPLETION_IDLE;
}
