#include "ghc-perf/linux/ptrace_access.h"

#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/system/file.h"

static bool can_trace_child(void)
{
    pid_t child = fork();
    if (child == 0) {
        alarm(5);
        pause();
        _exit(0);
    }
    bool allowed = child > 0 && ptrace(PTRACE_SEIZE, child, NULL, NULL) == 0;
    if (child > 0) {
        kill(child, SIGKILL);
        waitpid(child, NULL, 0);
    }
    return allowed;
}

struct ptrace_refusal ptrace_try(void)
{
    if (can_trace_child())
        return (struct ptrace_refusal){0};
    AUTO_FREE char *scope = file_read_value("/proc/sys/kernel/yama/ptrace_scope");
    AUTO_FREE char *tracer = file_read_field("/proc/self/status", "TracerPid");
    if (scope && equal(scope, "2"))
        return (struct ptrace_refusal){"kernel.yama.ptrace_scope is 2, which keeps it for root",
                                       "sudo sysctl kernel.yama.ptrace_scope=1"};
    if (scope && equal(scope, "3"))
        return (struct ptrace_refusal){
            "kernel.yama.ptrace_scope is 3, which forbids it until the next boot",
            "set kernel.yama.ptrace_scope=1 in /etc/sysctl.d, and reboot"};
    if (tracer && !equal(tracer, "0"))
        return (struct ptrace_refusal){"ghc-perf's children are being traced already",
                                       "run it outside the debugger or strace"};
    return (struct ptrace_refusal){"forbidden by the container's or the system's security policy",
                                   CONTAINER_CURE};
}
