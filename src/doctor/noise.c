/* Checks the settings and circumstances that make one run differ from the next. */
#include <unistd.h>

#include "ghc-perf/base/number.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/folder.h"
#include "ghc-perf/doctor/checkup.h"

#define CPUS "/sys/devices/system/cpu"

/* From this load average on, something else is running. */
#define BUSY_LOAD 0.5

/* A kernel setting that adds noise. Of rows with one name, the first whose file exists is used. */
static const struct setting {
    const char *name;
    const char *path;
    const char *quiet; /* what the file holds when the noise is off */
    const char *effect;
    const char *cure;
} settings[] = {
    {"watchdog", "/proc/sys/kernel/nmi_watchdog", "0",
     "the NMI watchdog holds one counter, so fewer events fit together",
     "sudo sysctl kernel.nmi_watchdog=0"},
    {"turbo", CPUS "/intel_pstate/no_turbo", "1", "the clock speed follows the temperature",
     "echo 1 | sudo tee " CPUS "/intel_pstate/no_turbo"},
    {"turbo", CPUS "/cpufreq/boost", "0", "the clock speed follows the temperature",
     "echo 0 | sudo tee " CPUS "/cpufreq/boost"},
    {"smt", CPUS "/smt/active", "0", "a run shares its core with whatever the sibling thread does",
     "echo off | sudo tee " CPUS "/smt/control"},
};

static void add_unknown(struct checkup *checkup, const char *name)
{
    checkup_add(checkup, name, CHECK_UNKNOWN, NULL, "this machine does not say");
}

static void check_setting(struct checkup *checkup, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        const struct setting *setting = &settings[i];
        if (!equal(setting->name, name))
            continue;
        AUTO_FREE char *value = file_read_value(setting->path);
        if (!value)
            continue;
        if (equal(value, setting->quiet))
            checkup_add(checkup, name, CHECK_OK, NULL, "off");
        else
            checkup_add(checkup, name, CHECK_NOISE, setting->cure, "on: %s", setting->effect);
        return;
    }
    add_unknown(checkup, name);
}

static void check_governor(struct checkup *checkup)
{
    AUTO_STRVEC(entries);
    AUTO_STRVEC(governors);
    folder_list(CPUS, &entries);
    for (size_t i = 0; i < entries.count; i++) {
        AUTO_FREE char *path = xasprintf(CPUS "/%s/cpufreq/scaling_governor", entries.items[i]);
        AUTO_FREE char *governor = file_read_value(path);
        if (governor && !strvec_contains(&governors, governor))
            strvec_add(&governors, governor);
    }
    AUTO_FREE char *names = strvec_join(&governors, ", ");
    if (!governors.count)
        add_unknown(checkup, "governor");
    else if (equal(names, "performance"))
        checkup_add(checkup, "governor", CHECK_OK, NULL, "performance");
    else
        checkup_add(checkup, "governor", CHECK_NOISE,
                    "echo performance | sudo tee " CPUS "/cpu*/cpufreq/scaling_governor",
                    "%s: the clock speed follows the load", names);
}

static void check_load(struct checkup *checkup)
{
    AUTO_FREE char *text = file_read_value("/proc/loadavg");
    struct number load;
    if (!text || !number_parse((struct span){text, strcspn(text, " ")}, &load)) {
        add_unknown(checkup, "load");
        return;
    }
    AUTO_FREE char *observation = xasprintf("%.2f over the last minute, on %ld CPUs",
                                            number_value(load), sysconf(_SC_NPROCESSORS_ONLN));
    if (number_value(load) >= BUSY_LOAD)
        checkup_add(checkup, "load", CHECK_NOISE, "ps -eo pid,pcpu,comm --sort=-pcpu | head",
                    "%s: stop what else is running", observation);
    else
        checkup_add(checkup, "load", CHECK_OK, NULL, "%s", observation);
}

void checkup_noise(struct checkup *checkup)
{
    check_setting(checkup, "watchdog");
    check_governor(checkup);
    check_setting(checkup, "turbo");
    check_setting(checkup, "smt");
    check_load(checkup);
}
