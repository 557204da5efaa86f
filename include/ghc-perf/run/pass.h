/*
 * A round of measurement runs the command once for each of its passes. The main pass gives the
 * times. Further passes exist for figures that cannot be had from the same run. Each pass has a
 * launch, a spawner and collectors of its own.
 */
#pragma once

#include "ghc-perf/run/input.h"
#include "ghc-perf/run/job.h"
#include "ghc-perf/run/output.h"
#include "ghc-perf/run/spawner.h"

struct collector_type;

enum pass_kind {
    PASS_MAIN,
    PASS_COUNTERS,  /* It repeats the run, for counters that did not fit in the main pass. */
    PASS_SIMULATED, /* It runs under valgrind. If it fails, only its own figures are lost. */
};

struct pass {
    enum pass_kind kind;
    struct launch launch;
    struct spawner spawner;
    struct report_filter *filter;   /* The program's stderr goes through it, unless it is NULL. */
    struct timings_filter *timings; /* So do both of its streams. */
    struct watch watch;
    struct injection *injection; /* The RTS flags that the spawner injects, or NULL. It is owned. */
    bool has_tracer; /* A collector traces the program, and so must take the injection over. */
    /* Collectors that are set up before that of the RTS figures may add flags for the runtime. */
    struct strvec rts_flags;
    bool welcomes_gc_trace; /* Collections are traced as by --gc-trace, if nothing is in the way. */
    uint32_t inspections;   /* SPAWN_INSPECT, SPAWN_SCHEDSTAT, both or neither. */
    char *failure;          /* What went wrong with a simulated pass in this round, or NULL. */
    ARRAY(struct collector *) collectors;
};

/* Adds a pass that runs the job's command, and has no collectors yet. The job owns it. */
MUST_USE struct error *pass_create(struct job *job, enum pass_kind kind, struct pass **pass);
void pass_destroy(struct pass *pass);
/* Adds a collector to the pass, which owns it. Returns the collector's own structure. */
void *pass_add_collector(struct pass *pass, const struct collector_type *type, struct job *job);
/*
 * Starts the spawner with the CPUs and the ASLR that the plan asks for, and attaches the
 * collectors.
 */
MUST_USE struct error *pass_start(struct job *job, struct pass *pass);

struct pass_request {
    struct input *input;
    struct output_setup output;
    unsigned most_runs;
    double timeout;      /* In seconds for each run, or 0 for none. */
    bool kill_leftovers; /* End the processes that a run leaves behind. */
};

struct pass_result {
    size_t runs;                      /* It is at least 1. Only the last run can have gone wrong. */
    const struct spawn_outcome *last; /* It is valid until the pass runs again. */
    size_t stdout_mismatch, stderr_mismatch; /* See expectation_mismatch. */
    bool killed_leftovers;
};

/* Makes a burst: one or more runs for one request. spawner_outcome gives the outcome of each. */
MUST_USE struct error *pass_run(struct pass *pass, struct pass_request request,
                                struct pass_result *result);
