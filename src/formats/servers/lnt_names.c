#include "formats/servers/lnt_names.h"

#include "ghc-perf/base/compiler.h"
#include "ghc-perf/base/span.h"
#include "ghc-perf/results/metric.h"

static const struct {
    const char *name, *metric;
} known[] = {
    {"execution_time", METRIC_WALL},
    {"compile_time", METRIC_WALL},
    {"mem_bytes", PATH_PROCESS "//max_rss_bytes"},
    {"code_size", METRIC_EXECUTABLE_SIZE},
    {"seconds-elapsed", METRIC_WALL},
    {"task-clock", PATH_PERF "//task-clock"},
    {"cycles", PATH_PERF "//cycles"},
    {"instructions", PATH_PERF "//instructions"},
    {"branches", PATH_PERF "//branches"},
    {"branch-misses", PATH_PERF "//branch-misses"},
    {"page-faults", PATH_PERF "//page-faults"},
};

const char *lnt_known_metric(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (equal(name, known[i].name))
            return known[i].metric;
    return "";
}
