/*
 * A library that is preloaded into ghc-perf. It stands in for a kernel that has a PMU, or a policy
 * against perf_event_open. Environment variables control it:
 *
 * - FAKE_ROOT=DIR: files in DIR/proc and DIR/sys replace the real ones, where their folder exists.
 * - FAKE_ERRNO=N: every perf_event_open fails with the errno N.
 * - FAKE_PMU_ERRNO=N: perf_event_open fails with N for every hardware event.
 * - FAKE_READING=V,E,R: each run adds V to the value of a hardware event, E to its time enabled and
 *   R to its time running. A generic event's config is added to V.
 * - FAKE_READING_T=V,E,R: this is the reading for the events of the PMU of type T.
 * - FAKE_SOFTWARE=V,E,R: this is the reading for software events.
 * - FAKE_SOFTWARE_C=V,E,R: this is the reading for software events that are bound to CPU C.
 * - FAKE_RING_LIMIT=N: mapping more than N bytes of an event fails with EPERM.
 * - FAKE_GROUP_LIMIT=N: a group of more than N events opens, but is never counted.
 * - FAKE_LATE_LIMIT=N: this is the limit for groups that are opened on another process.
 * - FAKE_LOG=FILE: FILE gets a line for each inherited event that is opened.
 */
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

enum { RUNS = 200, DESCRIPTORS = 1024 };

/* For each fake counter's descriptor, the descriptor of its group's leader. */
static int leader_of[DESCRIPTORS];

static const char *redirect(const char *path, char buffer[PATH_MAX])
{
    static const char *const trees[] = {"/proc/sys/kernel", "/sys/bus/event_source",
                                        "/sys/devices/system/cpu", "/proc/loadavg"};
    const char *root = getenv("FAKE_ROOT");
    for (size_t i = 0; root && i < sizeof trees / sizeof trees[0]; i++) {
        snprintf(buffer, PATH_MAX, "%s%s", root, trees[i]);
        if (strncmp(path, trees[i], strlen(trees[i])) == 0 && REAL(access)(buffer, F_OK) == 0) {
            snprintf(buffer, PATH_MAX, "%s%s", root, path);
            return buffer;
        }
    }
    return path;
}

int open(const char *path, int flags, ...)
{
    char buffer[PATH_MAX];
    va_list args;
    va_start(args, flags);
    int mode = va_arg(args, int);
    va_end(args);
    return REAL(open)(redirect(path, buffer), flags, mode);
}

int access(const char *path, int mode)
{
    char buffer[PATH_MAX];
    return REAL(access)(redirect(path, buffer), mode);
}

DIR *opendir(const char *path)
{
    char buffer[PATH_MAX];
    return REAL(opendir)(redirect(path, buffer));
}

static long setting(const char *name, long otherwise)
{
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : otherwise;
}

void *mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
    if (flags == MAP_SHARED && fd >= 0 && (long)size > setting("FAKE_RING_LIMIT", LONG_MAX)) {
        errno = EPERM;
        return MAP_FAILED;
    }
    return (void *)syscall(SYS_mmap, address, size, (long)protection, (long)flags, (long)fd,
                           offset);
}

/* A counter is a file of running totals, and each read takes the next. */
static void fill(int fd, const char *reading, uint64_t extra)
{
    uint64_t step[3];
    char *at = (char *)reading;
    for (int i = 0; i < 3; i++)
        step[i] = strtoull(at + strspn(at, ","), &at, 10);
    for (uint64_t run = 1; run <= RUNS; run++) {
        uint64_t totals[3] = {(step[0] + extra) * run, step[1] * run, step[2] * run};
        if (pwrite(fd, totals, sizeof totals, (off_t)((run - 1) * sizeof totals)) < 0)
            abort();
    }
}

/* If the group has more than LIMIT events, they all read as enabled but never running. */
static void starve_if_crowded(int leader, long limit)
{
    long size = 0;
    for (int fd = 0; fd < DESCRIPTORS; fd++)
        if (leader_of[fd] == leader)
            size++;
    for (int fd = 0; size > limit && fd < DESCRIPTORS; fd++)
        if (leader_of[fd] == leader)
            fill(fd, "0,10,0", 0);
}

static const char *reading_for(const struct perf_event_attr *attr, int cpu)
{
    char name[64];
    snprintf(name, sizeof name, "FAKE_SOFTWARE_%d", cpu);
    if (attr->type == PERF_TYPE_SOFTWARE)
        return getenv(cpu < 0 ? "FAKE_SOFTWARE" : name);
    int generic = attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
    snprintf(name, sizeof name, "FAKE_READING_%u",
             generic ? (unsigned)(attr->config >> 32) : attr->type);
    return getenv(name) ? getenv(name) : getenv("FAKE_READING");
}

static void log_event(const struct perf_event_attr *attr, int group)
{
    FILE *log = getenv("FAKE_LOG") ? fopen(getenv("FAKE_LOG"), "ae") : NULL;
    if (!log)
        return;
    fprintf(log, "%u %llu %llu %d %d %d\n", attr->type, attr->config, attr->config1,
            attr->exclude_user, attr->exclude_kernel, group >= 0);
    fclose(log);
}

static long fake_counter(const struct perf_event_attr *attr, long pid, int cpu, int group)
{
    int fd = memfd_create("counter", MFD_CLOEXEC);
    if (fd < 0 || fd >= DESCRIPTORS)
        return -1;
    for (int other = 0; other < DESCRIPTORS; other++)
        if (leader_of[other] == fd)
            leader_of[other] = 0;
    leader_of[fd] = group >= 0 ? group : fd;
    fill(fd, reading_for(attr, cpu), attr->type == PERF_TYPE_HARDWARE ? attr->config & 0xff : 0);
    long limit = setting("FAKE_GROUP_LIMIT", DESCRIPTORS);
    if (pid)
        limit = setting("FAKE_LATE_LIMIT", limit);
    starve_if_crowded(leader_of[fd], limit);
    if (attr->inherit)
        log_event(attr, group);
    return fd;
}

long syscall(long number, ...)
{
    long a[6];
    va_list args;
    va_start(args, number);
    for (int i = 0; i < 6; i++)
        a[i] = va_arg(args, long);
    va_end(args);
    if (number == SYS_perf_event_open) {
        const struct perf_event_attr *attr = (const void *)a[0];
        errno = (int)setting("FAKE_ERRNO",
                             attr->type == PERF_TYPE_SOFTWARE ? 0 : setting("FAKE_PMU_ERRNO", 0));
        if (errno)
            return -1;
        if (reading_for(attr, (int)a[2]))
            return fake_counter(attr, (int)a[1], (int)a[2], (int)a[3]);
    }
    return REAL(syscall)(number, a[0], a[1], a[2], a[3], a[4], a[5]);
}
