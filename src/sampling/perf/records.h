/* What the records in a ring mean. */
#pragma once

#include "sampling/perf/ring.h"
#include "sampling/recorder.h"

#define RECORD_SAMPLE_TYPE                                                                         \
    (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD | PERF_SAMPLE_REGS_USER |             \
     PERF_SAMPLE_STACK_USER)

struct record_reader {
    struct recorder *recorder;
    double scale; /* from a period to a weight */
    /* Since the reader's owner last cleared them: */
    uint64_t periods, lost, ended_threads;
    bool throttled;
};

/* For rings_drain; DATA is a struct record_reader. A record that is cut short is passed over. */
void record_read(void *data, struct ring_record record);
