#include "sampling/ptrace/wall_time.h"

#include <math.h>

#include "ghc-perf/base/system/clock.h"

/* Ticks are this many times as far apart as a listing takes, since it holds the program up. */
enum { PERIOD_PER_COST = 20 };
/* The period follows the listings of about this many ticks. */
enum { AVERAGED_TICKS = 8 };

/* Lets the process's threads, as they were last seen, stand for SECONDS. */
static void record_process(struct wall *wall, struct wall_process *process, double seconds)
{
    if (process->is_listed && process->threads.count)
        recorder_note(wall->recorder, QUALITY_SAMPLES, 1);
    process->is_listed = false;
    if (wall->recorder->paused)
        return;
    for (size_t i = 0; i < process->threads.count; i++) {
        const struct strbuf *sample = &process->threads.items[i].sample;
        if (sample->length) {
            recorder_defer(wall->recorder, strbuf_span(sample), seconds);
            wall->tick_weight += seconds;
        }
    }
}

void wall_record_rest(struct wall *wall, struct wall_process *process)
{
    double gap = clock_seconds() - process->ticked_at;
    record_process(wall, process, process->earlier_gap / 2 + gap);
    process->ticked_at += gap;
    process->earlier_gap = 0;
}

static void note_tick_weight(struct wall *wall)
{
    if (wall->tick_weight > 0)
        recorder_note(wall->recorder, QUALITY_SQUARED_WEIGHTS,
                      wall->tick_weight * wall->tick_weight);
    wall->tick_weight = 0;
}

void wall_advance(struct wall *wall, double due)
{
    for (size_t i = 0; i < wall->processes.count; i++) {
        struct wall_process *process = &wall->processes.items[i];
        double now = clock_seconds();
        double gap = fmax(due - process->ticked_at, 0);
        double lateness = now - process->ticked_at - gap;
        record_process(wall, process, (process->earlier_gap + gap) / 2 + lateness);
        process->ticked_at = now;
        process->earlier_gap = gap;
        process->usual_cost += (process->tick_cost - process->usual_cost) / AVERAGED_TICKS;
        process->tick_cost = 0;
    }
    note_tick_weight(wall);
}

void wall_flush(struct wall *wall)
{
    for (size_t i = 0; i < wall->processes.count; i++)
        wall_record_rest(wall, &wall->processes.items[i]);
    note_tick_weight(wall);
}

double wall_least_period(const struct wall *wall)
{
    double cost = 0;
    for (size_t i = 0; i < wall->processes.count; i++)
        cost += wall->processes.items[i].usual_cost;
    return cost * PERIOD_PER_COST;
}
