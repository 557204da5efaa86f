/*
 * Shares one traced thread's CPU time out among its samples.
 *
 * The kernel says exactly how much CPU time a thread has used, but samples come at uneven
 * intervals. So each sample gets a span: the number of seconds that it stands for. Samples are held
 * back for a while. A flush then divides the CPU time that was used meanwhile among
 * them, in proportion to their spans, and passes them to the recorder.
 */
#pragma once

#include "sampling/recorder.h"

/* A cpu_seconds argument below is always the thread's total CPU time at that moment. */
struct held_samples {
    double flushed_cpu;          /* the thread's CPU time at the latest flush */
    double sampled_cpu;          /* its CPU time at the latest sample */
    struct stack_sample *latest; /* NULL before the first sample */
    double latest_span;          /* 0 once the latest sample has joined the earlier ones */
    struct tally earlier;        /* the spans of the other samples that are held back, packed */
    size_t earlier_count;        /* the number of those samples, some of which may be equal */
    double earlier_span;         /* the sum of their spans */
};

void held_samples_init(struct held_samples *held, double cpu_seconds);
void held_samples_deinit(struct held_samples *held);

/*
 * Adds a sample, and returns it for the caller to fill in. ELAPSED is the wall time since the
 * thread was last looked at, and PERIOD is the mean time between samples.
 */
struct stack_sample *held_samples_add(struct held_samples *held, double cpu_seconds, double elapsed,
                                      double period);
/* Puts the latest sample with the earlier ones. Doing that before a stop keeps the stop short. */
void held_samples_close_latest(struct held_samples *held);
/* Adds the CPU time since the latest sample to that sample's span. */
void held_samples_extend_latest(struct held_samples *held, double cpu_seconds);
/* Makes the next sample's span count only the CPU time that the thread uses from now on. */
void held_samples_restart_span(struct held_samples *held, double cpu_seconds);

/* Whether enough samples are held back to be flushed. */
bool held_samples_are_due(const struct held_samples *held, double period);
/* Records the samples, or drops them if RECORDER is paused. Returns the seconds recorded. */
double held_samples_flush(struct held_samples *held, double cpu_seconds, struct recorder *recorder);
