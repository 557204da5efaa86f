#include "ghc-perf/linux/cpu_list.h"

#include "ghc-perf/base/number.h"

static bool add_range(struct span range, cpu_set_t *cpus)
{
    uint64_t first;
    uint64_t last;
    if (!range_parse(range, &first, &last) || last >= CPU_SETSIZE)
        return false;
    for (uint64_t cpu = first; cpu <= last; cpu++)
        CPU_SET(cpu, cpus);
    return true;
}

struct error *cpu_list_parse(const char *text, cpu_set_t *cpus)
{
    struct span rest = span_of(text);
    struct span range;
    CPU_ZERO(cpus);
    while (span_split(&rest, ",", &range))
        if (!add_range(range, cpus))
            return error_new("'%s' is not a list of CPUs, such as 0,2-3", text);
    return NULL;
}

struct error *cpu_list_pin(pid_t pid, const char *text)
{
    cpu_set_t wanted;
    cpu_set_t granted;
    TRY(cpu_list_parse(text, &wanted));
    /* The kernel silently drops the CPUs that are not allowed, so we read the set back. */
    if (sched_setaffinity(pid, sizeof wanted, &wanted) != 0 ||
        sched_getaffinity(pid, sizeof granted, &granted) != 0 || !CPU_EQUAL(&wanted, &granted))
        return error_new(
            "--cpu: not every CPU of %s may be used here; 'taskset -cp $$' lists those that may",
            text);
    return NULL;
}
