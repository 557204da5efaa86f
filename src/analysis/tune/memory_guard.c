#include "analysis/tune/memory_guard.h"

#include <math.h>
#include <signal.h>
#include <unistd.h>

#include "ghc-perf/base/number.h"
#include "ghc-perf/base/system/clock.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/linux/process_tree.h"

/* A program can touch some tens of megabytes of new memory in this time. */
#define INTERVAL_SECONDS 0.02

#define CGROUPS "/sys/fs/cgroup"

/* Reads a field such as "VmRSS: 120 kB". It returns NaN if there is none. */
static double bytes_in_field(const char *path, const char *key)
{
    AUTO_FREE char *text = file_read_field(path, key);
    uint64_t kibibytes;
    if (!text || !natural_parse((struct span){text, strcspn(text, " ")}, &kibibytes))
        return NAN;
    return (double)kibibytes * 1024;
}

static void check_children(void *data)
{
    struct memory_guard *guard = data;
    if (!ticker_read(guard->timer))
        return;
    AUTO(pid_list_deinit) pid_list children = {0};
    process_list_children(guard->pass->spawner.pid, &children);
    for (size_t i = 0; i < children.count; i++) {
        pid_t child = children.items[i];
        AUTO_FREE char *status = xasprintf("/proc/%d/status", child);
        if (bytes_in_field(status, "VmRSS") > guard->limit && kill(child, SIGKILL) == 0)
            guard->has_killed = true;
    }
}

struct error *memory_guard_init(struct memory_guard *guard, struct pass *pass, double limit)
{
    *guard = (struct memory_guard){.pass = pass, .limit = limit, .timer = -1};
    TRY(ticker_create(INTERVAL_SECONDS, &guard->timer));
    pass->watch = (struct watch){.fd = guard->timer, .ready = check_children, .data = guard};
    return NULL;
}

void memory_guard_deinit(struct memory_guard *guard)
{
    if (guard->pass)
        fd_close(&guard->timer);
}

/* A control group without a limit has "max" in that file, or lacks the file. */
static double limit_in(const char *folder, const char *name)
{
    AUTO_FREE char *path = path_in(folder, name);
    AUTO_FREE char *text = file_read_value(path);
    uint64_t bytes;
    return text && natural_parse(span_of(text), &bytes) ? (double)bytes : INFINITY;
}

/* The lowest limit of our control group and those above it, or of a container under version 1. */
static double control_group_limit(void)
{
    double limit = limit_in(CGROUPS "/memory", "memory.limit_in_bytes");
    AUTO_FREE char *group = file_read_field("/proc/self/cgroup", "0");
    AUTO_FREE char *folder = xasprintf(CGROUPS "%s", group && *group ? group + strlen(":") : "");
    while (starts_with(folder, CGROUPS)) {
        limit = fmin(limit, limit_in(folder, "memory.max"));
        *strrchr(folder, '/') = '\0';
    }
    return limit;
}

double memory_available(void)
{
    double installed = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    double available = fmin(installed, bytes_in_field("/proc/meminfo", "MemAvailable"));
    return fmin(available, control_group_limit());
}
