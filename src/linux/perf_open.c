#include "ghc-perf/linux/perf_open.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/number.h"
#include "ghc-perf/base/system/file.h"

struct perf_event_attr perf_attributes(struct perf_event_attr attr)
{
    attr.size = sizeof attr;
    attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    return attr;
}

int perf_open(struct perf_event_attr attr, pid_t pid, int cpu, int group)
{
    attr = perf_attributes(attr);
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

bool perf_refusal_is_permission(int code)
{
    return code == EACCES || code == EPERM;
}

bool perf_refusal_is_policy(int code, bool user_only)
{
    if (!perf_refusal_is_permission(code))
        return code == ENOSYS && seccomp_is_active();
    int level;
    int enough = user_only ? PARANOID_ALLOWS_USER_SPACE : PARANOID_ALLOWS_KERNEL;
    if (!perf_paranoid_level(&level) || level <= enough)
        return true;
    /* The sysctl answers EACCES. EPERM comes from a filter, or from old kernels at level 3. */
    return code == EPERM && (level <= PARANOID_ALLOWS_USER_SPACE || seccomp_is_active());
}
