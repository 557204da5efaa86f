#include "counters/event_sysfs.h"

#include "counters/event_generic.h"
#include "ghc-perf/base/text.h"

/* Returns a part on that PMU, with no code yet. */
static struct event_part part_on(const struct pmu *pmu)
{
    return (struct event_part){.type = pmu->type, .pmu = pmu->core && cpu_is_hybrid() ? pmu : NULL};
}

static struct error *apply_terms(const struct pmu *pmu, struct span terms, struct event_part *part)
{
    struct span term;
    while (span_split(&terms, ",", &term))
        TRY(pmu_apply_term(pmu, term, part->config));
    return NULL;
}

/* Sets PART to the event NAME of the PMU. Returns false if the PMU has no such event. */
static bool find_part(const struct pmu *pmu, const char *name, struct event_part *part)
{
    AUTO_FREE char *terms = pmu_event_terms(pmu, name);
    *part = part_on(pmu);
    return terms && !failed(apply_terms(pmu, span_of(terms), part));
}

/*
 * Returns the name that Arm's driver gives to a generic event in sysfs, or NULL. Before Linux 6.6,
 * that name is the only way to count the event on one particular PMU.
 */
static const char *arm_name(const struct perf_event_attr *attr)
{
    static const char *const names[] = {[PERF_COUNT_HW_CPU_CYCLES] = "cpu_cycles",
                                        [PERF_COUNT_HW_INSTRUCTIONS] = "inst_retired",
                                        [PERF_COUNT_HW_CACHE_REFERENCES] = "l1d_cache",
                                        [PERF_COUNT_HW_CACHE_MISSES] = "l1d_cache_refill",
                                        [PERF_COUNT_HW_BRANCH_MISSES] = "br_mis_pred"};
    if (attr->type != PERF_TYPE_HARDWARE || attr->config >= COUNT_OF(names))
        return NULL;
    return names[attr->config];
}

/* Returns the part that counts the generic event ATTR on a core PMU. */
static struct event_part generic_part(const struct perf_event_attr *attr, const struct pmu *pmu)
{
    enum { PMU_TYPE_SHIFT = 32 };
    struct event_part part = {.type = attr->type, .config = {attr->config}};
    if (!cpu_is_hybrid())
        return part;
    struct event_part named;
    if (arm_name(attr) && find_part(pmu, arm_name(attr), &named))
        return named;
    /* Unless the top half of config names a PMU, the kernel counts on the big cores alone. */
    part.config[0] |= (uint64_t)pmu->type << PMU_TYPE_SHIFT;
    part.pmu = pmu;
    return part;
}

static bool is_generic(const struct perf_event_attr *attr)
{
    return attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
}

void event_make_parts(struct event *event)
{
    const struct perf_event_attr *attr = &event->attr;
    const struct pmus *pmus = pmus_get();
    struct event_part part = {.type = attr->type,
                              .config = {attr->config, attr->config1, attr->config2}};
    if (!event->hardware || !cpu_is_hybrid()) {
        event->parts[event->part_count++] = part;
        return;
    }
    for (size_t i = 0; i < pmus->cores && event->part_count < MOST_EVENT_PARTS; i++) {
        const struct pmu *pmu = &pmus->items[i];
        part.type = pmu->type;
        part.pmu = pmu;
        event->parts[event->part_count++] = is_generic(attr) ? generic_part(attr, pmu) : part;
    }
}

/*
 * Applies one of the comma-separated words in pmu/.../. A word is a term, one of the PMU's own
 * events, or a generic event. FIRST and LAST tell its place among the words.
 */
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
    /* The attr keeps a generic event, so that the two sides of a ratio still find each other. */
    if (generic && last)
        event->attr = attr;
    event->scale = pmu_event_scale(pmu, name);
    if (terms)
        return apply_terms(pmu, span_of(terms), event->parts);
    event->parts[0] = generic_part(&attr, pmu);
    return NULL;
}

/* The name of another machine's core PMU makes the event unavailable. Any other is an error. */
static struct error *missing_pmu(struct span name, struct event *event)
{
    AUTO_FREE char *text = span_dup(name);
    if (equal(text, "cpu") || equal(text, "cpu_core") || equal(text, "cpu_atom") ||
        pmu_name_is_arm(text)) {
        event->absence = xasprintf("this machine has no PMU named %s", text);
        return NULL;
    }
    struct suggestion suggestion = {.word = text};
    for (size_t i = 0; i < pmus_get()->count; i++)
        suggestion_offer(&suggestion, pmus_get()->items[i].name);
    struct error *error = error_new("there is no PMU named '%s'", text);
    if (suggestion.best)
        return error_hint(error, "did you mean '%s'?", suggestion.best);
    return error_hint(error, "see 'ghc-perf events'");
}

/* Splits PMU/WORDS/. Returns false if NAME has any other form. */
static bool split_name(struct span name, struct span *pmu_name, struct span *words)
{
    if (!span_split(&name, "/", pmu_name) || !span_split(&name, "/", words))
        return false;
    bool ends_with_slash = name.data && !name.length;
    return ends_with_slash && words->length;
}

struct error *event_sysfs_parse(struct span name, struct event *event)
{
    struct span pmu_name;
    struct span words;
    if (!split_name(name, &pmu_name, &words))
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
    const struct pmu *found_on = NULL;
    for (size_t i = 0; i < pmus->cores && event->part_count < MOST_EVENT_PARTS; i++) {
        const struct pmu *pmu = &pmus->items[i];
        struct event_part part;
        if (find_part(pmu, name, &part)) {
            event->parts[event->part_count++] = part;
            found_on = pmu;
        }
    }
    if (!found_on)
        return false;
    event->hardware = true;
    event->attr.type = PERF_TYPE_RAW;
    event->scale = pmu_event_scale(found_on, name);
    if (event->part_count < pmus->cores)
        event->absence =
            xasprintf("not every kind of core has it; to count it where it exists, name it %s/%s/",
                      found_on->name, name);
    return true;
}

static void list_events(const struct pmu *pmu, struct event_catalogue *catalogue)
{
    AUTO_STRVEC(names);
    pmu_event_names(pmu, &names);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *terms = pmu_event_terms(pmu, names.items[i]);
        struct event_entry entry = {
            .name = xasprintf("%s/%s/", pmu->name, names.items[i]),
            .description = xasprintf("the kernel's name for %s", terms ? terms : "an event"),
            .listed_by = "sysfs",
        };
        ARRAY_PUSH(*catalogue, entry);
    }
}

void event_sysfs_list(struct event_catalogue *catalogue)
{
    const struct pmus *pmus = pmus_get();
    for (size_t i = 0; i < pmus->count; i++)
        list_events(&pmus->items[i], catalogue);
}

/* Arm's driver lists exactly those common events that the core has. An empty list tells nothing. */
static bool may_have_code(const struct pmu *pmu, uint64_t code)
{
    AUTO_STRVEC(names);
    pmu_event_names(pmu, &names);
    for (size_t i = 0; i < names.count; i++) {
        struct event_part part;
        if (find_part(pmu, names.items[i], &part) && part.config[0] == code)
            return true;
    }
    return names.count == 0;
}

static bool is_unimplemented_part(const struct event_part *part)
{
    /* Arm's common events lie in two ranges, which start at 0 and at this code. */
    const uint64_t second_range = 0x4000;
    const struct pmu *pmu = part->pmu ? part->pmu : &pmus_get()->items[0];
    if (!pmu_name_is_arm(pmu->name) || part->type < PERF_TYPE_RAW)
        return false;
    uint64_t code = part->config[0] & UINT16_MAX;
    bool is_common = (code & ~second_range) < ARM_COMMON_EVENTS;
    return is_common && !may_have_code(pmu, code);
}

bool event_is_unimplemented(const struct event *event)
{
    if (!event->hardware || !pmus_get()->cores)
        return false;
    for (size_t i = 0; i < event->part_count; i++)
        if (is_unimplemented_part(&event->parts[i]))
            return true;
    return false;
}
