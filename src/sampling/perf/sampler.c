#include "sampling/perf/sampler.h"

#include <math.h>
#include <unistd.h>

#include "ghc-perf/base/system/file.h"
#include "ghc-perf/linux/counter_reading.h"
#include "sampling/samplers.h"

/* The scheduler tells user time from system time by sampling, at least this often. */
#define SCHEDULER_TICK_SECONDS 0.01

static unsigned allowed_frequency(unsigned wanted, const struct warner *warner)
{
    AUTO_FREE char *text = file_read_value("/proc/sys/kernel/perf_event_max_sample_rate");
    uint64_t most;
    if (!text || !natural_parse(span_of(text), &most) || !most || wanted <= most)
        return wanted;
    warner_say(warner, "sampling at %ju Hz, the most that kernel.perf_event_max_sample_rate allows",
               (uintmax_t)most);
    return (unsigned)most;
}

/* Reads all the records that are waiting. */
static void drain(void *data)
{
    struct perf_sampler *sampler = data;
    backlog_drain(&sampler->backlog, record_read, &sampler->reader);
}

/* What the events have counted since the last call, whether or not they could sample it. */
static uint64_t newly_counted(struct perf_sampler *sampler)
{
    uint64_t before = sampler->counted;
    sampler->counted = 0;
    for (size_t i = 0; i < sampler->fds.count; i++) {
        struct counter_reading reading;
        if (read(sampler->fds.items[i], &reading, sizeof reading) == sizeof reading)
            sampler->counted += reading.value;
    }
    return sampler->counted > before ? sampler->counted - before : 0;
}

/*
 * A clock counts in the kernel even where it may not sample there, which leaves a GAP between what
 * was counted and what was sampled. But the gap also holds lost samples, each thread's last part
 * of a period, and time that a hypervisor stole. So it is the kernel's only as far as the
 * scheduler's coarser account of SYSTEM_SECONDS allows, with two standard errors to spare.
 */
static double kernel_part_of_gap(const struct perf_sampler *sampler, double gap,
                                 double system_seconds)
{
    const struct event *event = &sampler->counter.event;
    if (!event_is_clock(event) || !event->attr.exclude_kernel)
        return 0;
    const struct record_reader *reader = &sampler->reader;
    double missed_periods = (double)reader->lost + (double)reader->ended_threads / 2;
    double unexplained = gap - missed_periods / sampler->frequency;
    double most = system_seconds + 2 * sqrt(system_seconds * SCHEDULER_TICK_SECONDS);
    return fmax(fmin(unexplained, most), 0);
}

/* Records the samples that are waiting, and accounts for what was counted but not sampled. */
static void settle(struct perf_sampler *sampler, double system_seconds)
{
    struct record_reader *reader = &sampler->reader;
    double counted = (double)newly_counted(sampler) * reader->scale;
    drain(sampler);
    double gap = fmax(counted - (double)reader->periods * reader->scale, 0);
    double kernel = kernel_part_of_gap(sampler, gap, system_seconds);
    if (kernel > 0)
        recorder_add_kernel(&sampler->recorder, kernel);
    recorder_note(&sampler->recorder, QUALITY_LOST, (double)reader->lost);
    recorder_note(&sampler->recorder, QUALITY_UNSAMPLED, gap - kernel);
    reader->periods = 0;
    reader->lost = 0;
    reader->ended_threads = 0;
}

static void begin(struct sampler *base)
{
    struct perf_sampler *sampler = (struct perf_sampler *)base;
    settle(sampler, 0); /* The recorder is still paused, so it drops what came before. */
    sampler->recorder.paused = false;
}

static void end(struct sampler *base, struct cpu_account account)
{
    struct perf_sampler *sampler = (struct perf_sampler *)base;
    settle(sampler, account.system);
    sampler->recorder.paused = true;
}

static struct error *save(struct sampler *base, const char *benchmark, struct results *results)
{
    struct perf_sampler *sampler = (struct perf_sampler *)base;
    perf_sampler_close(sampler);
    if (sampler->reader.throttled)
        warner_say(
            base->warner,
            "the kernel held sampling back for a time, which can bias the profile; lower -F");
    recorder_save(&sampler->recorder, benchmark, results, base->warner);
    return NULL;
}

static void destroy(struct sampler *base)
{
    struct perf_sampler *sampler = (struct perf_sampler *)base;
    perf_sampler_close(sampler);
    free(sampler->fds.items);
    free(sampler->rings.items);
    recorder_deinit(&sampler->recorder);
    counter_deinit(&sampler->counter);
}

/* EVENT is NULL for CPU time. */
static struct error *find_counter(struct counter *counter, const char *event)
{
    TRY(counter_init(counter, event ? event : "cpu-clock"));
    const char *what = event ? event : "CPU time";
    if (counter->event.absence)
        return error_new("cannot sample on %s: %s", what, counter->event.absence);
    if (counter->from_rusage)
        return error_new("cannot sample on %s: it happens in the kernel; allow that with: sudo "
                         "sysctl kernel.perf_event_paranoid=1",
                         what);
    return NULL;
}

struct error *perf_sampler_create(const struct sampling_plan *plan, const struct warner *warner,
                                  struct sampler **created)
{
    static const struct sampler_ops ops = {
        .follow = perf_sampler_follow,
        .attach = perf_sampler_attach,
        .begin = begin,
        .end = end,
        .save = save,
        .destroy = destroy,
    };
    struct perf_sampler *sampler = xcalloc(1, sizeof *sampler);
    AUTO(sampler_release) struct sampler *base = &sampler->base;
    *base = (struct sampler){
        .ops = &ops,
        .warner = warner,
        .watch = {.fd = -1, .ready = drain, .data = sampler},
    };
    sampler->ring_events = -1;
    for (size_t i = 0; i < MOST_EVENT_PARTS; i++)
        sampler->anchors[i] = -1;
    TRY(find_counter(&sampler->counter, plan->event));

    unsigned frequency = plan->frequency ? plan->frequency : USUAL_FREQUENCY;
    sampler->frequency = allowed_frequency(frequency, warner);
    sampler->stack_size = plan->stack_size;
    recorder_init(&sampler->recorder, plan);
    sampler->reader.recorder = &sampler->recorder;
    const struct event *event = &sampler->counter.event;
    if (event_is_clock(event)) {
        sampler->reader.scale = 1e-9; /* A clock counts nanoseconds. */
    } else {
        sampler->reader.scale = event->scale;
        sampler->recorder.profile.unit = WEIGHT_EVENTS;
        sampler->recorder.profile.event = xstrdup(sampler->counter.name);
        base->event = sampler->counter.name;
    }
    const char *what = base->event ? base->event : "CPU time";
    const char *where = event->attr.exclude_kernel ? ", in user space only" : "";
    base->method = xasprintf("%u Hz on %s%s", sampler->frequency, what, where);
    *created = TAKE(base);
    return NULL;
}
