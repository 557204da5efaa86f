/*
 * A watcher follows Haskell processes by watchpoints on their runtime's data, where a sampler would
 * interrupt them at intervals. The tracer finds each runtime, keeps every thread's watchpoints as
 * the watcher wants them, and reports the hits. A watcher lives and ends with the tracer's process.
 */
#pragma once

#include "ghc-perf/base/error.h"
#include "ghc-perf/ghc/stg/memory.h"
#include "ghc-perf/linux/tracee.h"
#include "ghc-perf/linux/watchpoint.h"
#include "ghc-perf/results/results.h"

struct watched_process {
    pid_t pid;
    uint64_t youngest;  /* The address of that generation; see ghc/stg/storage.h. */
    uint64_t base;      /* The BaseReg of one of its capabilities. */
    bool is_from_start; /* It was found before it had run any Haskell code. */
    /* The watcher sets these. A new period alone reaches only the thread that has just stopped. */
    struct watchpoint points[WATCHPOINTS];
    bool resets_periods; /* If the watcher sets this, the periods reach every thread. */
    void *state;         /* It is the watcher's own. */
};

/* One look at a process. */
struct watch_visit {
    struct watched_process *process;
    const struct tracee *tracee; /* At a hit it is the thread that has stopped, and else any. */
    const struct stg_memory *memory;
};

struct watcher;

/* Those after `tick` may be NULL. */
struct watcher_ops {
    /* The process's runtime has been found. Its threads may be running. */
    void (*found)(struct watcher *watcher, const struct watch_visit *visit);
    void (*hit)(struct watcher *watcher, const struct watch_visit *visit,
                struct watchpoint_hit hit);
    /* It is called about WATCHER_TICKS times a second for each process that has been found. */
    void (*tick)(struct watcher *watcher, const struct watch_visit *visit);
    /* A process that had been found has ended, or is watched no longer. */
    void (*lost)(struct watcher *watcher, struct watched_process *process);
    /* A measured run is about to start. */
    void (*begin)(struct watcher *watcher);
    /* We are to leave the process. Until this returns true, we stay, and keep asking. */
    bool (*wind_up)(struct watcher *watcher, const struct watch_visit *visit);
    /* Adds its rows for the benchmark "". Without this, the rows are those of a profile. */
    struct error *(*save)(struct watcher *watcher, struct results *rows,
                          const struct warner *warner);
};

enum { WATCHER_TICKS = 100 };

/* This is the first member of each watcher's own structure. */
struct watcher {
    const struct watcher_ops *ops;
};
