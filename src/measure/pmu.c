#include "ghc-perf/measure/pmu.h"

#include <dirent.h>

#include "ghc-perf/base/file.h"
#include "ghc-perf/base/memory.h"

#define DEVICES "/sys/bus/event_source/devices"

bool pmu_has_core(void)
{
    bool found = path_exists(DEVICES "/cpu");
    DIR *folder = opendir(DEVICES);
    for (struct dirent *entry; folder && !found && (entry = readdir(folder));) {
        AUTO_FREE char *cpus = xasprintf(DEVICES "/%s/cpus", entry->d_name);
        found = path_exists(cpus);
    }
    if (folder)
        closedir(folder);
    return found;
}
