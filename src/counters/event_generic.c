#include "counters/event_generic.h"

#include <stdint.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/span.h"

#define HARDWARE(name) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##name
#define SOFTWARE(name) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##name

static const struct generic {
    const char *name, *alias;
    unsigned type, config;
    const char *description;
} generics[] = {
    {"cycles", "cpu-cycles", HARDWARE(CPU_CYCLES), "CPU cycles"},
    {"instructions", NULL, HARDWARE(INSTRUCTIONS), "instructions retired"},
    {"cache-references", NULL, HARDWARE(CACHE_REFERENCES),
     "cache accesses, usually of the last level"},
    {"cache-misses", NULL, HARDWARE(CACHE_MISSES), "cache misses, usually of the last level"},
    {"branches", "branch-instructions", HARDWARE(BRANCH_INSTRUCTIONS), "branches retired"},
    {"branch-misses", NULL, HARDWARE(BRANCH_MISSES), "branches mispredicted"},
    {"bus-cycles", NULL, HARDWARE(BUS_CYCLES), "bus cycles"},
    {"stalled-cycles-frontend", "idle-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND),
     "cycles spent waiting for instructions"},
    {"stalled-cycles-backend", "idle-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND),
     "cycles spent waiting for data or a unit"},
    {"ref-cycles", NULL, HARDWARE(REF_CPU_CYCLES), "cycles at a fixed reference speed"},
    {"task-clock", NULL, SOFTWARE(TASK_CLOCK), "CPU time, in milliseconds"},
    {"cpu-clock", NULL, SOFTWARE(CPU_CLOCK), "CPU time by each CPU's timer, in milliseconds"},
    {"page-faults", "faults", SOFTWARE(PAGE_FAULTS), "page faults"},
    {"minor-faults", NULL, SOFTWARE(PAGE_FAULTS_MIN), "page faults that needed no I/O"},
    {"major-faults", NULL, SOFTWARE(PAGE_FAULTS_MAJ), "page faults that needed I/O"},
    {"context-switches", "cs", SOFTWARE(CONTEXT_SWITCHES), "context switches"},
    {"cpu-migrations", "migrations", SOFTWARE(CPU_MIGRATIONS), "moves to another CPU"},
    {"alignment-faults", NULL, SOFTWARE(ALIGNMENT_FAULTS),
     "unaligned accesses that the kernel mended"},
    {"emulation-faults", NULL, SOFTWARE(EMULATION_FAULTS), "instructions that the kernel emulated"},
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

void event_generic_list(struct event_catalogue *catalogue)
{
    static const char *const cache_names[COUNT_OF(caches)] = {
        "the first-level data cache", "the first-level instruction cache",
        "the last-level cache",       "the data TLB",
        "the instruction TLB",        "the branch predictor",
        "the local memory node"};
    for (size_t i = 0; i < COUNT_OF(generics); i++)
        ARRAY_PUSH(*catalogue,
                   (struct event_entry){xstrdup(generics[i].name),
                                        xasprintf("%s%s%s", generics[i].description,
                                                  generics[i].alias ? "; also " : "",
                                                  generics[i].alias ? generics[i].alias : ""),
                                        "generic"});
    for (unsigned i = 0; i < CACHE_EVENTS; i++) {
        uint64_t config;
        char *name = cache_event(i, &config);
        char *description =
            xasprintf("%s %s %s", operations[config >> 8 & 0xff][0],
                      config >> 16 ? "that missed" : "through", cache_names[config & 0xff]);
        ARRAY_PUSH(*catalogue, (struct event_entry){name, description, "generic"});
    }
}
