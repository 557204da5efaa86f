#include "sampling/perf/backlog.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <time.h>

#include "ghc-perf/base/system/file.h"

enum {
    /* Beyond this many bytes, records stay in the rings, and the kernel counts what it loses. */
    LARGEST_BACKLOG = 1 << 28,
    EVENTS_AT_ONCE = 64,
    NS_PER_SECOND = 1000000000,
};

static void keep_record(void *records, struct ring_record record)
{
    strbuf_add(records, (struct span){(const char *)&record, sizeof record});
    strbuf_add(records, record.body);
}

/* The caller holds the lock. */
static void empty_rings(struct backlog *backlog)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    uint64_t now_ns = (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
    rings_drain(backlog->rings, now_ns, keep_record, &backlog->records);
}

static void *keep_emptying_rings(void *data)
{
    enum { RINGS, STOPPING };
    struct backlog *backlog = data;
    struct pollfd fds[] = {
        [RINGS] = {.fd = backlog->ring_events, .events = POLLIN},
        [STOPPING] = {.fd = backlog->stopping, .events = POLLIN},
    };
    while (!fds[STOPPING].revents) {
        poll(fds, COUNT_OF(fds), -1);
        /* The wake-ups tell us nothing, but the descriptor stays readable until they are taken. */
        struct epoll_event ready[EVENTS_AT_ONCE];
        epoll_wait(backlog->ring_events, ready, EVENTS_AT_ONCE, 0);
        pthread_mutex_lock(&backlog->lock);
        if (backlog->records.length < LARGEST_BACKLOG)
            empty_rings(backlog);
        pthread_mutex_unlock(&backlog->lock);
        eventfd_write(backlog->waiting, 1);
    }
    return NULL;
}

struct error *backlog_start(struct backlog *backlog, struct rings *rings, int ring_events)
{
    AUTO_CLOSE int waiting = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    AUTO_CLOSE int stopping = eventfd(0, EFD_CLOEXEC);
    if (waiting < 0 || stopping < 0)
        return error_errno("cannot set up sampling");
    *backlog = (struct backlog){
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .rings = rings,
        .ring_events = ring_events,
        .waiting = waiting,
        .stopping = stopping,
    };
    /* The thread inherits this mask, which leaves every signal to the main thread. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    errno = pthread_create(&backlog->thread, NULL, keep_emptying_rings, backlog);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (errno)
        return error_errno("cannot start a thread to read samples");
    backlog->started = true;
    fd_take(&waiting);
    fd_take(&stopping);
    return NULL;
}

void backlog_stop(struct backlog *backlog)
{
    if (!backlog->started)
        return;
    eventfd_write(backlog->stopping, 1);
    pthread_join(backlog->thread, NULL);
    fd_close(&backlog->waiting);
    fd_close(&backlog->stopping);
    strbuf_deinit(&backlog->records);
    backlog->started = false;
}

void backlog_drain(struct backlog *backlog, void (*take)(void *data, struct ring_record record),
                   void *data)
{
    eventfd_t wake_ups;
    eventfd_read(backlog->waiting, &wake_ups);
    pthread_mutex_lock(&backlog->lock);
    empty_rings(backlog);
    AUTO(strbuf_deinit) struct strbuf records = backlog->records;
    backlog->records = (struct strbuf){0};
    pthread_mutex_unlock(&backlog->lock);

    struct span rest = strbuf_span(&records);
    while (rest.length) {
        struct ring_record record;
        memcpy(&record, rest.data, sizeof record);
        record.body.data = rest.data + sizeof record;
        take(data, record);
        rest = span_skip(rest, sizeof record + record.body.length);
    }
}
