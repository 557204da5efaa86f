#include "ghc-perf/measure/counter_set.h"

#include <errno.h>
#include <fcntl.h>

#include "ghc-perf/base/file.h"
#include "ghc-perf/measure/perf_open.h"

/* Left free for pipes and for saving the results. */
enum { SPARE_DESCRIPTORS = 8 };

/* The cores' times add up to the program's, but for the instants in which it moves. */
#define FULL_HYBRID_COVERAGE 0.995

static void close_all(struct counter_set *set)
{
    while (set->anchors.count)
        fd_close(&set->anchors.items[--set->anchors.count].fd);
    while (set->fds.count)
        fd_close(&set->fds.items[--set->fds.count]);
}

/*
 * When a child's counters are an exact copy of its parent's, the kernel may swap the two sets at
 * a context switch, and later runs then count nothing. An event that is not inherited, and never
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
        ARRAY_PUSH(set->anchors, (struct counter_anchor){attr.type, pmu, fd});
    return fd >= 0;
}

static bool open_inherited(struct counter_set *set, struct perf_event_attr attr,
                           const struct pmu *pmu, pid_t pid, int leader)
{
    if (!anchor(set, attr, pmu, pid))
        return false;
    attr.inherit = true;
    attr.disabled = attr.enable_on_exec = leader < 0;
    int fd = perf_open(attr, pid, -1, leader);
    if (fd >= 0)
        ARRAY_PUSH(set->fds, fd);
    return fd >= 0;
}

/* The first open event of the slot's group on that PMU, or -1. */
static int leader_for(const struct counter_set *set, const struct counter_slot *slot,
                      const struct pmu *pmu)
{
    for (const struct counter_slot *other = set->slots.items;
         other < slot && slot->counter->group && !set->ungrouped; other++) {
        const struct event *event = &other->counter->event;
        for (size_t part = 0; other->counter->group == slot->counter->group && !event->absence &&
                              part < event->part_count;
             part++)
            if (event->parts[part].pmu == pmu)
                return set->fds.items[other->reading + part];
    }
    return -1;
}

static bool open_slot(struct counter_set *set, struct counter_slot *slot, pid_t pid)
{
    const struct event *event = &slot->counter->event;
    slot->reading = set->fds.count;
    for (size_t part = 0; part < event->part_count; part++)
        if (!open_inherited(set, event_attr(event, part), event->parts[part].pmu, pid,
                            leader_for(set, slot, event->parts[part].pmu)))
            return false;
    return true;
}

/* A core PMU's own time enabled falls short, so coverage is judged against an event of no PMU. */
static bool open_clock(struct counter_set *set, pid_t pid)
{
    struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                   .config = PERF_COUNT_SW_TASK_CLOCK,
                                   .exclude_kernel = true,
                                   .exclude_hv = true};
    return open_inherited(set, attr, NULL, pid, -1);
}

static void open_slots(struct counter_set *set, pid_t pid)
{
    int refusal = pmus_get()->cores < 2 || open_clock(set, pid) ? 0 : errno;
    for (size_t i = 0; i < set->slots.count; i++) {
        struct counter_slot *slot = &set->slots.items[i];
        struct event *event = &slot->counter->event;
        if (!event->absence && !slot->counter->from_rusage &&
            (refusal || !open_slot(set, slot, pid)))
            event->absence = perf_open_explain(&event->attr, refusal ? refusal : errno);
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
    free(set->slots.items);
}

struct count counter_set_count(const struct counter_set *set, const struct counter_slot *slot,
                               const struct spawn_outcome *outcome)
{
    const struct event *event = &slot->counter->event;
    const struct counter_reading *readings = &outcome->counters[slot->reading];
    struct count count = {COUNT_NONE};
    uint64_t running = 0;
    for (size_t part = 0; part < event->part_count; part++) {
        count.raw += readings[part].value;
        running += readings[part].running_ns;
    }
    if (!running)
        return count;
    if (!event_is_hybrid(event)) {
        count.kind = running < readings->enabled_ns ? COUNT_ESTIMATE : COUNT_EXACT;
        count.coverage = (double)running / (double)readings->enabled_ns;
        return count;
    }
    /* An event of one kind of core rightly misses the time spent on the others. */
    bool may_miss = event->part_count < pmus_get()->cores && !set->crowded;
    count.coverage = (double)running / (double)outcome->counters[0].running_ns;
    count.kind = may_miss || count.coverage >= FULL_HYBRID_COVERAGE ? COUNT_EXACT : COUNT_PARTIAL;
    return count;
}
