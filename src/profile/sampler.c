#include "ghc-perf/profile/sampler.h"

#include <math.h>
#include <sys/epoll.h>
#include <time.h>
#include <unistd.h>

#include "ghc-perf/base/file.h"
#include "ghc-perf/measure/spawner_protocol.h"
#include "ghc-perf/results/context.h"

enum {
    DEFAULT_FREQUENCY = 997, /* prime, so that it keeps step with no timer of the program's */
    LARGEST_STACK = 60000,
    /* The runtime needs under 4 KiB, and no copy gets past Haskell code. */
    HASKELL_STACK = 8192,
    OTHER_STACK = 16384,
};

#define FIELD(name) offsetof(struct sampling_plan, name)

const struct option_spec sampling_options[] = {
    {"frequency", 'F', "HZ", option_positive, FIELD(frequency), "samples a second (default 997)"},
    {"on", 0, "EVENT", option_text, FIELD(event), "sample where EVENT happens, and not CPU time"},
    {"stack-size", 0, "BYTES", option_positive, FIELD(stack_size),
     "how much of the stack each sample copies"},
    {"debuginfod", 0, NULL, option_flag, FIELD(may_download),
     "fetch debug files from the servers in DEBUGINFOD_URLS"},
    {0},
};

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

struct error *sampler_init(struct sampler *sampler, const struct sampling_plan *plan, bool haskell,
                           const struct warner *warner)
{
    *sampler = (struct sampler){.epoll = -1};
    memset(sampler->anchors, -1, sizeof sampler->anchors);
    if (plan->stack_size > LARGEST_STACK)
        return error_new("--stack-size: the most is %d", LARGEST_STACK);
    TRY(counter_init(&sampler->counter, plan->event ? plan->event : "cpu-clock"));
    const struct event *event = &sampler->counter.event;
    if (event->absence || sampler->counter.from_rusage)
        return error_new("cannot sample%s%s: %s", plan->event ? " on " : "",
                         plan->event ? plan->event : "",
                         event->absence ? event->absence
                                        : "it happens in the kernel; allow that with: sudo sysctl "
                                          "kernel.perf_event_paranoid=1");
    sampler->frequency =
        allowed_frequency(plan->frequency ? plan->frequency : DEFAULT_FREQUENCY, warner);
    sampler->stack_size = plan->stack_size ? (plan->stack_size + 7) & ~7U
                          : haskell        ? HASKELL_STACK
                                           : OTHER_STACK;
    sampler->recorder.processes.objects.may_download = plan->may_download;
    sampler->recorder.profile.event = event_is_clock(event) ? NULL : sampler->counter.name;
    sampler->reader =
        (struct record_reader){&sampler->recorder, event_is_clock(event) ? 1e-9 : event->scale};
    return NULL;
}

void sampler_deinit(struct sampler *sampler)
{
    sampler_close(sampler);
    free(sampler->fds.items);
    free(sampler->rings.items);
    recorder_deinit(&sampler->recorder);
    counter_deinit(&sampler->counter);
}

void sampler_drain(struct sampler *sampler)
{
    struct epoll_event ready[64];
    struct timespec now;
    while (epoll_wait(sampler->epoll, ready, COUNT_OF(ready), 0) == COUNT_OF(ready))
        ;
    clock_gettime(CLOCK_MONOTONIC, &now);
    rings_drain(&sampler->rings, (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec,
                record_read, &sampler->reader);
}

/* What the events have counted since the last call, whether or not they could sample it. */
static uint64_t newly_counted(struct sampler *sampler)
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

void sampler_settle(struct sampler *sampler, double system_seconds)
{
    struct record_reader *reader = &sampler->reader;
    const struct event *event = &sampler->counter.event;
    double counted = (double)newly_counted(sampler) * reader->scale;
    sampler_drain(sampler);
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

void sampler_describe(const struct sampler *sampler, const char *benchmark, struct results *results)
{
    const char *event = sampler->recorder.profile.event;
    AUTO_FREE char *how =
        xasprintf("%u Hz on %s%s", sampler->frequency, event ? event : "CPU time",
                  sampler->counter.event.attr.exclude_kernel ? ", in user space only" : "");
    results_add_context(results, benchmark, KEY_SAMPLED, how);
    results_add_context(results, benchmark, KEY_PROFILE_EVENT, event);
}

void sampler_save(struct sampler *sampler, const char *benchmark, struct results *results,
                  const struct warner *warner)
{
    if (sampler->reader.throttled)
        warner_say(
            warner,
            "the kernel held sampling back for a time, which can bias the profile; lower -F");
    const struct objects *objects = &sampler->recorder.processes.objects;
    for (size_t i = 0; i < objects->items.count; i++) {
        const struct object *object = objects->items.items[i];
        if (object->loaded && !object->file.elf && object->origin.inode) {
            warner_say(warner,
                       "%s was changed or removed, or cannot be read, so its code has no names",
                       object->path);
            break;
        }
    }
    recorder_finish(&sampler->recorder);
    profile_save(&sampler->recorder.profile, benchmark, results);
}
