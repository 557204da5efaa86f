/*
 * Puts the counters of a plan in groups, for counters/plan.h. A group can open and yet never be
 * counted, as when the NMI watchdog holds one of the PMU's counters. Only a trial tells.
 */
#include <sys/ioctl.h>
#include <unistd.h>

#include "ghc-perf/base/system/clock.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/counters/plan.h"
#include "ghc-perf/linux/counter_reading.h"
#include "ghc-perf/linux/cpu_list.h"
#include "ghc-perf/linux/perf_open.h"

#define TRIAL_SECONDS 0.002

/* Switches the group of LEADER on, and returns whether the kernel soon puts it on the PMU. */
static bool has_run(int leader)
{
    double deadline = clock_seconds() + TRIAL_SECONDS;
    ioctl(leader, PERF_EVENT_IOC_ENABLE, 0);
    do {
        struct counter_reading reading;
        if (read(leader, &reading, sizeof reading) != sizeof reading)
            return false;
        if (reading.running_ns)
            return true;
    } while (clock_seconds() < deadline);
    return false;
}

/*
 * A PMU counts only on its own cores, so the trial moves there. If this process may not use those
 * cores, then neither may the program, and the group passes.
 */
static bool runs_on(const struct pmu *pmu, int leader)
{
    cpu_set_t before;
    cpu_set_t cores;
    if (!pmu || !pmu->cpus || sched_getaffinity(0, sizeof before, &before) != 0)
        return has_run(leader);
    if (failed(cpu_list_parse(pmu->cpus, &cores)) ||
        sched_setaffinity(0, sizeof cores, &cores) != 0)
        return true;
    bool runs = has_run(leader);
    sched_setaffinity(0, sizeof before, &before);
    return runs;
}

/* The descriptors of a group that is being tried. The first is its leader. */
struct open_group {
    int *items;
    size_t count, capacity;
};

static void open_group_close(struct open_group *fds)
{
    for (size_t i = fds->count; i > 0; i--)
        fd_close(&fds->items[i - 1]);
    free(fds->items);
}

/* Adds the event's parts on PMU to the group. Returns false if the kernel refuses one. */
static bool open_parts(struct open_group *fds, const struct event *event, const struct pmu *pmu)
{
    for (size_t part = 0; part < event->part_count; part++) {
        if (event->parts[part].pmu != pmu)
            continue;
        bool is_leader = fds->count == 0;
        struct perf_event_attr attr = event_attr(event, part);
        attr.disabled = is_leader;
        int fd = perf_open(attr, 0, -1, is_leader ? -1 : fds->items[0]);
        if (fd < 0)
            return false;
        ARRAY_PUSH(*fds, fd);
    }
    return true;
}

/* Tries the group's parts on one PMU of a hybrid CPU. With NULL, it tries those that name none. */
static bool group_runs_on(const struct counter_plan *plan, unsigned group, const struct pmu *pmu)
{
    AUTO(open_group_close) struct open_group fds = {0};
    for (size_t i = 0; i < plan->counters.count; i++) {
        const struct counter *counter = &plan->counters.items[i];
        if (counter->group == group && !open_parts(&fds, &counter->event, pmu))
            return false;
    }
    return !fds.count || runs_on(pmu, fds.items[0]);
}

bool counter_plan_group_runs(const struct counter_plan *plan, unsigned group)
{
    bool runs = group_runs_on(plan, group, NULL);
    for (size_t i = 0; runs && i < pmus_get()->cores; i++)
        runs = group_runs_on(plan, group, &pmus_get()->items[i]);
    return runs;
}

static bool awaits_group(const struct counter *counter)
{
    return !counter->group && !counter->event.absence && counter->event.hardware;
}

/* Puts the two in GROUP, and returns whether it still runs. */
static bool try_pair(const struct counter_plan *plan, unsigned group, struct counter *first,
                     struct counter *second)
{
    first->group = group;
    second->group = group;
    return counter_plan_group_runs(plan, group);
}

/* Puts the two in the first group with room for both, or in a new one. Failing that, in none. */
static void place_pair(struct counter_plan *plan, struct counter *first, struct counter *second)
{
    for (unsigned group = 1; group <= plan->groups; group++)
        if (try_pair(plan, group, first, second))
            return;
    if (try_pair(plan, plan->groups + 1, first, second)) {
        plan->groups++;
        return;
    }
    first->group = 0;
    second->group = 0;
}

/* Puts the counter in the first group with room, or in a new one. */
static void place_single(struct counter_plan *plan, struct counter *counter)
{
    for (counter->group = 1; counter->group <= plan->groups; counter->group++)
        if (counter_plan_group_runs(plan, counter->group))
            return;
    plan->groups++;
}

/* The two sides of each ratio are placed first, so that they are counted at the same time. */
void counter_plan_form_groups(struct counter_plan *plan)
{
    struct counter *counters = plan->counters.items;
    size_t count = plan->counters.count;
    for (size_t i = 0; i < count; i++)
        for (size_t j = i + 1; j < count; j++)
            if (awaits_group(&counters[i]) && awaits_group(&counters[j]) &&
                event_pairs_with(&counters[i].event, &counters[j].event))
                place_pair(plan, &counters[i], &counters[j]);
    for (size_t i = 0; i < count; i++)
        if (awaits_group(&counters[i]))
            place_single(plan, &counters[i]);
}
