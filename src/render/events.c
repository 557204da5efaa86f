#include "ghc-perf/render/events.h"

#include "ghc-perf/base/interner.h"
#include "ghc-perf/base/json.h"
#include "ghc-perf/base/text.h"
#include "render/table.h"

enum { NAME_WIDTH = 28, STATUS_WIDTH = 8 };

static bool is_user_only(const struct tried_event *event)
{
    return !equal(event->counter.name, event->entry->name);
}

static void render_json(struct strbuf *out, const struct tried_event *events, size_t count)
{
    json_t *list = json_array();
    for (const struct tried_event *event = events; event < events + count; event++) {
        const char *absence = event->counter.event.absence;
        json_array_append_new(
            list, json_pack("{so ss so sb so so}", "name", json_text(event->entry->name), "source",
                            event->entry->source, "description",
                            json_text(event->entry->description), "available", !absence, "label",
                            json_text(absence ? NULL : event->counter.name), "reason",
                            json_text(absence)));
    }
    json_render(out, json_pack("{so}", "events", list));
}

/* Each reason is told once, under the list, and referred to by its number. */
static char *status_of(const struct tried_event *event, struct interner *reasons)
{
    const char *absence = event->counter.event.absence;
    if (absence)
        return xasprintf("no (%u)", interner_add(reasons, span_of(absence)) + 1);
    return xstrdup(is_user_only(event) ? "yes :u" : "yes");
}

static void render_line(struct strbuf *out, const struct style *style, const char *const cells[3],
                        enum tone tone)
{
    size_t width = text_width(span_of(cells[0]));
    style_text(out, style, TONE_PLAIN, cells[0]);
    if (width >= NAME_WIDTH) {
        strbuf_putc(out, '\n');
        width = 0;
    }
    strbuf_repeat(out, ' ', NAME_WIDTH - width);
    style_text(out, style, tone, cells[1]);
    strbuf_repeat(out, ' ', strlen(cells[1]) < STATUS_WIDTH ? STATUS_WIDTH - strlen(cells[1]) : 1);
    text_wrap(out, cells[2], NAME_WIDTH + STATUS_WIDTH, NAME_WIDTH + STATUS_WIDTH);
}

void events_render(struct strbuf *out, const struct style *style, const struct tried_event *events,
                   size_t count)
{
    if (style->format == REPORT_JSON) {
        render_json(out, events, count);
        return;
    }
    AUTO(interner_deinit) struct interner reasons = {0};
    AUTO_TABLE(table, "lll");
    table_header(&table, "event|opens|description");
    if (style->format != REPORT_MARKDOWN)
        render_line(out, style, (const char *[]){"event", "opens", "description"}, TONE_PLAIN);
    for (const struct tried_event *event = events; event < events + count; event++) {
        AUTO_FREE char *status = status_of(event, &reasons);
        const char *cells[] = {event->entry->name, status, event->entry->description};
        for (size_t i = 0; style->format == REPORT_MARKDOWN && i < COUNT_OF(cells); i++)
            table_add(&table, cells[i]);
        if (style->format != REPORT_MARKDOWN)
            render_line(out, style, cells, event->counter.event.absence ? TONE_FAINT : TONE_GOOD);
    }
    if (style->format == REPORT_MARKDOWN)
        table_render(out, style, &table);
    else if (reasons.entries.count)
        strbuf_putc(out, '\n');
    for (uint32_t i = 0; i < reasons.entries.count; i++)
        style_note(out, style, "(%u) %s", i + 1, interner_text(&reasons, i));
}
