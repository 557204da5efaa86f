/* `ghc-perf events` lists the events that have names here, and tries to open each. */
#include "ghc-perf/render/events.h"

#include <fnmatch.h>

#include "cli/console.h"
#include "cli/reporting.h"

static bool matches(const struct event_entry *entry, const char *pattern)
{
    if (!pattern)
        return true;
    if (strpbrk(pattern, "*?["))
        return fnmatch(pattern, entry->name, FNM_CASEFOLD) == 0;
    return strcasestr(entry->name, pattern) || strcasestr(entry->description, pattern);
}

static struct error *events(void *options, char **operands, int *status)
{
    const char *pattern = operands[0];
    if (pattern && operands[1])
        return error_new("give one PATTERN at most, in quotes if it holds a * or a space");
    AUTO(event_catalogue_deinit) struct event_catalogue catalogue;
    event_catalogue_init(&catalogue);
    AUTO_FREE struct tried_event *tried = xcalloc(catalogue.count, sizeof *tried);
    size_t count = 0;
    for (size_t i = 0; i < catalogue.count; i++) {
        const struct event_entry *entry = &catalogue.items[i];
        struct counter counter;
        if (matches(entry, pattern) && !failed(counter_init(&counter, entry->name)))
            tried[count++] = (struct tried_event){.entry = entry, .counter = counter};
    }
    AUTO_STRBUF(out);
    struct style style = report_style(options);
    if (count || style.format == REPORT_JSON)
        events_render(&out, &style, tried, count);
    if (!count) {
        console_say("no event matches '%s'", or_empty(pattern));
        *status = STATUS_NO;
    }
    for (size_t i = 0; i < count; i++)
        counter_deinit(&tried[i].counter);
    return console_print(&out);
}

const struct command events_command = {
    .name = "events",
    .usage = "[OPTION...] [PATTERN]",
    .purpose = "list events, and which can be counted here",
    .details =
        "List the events that have names on this machine, and try to open each. PATTERN is text to "
        "find in a name or description, or a glob for the name.",
    .groups = (const struct option_group[]){{format_options, 0}, {0}},
    .options_size = sizeof(struct report_options),
    .run = events,
};
