#include "ghc-perf/measure/event_generic.h"

#include <stdint.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/span.h"

#define HARDWARE(name) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##name
#define SOFTWARE(name) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##name

static const struct generic {
    const char *name, *alias;
    unsigned type, config;
} generics[] = {
    {"cycles", "cpu-cycles", HARDWARE(CPU_CYCLES)},
    {"instructions", NULL, HARDWARE(INSTRUCTIONS)},
    {"cache-references", NULL, HARDWARE(CACHE_REFERENCES)},
    {"cache-misses", NULL, HARDWARE(CACHE_MISSES)},
    {"branches", "branch-instructions", HARDWARE(BRANCH_INSTRUCTIONS)},
    {"branch-misses", NULL, HARDWARE(BRANCH_MISSES)},
    {"bus-cycles", NULL, HARDWARE(BUS_CYCLES)},
    {"stalled-cycles-frontend", "idle-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND)},
    {"stalled-cycles-backend", "idle-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND)},
    {"ref-cycles", NULL, HARDWARE(REF_CPU_CYCLES)},
    {"task-clock", NULL, SOFTWARE(TASK_CLOCK)},
    {"cpu-clock", NULL, SOFTWARE(CPU_CLOCK)},
    {"page-faults", "faults", SOFTWARE(PAGE_FAULTS)},
    {"minor-faults", NULL, SOFTWARE(PAGE_FAULTS_MIN)},
    {"major-faults", NULL, SOFTWARE(PAGE_FAULTS_MAJ)},
    {"context-switches", "cs", SOFTWARE(CONTEXT_SWITCHES)},
    {"cpu-migrations", "migrations", SOFTWARE(CPU_MIGRATIONS)},
    {"alignment-faults", NULL, SOFTWARE(ALIGNMENT_FAULTS)},
    {"emulation-faults", NULL, SOFTWARE(EMULATION_FAULTS)},
};

/* In the kernel's order. A cache event's config is the cache, the operation and "miss", a byte
 * each. */
static const char *const caches[] = {"L1-dcache", "L1-icache", "LLC", "dTLB",
                                     "iTLB",      "branch",    "node"};
static const char *const operations[][2] = {
    {"loads", "load-misses"}, {"stores", "store-misses"}, {"prefetches", "prefetch-misses"}};

enum { CACHE_EVENTS = COUNT_OF(caches) * COUNT_OF(operations) * 2 };

static char *cache_event(unsigned index, uint64_t *config)
{
    uint64_t miss = index % 2;
    uint64_t operation = index / 2 % COUNT_OF(operations);
    uint64_t cache = index / 2 / COUNT_OF(operations);
    *config = cache | operation << 8 | miss << 16;
    return xasprintf("%s-%s", caches[cache], operations[operation][miss]);
}

bool event_generic_find(const char *name, struct perf_event_attr *attr)
{
    for (const struct generic *event = generics; event < generics + COUNT_OF(generics); event++) {
        if (equal(name, event->name) || (event->alias && equal(name, event->alias))) {
            *attr = (struct perf_event_attr){.type = event->type, .config = event->config};
            return true;
        }
    }
    for (unsigned i = 0; i < CACHE_EVENTS; i++) {
        uint64_t config;
        AUTO_FREE char *candidate = cache_event(i, &config);
        if (span_is_nocase(span_of(name), candidate)) {
            *attr = (struct perf_event_attr){.type = PERF_TYPE_HW_CACHE, .config = config};
            return true;
        }
    }
    return false;
}

void event_generic_names(struct strvec *names)
{
    uint64_t config;
    for (size_t i = 0; i < COUNT_OF(generics); i++)
        strvec_add(names, generics[i].name);
    for (unsigned i = 0; i < CACHE_EVENTS; i++)
        strvec_adopt(names, cache_event(i, &config));
}
