/* Decodes the records of a ring, and passes samples and changes to processes on to a recorder. */
#pragma once

#include "sampling/perf/ring.h"
#include "sampling/recorder.h"

/* The fields that record_read expects in a sample. */
#define RECORD_SAMPLE_TYPE                                                                         \
    (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD | PERF_SAMPLE_REGS_USER |             \
     PERF_SAMPLE_STACK_USER)

struct record_reader {
    struct recorder *recorder;
    double scale; /* It turns the period of a sample into its weight. */
    /* These are sums since the reader's owner last cleared them. */
    uint64_t periods, lost, ended_threads;
    bool throttled; /* The kernel has held sampling back. */
};

/* A callback for rings_drain, whose DATA is the reader. A record that is cut short is ignored. */
void record_read(void *data, struct ring_record record);
