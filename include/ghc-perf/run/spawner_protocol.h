/*
 * What ghc-perf and its spawner say to each other: one request, then one reply, on a socket.
 *
 * The spawner is a tiny program with no C library that starts the measured program for us. The
 * kernel charges a new program with the peak RSS of the memory that it was started from, so that
 * memory must be smaller than any real program's. Counters are opened on the spawner once, and
 * each run inherits them.
 *
 * Its arguments are SOCKET PATH ARGV..., and its environment is the program's.
 */
#pragma once

#include <stdint.h>

#include "ghc-perf/linux/counter_reading.h"

enum { SPAWN_MOST_COUNTERS = 250, SPAWN_REPLY_SIZE = 16384 };

enum spawn_kind {
    SPAWN_RUN,      /* run the program; the descriptors sent replace those in `streams` */
    SPAWN_SWEEP,    /* end what the last run left behind; the reply is one outcome */
    SPAWN_COUNTERS, /* from now on read the descriptors sent after each run; no reply */
};

enum spawn_flags {
    SPAWN_INSPECT = 1 << 0, /* fill own_cpu_ns and bytes_written */
    SPAWN_IGNORE_CHILDREN = 1 << 1,
    SPAWN_IGNORE_HANGUP = 1 << 2,
};

struct spawn_request {
    uint32_t kind;
    uint32_t flags;
    uint32_t runs;    /* at most; the reply comes sooner after a mishap, or a tenth of a second */
    uint32_t streams; /* bit N: a descriptor was sent to become N */
    uint64_t blocked_signals;
    int64_t timeout_ns; /* or 0 */
};

enum outcome_flags {
    OUTCOME_TIMED_OUT = 1 << 0,
    OUTCOME_ORPHANS = 1 << 1,   /* it had descendants that it did not wait for */
    OUTCOME_LEFTOVERS = 1 << 2, /* some still run; after a sweep: some had to be killed */
    OUTCOME_SUSPENDED = 1 << 3,
};

/* A reply holds one of these for each run. */
struct spawn_outcome {
    int32_t status;      /* as from wait */
    int32_t start_errno; /* if the program could not be started */
    int32_t stop_signal; /* if a signal asked us to stop, and the run was cut short */
    uint32_t flags;
    int64_t wall_ns, user_us, system_us, max_rss_kb;
    int64_t minor_faults, major_faults, voluntary_switches, involuntary_switches;
    int64_t own_cpu_ns, bytes_written; /* without its children; negative if unknown */
    /* The change in each counter over the run. It is all zero if it could not be read. */
    struct counter_reading counters[];
};
