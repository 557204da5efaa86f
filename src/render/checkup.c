#include "ghc-perf/render/checkup.h"

#include "ghc-perf/base/json.h"
#include "ghc-perf/base/text.h"
#include "render/table.h"

enum { STATE_WIDTH = 9, NAME_WIDTH = 21 };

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
    for (const struct checkup_item *check = checkup->items; check < checkup->items + checkup->count;
         check++)
        json_array_append_new(checks,
                              json_pack("{ss ss so so}", "name", check->name, "state",
                                        states[check->state].name, "finding",
                                        json_text(check->finding), "cure", json_text(check->cure)));
    json_render(out, json_pack("{so}", "checks", checks));
}

static void render_markdown(struct strbuf *out, const struct style *style,
                            const struct checkup *checkup)
{
    AUTO_TABLE(table, "llll");
    table_header(&table, "check|state|finding|cure");
    for (const struct checkup_item *check = checkup->items; check < checkup->items + checkup->count;
         check++) {
        table_add(&table, check->name);
        table_add(&table, states[check->state].name);
        table_add(&table, check->finding);
        table_add(&table, check->cure ? check->cure : "");
    }
    table_render(out, style, &table);
}

/* A cure is never wrapped, so that it can be pasted. */
static void render_line(struct strbuf *out, const struct style *style,
                        const struct checkup_item *check)
{
    style_text(out, style, states[check->state].tone, states[check->state].name);
    strbuf_printf(out, "%*s%-*s", STATE_WIDTH - (int)strlen(states[check->state].name), "",
                  NAME_WIDTH, check->name);
    text_wrap(out, check->finding, STATE_WIDTH + NAME_WIDTH, STATE_WIDTH + NAME_WIDTH);
    if (!check->cure)
        return;
    size_t room = strlen(check->cure) < SCREEN_WIDTH ? SCREEN_WIDTH - strlen(check->cure) : 0;
    strbuf_repeat(out, ' ', room < STATE_WIDTH + NAME_WIDTH ? room : STATE_WIDTH + NAME_WIDTH);
    style_text(out, style, TONE_STRONG, check->cure);
    strbuf_putc(out, '\n');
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
