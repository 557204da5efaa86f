#include "ghc-perf/linux/ptrace_access.h"

#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/system/file.h"

static bool can_trace_child(void)
{
    enum { LONGEST_LIFE_SECONDS = 5 };
    pid_t child = fork();
    if (child < 0)
        return false;
    if (child == 0) {
        alarm(LONGEST_LIFE_SECONDS); /* The child must end even if we are killed first. */
        pause();
        _exit(0);
    }
    bool allowed = ptrace(PTRACE_SEIZE, child, NULL, NULL) == 0;
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    return allowed;
}

struct ptrace_refusal ptrace_try(void)
{
    if (can_trace_child())
        return (struct ptrace_refusal){0};
    AUTO_FREE char *scope = file_read_value("/proc/sys/kernel/yama/ptrace_scope");
    AUTO_FREE char *tracer = file_read_field("/proc/self/status", "TracerPid");
    if (scope && equal(scope, "2"))
        return (struct ptrace_refusal){.cause =
                                           "kernel.yama.ptrace_scope is 2, which keeps it for root",
                                       .cure = "sudo sysctl kernel.yama.ptrace_scope=1"};
    if (scope && equal(scope, "3"))
        return (struct ptrace_refusal){
            .cause = "kernel.yama.ptrace_scope is 3, which forbids it until the next boot",
            .cure = "set kernel.yama.ptrace_scope=1 in /etc/sysctl.d, and reboot"};
    if (tracer && !equal(tracer, "0"))
        return (struct ptrace_refusal){.cause = "ghc-perf's children are being traced already",
                                       .cure = "run it outside the debugger or strace"};
    return (struct ptrace_refusal){
        .cause = "forbidden by the container's or the system's security policy",
        .cure = CONTAINER_CURE};
}
