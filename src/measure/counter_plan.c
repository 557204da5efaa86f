#include "ghc-perf/measure/counter_plan.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "ghc-perf/base/clock.h"
#include "ghc-perf/base/file.h"
#include "ghc-perf/measure/perf_open.h"
#include "ghc-perf/measure/spawner_protocol.h"

/* 0 if the kernel accepts ATTR, else its errno. */
static int try_open(struct perf_event_attr attr)
{
    attr.disabled = true;
    AUTO_CLOSE int fd = perf_open(attr, 0, -1, -1);
    return fd < 0 ? errno : 0;
}

static bool happens_in_kernel(const struct event *event)
{
    return event->attr.type == PERF_TYPE_TRACEPOINT ||
           event_is_software(event, PERF_COUNT_SW_CONTEXT_SWITCHES) ||
           event_is_software(event, PERF_COUNT_SW_CPU_MIGRATIONS);
}

/* Settles for user space where the kernel may not be counted. The clocks still count both. */
static int retry_in_user_space(struct counter *counter)
{
    struct perf_event_attr *attr = &counter->event.attr;
    attr->exclude_kernel = attr->exclude_hv = true;
    int code = try_open(*attr);
    if (!code && !event_is_clock(&counter->event)) {
        AUTO_FREE char *typed = counter->name;
        counter->name = xasprintf("%s:u", typed);
    }
    return code;
}

static void try_counter(struct counter *counter)
{
    struct event *event = &counter->event;
    if (event->absence)
        return;
    if (event->attr.exclude_kernel && happens_in_kernel(event)) {
        event->absence = xstrdup("it happens in the kernel, so with :u it would always read 0");
        return;
    }
    int code = try_open(event->attr);
    bool forbidden = (code == EACCES || code == EPERM) && !event->levels_given;
    counter->from_rusage = forbidden && event_is_software(event, PERF_COUNT_SW_CONTEXT_SWITCHES);
    if (forbidden && !happens_in_kernel(event))
        code = retry_in_user_space(counter);
    if (code && !counter->from_rusage)
        event->absence = perf_open_explain(&event->attr, code);
}

static bool has_run(int leader)
{
    double deadline = clock_seconds() + 0.002;
    struct counter_reading reading = {0};
    while (read(leader, &reading, sizeof reading) == sizeof reading && !reading.running_ns &&
           clock_seconds() < deadline)
        ;
    return reading.running_ns > 0;
}

/* A group can open and yet never run, as when the NMI watchdog holds a counter. Only a trial tells.
 */
static bool group_runs(const struct counter_plan *plan, unsigned group)
{
    AUTO_FREE int *fds = xcalloc(plan->counters.count, sizeof *fds);
    size_t count = 0;
    bool opened = true;
    for (size_t i = 0; opened && i < plan->counters.count; i++) {
        if (plan->counters.items[i].group != group)
            continue;
        struct perf_event_attr attr = plan->counters.items[i].event.attr;
        attr.disabled = count == 0;
        attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
        fds[count] = perf_open(attr, 0, -1, count ? fds[0] : -1);
        opened = fds[count++] >= 0;
    }
    if (opened)
        ioctl(fds[0], PERF_EVENT_IOC_ENABLE, 0);
    bool runs = opened && has_run(fds[0]);
    while (count)
        fd_close(&fds[--count]);
    return runs;
}

static bool awaits_group(const struct counter *counter)
{
    return !counter->group && !counter->event.absence && event_is_hardware(&counter->event);
}

/* Puts the two, which may be the same, in the first group with room, or in a new one. */
static bool place(struct counter_plan *plan, struct counter *first, struct counter *second)
{
    for (unsigned group = 1; group <= plan->groups + 1; group++) {
        first->group = second->group = group;
        if ((group > plan->groups && first == second) || group_runs(plan, group)) {
            plan->groups += group > plan->groups;
            return true;
        }
    }
    first->group = second->group = 0;
    return false;
}

static void form_groups(struct counter_plan *plan)
{
    struct counter *end = plan->counters.items + plan->counters.count;
    for (struct counter *first = plan->counters.items; first < end; first++)
        for (struct counter *second = first + 1; second < end && awaits_group(first); second++)
            if (awaits_group(second) && event_pairs_with(&first->event, &second->event))
                place(plan, first, second);
    for (struct counter *single = plan->counters.items; single < end; single++)
        if (awaits_group(single))
            place(plan, single, single);
}

static void counter_deinit(struct counter *counter)
{
    free(counter->name);
    event_deinit(&counter->event);
}

static bool has_counter(const struct counter_plan *plan, const char *name)
{
    for (size_t i = 0; i < plan->counters.count; i++)
        if (equal(plan->counters.items[i].name, name))
            return true;
    return false;
}

struct error *counter_plan_init(struct counter_plan *plan, const struct strvec *names)
{
    *plan = (struct counter_plan){0};
    for (size_t i = 0; i < names->count; i++) {
        struct counter counter = {0};
        TRY(event_init(&counter.event, names->items[i]));
        counter.name = xstrdup(names->items[i]);
        try_counter(&counter);
        if (has_counter(plan, counter.name))
            counter_deinit(&counter);
        else
            ARRAY_PUSH(plan->counters, counter);
    }
    if (plan->counters.count)
        form_groups(plan);
    return NULL;
}

void counter_plan_deinit(struct counter_plan *plan)
{
    for (size_t i = 0; i < plan->counters.count; i++)
        counter_deinit(&plan->counters.items[i]);
    free(plan->counters.items);
    *plan = (struct counter_plan){0};
}
