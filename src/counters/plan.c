#include "ghc-perf/counters/plan.h"

#include <errno.h>

#include "ghc-perf/base/system/file.h"
#include "ghc-perf/counters/perf_open.h"
#include "ghc-perf/results/metric.h"

/*
 * Returns 0 if the kernel accepts every part of the event, and otherwise the errno. If it accepts
 * any part, *ACCEPTED is set to such a part.
 */
static int try_open(const struct event *event, const struct event_part **accepted)
{
    int code = 0;
    for (size_t part = 0; part < event->part_count; part++) {
        struct perf_event_attr attr = event_attr(event, part);
        attr.disabled = true;
        AUTO_CLOSE int fd = perf_open(attr, 0, -1, -1);
        if (fd < 0)
            code = errno;
        else
            *accepted = &event->parts[part];
    }
    return code;
}

static bool happens_in_kernel(const struct event *event)
{
    return event->attr.type == PERF_TYPE_TRACEPOINT ||
           event_is_software(event, PERF_COUNT_SW_CONTEXT_SWITCHES) ||
           event_is_software(event, PERF_COUNT_SW_CPU_MIGRATIONS);
}

/* Tries again without the kernel. The clocks then still include it, so they keep their names. */
static int retry_in_user_space(struct counter *counter, const struct event_part **accepted)
{
    struct perf_event_attr *attr = &counter->event.attr;
    attr->exclude_kernel = true;
    attr->exclude_hv = true;
    int code = try_open(&counter->event, accepted);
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
        event->absence =
            xstrdup("it happens in the kernel, so without the kernel it would always read 0");
        return;
    }
    if (event->attr.exclude_user && event_is_clock(event)) {
        event->absence = xstrdup("the clocks cannot count the kernel alone; see system_seconds");
        return;
    }
    const struct event_part *accepted = NULL;
    int code = try_open(event, &accepted);
    bool forbidden = perf_refusal_is_permission(code) && !event->levels_given;
    counter->from_rusage = forbidden && event_is_software(event, PERF_COUNT_SW_CONTEXT_SWITCHES);
    if (forbidden && !happens_in_kernel(event))
        code = retry_in_user_space(counter, &accepted);
    if (code == EOPNOTSUPP) {
        event->attr.exclude_guest = true; /* Apple's PMUs require this. */
        code = try_open(event, &accepted);
    }
    if (forbidden && code == EINVAL && !event->hardware) {
        /* This event cannot exclude the kernel, so the first refusal is the true cause. */
        event->attr.exclude_kernel = false;
        code = EACCES;
    }
    if (code && accepted)
        event->absence = xasprintf(
            "not every kind of core has it; to count it where it exists, name it as in %s/EVENT/",
            accepted->pmu->name);
    else if (code && !counter->from_rusage)
        event->absence = perf_open_explain(&event->attr, code);
}

struct error *counter_init(struct counter *counter, const char *name)
{
    *counter = (struct counter){0};
    TRY(event_init(&counter->event, name));
    counter->name = xstrdup(name);
    try_counter(counter);
    counter->in_milliseconds =
        event_is_clock(&counter->event) && event_is_in_milliseconds(counter->name);
    return NULL;
}

void counter_deinit(struct counter *counter)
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
        struct counter counter;
        struct error *error = counter_init(&counter, names->items[i]);
        if (error) {
            counter_plan_deinit(plan);
            return error;
        }
        if (has_counter(plan, counter.name))
            counter_deinit(&counter);
        else
            ARRAY_PUSH(plan->counters, counter);
    }
    counter_plan_form_groups(plan);
    return NULL;
}

void counter_plan_deinit(struct counter_plan *plan)
{
    for (size_t i = 0; i < plan->counters.count; i++)
        counter_deinit(&plan->counters.items[i]);
    free(plan->counters.items);
    *plan = (struct counter_plan){0};
}
