#include "ghc-perf/counters/event.h"

#include "counters/event_generic.h"
#include "counters/event_pfm.h"
#include "counters/event_sysfs.h"
#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/text.h"

/* Takes a final ":u", ":k" or ":uk", or such letters after pmu/.../, off *NAME, and adds them to
 * LETTERS. */
static bool take_levels(struct span *name, struct strbuf *letters)
{
    size_t start = name->length;
    while (start && strchr("ukh", name->data[start - 1]))
        start--;
    if (!start || start == name->length || !strchr(":/", name->data[start - 1]))
        return false;
    strbuf_add(letters, span_skip(*name, start));
    name->length = start - (name->data[start - 1] == ':');
    return true;
}

/* libpfm4's own spelling, such as :k=1, may have named a level already. */
static struct error *set_levels(struct event *event, const char *letters)
{
    struct perf_event_attr *attr = &event->attr;
    if (*letters) {
        attr->exclude_user = !strchr(letters, 'u') && (!event->levels_given || attr->exclude_user);
        attr->exclude_kernel =
            !strchr(letters, 'k') && (!event->levels_given || attr->exclude_kernel);
        attr->exclude_hv = !strchr(letters, 'h');
        event->levels_given = true;
    }
    if (!attr->exclude_user || !attr->exclude_kernel)
        return NULL;
    event_deinit(event);
    return error_new(
        "it would count neither user space nor the kernel, and always read 0; use :u or :k");
}

/* Whether every core of a hybrid CPU gives the raw code the same meaning. */
static bool is_common_code(uint64_t code)
{
    if (starts_with(pmus_get()->items[0].name, "armv"))
        return code < ARM_COMMON_EVENTS;
    return code == 0x3c || code == 0xc0 || code == 0xc4 || code == 0xc5 || code == 0x412e ||
           code == 0x4f2e;
}

static bool read_raw(const char *name, struct perf_event_attr *attr)
{
    if (name[0] != 'r')
        return false;
    const char *digits = name + (starts_with(name, "r0x") ? 3 : 1);
    size_t length = strspn(digits, "0123456789abcdefABCDEF");
    if (!length || length > 16 || digits[length])
        return false;
    attr->type = PERF_TYPE_RAW;
    attr->config = strtoull(digits, NULL, 16);
    return true;
}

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

static struct error *find_bare(const char *name, struct event *event, bool *found)
{
    *found = true;
    if (event_generic_find(name, &event->attr)) {
        event->hardware = event->attr.type != PERF_TYPE_SOFTWARE;
    } else if (read_raw(name, &event->attr)) {
        event->hardware = true;
        event->unshared = pmus_get()->cores > 1 && !is_common_code(event->attr.config);
    } else if (!event_sysfs_find(name, event)) {
        TRY(event_pfm_find(name, event, found));
    }
    if (!event->part_count)
        event_spread(event);
    return NULL;
}

/* The event's code, on one PMU, as -e takes it. */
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

/* The kernel gives a code to the PMU of its type. If none has that type, the user must choose. */
static char *explain_unshared_code(const struct event *event)
{
    const struct pmus *pmus = pmus_get();
    AUTO_STRBUF(of_its_type);
    AUTO_STRBUF(of_all);
    for (const struct pmu *pmu = pmus->items; pmu < pmus->items + pmus->cores; pmu++) {
        add_spelling(&of_all, event, pmu);
        if (pmu->type == event->attr.type)
            add_spelling(&of_its_type, event, pmu);
    }
    return xasprintf("its code can mean different things on this CPU's kinds of core; name the one "
                     "that it is for, as in %s",
                     strbuf_text(of_its_type.length ? &of_its_type : &of_all));
}

struct error *event_init(struct event *event, const char *name)
{
    *event = (struct event){.scale = 1};
    struct span rest = span_of(name);
    AUTO_STRBUF(levels);
    while (take_levels(&rest, &levels))
        ;
    AUTO_FREE char *bare = span_dup(rest);
    bool found = true;
    TRY(error_at(strchr(bare, '/') ? event_sysfs_parse(rest, event)
                                   : find_bare(bare, event, &found),
                 "event '%s'", name));
    if (!found)
        return unknown_event(name, bare);
    TRY(error_at(set_levels(event, strbuf_text(&levels)), "event '%s'", name));
    if (event->unshared)
        event->absence = explain_unshared_code(event);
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
    return a->attr.type == PERF_TYPE_HW_CACHE && difference == 1 << 16;
}

struct error *event_list_split(const char *list, struct strvec *names)
{
    bool inside = false;
    const char *start = list;
    for (const char *at = list;; at++) {
        inside ^= *at == '/';
        if (*at && (*at != ',' || inside))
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
