#include "sampling/perf/sampler.h"

#include <math.h>
#include <sys/epoll.h>
#include <time.h>
#include <unistd.h>

#include "ghc-perf/base/system/file.h"
#include "ghc-perf/linux/counter_reading.h"

enum { DEFAULT_FREQUENCY = 997 }; /* prime, so that it keeps step with no timer of the program's */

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

static void drain(void *data)
{
    struct perf_sampler *sampler = data;
    struct epoll_event ready[64];
    struct timespec now;
    while (epoll_wait(sampler->base.watch.fd, ready, COUNT_OF(ready), 0) == COUNT_OF(ready))
        ;
    clock_gettime(CLOCK_MONOTONIC, &now);
    rings_drain(&sampler->rings, (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec,
                record_read, &sampler->reader);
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

/* Accounts for what was counted and not sampled. */
static void settle(struct perf_sampler *sampler, double system_seconds)
{
    struct record_reader *reader = &sampler->reader;
    const struct event *event = &sampler->counter.event;
    double counted = (double)newly_counted(sampler) * reader->scale;
    drain(sampler);
    double gap = fmax(counted - (double)reader->periods * reader->scale, 0);
    /*
     * A clock counts in the kernel even where it may not sample there. But the gap also holds lost
     * samples, each thread's last part of a period, and time that a hypervisor stole; so it is
     * the kernel's only as far as the scheduler's coarser account allows.
     */
    if (event_is_clock(event) && event->attr.exclude_kernel) {
        double others =
            ((double)reader->lost + (double)reader->ended_threads / 2) / sampler->frequency;
        double kernel = fmin(gap - others, system_seconds + 2 * sqrt(system_seconds * 0.01));
        if (kernel > 0)
            recorder_add_kernel(&sampler->recorder, kernel);
        gap -= fmax(kernel, 0);
    }
    recorder_note(&sampler->recorder, QUALITY_LOST, (double)reader->lost);
    recorder_note(&sampler->recorder, QUALITY_UNSAMPLED, gap);
    *reader =
        (struct record_reader){reader->recorder, reader->scale, .throttled = reader->throttled};
}

static void begin(struct sampler *base)
{
    struct perf_sampler *sampler = (struct perf_sampler *)base;
    settle(sampler, 0); /* what came before is dropped */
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

struct error *perf_sampler_create(const struct sampling_plan *plan, const struct warner *warner,
                                  struct sampler **created)
{
    static const struct sampler_ops ops = {
        perf_sampler_follow, perf_sampler_attach, begin, end, save, destroy};
    struct perf_sampler *sampler = xcalloc(1, sizeof *sampler);
    sampler->base = (struct sampler){&ops, warner, .watch = {-1, drain, sampler}};
    *created = &sampler->base;
    memset(sampler->anchors, -1, sizeof sampler->anchors);
    TRY(counter_init(&sampler->counter, plan->event ? plan->event : "cpu-clock"));
    const struct event *event = &sampler->counter.event;
    if (event->absence || sampler->counter.from_rusage)
        return error_new("cannot sample on %s: %s", plan->event ? plan->event : "CPU time",
                         event->absence ? event->absence
                                        : "it happens in the kernel; allow that with: sudo sysctl "
                                          "kernel.perf_event_paranoid=1");
    sampler->frequency =
        allowed_frequency(plan->frequency ? plan->frequency : DEFAULT_FREQUENCY, warner);
    sampler->stack_size = plan->stack_size;
    recorder_init(&sampler->recorder, plan);
    sampler->base.event = sampler->recorder.profile.event =
        event_is_clock(event) ? NULL : sampler->counter.name;
    sampler->base.method = xasprintf("%u Hz on %s%s", sampler->frequency,
                                     sampler->base.event ? sampler->base.event : "CPU time",
                                     event->attr.exclude_kernel ? ", in user space only" : "");
    sampler->reader =
        (struct record_reader){&sampler->recorder, event_is_clock(event) ? 1e-9 : event->scale};
    return NULL;
}
