#include "ghc-perf/counters/perf_open.h"

#include <errno.h>
#include <sys/resource.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/counters/pmu.h"

static char *policy_refusal(void)
{
    return xasprintf(
        "%s forbids perf_event_open; start the container with --cap-add PERFMON "
        "(SYS_ADMIN with older Docker), or with a seccomp profile that allows the call",
        seccomp_is_active() ? "a seccomp filter, as containers have,"
                            : "the container's or the system's security policy");
}

static char *paranoid_refusal(const struct perf_event_attr *attr)
{
    int level = 0;
    int enough = attr->exclude_kernel ? PARANOID_ALLOWS_USER_SPACE : PARANOID_ALLOWS_KERNEL;
    perf_paranoid_level(&level);
    return xasprintf(
        "kernel.perf_event_paranoid is %d, and %d is enough%s; set it with: sudo sysctl "
        "kernel.perf_event_paranoid=%d",
        level, enough, attr->exclude_kernel ? "" : " to count in the kernel", enough);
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
