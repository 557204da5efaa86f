#include "ghc-perf/counters/pmu.h"

#include <ctype.h>
#include <errno.h>
#include <strings.h>

#include "ghc-perf/base/number.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/folder.h"

#define DEVICES "/sys/bus/event_source/devices"

static char *read_attribute(const char *pmu, const char *folder, const char *name)
{
    AUTO_FREE char *path = xasprintf(DEVICES "/%s/%s%s", pmu, folder, name);
    return file_read_value(path);
}

/* x86 calls its one core PMU "cpu". Hybrid x86 and all Arm ones list their CPUs; others have a
 * cpumask. */
static void add_pmus(struct pmus *pmus, const struct strvec *names, bool cores)
{
    for (size_t i = 0; i < names->count; i++) {
        AUTO_FREE char *cpus = read_attribute(names->items[i], "", "cpus");
        if ((cpus || equal(names->items[i], "cpu")) != cores)
            continue;
        AUTO_FREE char *text = read_attribute(names->items[i], "", "type");
        uint64_t type;
        bool offline = cpus && !*cpus;
        if (text && natural_parse(span_of(text), &type) && !offline)
            ARRAY_PUSH(*pmus,
                       (struct pmu){xstrdup(names->items[i]), (uint32_t)type, cores, TAKE(cpus)});
    }
}

const struct pmus *pmus_get(void)
{
    static struct pmus pmus;
    static bool known;
    if (!known) {
        AUTO_STRVEC(names);
        folder_list(DEVICES, &names);
        add_pmus(&pmus, &names, true);
        pmus.cores = pmus.count;
        add_pmus(&pmus, &names, false);
        known = true;
    }
    return &pmus;
}

const struct pmu *pmu_named(struct span name)
{
    const struct pmus *pmus = pmus_get();
    for (size_t i = 0; i < pmus->count; i++)
        if (span_is(name, pmus->items[i].name))
            return &pmus->items[i];
    return NULL;
}

void pmu_event_names(const struct pmu *pmu, struct strvec *names)
{
    AUTO_FREE char *path = xasprintf(DEVICES "/%s/events", pmu->name);
    AUTO_STRVEC(files);
    folder_list(path, &files);
    for (size_t i = 0; i < files.count; i++)
        if (!strchr(files.items[i], '.')) /* NAME.scale and NAME.unit describe NAME */
            strvec_add(names, files.items[i]);
}

char *pmu_event_terms(const struct pmu *pmu, const char *name)
{
    return *name && !strpbrk(name, "./") ? read_attribute(pmu->name, "events/", name) : NULL;
}

double pmu_event_scale(const struct pmu *pmu, const char *name)
{
    AUTO_FREE char *file = xasprintf("%s.scale", name);
    AUTO_FREE char *text = read_attribute(pmu->name, "events/", file);
    struct number scale;
    return text && number_parse(span_of(text), &scale) ? number_value(scale) : 1;
}

static bool parse_value(struct span text, uint64_t *value)
{
    if (!span_eat(&text, "0x") && !span_eat(&text, "0X"))
        return natural_parse(text, value);
    AUTO_FREE char *digits = span_dup(text);
    *value = strtoull(digits, NULL, 16);
    return text.length && text.length <= 16 &&
           strspn(digits, "0123456789abcdefABCDEF") == text.length;
}

/* FORMAT is like "config:0-7,32-35". The value's bits fill those ranges from the lowest. */
static bool place_bits(struct span format, uint64_t value, uint64_t config[3])
{
    size_t field = span_eat(&format, "config1:") ? 1 : span_eat(&format, "config2:") ? 2 : 0;
    if (!field && !span_eat(&format, "config:"))
        return false;
    struct span range;
    while (span_split(&format, ",", &range)) {
        uint64_t first;
        uint64_t last;
        if (!range_parse(range, &first, &last) || last > 63)
            return false;
        for (uint64_t bit = first; bit <= last; bit++, value >>= 1)
            config[field] = (config[field] & ~(UINT64_C(1) << bit)) | (value & 1) << bit;
    }
    return value == 0;
}

struct error *pmu_apply_term(const struct pmu *pmu, struct span term, uint64_t config[3])
{
    static const char *const fields[] = {"config", "config1", "config2", NULL};
    struct span key = term;
    uint64_t value = 1;
    span_split(&term, "=", &key);
    AUTO_FREE char *name = span_dup(span_trim(key));
    AUTO_FREE char *format = one_of(name, fields)  ? xasprintf("%s:0-63", name)
                             : strpbrk(name, "./") ? NULL
                                                   : read_attribute(pmu->name, "format/", name);
    if (!format)
        return error_new(
            "the PMU %s has no event or term '%s'; 'ghc-perf events %s/' lists its events",
            pmu->name, name, pmu->name);
    if (term.data && !parse_value(span_trim(term), &value))
        return error_new("the value of '%s' is not a number", name);
    return place_bits(span_of(format), value, config)
               ? NULL
               : error_new("the value of '%s' does not fit its bits, %s", name, format);
}
