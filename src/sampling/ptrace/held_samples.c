#include "sampling/ptrace/held_samples.h"

#include <math.h>

enum { PERIODS_BEFORE_FLUSH = 100 };

/* The tracer waits for at most this many periods between two samples. */
#define LONGEST_INTERVAL 1.5
/* A thread that had at least one part in this many of a CPU counts as having run all the time. */
#define MOST_SLOWDOWN 3

void held_samples_init(struct held_samples *held, double cpu_seconds)
{
    *held = (struct held_samples){.flushed_cpu = cpu_seconds, .sampled_cpu = cpu_seconds};
}

void held_samples_deinit(struct held_samples *held)
{
    free(held->latest);
    tally_deinit(&held->earlier);
}

void held_samples_close_latest(struct held_samples *held)
{
    if (held->latest_span <= 0)
        return;
    AUTO_STRBUF(packed);
    stack_sample_pack(&packed, held->latest);
    tally_add(&held->earlier, strbuf_span(&packed), held->latest_span);
    held->earlier_count++;
    held->earlier_span += held->latest_span;
    held->latest_span = 0;
}

struct stack_sample *held_samples_add(struct held_samples *held, double cpu_seconds, double elapsed,
                                      double period)
{
    held_samples_close_latest(held);
    if (!held->latest)
        held->latest = xcalloc(1, sizeof *held->latest);
    /*
     * A sample stands for the elapsed time. But on a crowded CPU the thread may hardly have run
     * since the previous sample, which this one then only repeats. So its CPU time limits the span.
     */
    double ran = cpu_seconds - held->sampled_cpu;
    double allowance = fmin(MOST_SLOWDOWN * ran, LONGEST_INTERVAL * period);
    held->latest_span = fmin(elapsed, fmax(ran, allowance));
    held->sampled_cpu = cpu_seconds;
    return held->latest;
}

void held_samples_extend_latest(struct held_samples *held, double cpu_seconds)
{
    if (held->latest_span > 0)
        held->latest_span += cpu_seconds - held->sampled_cpu;
    held->sampled_cpu = cpu_seconds;
}

void held_samples_restart_span(struct held_samples *held, double cpu_seconds)
{
    held->sampled_cpu = cpu_seconds;
}

bool held_samples_are_due(const struct held_samples *held, double period)
{
    return held->earlier_span >= PERIODS_BEFORE_FLUSH * period;
}

static double record_samples(const struct held_samples *held, double used,
                             struct recorder *recorder)
{
    double recorded = 0;
    recorder_note(recorder, QUALITY_SAMPLES, (double)held->earlier_count);
    for (uint32_t i = 0; i < held->earlier.weights.count; i++) {
        double weight = used * held->earlier.weights.items[i] / held->earlier_span;
        recorder_defer(recorder, interner_span(&held->earlier.names, i), weight);
        recorded += weight;
    }
    return recorded;
}

double held_samples_flush(struct held_samples *held, double cpu_seconds, struct recorder *recorder)
{
    double used = cpu_seconds - held->flushed_cpu;
    double recorded = 0;
    held_samples_close_latest(held);
    if (used > 0 && !recorder->paused)
        recorded = record_samples(held, used, recorder);
    tally_deinit(&held->earlier);
    held->earlier_count = 0;
    held->earlier_span = 0;
    held->flushed_cpu = cpu_seconds;
    return recorded;
}
