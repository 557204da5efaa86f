#include "ghc-perf/render/events.h"

#include "ghc-perf/base/interner.h"
#include "ghc-perf/base/json.h"
#include "ghc-perf/base/text.h"
#include "render/table.h"

enum { NAME_WIDTH = 28, STATUS_WIDTH = 8, TEXT_COLUMN = NAME_WIDTH + STATUS_WIDTH };

/* The counter's name gains ":u" if the kernel may not be counted. */
static bool is_user_only(const struct tried_event *event)
{
    return !equal(event->counter.name, event->entry->name);
}

static void render_json(struct strbuf *out, const struct tried_event *events, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        const struct event_entry *entry = events[i].entry;
        const struct counter *counter = &events[i].counter;
        const char *reason = counter->event.absence;
        json_t *object = json_object();
        json_object_set_new(object, "name", json_text(entry->name));
        json_object_set_new(object, "source", json_text(entry->listed_by));
        json_object_set_new(object, "description", json_text(entry->description));
        json_object_set_new(object, "available", json_boolean(!reason));
        json_object_set_new(object, "label", json_text(reason ? NULL : counter->name));
        json_object_set_new(object, "reason", json_text(reason));
        json_array_append_new(list, object);
    }
    json_render(out, json_pack("{so}", "events", list));
}

/* Returns the text of the "opens" column. It refers to a reason by its number in REASONS. */
static char *status_of(const struct tried_event *event, struct interner *reasons)
{
    const char *reason = event->counter.event.absence;
    if (reason)
        return xasprintf("no (%u)", interner_add(reasons, span_of(reason)) + 1);
    return xstrdup(is_user_only(event) ? "yes :u" : "yes");
}

static void render_line(struct strbuf *out, const struct style *style, const char *name,
                        const char *status, enum tone tone, const char *description)
{
    size_t width = text_width(span_of(name));
    style_text(out, style, TONE_PLAIN, name);
    if (width >= NAME_WIDTH) {
        strbuf_putc(out, '\n');
        width = 0;
    }
    strbuf_repeat(out, ' ', NAME_WIDTH - width);
    style_text(out, style, tone, status);
    strbuf_repeat(out, ' ', strlen(status) < STATUS_WIDTH ? STATUS_WIDTH - strlen(status) : 1);
    text_wrap(out, description, TEXT_COLUMN, TEXT_COLUMN);
}

static void render_text(struct strbuf *out, const struct style *style,
                        const struct tried_event *events, size_t count, struct interner *reasons)
{
    render_line(out, style, "event", "opens", TONE_PLAIN, "description");
    for (size_t i = 0; i < count; i++) {
        const struct event_entry *entry = events[i].entry;
        AUTO_FREE char *status = status_of(&events[i], reasons);
        enum tone tone = events[i].counter.event.absence ? TONE_FAINT : TONE_GOOD;
        render_line(out, style, entry->name, status, tone, entry->description);
    }
    if (reasons->entries.count)
        strbuf_putc(out, '\n');
}

static void render_markdown(struct strbuf *out, const struct style *style,
                            const struct tried_event *events, size_t count,
                            struct interner *reasons)
{
    AUTO_TABLE(table, "lll");
    table_header(&table, "event|opens|description");
    for (size_t i = 0; i < count; i++) {
        AUTO_FREE char *status = status_of(&events[i], reasons);
        table_add(&table, events[i].entry->name);
        table_add(&table, status);
        table_add(&table, events[i].entry->description);
    }
    table_render(out, style, &table);
}

void events_render(struct strbuf *out, const struct style *style, const struct tried_event *events,
                   size_t count)
{
    if (style->format == REPORT_JSON) {
        render_json(out, events, count);
        return;
    }
    /* Many events are unavailable for the same reason, so each reason is given once, at the end. */
    AUTO(interner_deinit) struct interner reasons = {0};
    if (style->format == REPORT_MARKDOWN)
        render_markdown(out, style, events, count, &reasons);
    else
        render_text(out, style, events, count, &reasons);
    for (uint32_t i = 0; i < reasons.entries.count; i++)
        style_note(out, style, "(%u) %s", i + 1, interner_text(&reasons, i));
}
