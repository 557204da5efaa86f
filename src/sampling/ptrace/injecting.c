#include "sampling/ptrace/injecting.h"

#include <sys/syscall.h>
#include <unistd.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/linux/tracee.h"

static long call_ptrace(long request, long pid, uint64_t address, uint64_t data)
{
    return syscall(SYS_ptrace, request, pid, address, data);
}

/* Orphans become the spawner's children too, but only while a run is under way. */
static bool starts_a_run(const struct injecting *injecting, pid_t pid)
{
    AUTO_FREE char *parent = thread_status_field(pid, "PPid");
    return parent && strtol(parent, NULL, 10) == injecting->spawner;
}

void injecting_at_exit(struct injecting *injecting, pid_t pid)
{
    if (pid != injecting->injector.pid)
        return;
    injecting->missed = injecting_missed(injecting);
    injecting->injector = (struct injector){0};
}

void injecting_at_exec(struct injecting *injecting, pid_t pid)
{
    struct injector *injector = &injecting->injector;
    if (!injecting->injection)
        return;
    if (!injector->pid && starts_a_run(injecting, pid))
        *injector =
            (struct injector){.injection = injecting->injection, .pid = pid, .ptrace = call_ptrace};
    if (pid == injector->pid)
        injector_at_exec(injector);
}

bool injecting_at_trap(struct injecting *injecting, pid_t pid)
{
    return pid == injecting->injector.pid && injector_at_trap(&injecting->injector);
}

bool injecting_missed(const struct injecting *injecting)
{
    return injecting->missed || (injecting->injector.pid && injector_missed(&injecting->injector));
}
