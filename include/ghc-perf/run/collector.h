/*
 * Collectors turn runs into samples. A round of measurement is one or more passes, each a run of
 * the program; the main pass gives the times. To add a collector, write its collector_setup and
 * list it in runner.c.
 */
#pragma once

#include "ghc-perf/ghc/binary/target.h"
#include "ghc-perf/ghc/rts/report_filter.h"
#include "ghc-perf/results/results.h"
#include "ghc-perf/run/output.h"
#include "ghc-perf/run/plan.h"
#include "ghc-perf/run/spawner.h"

/* One command being measured: what collectors may read, and where they record. */
struct job {
    const struct plan *plan;
    const char *name;
    struct strvec words; /* the command, before any collector changed it */
    struct target target;
    const struct warner *warner;
    struct results *results;
    struct interner notes; /* those already made */
    struct error *unmet;   /* set when figures that the user insisted on did not come */
    bool warming_up;
    const void *extra_data; /* for runner_setup.extra */
    ARRAY(struct pass *) passes;
};

struct collector;

/* Any of these may be NULL. */
struct collector_ops {
    /* The pass's spawner has started. */
    struct error *(*attach)(struct collector *collector);
    /* Before each request to the spawner, which may be for many runs. */
    struct error *(*between_runs)(struct collector *collector);
    /* With this or the next, every run is a request of its own. */
    struct error *(*before_run)(struct collector *collector);
    /* The program has just ended, perhaps badly. What it left behind may still be running. */
    void (*after_run)(struct collector *collector, const struct spawn_outcome *outcome);
    /* The round was good: record this pass's samples. */
    void (*record)(struct collector *collector, const struct spawn_outcome *outcome);
    /* The batch is over, however it went. */
    void (*finish)(struct collector *collector);
    void (*destroy)(struct collector *collector);
};

/* The first member of each collector's own structure. */
struct collector {
    const struct collector_ops *ops;
    struct job *job;
    struct pass *pass;
};

enum pass_kind {
    PASS_MAIN,
    PASS_COUNTERS,  /* the same run again, for counters that did not fit */
    PASS_SIMULATED, /* under valgrind: far slower, and its failure costs only its own figures */
};

struct pass {
    enum pass_kind kind;
    struct launch launch;
    struct spawner spawner;
    struct report_filter *filter; /* for stderr, or NULL */
    struct watch watch;
    bool inspect;  /* see SPAWN_INSPECT */
    char *failure; /* what went wrong with a simulated pass in this round, or NULL */
    ARRAY(struct collector *) collectors;
};

/* Joins PASS if the collector has something to do in it. It may change the pass's launch. */
typedef struct error *collector_setup(struct job *job, struct pass *pass);

collector_setup process_collector;
collector_setup rts_collector;
collector_setup counter_collector;
collector_setup user_collector;
collector_setup cachegrind_collector;

/* Allocates SIZE zeroed bytes that start with a struct collector, and adds them to the pass. */
void *collector_create(struct job *job, struct pass *pass, const struct collector_ops *ops,
                       size_t size);

void job_record(struct job *job, const char *path, const char *name, struct number value);
/* Adds a context row to the batch unless it has it already, and tells whether it was new. */
bool job_note(struct job *job, enum context_key key, const char *format, ...) PRINTF_LIKE(3, 4);
/* Keeps the first such error, which becomes the command's once the results are saved. */
void job_set_unmet(struct job *job, struct error *error);
