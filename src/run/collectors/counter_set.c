#include "run/collectors/counter_set.h"

#include <errno.h>
#include <fcntl.h>

#include "ghc-perf/base/system/file.h"
#include "ghc-perf/counters/perf_open.h"
#include "ghc-perf/linux/cpu_list.h"

/* This many descriptors are left free, for pipes and for saving the results. */
enum { SPARE_DESCRIPTORS = 8 };

/* The times on each kind of core add up to the program's, except while it moves between cores. */
#define FULL_HYBRID_COVERAGE 0.995
/* An event that was counted for a smaller share of a run is not estimated. */
#define LEAST_COVERAGE 0.02

static void close_all(struct counter_set *set)
{
    while (set->anchors.count)
        fd_close(&set->anchors.items[--set->anchors.count].fd);
    while (set->fds.count)
        fd_close(&set->fds.items[--set->fds.count]);
}

/*
 * When a child's counters are an exact copy of its parent's, the kernel may swap the two sets at a
 * context switch, and later runs then count nothing. An event that is not inherited, and never
 * switched on, stops that. Before Linux 6.2 hardware events are a set apart, so each PMU needs one.
 */
static bool anchor(struct counter_set *set, struct perf_event_attr attr, const struct pmu *pmu,
                   pid_t pid)
{
    for (size_t i = 0; i < set->anchors.count; i++)
        if (set->anchors.items[i].type == attr.type && set->anchors.items[i].pmu == pmu)
            return true;
    attr.disabled = true;
    int fd = perf_open(attr, pid, -1, -1);
    if (fd >= 0)
        ARRAY_PUSH(set->anchors, (struct counter_anchor){.type = attr.type, .pmu = pmu, .fd = fd});
    return fd >= 0;
}

static bool open_inherited(struct counter_set *set, struct perf_event_attr attr,
                           const struct pmu *pmu, pid_t pid, int cpu, int leader)
{
    if (!anchor(set, attr, pmu, pid))
        return false;
    attr.inherit = true;
    bool is_leader = leader < 0;
    attr.disabled = is_leader;
    attr.enable_on_exec = is_leader;
    int fd = perf_open(attr, pid, cpu, leader);
    if (fd >= 0)
        ARRAY_PUSH(set->fds, fd);
    return fd >= 0;
}

/* Returns the descriptor of the first open event of the slot's group on that PMU, or -1. */
static int leader_for(const struct counter_set *set, const struct counter_slot *slot,
                      const struct pmu *pmu)
{
    if (!slot->counter->group || set->ungrouped)
        return -1;
    for (size_t i = 0; &set->slots.items[i] != slot; i++) {
        const struct counter_slot *earlier = &set->slots.items[i];
        const struct event *event = &earlier->counter->event;
        if (earlier->counter->group != slot->counter->group || event->absence)
            continue;
        for (size_t part = 0; part < event->part_count; part++)
            if (event->parts[part].pmu == pmu)
                return set->fds.items[earlier->reading + part];
    }
    return -1;
}

static bool open_slot(struct counter_set *set, struct counter_slot *slot, pid_t pid)
{
    const struct event *event = &slot->counter->event;
    slot->reading = set->fds.count;
    for (size_t part = 0; part < event->part_count; part++)
        if (!open_inherited(set, event_attr(event, part), event->parts[part].pmu, pid, -1,
                            leader_for(set, slot, event->parts[part].pmu)))
            return false;
    return true;
}

static bool open_clock(struct counter_set *set, const struct pmu *pmu, pid_t pid, int cpu)
{
    struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                   .config = PERF_COUNT_SW_TASK_CLOCK,
                                   .exclude_kernel = true,
                                   .exclude_hv = true};
    if (!open_inherited(set, attr, NULL, pid, cpu, -1))
        return false;
    ARRAY_PUSH(set->clocks, pmu);
    return true;
}

/* Returns the PMU of an event that only one kind of core counts, and otherwise NULL. */
static const struct pmu *sole_pmu(const struct event *event)
{
    return event->part_count == 1 ? event->parts[0].pmu : NULL;
}

static bool has_sole_event(const struct counter_set *set, const struct pmu *pmu)
{
    for (size_t i = 0; i < set->slots.count; i++)
        if (!set->slots.items[i].counter->event.absence &&
            sole_pmu(&set->slots.items[i].counter->event) == pmu)
            return true;
    return false;
}

/*
 * On a hybrid CPU, the time for which an event was enabled is reported too low. Coverage is
 * therefore judged against software clocks: one for all cores, and one for each core of a PMU that
 * needs it.
 */
static bool open_clocks(struct counter_set *set, pid_t pid)
{
    const struct pmus *pmus = pmus_get();
    bool opened = open_clock(set, NULL, pid, -1);
    for (size_t i = 0; i < pmus->cores; i++) {
        const struct pmu *pmu = &pmus->items[i];
        cpu_set_t cpus;
        if (!pmu->cpus || !has_sole_event(set, pmu) || failed(cpu_list_parse(pmu->cpus, &cpus)))
            continue;
        for (size_t cpu = 0; opened && cpu < CPU_SETSIZE; cpu++)
            opened = !CPU_ISSET(cpu, &cpus) || open_clock(set, pmu, pid, (int)cpu);
    }
    return opened;
}

static void open_slots(struct counter_set *set, pid_t pid)
{
    set->clocks.count = 0;
    bool is_hybrid = pmus_get()->cores > 1;
    int clock_errno = 0;
    if (is_hybrid && !open_clocks(set, pid))
        clock_errno = errno;
    for (size_t i = 0; i < set->slots.count; i++) {
        struct counter_slot *slot = &set->slots.items[i];
        struct event *event = &slot->counter->event;
        if (event->absence || slot->counter->from_rusage)
            continue;
        if (clock_errno)
            event->absence = perf_open_explain(&event->attr, clock_errno);
        else if (!open_slot(set, slot, pid))
            event->absence = perf_open_explain(&event->attr, errno);
    }
}

struct error *counter_set_open(struct counter_set *set, struct spawner *spawner)
{
    int spares[SPARE_DESCRIPTORS];
    close_all(set);
    TRY(spawner_set_counters(spawner, NULL, 0));
    for (size_t i = 0; i < SPARE_DESCRIPTORS; i++)
        spares[i] = open("/", O_PATH | O_CLOEXEC);
    open_slots(set, spawner->pid);
    for (size_t i = 0; i < SPARE_DESCRIPTORS; i++)
        fd_close(&spares[i]);
    return spawner_set_counters(spawner, set->fds.items, set->fds.count);
}

void counter_set_deinit(struct counter_set *set)
{
    close_all(set);
    free(set->fds.items);
    free(set->anchors.items);
    free(set->clocks.items);
    free(set->slots.items);
}

/* Returns the nanoseconds for which the slot's event should have been counted. */
static uint64_t wanted_ns(const struct counter_set *set, const struct counter_slot *slot,
                          const struct spawn_outcome *outcome)
{
    const struct event *event = &slot->counter->event;
    if (!event_is_hybrid(event))
        return outcome->counters[slot->reading].enabled_ns;
    uint64_t wanted = 0;
    for (size_t i = 0; i < set->clocks.count; i++)
        if (set->clocks.items[i] == sole_pmu(event))
            wanted += outcome->counters[i].running_ns;
    return wanted;
}

struct count counter_set_count(const struct counter_set *set, const struct counter_slot *slot,
                               const struct spawn_outcome *outcome)
{
    const struct event *event = &slot->counter->event;
    const struct counter_reading *readings = &outcome->counters[slot->reading];
    struct count count = {0};
    uint64_t running = 0;
    for (size_t part = 0; part < event->part_count; part++) {
        count.raw += readings[part].value;
        running += readings[part].running_ns;
    }
    uint64_t wanted = wanted_ns(set, slot, outcome);
    count.coverage = running < wanted ? (double)running / (double)wanted : 1;
    /* A program that never ran on one kind of core truly did nothing there. */
    bool elsewhere = sole_pmu(event) && !wanted && outcome->counters[0].running_ns;
    if ((!running && !elsewhere) || count.coverage < LEAST_COVERAGE)
        count.kind = COUNT_NONE;
    else if (event_is_hybrid(event))
        count.kind = count.coverage >= FULL_HYBRID_COVERAGE ? COUNT_EXACT : COUNT_PARTIAL;
    else
        count.kind = running < wanted ? COUNT_ESTIMATE : COUNT_EXACT;
    return count;
}
