/* The spawner's loop of requests. spawner_protocol.h says what it is for. */
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <time.h>

#include "run/spawner/children.h"
#include "run/spawner/run.h"
#include "run/spawner/system.h"

/* A burst ends after this long, so that ghc-perf can show progress. */
#define LONGEST_BURST (100 * MILLISECOND)
/* What a run left behind, such as the end of a pipeline, gets this long to finish by itself. */
#define LEFTOVER_GRACE (200 * MILLISECOND)

struct descriptors {
    int items[SPAWN_MOST_COUNTERS];
    unsigned count;
};

static struct descriptors counters;
static struct counter_reading totals[SPAWN_MOST_COUNTERS]; /* As they were last read. */
static struct injection injection;
static _Alignas(struct spawn_outcome) char reply[SPAWN_REPLY_SIZE];

static void close_all(const struct descriptors *fds)
{
    for (unsigned i = 0; i < fds->count; i++)
        SYSTEM(close, fds->items[i]);
}

/* Returns false if ghc-perf has closed the socket, or if the descriptors did not all arrive. */
static bool receive(long socket, struct spawn_request *request, struct descriptors *fds)
{
    union {
        struct cmsghdr header;
        int words[CMSG_SPACE(sizeof fds->items) / sizeof(int)];
    } control = {.words = {0}};
    struct iovec part = {.iov_base = request, .iov_len = sizeof *request};
    struct msghdr message = {.msg_iov = &part,
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control};
    if (SYSTEM(recvmsg, socket, &message, MSG_CMSG_CLOEXEC) != sizeof *request ||
        (message.msg_flags & MSG_CTRUNC))
        return false;
    size_t size = control.header.cmsg_len ? control.header.cmsg_len - CMSG_LEN(0) : 0;
    for (fds->count = 0; fds->count < size / sizeof(int); fds->count++)
        fds->items[fds->count] = control.words[CMSG_LEN(0) / sizeof(int) + fds->count];
    return true;
}

static void read_counters(struct counter_reading *changes)
{
    for (unsigned i = 0; i < counters.count; i++) {
        struct counter_reading now = totals[i];
        SYSTEM(read, counters.items[i], &now, sizeof now);
        changes[i].value = now.value - totals[i].value;
        changes[i].enabled_ns = now.enabled_ns - totals[i].enabled_ns;
        changes[i].running_ns = now.running_ns - totals[i].running_ns;
        totals[i] = now;
    }
}

static size_t outcome_size(void)
{
    return sizeof(struct spawn_outcome) + counters.count * sizeof(struct counter_reading);
}

/* Whether ghc-perf may want to act before the next run. */
static bool is_notable(const struct spawn_outcome *outcome)
{
    for (unsigned i = 0; i < counters.count; i++)
        if (!outcome->counters[i].running_ns)
            return true;
    return outcome->status || outcome->start_errno || outcome->stop_signal || outcome->flags;
}

/* This function and the next fill the reply, and return its size. */
static size_t run_burst(struct program *program, const struct descriptors *fds)
{
    unsigned next = 0;
    for (unsigned fd = 0; fd < STANDARD_STREAMS; fd++) {
        bool was_sent = (program->request.streams & (1U << fd)) && next < fds->count;
        program->streams[fd] = was_sent ? fds->items[next++] : -1;
    }
    int64_t spent = 0;
    size_t used = 0;
    for (uint32_t run = 0; run < program->request.runs; run++) {
        if (spent >= LONGEST_BURST || used + outcome_size() > sizeof reply)
            break;
        struct spawn_outcome *outcome = (void *)(reply + used);
        run_program(program, outcome);
        read_counters(outcome->counters);
        used += outcome_size();
        spent += outcome->wall_ns;
        if (is_notable(outcome))
            break;
    }
    close_all(fds);
    return used;
}

static size_t sweep(void)
{
    struct spawn_outcome *outcome = (void *)reply;
    *outcome = (struct spawn_outcome){0};
    if (children_outlast(clock_ns(CLOCK_MONOTONIC) + LEFTOVER_GRACE))
        outcome->flags = OUTCOME_LEFTOVERS;
    children_kill();
    /* Reading the counters now keeps the work of those processes out of the next run. */
    read_counters(outcome->counters);
    return outcome_size();
}

static void replace_counters(const struct descriptors *fds)
{
    close_all(&counters);
    counters = *fds;
    for (unsigned i = 0; i < counters.count; i++)
        totals[i] = (struct counter_reading){0};
}

static void set_up_process(long socket)
{
    uint64_t all = UINT64_MAX;
    SYSTEM(rt_sigprocmask, SIG_SETMASK, &all, 0, sizeof all);
    SYSTEM(prctl, PR_SET_CHILD_SUBREAPER, 1);
    SYSTEM(prctl, PR_SET_PDEATHSIG, SIGTERM);
    /* Under Yama, this lets ghc-perf trace us for a profile. */
    SYSTEM(prctl, PR_SET_PTRACER, SYSTEM(getppid, 0));
    SYSTEM(prctl, PR_SET_NAME, "ghc-perf-spawn");
    SYSTEM(fcntl, socket, F_SETFD, FD_CLOEXEC);
    /* Fill any closed standard descriptor, so that none that we receive lands there. */
    long fd;
    do
        fd = SYSTEM(fcntl, socket, F_DUPFD_CLOEXEC, 0);
    while (fd >= 0 && fd < STANDARD_STREAMS);
    SYSTEM(close, fd);
}

void spawner_main(long *stack)
{
    long argc = stack[0];
    char **argv = (char **)(stack + 1);
    struct program program = {
        .path = argv[2], .arguments = argv + 3, .environment = argv + argc + 1};
    long socket = parse_digits(argv[1]);
    set_up_process(socket);
    SYSTEM(write, socket, reply, 1); /* One byte says that we are ready. */
    struct descriptors fds;
    while (receive(socket, &program.request, &fds)) {
        if (program.request.kind == SPAWN_COUNTERS) {
            replace_counters(&fds);
            continue;
        }
        if (program.request.kind == SPAWN_INJECTION) {
            SYSTEM(read, socket, &injection, sizeof injection);
            program.injection = &injection;
            continue;
        }
        size_t size = program.request.kind == SPAWN_RUN ? run_burst(&program, &fds) : sweep();
        SYSTEM(write, socket, reply, size);
    }
    children_kill();
    SYSTEM(exit_group, 0);
}
