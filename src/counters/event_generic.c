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

/* The kernel numbers the caches and the operations in the order of these two tables. */
static const struct cache {
    const char *name, *description;
} caches[] = {
    {"L1-dcache", "the first-level data cache"},
    {"L1-icache", "the first-level instruction cache"},
    {"LLC", "the last-level cache"},
    {"dTLB", "the data TLB"},
    {"iTLB", "the instruction TLB"},
    {"branch", "the branch predictor"},
    {"node", "the local memory node"},
};

static const struct operation {
    const char *accesses, *misses;
} operations[] = {
    {"loads", "load-misses"},
    {"stores", "store-misses"},
    {"prefetches", "prefetch-misses"},
};

/* There is a cache event for each cache, operation and result. */
enum {
    RESULTS = PERF_COUNT_HW_CACHE_RESULT_MAX,
    CACHE_EVENTS = COUNT_OF(caches) * COUNT_OF(operations) * RESULTS,
};

struct cache_event {
    const struct cache *cache;
    const struct operation *operation;
    bool counts_misses;
    uint64_t config;
};

/* INDEX is less than CACHE_EVENTS. */
static struct cache_event cache_event_at(size_t index)
{
    uint64_t result = index % RESULTS;
    uint64_t operation = index / RESULTS % COUNT_OF(operations);
    uint64_t cache = index / RESULTS / COUNT_OF(operations);
    return (struct cache_event){
        .cache = &caches[cache],
        .operation = &operations[operation],
        .counts_misses = result == PERF_COUNT_HW_CACHE_RESULT_MISS,
        .config = cache | operation << CACHE_OPERATION_SHIFT | result << CACHE_RESULT_SHIFT,
    };
}

static char *cache_event_name(struct cache_event event)
{
    return xasprintf("%s-%s", event.cache->name,
                     event.counts_misses ? event.operation->misses : event.operation->accesses);
}

static char *describe_cache_event(struct cache_event event)
{
    return xasprintf("%s %s %s", event.operation->accesses,
                     event.counts_misses ? "that missed" : "through", event.cache->description);
}

static char *describe_generic(const struct generic *event)
{
    if (!event->alias)
        return xstrdup(event->description);
    return xasprintf("%s; also %s", event->description, event->alias);
}

bool event_generic_find(const char *name, struct perf_event_attr *attr)
{
    for (size_t i = 0; i < COUNT_OF(generics); i++) {
        const struct generic *event = &generics[i];
        if (equal(name, event->name) || equal_or_null(name, event->alias)) {
            *attr = (struct perf_event_attr){.type = event->type, .config = event->config};
            return true;
        }
    }
    for (size_t i = 0; i < CACHE_EVENTS; i++) {
        struct cache_event event = cache_event_at(i);
        AUTO_FREE char *candidate = cache_event_name(event);
        if (span_is_nocase(span_of(name), candidate)) {
            *attr = (struct perf_event_attr){.type = PERF_TYPE_HW_CACHE, .config = event.config};
            return true;
        }
    }
    return false;
}

/* The catalogue takes NAME and DESCRIPTION over. */
static void add_entry(struct event_catalogue *catalogue, char *name, char *description)
{
    ARRAY_PUSH(*catalogue, (struct event_entry){name, description, "generic"});
}

void event_generic_list(struct event_catalogue *catalogue)
{
    for (size_t i = 0; i < COUNT_OF(generics); i++)
        add_entry(catalogue, xstrdup(generics[i].name), describe_generic(&generics[i]));
    for (size_t i = 0; i < CACHE_EVENTS; i++) {
        struct cache_event event = cache_event_at(i);
        add_entry(catalogue, cache_event_name(event), describe_cache_event(event));
    }
}
