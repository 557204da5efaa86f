#include "analysis/explain/headline.h"

#include <math.h>

#include "ghc-perf/base/strbuf.h"
#include "ghc-perf/results/units.h"

/* A smaller ratio is given as a percentage. */
#define LEAST_RATIO 1.5

static double time_of(const struct evidence *side, enum clock clock)
{
    return clock == CLOCK_OF_WALL ? side->figures.wall : side->figures.cpu;
}

static char *headline_of_one(const struct evidence *side)
{
    AUTO_FREE char *wall = human_value(side->figures.wall, UNIT_SECONDS);
    AUTO_FREE char *cpu = human_value(side->figures.cpu, UNIT_SECONDS);
    AUTO_FREE char *live = human_value(evidence_live_bytes(side), UNIT_BYTES);
    if (side->untimed)
        return xasprintf("%s has %s of samples.", side->name, cpu);
    if (!isnan(side->figures.wall))
        return xasprintf("%s takes %s.", side->name, wall);
    if (!isnan(side->figures.cpu))
        return xasprintf("%s takes %s of CPU time.", side->name, cpu);
    if (side->heap_batch)
        return xasprintf("%s keeps up to %s alive.", side->name, live);
    return xasprintf("%s has no total time, so its findings have no shares.", side->name);
}

/* Adds "NAME VERB 3 s, and OTHER 1 s." */
static void add_pair(struct strbuf *text, const struct evidence *worse,
                     const struct evidence *other, const char *verb, const double figures[2],
                     enum unit unit)
{
    AUTO_FREE char *more = human_value(figures[0], unit);
    AUTO_FREE char *less = human_value(figures[1], unit);
    strbuf_printf(text, "%s%s %s %s, and %s %s.", text->length ? " " : "", worse->name, verb, more,
                  other->name, less);
}

static bool was_delayed(const struct evidence *side)
{
    return machine_was_busy(side) && side->wall_parts[WALL_QUEUED] > 0;
}

static void add_times(struct strbuf *text, const struct explanation *explanation)
{
    const struct evidence *slow = explanation->slow;
    const struct evidence *fast = explanation->fast;
    bool of_cpu = explanation->clock == CLOCK_OF_CPU;
    bool differs = explanation->concerns & CONCERN_TIME;
    double more = time_of(slow, explanation->clock);
    double less = time_of(fast, explanation->clock);
    /* The comparison leaves out the time in the queue for a CPU, so its figures must too. */
    bool was_queued = !of_cpu && (was_delayed(slow) || was_delayed(fast));
    if (was_queued) {
        more -= slow->wall_parts[WALL_QUEUED];
        less -= fast->wall_parts[WALL_QUEUED];
    }
    AUTO_FREE char *long_time = human_value(more, UNIT_SECONDS);
    AUTO_FREE char *short_time = human_value(less, UNIT_SECONDS);
    const char *proviso = was_queued ? ", without the time that they were queued for a CPU" : "";
    if (!differs) {
        strbuf_printf(
            text, "No difference in %stime that can be trusted: %s takes %s, and %s takes %s%s.",
            of_cpu ? "CPU " : "", slow->name, long_time, fast->name, short_time, proviso);
        return;
    }
    AUTO_FREE char *amount = more < LEAST_RATIO * less
                                 ? xasprintf("%.1f%%", 100 * (more / less - 1))
                                 : human_ratio(more, less);
    if (of_cpu)
        strbuf_printf(text, "%s takes %s more CPU time than %s", slow->name, amount, fast->name);
    else
        strbuf_printf(text, "%s is %s slower than %s", slow->name, amount, fast->name);
    strbuf_printf(text, ": %s against %s%s.", long_time, short_time, proviso);
}

static void add_memory(struct strbuf *text, const struct explanation *explanation,
                       const struct evidence *larger)
{
    const struct evidence *smaller =
        larger == explanation->slow ? explanation->fast : explanation->slow;
    const double memory[] = {larger->figures.memory, smaller->figures.memory};
    const double live[] = {evidence_live_bytes(larger), evidence_live_bytes(smaller)};
    if (memory[0] > LEAST_RATIO * memory[1] ||
        (memory[0] > memory[1] && !(live[0] / live[1] > memory[0] / memory[1])))
        add_pair(text, larger, smaller, "needs", memory, UNIT_BYTES);
    else
        add_pair(text, larger, smaller, "keeps alive up to", live, UNIT_BYTES);
}

char *explanation_headline(const struct explanation *explanation)
{
    const struct evidence *slow = explanation->slow;
    const struct evidence *fast = explanation->fast;
    if (!fast)
        return headline_of_one(slow);
    struct strbuf text = {0};
    bool has_times = !isnan(time_of(slow, explanation->clock) + time_of(fast, explanation->clock));
    if (has_times)
        add_times(&text, explanation);
    else if (!slow->heap_batch)
        strbuf_puts(&text, "A side has no total time, so the findings have no shares.");
    if (explanation->concerns & CONCERN_PHASES && !(explanation->concerns & CONCERN_TIME))
        strbuf_printf(&text, " The phases of the compiler cost more in %s.", slow->name);
    else if (explanation->concerns & CONCERN_COUNTS && !slow->heap_batch)
        strbuf_printf(&text, " They take %s for the worse side.", slow->name);
    if (explanation->larger || (!has_times && slow->heap_batch))
        add_memory(&text, explanation, explanation->larger ? explanation->larger : slow);
    if ((explanation->concerns & (CONCERN_PAUSES | CONCERN_TIME)) == CONCERN_PAUSES)
        add_pair(&text, slow, fast, "pauses for up to",
                 (const double[]){slow->figures.longest_pause, fast->figures.longest_pause},
                 UNIT_SECONDS);
    return strbuf_take(&text);
}
