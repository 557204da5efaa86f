#include "run/spawner/tracing.h"

#include <signal.h>
#include <sys/ptrace.h>

#include "run/spawner/system.h"

/* The status of a stop at an exec, once the options have been set. */
#define EXEC_STOP (SIGTRAP | PTRACE_EVENT_EXEC << 8)

static struct injector injector; /* Its pid is 0 between runs. */
static uint64_t blocked_signals; /* The mask that the program is to have. */
static bool has_stopped;

static long call_ptrace(long request, long pid, uint64_t address, uint64_t data)
{
    return SYSTEM(ptrace, request, pid, address, data);
}

/*
 * The spawner is suspended until the child's exec, and could not resume a child that a signal had
 * stopped. So all signals stay blocked, but for the one that reports the exec.
 */
void tracing_ask(void)
{
    uint64_t mask = ~SIGNAL_BIT(SIGTRAP);
    SYSTEM(rt_sigprocmask, SIG_SETMASK, &mask, 0, sizeof mask);
    call_ptrace(PTRACE_TRACEME, 0, 0, 0);
}

void tracing_begin(const struct program *program, long pid)
{
    injector =
        (struct injector){.injection = program->injection, .pid = pid, .ptrace = call_ptrace};
    blocked_signals = program->request.blocked_signals;
    has_stopped = false;
}

bool tracing_serve(long pid, int status)
{
    bool is_over = injector.stage == INJECTION_DONE || injector.stage == INJECTION_FAILED;
    if (pid != injector.pid || is_over)
        return false;
    if (!has_stopped && status == SIGTRAP) {
        has_stopped = true;
        call_ptrace(PTRACE_SETOPTIONS, pid, 0, PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL);
        call_ptrace(PTRACE_SETSIGMASK, pid, sizeof blocked_signals, (uint64_t)&blocked_signals);
        status = EXEC_STOP;
    }
    if (status == EXEC_STOP) {
        injector_at_exec(&injector);
        call_ptrace(PTRACE_CONT, pid, 0, 0);
    } else if (status == SIGTRAP && injector_at_trap(&injector)) {
        call_ptrace(PTRACE_DETACH, pid, 0, 0);
    } else {
        call_ptrace(PTRACE_CONT, pid, 0, (uint64_t)status);
    }
    return true;
}

bool tracing_end(void)
{
    injector.pid = 0;
    return !injector_missed(&injector);
}
