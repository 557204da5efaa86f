#include "ghc-perf/counters/pmu.h"

#include "ghc-perf/base/number.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/folder.h"

#define DEVICES "/sys/bus/event_source/devices"

static char *read_attribute(const char *pmu, const char *folder, const char *name)
{
    AUTO_FREE char *path = xasprintf(DEVICES "/%s/%s%s", pmu, folder, name);
    return file_read_value(path);
}

/* Adds either the core PMUs among NAMES, or the others. */
static void add_pmus(struct pmus *pmus, const struct strvec *names, bool cores)
{
    for (size_t i = 0; i < names->count; i++) {
        const char *name = names->items[i];
        /* On x86 the only core PMU is "cpu". On hybrid x86 and on Arm, each has a "cpus" file. */
        AUTO_FREE char *cpus = read_attribute(name, "", "cpus");
        bool is_core = cpus || equal(name, "cpu");
        bool is_offline = cpus && !*cpus;
        if (is_core != cores || is_offline)
            continue;
        AUTO_FREE char *text = read_attribute(name, "", "type");
        uint64_t type;
        if (!text || !natural_parse(span_of(text), &type))
            continue;
        struct pmu pmu = {
            .name = xstrdup(name), .type = (uint32_t)type, .core = is_core, .cpus = TAKE(cpus)};
        ARRAY_PUSH(*pmus, pmu);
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

bool cpu_is_hybrid(void)
{
    return pmus_get()->cores > 1;
}

bool pmu_name_is_arm(const char *name)
{
    return starts_with(name, "armv");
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
        if (!strchr(files.items[i], '.')) /* NAME.scale and NAME.unit are not events. */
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

bool pmu_code_parse(struct span digits, uint64_t *code)
{
    enum { MOST_DIGITS = 16 };
    AUTO_FREE char *text = span_dup(digits);
    if (!digits.length || digits.length > MOST_DIGITS ||
        strspn(text, "0123456789abcdefABCDEF") != digits.length)
        return false;
    *code = strtoull(text, NULL, 16);
    return true;
}

static bool parse_value(struct span text, uint64_t *value)
{
    if (span_eat(&text, "0x") || span_eat(&text, "0X"))
        return pmu_code_parse(text, value);
    return natural_parse(text, value);
}

/* Returns the word of CONFIG that has this name, or NULL. */
static uint64_t *config_word(struct span name, uint64_t config[PMU_CONFIG_WORDS])
{
    static const char *const names[PMU_CONFIG_WORDS] = {"config", "config1", "config2"};
    for (size_t i = 0; i < PMU_CONFIG_WORDS; i++)
        if (span_is(name, names[i]))
            return &config[i];
    return NULL;
}

/*
 * FORMAT is like "config:0-7,32-35". The bits of VALUE fill those ranges, starting with the lowest.
 * Returns false if they do not fit.
 */
static bool place_bits(struct span format, uint64_t value, uint64_t config[PMU_CONFIG_WORDS])
{
    struct span word_name = format;
    span_split(&format, ":", &word_name);
    uint64_t *word = config_word(word_name, config);
    if (!word || !format.data)
        return false;
    struct span range;
    while (span_split(&format, ",", &range)) {
        uint64_t first;
        uint64_t last;
        if (!range_parse(range, &first, &last) || last >= UINT64_WIDTH)
            return false;
        for (uint64_t bit = first; bit <= last; bit++) {
            *word &= ~(UINT64_C(1) << bit);
            *word |= (value & 1) << bit;
            value >>= 1;
        }
    }
    return value == 0;
}

struct error *pmu_apply_term(const struct pmu *pmu, struct span term,
                             uint64_t config[PMU_CONFIG_WORDS])
{
    struct span key = term;
    span_split(&term, "=", &key);
    AUTO_FREE char *name = span_dup(span_trim(key));
    AUTO_FREE char *format = NULL;
    if (config_word(span_of(name), config))
        format = xasprintf("%s:0-63", name);
    else if (!strpbrk(name, "./"))
        format = read_attribute(pmu->name, "format/", name);
    if (!format)
        return error_new(
            "the PMU %s has no event or term '%s'; 'ghc-perf events %s/' lists its events",
            pmu->name, name, pmu->name);
    uint64_t value = 1; /* A term without a value is a flag. */
    if (term.data && !parse_value(span_trim(term), &value))
        return error_new("the value of '%s' is not a number", name);
    if (!place_bits(span_of(format), value, config))
        return error_new("the value of '%s' does not fit its bits, %s", name, format);
    return NULL;
}
