/* The table of collectors. */
#include "ghc-perf/run/collector.h"

#include "ghc-perf/base/registry.h"

/* Their figures appear in the results in this order. */
// clang-format off
#define COLLECTORS(ROW)        \
    ROW(process_collector)     \
    ROW(gc_trace_collector)    \
    ROW(ghc_timings_collector) \
    ROW(rts_collector)         \
    ROW(harness_collector)     \
    ROW(counter_collector)     \
    ROW(user_collector)        \
    ROW(cachegrind_collector)
// clang-format on
REGISTRY(struct collector_type, collectors, COLLECTORS);

struct error *collectors_set_up(struct job *job, struct pass *pass)
{
    for (size_t i = 0; collectors[i]; i++)
        TRY(collectors[i]->setup(collectors[i], job, pass));
    return NULL;
}
