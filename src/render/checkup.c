#include "ghc-perf/render/checkup.h"

#include "ghc-perf/base/json.h"
#include "ghc-perf/base/text.h"
#include "render/table.h"

enum { STATE_WIDTH = 9, NAME_WIDTH = 21, TEXT_COLUMN = STATE_WIDTH + NAME_WIDTH };

static const struct {
    const char *name;
    enum tone tone;
} states[] = {
    [CHECK_OK] = {"ok", TONE_GOOD},
    [CHECK_UNKNOWN] = {"unknown", TONE_FAINT},
    [CHECK_NOISE] = {"noise", TONE_WARNING},
    [CHECK_LACKING] = {"lacking", TONE_BAD},
};

static void render_json(struct strbuf *out, const struct checkup *checkup)
{
    json_t *checks = json_array();
    for (size_t i = 0; i < checkup->count; i++) {
        const struct checkup_item *check = &checkup->items[i];
        json_t *object = json_object();
        json_object_set_new(object, "name", json_text(check->name));
        json_object_set_new(object, "state", json_text(states[check->state].name));
        json_object_set_new(object, "finding", json_text(check->observation));
        json_object_set_new(object, "cure", json_text(check->cure));
        json_array_append_new(checks, object);
    }
    json_render(out, json_pack("{so}", "checks", checks));
}

static void render_markdown(struct strbuf *out, const struct style *style,
                            const struct checkup *checkup)
{
    AUTO_TABLE(table, "llll");
    table_header(&table, "check|state|finding|cure");
    for (size_t i = 0; i < checkup->count; i++) {
        const struct checkup_item *check = &checkup->items[i];
        table_add(&table, check->name);
        table_add(&table, states[check->state].name);
        table_add(&table, check->observation);
        table_add(&table, or_empty(check->cure));
    }
    table_render(out, style, &table);
}

/* A cure is never wrapped, so that it can be pasted. A long one is indented less instead. */
static void render_cure(struct strbuf *out, const struct style *style, const char *cure)
{
    size_t length = strlen(cure);
    size_t spare = length < SCREEN_WIDTH ? SCREEN_WIDTH - length : 0;
    strbuf_repeat(out, ' ', spare < TEXT_COLUMN ? spare : TEXT_COLUMN);
    style_text(out, style, TONE_STRONG, cure);
    strbuf_putc(out, '\n');
}

static void render_line(struct strbuf *out, const struct style *style,
                        const struct checkup_item *check)
{
    const char *state = states[check->state].name;
    style_text(out, style, states[check->state].tone, state);
    strbuf_repeat(out, ' ', STATE_WIDTH - strlen(state));
    strbuf_printf(out, "%-*s", NAME_WIDTH, check->name);
    text_wrap(out, check->observation, TEXT_COLUMN, TEXT_COLUMN);
    if (check->cure)
        render_cure(out, style, check->cure);
}

void checkup_render(struct strbuf *out, const struct style *style, const struct checkup *checkup)
{
    if (style->format == REPORT_JSON)
        render_json(out, checkup);
    else if (style->format == REPORT_MARKDOWN)
        render_markdown(out, style, checkup);
    else
        for (size_t i = 0; i < checkup->count; i++)
            render_line(out, style, &checkup->items[i]);
}
