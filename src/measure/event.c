#include "ghc-perf/measure/event.h"

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/text.h"
#include "ghc-perf/measure/event_generic.h"
#include "ghc-perf/measure/event_pfm.h"

/* Takes a final ":u", ":k" or ":uk" off *NAME, and returns its letters. */
static struct span take_levels(struct span *name)
{
    const char *colon = memrchr(name->data, ':', name->length);
    if (!colon || !colon[1] || colon[1 + strspn(colon + 1, "ukh")])
        return span_of("");
    name->length = (size_t)(colon - name->data);
    return span_of(colon + 1);
}

static void set_levels(struct event *event, struct span letters)
{
    event->levels_given = true;
    event->attr.exclude_user = !span_find(letters, "u");
    event->attr.exclude_kernel = !span_find(letters, "k");
    event->attr.exclude_hv = !span_find(letters, "h");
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
    struct suggestion suggestion = {.word = bare};
    AUTO_STRVEC(known);
    event_generic_names(&known);
    event_pfm_names(&known);
    for (size_t i = 0; i < known.count; i++)
        suggestion_offer(&suggestion, known.items[i]);
    struct error *error = error_new("unknown event '%s'", name);
    return suggestion.best
               ? error_hint(error, "did you mean '%s'?", suggestion.best)
               : error_hint(error, "use perf's or libpfm4's name, or a raw code such as r00c0");
}

struct error *event_init(struct event *event, const char *name)
{
    *event = (struct event){0};
    struct span rest = span_of(name);
    struct span levels = take_levels(&rest);
    AUTO_FREE char *bare = span_dup(rest);
    bool found = event_generic_find(bare, &event->attr) || read_raw(bare, &event->attr);
    if (!found)
        TRY(error_at(event_pfm_find(bare, event, &found), "event '%s'", name));
    if (!found)
        return unknown_event(name, bare);
    if (levels.length)
        set_levels(event, levels);
    return NULL;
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

bool event_is_hardware(const struct event *event)
{
    return event->attr.type != PERF_TYPE_SOFTWARE && event->attr.type != PERF_TYPE_TRACEPOINT;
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
