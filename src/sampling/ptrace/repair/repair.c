#include "sampling/ptrace/repair/repair.h"

#include <math.h>
#include <signal.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/system/file.h"
#include "sampling/ptrace/repair/time_limit.h"

bool is_job_stop_signal(int signal)
{
    return signal == SIGSTOP || signal == SIGTSTP || signal == SIGTTIN || signal == SIGTTOU;
}

bool is_in_timed_call(const struct tracee *tracee)
{
    AUTO_FREE char *path = xasprintf("/proc/%d/syscall", tracee->tid);
    AUTO_FREE char *text = file_read_value(path);
    if (!text)
        return false;
    char *rest;
    struct system_call call = {.number = strtol(text, &rest, 10)};
    for (size_t i = 0; i < COUNT_OF(call.args); i++)
        call.args[i] = strtoull(rest, &rest, 16);
    return rest != text && isfinite(call_time_limit(tracee, &call).seconds);
}

/* Whether SIGNAL is in one of the signal sets that /proc/TID/status lists. */
static bool is_in_set(const struct tracee *tracee, const char *set, int signal)
{
    AUTO_FREE char *digits = thread_status_field(tracee->tid, set);
    return digits && (strtoull(digits, NULL, 16) & UINT64_C(1) << (signal - 1));
}

static bool has_handler(const struct tracee *tracee, int signal)
{
    return is_in_set(tracee, "SigCgt", signal);
}

/*
 * Whether the signal would interrupt a call without a tracer too. Any other signal either kills the
 * program, or is ignored and reaches the thread only because the thread is traced.
 */
static bool rightly_interrupts(const struct tracee *tracee, int signal)
{
    if (is_job_stop_signal(signal))
        return !is_in_set(tracee, "SigIgn", signal);
    return has_handler(tracee, signal);
}

static void note_final_result(struct call_repair *repair)
{
    if (!arch_call_end_is_marked)
        call_watch_final_result(&repair->watch);
}

static void abandon(struct call_repair *repair, const struct tracee *tracee)
{
    if (!call_repair_is_active(repair))
        return;
    call_completion_end(&repair->completion, tracee);
    note_final_result(repair);
}

void call_repair_at_interruption(struct call_repair *repair, const struct tracee *tracee,
                                 const struct user_regs_struct *registers, int signal,
                                 double waited)
{
    bool in_call = call_repair_is_active(repair) || arch_call_number(tracee, registers) >= 0;
    if (!in_call && !call_watch_is_on(&repair->watch))
        return;
    if (signal && rightly_interrupts(tracee, signal)) {
        abandon(repair, tracee);
        if (!arch_call_end_is_marked && has_handler(tracee, signal))
            call_watch_handler(&repair->watch, in_call);
    } else if (call_repair_is_active(repair)) {
        call_completion_note_interruption(&repair->completion);
    } else if (in_call && !repair->watch.result_is_final) {
        call_completion_begin(&repair->completion, tracee, registers, signal, waited);
    }
}

void call_repair_at_call(struct call_repair *repair, const struct tracee *tracee, double waited)
{
    if (call_repair_is_active(repair)) {
        call_completion_step(&repair->completion, tracee);
        if (!call_repair_is_active(repair))
            note_final_result(repair);
        return;
    }
    long number = tracee_entering_call(tracee);
    if (number >= 0) {
        call_watch_enter(&repair->watch, number);
        return;
    }
    call_watch_leave(&repair->watch);
    /* This stop replaces any that the tracer asked for, and that request may have cut the call. */
    struct user_regs_struct registers;
    if (tracee_get_registers(tracee, &registers))
        call_repair_at_interruption(repair, tracee, &registers, 0, waited);
}

void call_repair_at_job_stop(struct call_repair *repair, const struct tracee *tracee)
{
    abandon(repair, tracee);
}

void call_repair_give_up(struct call_repair *repair, const struct tracee *tracee)
{
    if (repair->completion.stage == COMPLETION_BEFORE_PIECE)
        abandon(repair, tracee);
}

bool call_repair_is_active(const struct call_repair *repair)
{
    return repair->completion.stage != COMPLETION_IDLE;
}

bool call_repair_needs_call_stops(const struct call_repair *repair)
{
    return call_repair_is_active(repair) || call_watch_is_on(&repair->watch);
}

/* Until some bytes have been moved, the thread only repeats its own call, whose result is right. */
bool call_repair_needs_tracer(const struct call_repair *repair)
{
    return call_repair_is_active(repair) && repair->completion.call.result > 0;
}

double call_repair_deadline(const struct call_repair *repair)
{
    if (repair->completion.stage != COMPLETION_IN_PIECE)
        return INFINITY;
    return repair->completion.deadline;
}
