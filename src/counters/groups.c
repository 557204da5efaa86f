/* A group can open and yet never run, as when the NMI watchdog holds a counter. Only a trial tells.
 */
#include <sys/ioctl.h>
#include <unistd.h>

#include "ghc-perf/base/system/clock.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/counters/perf_open.h"
#include "ghc-perf/counters/plan.h"
#include "ghc-perf/linux/counter_reading.h"
#include "ghc-perf/linux/cpu_list.h"

static bool has_run(int leader)
{
    double deadline = clock_seconds() + 0.002;
    struct counter_reading reading = {0};
    ioctl(leader, PERF_EVENT_IOC_ENABLE, 0);
    while (read(leader, &reading, sizeof reading) == sizeof reading && !reading.running_ns &&
           clock_seconds() < deadline)
        ;
    return reading.running_ns > 0;
}

/* A PMU counts only on its own cores. If we may not go there, neither may the program. */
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

static bool group_runs_on(const struct counter_plan *plan, unsigned group, const struct pmu *pmu)
{
    AUTO_FREE int *fds = xcalloc(plan->counters.count, sizeof *fds);
    size_t count = 0;
    bool opened = true;
    for (size_t i = 0; i < plan->counters.count; i++) {
        const struct event *event = &plan->counters.items[i].event;
        for (size_t part = 0;
             opened && plan->counters.items[i].group == group && part < event->part_count; part++) {
            if (event->parts[part].pmu != pmu)
                continue;
            struct perf_event_attr attr = event_attr(event, part);
            attr.disabled = count == 0;
            fds[count] = perf_open(attr, 0, -1, count ? fds[0] : -1);
            opened = fds[count++] >= 0;
        }
    }
    bool runs = opened && (!count || runs_on(pmu, fds[0]));
    while (count)
        fd_close(&fds[--count]);
    return runs;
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

/* Puts the two, which may be the same, in the first group with room, or in a new one. */
static void place(struct counter_plan *plan, struct counter *first, struct counter *second)
{
    for (unsigned group = 1; group <= plan->groups + 1; group++) {
        first->group = second->group = group;
        if ((group > plan->groups && first == second) || counter_plan_group_runs(plan, group)) {
            plan->groups += group > plan->groups;
            return;
        }
    }
    first->group = second->group = 0;
}

void counter_plan_form_groups(struct counter_plan *plan)
{
    struct counter *counters = plan->counters.items;
    for (size_t first = 0; first < plan->counters.count; first++)
        for (size_t second = first + 1;
             second < plan->counters.count && awaits_group(&counters[first]); second++)
            if (awaits_group(&counters[second]) &&
                event_pairs_with(&counters[first].event, &counters[second].event))
                place(plan, &counters[first], &counters[second]);
    for (size_t single = 0; single < plan->counters.count; single++)
        if (awaits_group(&counters[single]))
            place(plan, &counters[single], &counters[single]);
}
