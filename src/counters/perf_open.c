#include "ghc-perf/counters/perf_open.h"

#include <errno.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/number.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/counters/pmu.h"

int perf_open(struct perf_event_attr attr, pid_t pid, int cpu, int group)
{
    attr.size = sizeof attr;
    attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    return (int)syscall(SYS_perf_event_open, &attr, pid, cpu, group, PERF_FLAG_FD_CLOEXEC);
}

bool perf_paranoid_level(int *level)
{
    AUTO_FREE char *text = file_read_value("/proc/sys/kernel/perf_event_paranoid");
    struct number number;
    if (!text || !number_parse(span_of(text), &number))
        return false;
    *level = (int)number_value(number);
    return true;
}

bool seccomp_is_active(void)
{
    AUTO_FREE char *mode = file_read_field("/proc/self/status", "Seccomp");
    return mode && !equal(mode, "0");
}

static char *policy_refusal(void)
{
    return xasprintf(
        "%s forbids perf_event_open; start the container with --cap-add PERFMON "
        "(SYS_ADMIN with older Docker), or with a seccomp profile that allows the call",
        seccomp_is_active() ? "a seccomp filter, as containers have,"
                            : "the container's or the system's security policy");
}

/* The sysctl answers EACCES. EPERM is a filter's answer, or that of old kernels' patch for level 3.
 */
bool perf_refusal_is_policy(int code, bool user_only)
{
    int level;
    if (code != EACCES && code != EPERM)
        return code == ENOSYS && seccomp_is_active();
    return !perf_paranoid_level(&level) || level <= (user_only ? 2 : 1) ||
           (code == EPERM && (level <= 2 || seccomp_is_active()));
}

static char *paranoid_refusal(const struct perf_event_attr *attr)
{
    int level = 0;
    int enough = attr->exclude_kernel ? 2 : 1;
    perf_paranoid_level(&level);
    return xasprintf(
        "kernel.perf_event_paranoid is %d, and %d is enough%s; set it with: sudo sysctl "
        "kernel.perf_event_paranoid=%d",
        level, enough, enough == 1 ? " to count in the kernel" : "", enough);
}

static char *descriptor_refusal(void)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    return xasprintf("the limit of %ju open file descriptors is reached; raise it with ulimit -n",
                     (uintmax_t)limit.rlim_cur);
}

static char *missing_event(const struct perf_event_attr *attr)
{
    if (attr->type == PERF_TYPE_SOFTWARE || attr->type == PERF_TYPE_TRACEPOINT ||
        (attr->type >= PERF_TYPE_MAX && !pmus_get()->cores))
        return xstrdup("this kernel does not have the event");
    if (pmus_get()->cores)
        return xstrdup("this CPU's PMU does not have the event");
    return xstrdup("this machine has no PMU (hardware counters), as is usual in virtual machines; "
                   "--cachegrind simulates instruction, cache and branch counts");
}

char *perf_open_explain(const struct perf_event_attr *attr, int code)
{
    if (perf_refusal_is_policy(code, attr->exclude_kernel))
        return policy_refusal();
    switch (code) {
    case EACCES:
    case EPERM:
        return paranoid_refusal(attr);
    case ENOSYS:
        return xstrdup("this kernel was built without perf events");
    case EMFILE:
        return descriptor_refusal();
    case ENFILE:
        return xstrdup("the system has run out of file descriptors; see sysctl fs.file-max");
    case ENOENT:
    case ENODEV:
    case ENXIO:
    case EOPNOTSUPP:
        return missing_event(attr);
    case EBUSY:
        return xstrdup("another program holds the PMU for itself; stop that profiler");
    case EINVAL:
        return xstrdup("the kernel does not accept it for one process on this CPU");
    default:
        return xasprintf("perf_event_open failed: %s", strerror(code));
    }
}
