#include "ghc-perf/measure/pmu.h"

#include <glob.h>

#include "ghc-perf/base/file.h"

#define DEVICES "/sys/bus/event_source/devices"

bool pmu_has_core(void)
{
    glob_t found;
    bool listed = glob(DEVICES "/*/cpus", 0, NULL, &found) == 0;
    globfree(&found);
    return listed || path_exists(DEVICES "/cpu");
}
