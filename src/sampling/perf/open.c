/*
 * Opens the events and the rings of the sampler that uses perf_event. Children must inherit the
 * events, and an inherited event can have a ring only if it is bound to one CPU. So each thread
 * gets an event on each CPU, and the events of one CPU share a ring.
 */
#include <errno.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <time.h>

#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/folder.h"
#include "ghc-perf/counters/perf_open.h"
#include "ghc-perf/linux/cpu_list.h"
#include "sampling/perf/sampler.h"

/* The largest ring holds a quarter of a second at the default rate. All sizes are in bytes. */
enum { LARGEST_RING = 1 << 22, SMALLEST_RING = 1 << 16, MOST_RING_MEMORY = 1 << 28 };

struct threads {
    pid_t *items;
    size_t count, capacity;
    bool at_exec; /* Only their children are sampled, from exec on. */
};

static bool pmu_serves_cpu(const struct pmu *pmu, size_t cpu)
{
    if (!pmu || !pmu->cpus)
        return true;
    cpu_set_t cpus;
    return !failed(cpu_list_parse(pmu->cpus, &cpus)) && CPU_ISSET(cpu, &cpus);
}

/* An event has a part for each kind of core. Returns the number of parts if CPU counts none. */
static size_t part_for(const struct event *event, size_t cpu)
{
    size_t part = 0;
    while (part < event->part_count && !pmu_serves_cpu(event->parts[part].pmu, cpu))
        part++;
    return part;
}

static struct perf_event_attr sampling_attr(const struct perf_sampler *sampler, size_t part,
                                            bool at_exec)
{
    struct perf_event_attr attr = event_attr(&sampler->counter.event, part);
    attr.freq = true;
    attr.sample_freq = sampler->frequency;
    attr.sample_type = RECORD_SAMPLE_TYPE;
    attr.sample_regs_user = unwind_register_mask;
    attr.sample_stack_user = sampler->stack_size;
    attr.inherit = true;
    attr.disabled = true;
    attr.enable_on_exec = at_exec;

    /* These records tell us what each process has mapped. */
    attr.mmap = attr.mmap2 = true;
    attr.comm = attr.comm_exec = true;
    attr.task = true;

    /* Every record gets a time, by which the rings are merged. */
    attr.sample_id_all = true;
    attr.use_clockid = true;
    attr.clockid = CLOCK_MONOTONIC;

    /* We are woken when a ring is an eighth full. */
    attr.watermark = true;
    attr.wakeup_watermark = (uint32_t)(sampler->rings.size / 8);
    return attr;
}

static struct error *refusal(const struct perf_sampler *sampler, int code, bool attaching)
{
    if (attaching && (code == EACCES || code == EPERM))
        return error_new("it belongs to another user, or may not be traced; run ghc-perf as that "
                         "user, or as root");
    if (code == EOPNOTSUPP || code == EINVAL)
        return error_new("%s can be counted here, but not sampled", sampler->counter.name);
    AUTO_FREE char *cause = perf_open_explain(&sampler->counter.event.attr, code);
    return error_new("cannot sample: %s", cause);
}

/* Opens an event for each thread that is still alive. The first of them owns the CPU's ring. */
static struct error *open_on_cpu(struct perf_sampler *sampler, const struct threads *threads,
                                 size_t cpu)
{
    size_t part = part_for(&sampler->counter.event, cpu);
    if (part == sampler->counter.event.part_count)
        return NULL;
    size_t first = sampler->fds.count;
    for (size_t i = 0; i < threads->count; i++) {
        int fd = perf_open(sampling_attr(sampler, part, threads->at_exec), threads->items[i],
                           (int)cpu, -1);
        if (fd < 0 && errno != ESRCH)
            return refusal(sampler, errno, !threads->at_exec);
        if (fd >= 0)
            ARRAY_PUSH(sampler->fds, fd);
    }
    if (sampler->fds.count > first)
        ARRAY_PUSH(sampler->rings, (struct ring){.fd = sampler->fds.items[first]});
    return NULL;
}

/* Returns false with errno set. */
static bool connect_event(int fd, int ring_fd, int epoll_fd, bool enable)
{
    if (fd != ring_fd && ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring_fd) != 0)
        return false;
    struct epoll_event wanted = {.events = EPOLLIN | EPOLLET};
    if (epoll_ctl(epoll_fd, EPOLL_CTL_ADD, fd, &wanted) != 0)
        return false;
    return !enable || ioctl(fd, PERF_EVENT_IOC_ENABLE, 0) == 0;
}

/* Sends the records of each event to the ring of its CPU, and watches them all. */
static struct error *connect_events(struct perf_sampler *sampler, bool enable)
{
    const struct rings *rings = &sampler->rings;
    sampler->ring_events = epoll_create1(EPOLL_CLOEXEC);
    size_t ring = 0;
    for (size_t i = 0; i < sampler->fds.count; i++) {
        int fd = sampler->fds.items[i];
        bool owns_next_ring = ring + 1 < rings->count && rings->items[ring + 1].fd == fd;
        if (owns_next_ring)
            ring++;
        if (!connect_event(fd, rings->items[ring].fd, sampler->ring_events, enable))
            return error_errno("cannot set up sampling");
    }
    TRY(backlog_start(&sampler->backlog, &sampler->rings, sampler->ring_events));
    sampler->base.watch.fd = sampler->backlog.waiting;
    return NULL;
}

void perf_sampler_close(struct perf_sampler *sampler)
{
    backlog_stop(&sampler->backlog);
    sampler->base.watch.fd = -1;
    rings_unmap(&sampler->rings);
    sampler->rings.count = 0;
    while (sampler->fds.count)
        fd_close(&sampler->fds.items[--sampler->fds.count]);
    for (size_t i = 0; i < MOST_EVENT_PARTS; i++)
        fd_close(&sampler->anchors[i]);
    fd_close(&sampler->ring_events);
}

static struct error *open_events(struct perf_sampler *sampler, const struct threads *threads)
{
    AUTO_FREE char *online = file_read_value("/sys/devices/system/cpu/online");
    cpu_set_t cpus;
    bool listed = online && !failed(cpu_list_parse(online, &cpus));
    if (!listed && sched_getaffinity(0, sizeof cpus, &cpus) != 0)
        return error_errno("cannot list the CPUs");
    sampler->rings.size = LARGEST_RING;
    while (sampler->rings.size * (size_t)CPU_COUNT(&cpus) > MOST_RING_MEMORY)
        sampler->rings.size /= 2;
    /* The rings are halved until the limit on locked memory allows them. The point at which we
     * are woken is fixed when an event is opened, so each size needs new events. */
    for (; sampler->rings.size >= SMALLEST_RING; sampler->rings.size /= 2) {
        perf_sampler_close(sampler);
        for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++)
            if (CPU_ISSET(cpu, &cpus))
                TRY(open_on_cpu(sampler, threads, cpu));
        if (!sampler->rings.count)
            return error_new("it has ended");
        if (rings_map(&sampler->rings))
            return connect_events(sampler, !threads->at_exec);
        if (errno != EPERM && errno != ENOMEM)
            return error_errno("cannot map the buffer for samples");
    }
    return error_new(
        "cannot lock even a small buffer for samples; stop other profilers, or raise ulimit -l");
}

struct error *perf_sampler_follow(struct sampler *base, pid_t spawner)
{
    struct perf_sampler *sampler = (struct perf_sampler *)base;
    TRY(open_events(sampler, &(struct threads){.items = &spawner, .count = 1, .at_exec = true}));
    /* An anchor is an event that children do not inherit. Without one, runs after the first few
     * would have no samples, for the reason that run/collectors/counter_set.c gives. */
    for (size_t part = 0; part < sampler->counter.event.part_count; part++) {
        struct perf_event_attr attr = sampling_attr(sampler, part, false);
        attr.inherit = false;
        sampler->anchors[part] = perf_open(attr, spawner, -1, -1);
        if (sampler->anchors[part] < 0)
            return refusal(sampler, errno, false);
    }
    return NULL;
}

struct error *perf_sampler_attach(struct sampler *base, pid_t pid)
{
    struct perf_sampler *sampler = (struct perf_sampler *)base;
    AUTO_FREE char *folder = xasprintf("/proc/%d/task", pid);
    AUTO_STRVEC(names);
    struct threads threads = {0};
    if (!folder_list(folder, &names))
        return error_new("there is no such process");
    for (size_t i = 0; i < names.count; i++)
        ARRAY_PUSH(threads, (pid_t)strtol(names.items[i], NULL, 10));
    /* Each thread needs a descriptor for each CPU. */
    fd_raise_limit();
    struct error *error = open_events(sampler, &threads);
    free(threads.items);
    if (error)
        return error;
    struct process *process = processes_get(&sampler->recorder.processes, (uint32_t)pid);
    process->threads = (unsigned)names.count;
    if (!process_refresh(&sampler->recorder.processes, process, (uint32_t)pid))
        return error_new("cannot read what it has mapped; run ghc-perf as its user, or as root");
    return NULL;
}
