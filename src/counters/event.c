#include "ghc-perf/counters/event.h"

#include "counters/event_generic.h"
#include "counters/event_pfm.h"
#include "counters/event_sysfs.h"
#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/text.h"

/*
 * Takes a final ":u", ":k" or ":uk" off *NAME, or such letters after pmu/.../, and adds them to
 * LETTERS. As in perf, "h" stands for the hypervisor. Returns false if there are none.
 */
static bool take_levels(struct span *name, struct strbuf *letters)
{
    size_t start = name->length;
    while (start && strchr("ukh", name->data[start - 1]))
        start--;
    if (!start || start == name->length || !strchr(":/", name->data[start - 1]))
        return false;
    strbuf_add(letters, span_skip(*name, start));
    name->length = name->data[start - 1] == ':' ? start - 1 : start;
    return true;
}

static struct error *set_levels(struct event *event, const char *letters)
{
    struct perf_event_attr *attr = &event->attr;
    if (*letters) {
        /* libpfm4's own spelling, such as :k=1, may have selected a level already. */
        bool has_user = event->levels_given && !attr->exclude_user;
        bool has_kernel = event->levels_given && !attr->exclude_kernel;
        attr->exclude_user = !has_user && !strchr(letters, 'u');
        attr->exclude_kernel = !has_kernel && !strchr(letters, 'k');
        attr->exclude_hv = !strchr(letters, 'h');
        event->levels_given = true;
    }
    if (attr->exclude_user && attr->exclude_kernel)
        return error_new(
            "it would count neither user space nor the kernel, and always read 0; use :u or :k");
    return NULL;
}

/* Whether every core of a hybrid CPU gives the raw code the same meaning. */
static bool is_common_code(uint64_t code)
{
    /* These are Intel's architectural events. */
    enum {
        CORE_CYCLES = 0x3c,
        INSTRUCTIONS = 0xc0,
        BRANCHES = 0xc4,
        BRANCH_MISSES = 0xc5,
        LLC_MISSES = 0x412e,
        LLC_REFERENCES = 0x4f2e,
    };
    if (pmu_name_is_arm(pmus_get()->items[0].name))
        return code < ARM_COMMON_EVENTS;
    return code == CORE_CYCLES || code == INSTRUCTIONS || code == BRANCHES ||
           code == BRANCH_MISSES || code == LLC_MISSES || code == LLC_REFERENCES;
}

/* Reads a raw code, such as r00c0 or r0xc0. */
static bool read_raw(const char *name, struct perf_event_attr *attr)
{
    struct span digits = span_of(name);
    if (!span_eat(&digits, "r"))
        return false;
    span_eat(&digits, "0x");
    uint64_t code;
    if (!pmu_code_parse(digits, &code))
        return false;
    attr->type = PERF_TYPE_RAW;
    attr->config = code;
    return true;
}

/* NAME is as it was typed, and BARE is the same without its levels. */
static struct error *unknown_event(const char *name, const char *bare)
{
    if (strpbrk(name, "{}"))
        return error_new("event '%s': ghc-perf groups events by itself; list them without braces",
                         name);
    if (span_ends(span_of(name), "_time"))
        return error_new("'%s' is perf's own and no event; every run has wall_seconds, "
                         "user_seconds and system_seconds",
                         name);
    struct suggestion suggestion = {.word = bare};
    AUTO(event_catalogue_deinit) struct event_catalogue known;
    event_catalogue_init(&known);
    for (size_t i = 0; i < known.count; i++)
        suggestion_offer(&suggestion, known.items[i].name);
    struct error *error = error_new("unknown event '%s'", name);
    if (suggestion.best)
        return error_as(ERROR_MISSPELT_EVENT,
                        error_hint(error, "did you mean '%s'?", suggestion.best));
    return error_hint(error, "'ghc-perf events' lists them%s",
                      strchr(bare, ':') ? "; a tracepoint needs a readable debugfs" : "");
}

/* Looks up a name that has neither levels nor a PMU. */
static struct error *find_bare(const char *name, struct event *event, bool *found)
{
    *found = true;
    if (event_generic_find(name, &event->attr)) {
        event->hardware = event->attr.type != PERF_TYPE_SOFTWARE;
    } else if (read_raw(name, &event->attr)) {
        event->hardware = true;
        event->ambiguous = cpu_is_hybrid() && !is_common_code(event->attr.config);
    } else if (!event_sysfs_find(name, event)) {
        TRY(event_pfm_find(name, event, found));
    }
    if (!event->part_count)
        event_make_parts(event);
    return NULL;
}

/* Adds the name by which -e would count the event's code on that one PMU. */
static void add_spelling(struct strbuf *out, const struct event *event, const struct pmu *pmu)
{
    const struct perf_event_attr *attr = &event->attr;
    strbuf_list(out, " or ", pmu->name);
    strbuf_printf(out, "/config=0x%llx", attr->config);
    if (attr->config1)
        strbuf_printf(out, ",config1=0x%llx", attr->config1);
    if (attr->config2)
        strbuf_printf(out, ",config2=0x%llx", attr->config2);
    strbuf_putc(out, '/');
    if (attr->exclude_kernel != attr->exclude_user)
        strbuf_putc(out, attr->exclude_kernel ? 'u' : 'k');
}

/* Suggests the PMU that has the event's type, as the kernel would choose; or else all of them. */
static char *explain_ambiguous_code(const struct event *event)
{
    const struct pmus *pmus = pmus_get();
    AUTO_STRBUF(of_its_type);
    AUTO_STRBUF(of_all);
    for (size_t i = 0; i < pmus->cores; i++) {
        const struct pmu *pmu = &pmus->items[i];
        add_spelling(&of_all, event, pmu);
        if (pmu->type == event->attr.type)
            add_spelling(&of_its_type, event, pmu);
    }
    return xasprintf("its code can mean different things on this CPU's kinds of core; name the one "
                     "that it is for, as in %s",
                     strbuf_text(of_its_type.length ? &of_its_type : &of_all));
}

static struct error *parse_name(const char *name, struct event *event)
{
    struct span rest = span_of(name);
    AUTO_STRBUF(levels);
    while (take_levels(&rest, &levels))
        continue;
    AUTO_FREE char *bare = span_dup(rest);
    bool found = true;
    struct error *error =
        strchr(bare, '/') ? event_sysfs_parse(rest, event) : find_bare(bare, event, &found);
    if (!error && !found)
        return unknown_event(name, bare);
    if (!error)
        error = set_levels(event, strbuf_text(&levels));
    return error_at(error, "event '%s'", name);
}

struct error *event_init(struct event *event, const char *name)
{
    *event = (struct event){.scale = 1};
    struct error *error = parse_name(name, event);
    if (error) {
        event_deinit(event);
        return error;
    }
    if (event->ambiguous)
        event->absence = explain_ambiguous_code(event);
    if (!event->absence && event_is_unimplemented(event))
        event->absence = xstrdup("this CPU's PMU does not have the event");
    return NULL;
}

struct perf_event_attr event_attr(const struct event *event, size_t part)
{
    struct perf_event_attr attr = event->attr;
    attr.type = event->parts[part].type;
    attr.config = event->parts[part].config[0];
    attr.config1 = event->parts[part].config[1];
    attr.config2 = event->parts[part].config[2];
    return attr;
}

void event_deinit(struct event *event)
{
    free(TAKE(event->absence));
}

bool event_is_software(const struct event *event, uint64_t config)
{
    return event->attr.type == PERF_TYPE_SOFTWARE && event->attr.config == config;
}

bool event_is_clock(const struct event *event)
{
    return event_is_software(event, PERF_COUNT_SW_TASK_CLOCK) ||
           event_is_software(event, PERF_COUNT_SW_CPU_CLOCK);
}

bool event_is_hybrid(const struct event *event)
{
    return event->parts[0].pmu != NULL;
}

bool event_pairs_with(const struct event *a, const struct event *b)
{
    if (a->attr.type != b->attr.type || a->attr.exclude_kernel != b->attr.exclude_kernel ||
        a->attr.exclude_user != b->attr.exclude_user)
        return false;
    uint64_t difference = a->attr.config ^ b->attr.config;
    /* The kernel numbers cycles and instructions, and each access and its miss, side by side. */
    if (a->attr.type == PERF_TYPE_HARDWARE)
        return difference == 1 && a->attr.config <= PERF_COUNT_HW_BRANCH_MISSES;
    return a->attr.type == PERF_TYPE_HW_CACHE && difference == 1 << CACHE_RESULT_SHIFT;
}

struct error *event_list_split(const char *list, struct strvec *names)
{
    bool between_slashes = false;
    const char *start = list;
    for (const char *at = list;; at++) {
        if (*at == '/')
            between_slashes = !between_slashes;
        bool ends_name = !*at || (*at == ',' && !between_slashes);
        if (!ends_name)
            continue;
        struct span name = span_trim(span_between(start, at));
        if (!name.length)
            return error_new("an event's name is empty in '%s'", list);
        strvec_adopt(names, span_dup(name));
        if (!*at)
            return NULL;
        start = at + 1;
    }
}

bool event_list_is_valid(const char *list)
{
    AUTO_STRVEC(names);
    bool valid = !failed(event_list_split(list, &names));
    for (size_t i = 0; valid && i < names.count; i++) {
        AUTO(event_deinit) struct event event;
        valid = !failed(event_init(&event, names.items[i]));
    }
    return valid;
}

void event_catalogue_init(struct event_catalogue *catalogue)
{
    *catalogue = (struct event_catalogue){0};
    event_generic_list(catalogue);
    event_sysfs_list(catalogue);
    event_pfm_list(catalogue);
}

void event_catalogue_deinit(struct event_catalogue *catalogue)
{
    for (size_t i = 0; i < catalogue->count; i++) {
        free(catalogue->items[i].name);
        free(catalogue->items[i].description);
    }
    free(catalogue->items);
}
