#include "counters/event_sysfs.h"

#include "counters/event_generic.h"
#include "ghc-perf/base/text.h"

static bool is_hybrid(void)
{
    return pmus_get()->cores > 1;
}

static struct event_part part_on(const struct pmu *pmu)
{
    return (struct event_part){.type = pmu->type, .pmu = pmu->core && is_hybrid() ? pmu : NULL};
}

static struct error *apply_terms(const struct pmu *pmu, struct span terms, struct event_part *part)
{
    struct span term;
    while (span_split(&terms, ",", &term))
        TRY(pmu_apply_term(pmu, term, part->config));
    return NULL;
}

/* Arm kernels before 6.6 cannot aim a generic event at one PMU, but name these in sysfs. */
static const char *arm_name(const struct perf_event_attr *attr)
{
    static const char *const names[] = {[PERF_COUNT_HW_CPU_CYCLES] = "cpu_cycles",
                                        [PERF_COUNT_HW_INSTRUCTIONS] = "inst_retired",
                                        [PERF_COUNT_HW_CACHE_REFERENCES] = "l1d_cache",
                                        [PERF_COUNT_HW_CACHE_MISSES] = "l1d_cache_refill",
                                        [PERF_COUNT_HW_BRANCH_MISSES] = "br_mis_pred"};
    return attr->type == PERF_TYPE_HARDWARE && attr->config < COUNT_OF(names) ? names[attr->config]
                                                                              : NULL;
}

/* With no PMU named in config's top half, the kernel would count on the big cores alone. */
static struct event_part generic_part(const struct perf_event_attr *attr, const struct pmu *pmu)
{
    struct event_part part = part_on(pmu);
    AUTO_FREE char *terms =
        part.pmu && arm_name(attr) ? pmu_event_terms(pmu, arm_name(attr)) : NULL;
    if (terms && !failed(apply_terms(pmu, span_of(terms), &part)))
        return part;
    return (struct event_part){
        attr->type, {attr->config | (part.pmu ? (uint64_t)pmu->type << 32 : 0)}, part.pmu};
}

static bool is_generic(const struct perf_event_attr *attr)
{
    return attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
}

void event_spread(struct event *event)
{
    const struct perf_event_attr *attr = &event->attr;
    const struct pmus *pmus = pmus_get();
    struct event_part whole = {attr->type, {attr->config, attr->config1, attr->config2}};
    if (!event->hardware || !is_hybrid()) {
        event->parts[event->part_count++] = whole;
        return;
    }
    for (const struct pmu *pmu = pmus->items;
         pmu < pmus->items + pmus->cores && event->part_count < MOST_EVENT_PARTS; pmu++) {
        whole.type = pmu->type;
        whole.pmu = pmu;
        event->parts[event->part_count++] = is_generic(attr) ? generic_part(attr, pmu) : whole;
    }
}

/* A generic name is kept in the event's attr, so that the two sides of a ratio still find each
 * other. */
static struct error *apply_word(const struct pmu *pmu, struct span word, bool first, bool last,
                                struct event *event)
{
    AUTO_FREE char *name = span_dup(span_trim(word));
    AUTO_FREE char *terms = pmu_event_terms(pmu, name);
    struct perf_event_attr attr;
    bool generic = pmu->core && event_generic_find(name, &attr) && is_generic(&attr);
    if (!terms && !generic)
        return pmu_apply_term(pmu, word, event->parts[0].config);
    if (!first || (!terms && !last))
        return error_new("'%s' names a whole event, so it must come first%s", name,
                         terms ? "" : " and alone");
    if (generic && last)
        event->attr = attr;
    event->scale = pmu_event_scale(pmu, name);
    if (terms)
        return apply_terms(pmu, span_of(terms), event->parts);
    event->parts[0] = generic_part(&attr, pmu);
    return NULL;
}

/* Another machine's core PMU is missing here, which is not the same as misspelt. */
static struct error *missing_pmu(struct span name, struct event *event)
{
    AUTO_FREE char *text = span_dup(name);
    if (equal(text, "cpu") || equal(text, "cpu_core") || equal(text, "cpu_atom") ||
        starts_with(text, "armv")) {
        event->absence = xasprintf("this machine has no PMU named %s", text);
        return NULL;
    }
    struct suggestion suggestion = {.word = text};
    for (size_t i = 0; i < pmus_get()->count; i++)
        suggestion_offer(&suggestion, pmus_get()->items[i].name);
    struct error *error = error_new("there is no PMU named '%s'", text);
    return suggestion.best ? error_hint(error, "did you mean '%s'?", suggestion.best)
                           : error_hint(error, "see 'ghc-perf events'");
}

struct error *event_sysfs_parse(struct span name, struct event *event)
{
    struct span pmu_name;
    struct span words;
    if (!span_split(&name, "/", &pmu_name) || !span_split(&name, "/", &words) || !name.data ||
        name.length || !words.length)
        return error_new("expected PMU/EVENT/ or PMU/TERM=VALUE,.../, and after it at most u or k");
    const struct pmu *pmu = pmu_named(pmu_name);
    if (!pmu)
        return missing_pmu(pmu_name, event);
    event->hardware = pmu->core;
    event->parts[event->part_count++] = part_on(pmu);
    event->attr.type = pmu->type;
    struct span word;
    for (bool first = true; span_split(&words, ",", &word); first = false)
        TRY(apply_word(pmu, word, first, !words.data, event));
    if (pmu->type == PERF_TYPE_SOFTWARE)
        event->attr.config = event->parts[0].config[0];
    return NULL;
}

bool event_sysfs_find(const char *name, struct event *event)
{
    const struct pmus *pmus = pmus_get();
    const struct pmu *having = NULL;
    for (const struct pmu *pmu = pmus->items;
         pmu < pmus->items + pmus->cores && event->part_count < MOST_EVENT_PARTS; pmu++) {
        AUTO_FREE char *terms = pmu_event_terms(pmu, name);
        struct event_part part = part_on(pmu);
        if (terms && !failed(apply_terms(pmu, span_of(terms), &part))) {
            event->parts[event->part_count++] = part;
            having = pmu;
        }
    }
    if (!having)
        return false;
    event->hardware = true;
    event->attr.type = PERF_TYPE_RAW;
    event->scale = pmu_event_scale(having, name);
    if (event->part_count < pmus->cores)
        event->absence =
            xasprintf("not every kind of core has it; to count it where it exists, name it %s/%s/",
                      having->name, name);
    return true;
}

void event_sysfs_list(struct event_catalogue *catalogue)
{
    const struct pmus *pmus = pmus_get();
    for (const struct pmu *pmu = pmus->items; pmu < pmus->items + pmus->count; pmu++) {
        AUTO_STRVEC(names);
        pmu_event_names(pmu, &names);
        for (size_t i = 0; i < names.count; i++) {
            AUTO_FREE char *terms = pmu_event_terms(pmu, names.items[i]);
            ARRAY_PUSH(*catalogue,
                       (struct event_entry){
                           xasprintf("%s/%s/", pmu->name, names.items[i]),
                           xasprintf("the kernel's name for %s", terms ? terms : "an event"),
                           "sysfs"});
        }
    }
}

/* Arm's driver lists exactly those common events that the core says it has. */
static bool lists_code(const struct pmu *pmu, uint64_t code)
{
    AUTO_STRVEC(names);
    pmu_event_names(pmu, &names);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *terms = pmu_event_terms(pmu, names.items[i]);
        struct event_part part = {0};
        if (terms && !failed(apply_terms(pmu, span_of(terms), &part)) && part.config[0] == code)
            return true;
    }
    return names.count == 0;
}

bool event_is_unimplemented(const struct event *event)
{
    for (size_t i = 0; event->hardware && pmus_get()->cores && i < event->part_count; i++) {
        const struct event_part *part = &event->parts[i];
        const struct pmu *pmu = part->pmu ? part->pmu : pmus_get()->items;
        uint64_t code = part->config[0] & 0xffff;
        bool common =
            (code & ~UINT64_C(0x4000)) < ARM_COMMON_EVENTS; /* there is a second range at 0x4000 */
        if (starts_with(pmu->name, "armv") && part->type >= PERF_TYPE_RAW && common &&
            !lists_code(pmu, code))
            return true;
    }
    return false;
}
