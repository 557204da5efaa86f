#include "ghc-perf/render/explanation.h"

#include <math.h>

#include "ghc-perf/base/json.h"
#include "ghc-perf/base/text.h"
#include "ghc-perf/render/page.h"
#include "ghc-perf/results/units.h"
#include "render/table.h"

static json_t *growth_json(const struct explanation *explanation, const struct growth *items,
                           size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list,
                              json_pack("{so so so}", "name", json_text(items[i].name), "base",
                                        json_figure(explanation->fast ? items[i].base : NAN), "new",
                                        json_figure(items[i].new)));
    return list;
}

static json_t *explanation_json(const struct explanation *explanation)
{
    json_t *findings = json_array();
    json_t *sides = json_array();
    for (size_t i = 0; i < explanation->findings.count; i++) {
        const struct finding *finding = &explanation->findings.items[i];
        json_array_append_new(findings, json_pack("{ss so so so}", "id", finding->id, "share",
                                                  json_figure(finding->share), "text",
                                                  json_text(finding->text), "next",
                                                  json_text(finding->next)));
    }
    for (const struct evidence *side = explanation->sides;
         side < explanation->sides + explanation->side_count; side++)
        json_array_append_new(sides,
                              json_pack("{so so so so so}", "name", json_text(side->name),
                                        "wall_seconds", json_figure(side->wall), "cpu_seconds",
                                        json_figure(side->cpu), "gc_seconds", json_figure(side->gc),
                                        "bytes_allocated", json_figure(side->allocated)));
    return json_pack(
        "{so so so so so so}", "summary", json_text(explanation->headline), "findings", findings,
        "sides", sides, "activities",
        growth_json(explanation, explanation->activities.items, explanation->activities.count),
        "functions",
        growth_json(explanation, explanation->functions.items, explanation->functions.count),
        "warnings", json_texts(&explanation->warnings));
}

static void render_page(struct strbuf *out, const struct explanation *explanation)
{
    json_t *data = explanation_json(explanation);
    json_t *profiles = json_array();
    for (const struct evidence *side = explanation->sides;
         side < explanation->sides + explanation->side_count && side->profiled.pool; side++) {
        json_t *profile = flamegraph_data(&side->profiled);
        json_object_set_new(profile, "name", json_text(side->name));
        json_object_set_new(profile, "scale", json_figure(side->profile_scale));
        json_array_append_new(profiles, profile);
    }
    json_object_set_new(data, "differs", json_boolean(explanation->differs));
    json_object_set_new(data, "sampled", profiles);
    page_render(out, explanation->fast ? "Why the two differ" : "Where the time goes",
                SCRIPT_FLAMEGRAPH | SCRIPT_EXPLANATION, data);
}

static void add_growth(struct strbuf *out, const struct style *style,
                       const struct explanation *explanation, const char *title,
                       const struct growth *items, size_t count)
{
    bool two = explanation->fast != NULL;
    double least = fmax(explanation->whole, explanation->slow->wall / 10) / 200;
    AUTO_TABLE(table, two ? "lrrr" : "lr");
    table_adopt(&table, TONE_FAINT, xstrdup(title));
    table_header(&table, two ? "base|new|difference" : "time");
    for (const struct growth *item = items; item && item < items + count; item++) {
        if (fmax(fabs(item->base), fabs(item->new)) < least)
            continue;
        AUTO_FREE char *difference = human_value(item->new - item->base, UNIT_SECONDS);
        table_add(&table, item->name);
        if (two)
            table_adopt(&table, TONE_PLAIN, human_value(item->base, UNIT_SECONDS));
        table_adopt(&table, TONE_PLAIN, human_value(item->new, UNIT_SECONDS));
        if (two)
            table_printf(&table, "%s%s", item->new > item->base ? "+" : "", difference);
    }
    if (table_rows(&table) > 1)
        table_render(out, style, &table);
}

void explanation_render(struct strbuf *out, const struct style *style,
                        const struct explanation *explanation)
{
    if (style->format == REPORT_JSON) {
        json_render(out, explanation_json(explanation));
        return;
    }
    if (style->format == REPORT_HTML) {
        render_page(out, explanation);
        return;
    }
    style_heading(out, style, explanation->headline);
    for (size_t i = 0; i < explanation->findings.count; i++) {
        const struct finding *finding = &explanation->findings.items[i];
        AUTO_FREE char *share = finding->share > 0
                                    ? xasprintf(" (%.0f%% of the %s)", 100 * finding->share,
                                                explanation->fast ? "difference" : "time")
                                    : NULL;
        AUTO_FREE char *heading = xasprintf("%zu. %s%s", i + 1, finding->id, share ? share : "");
        style_heading(out, style, heading);
        style_note(out, style, "%s", finding->text);
        style_note(out, style, "Next: %s", finding->next);
    }
    if (explanation->differs) {
        add_growth(out, style, explanation, "activity, in one run", explanation->activities.items,
                   explanation->activities.count);
        add_growth(out, style, explanation, "function", explanation->functions.items,
                   explanation->functions.count);
    }
    for (size_t i = 0; style->format == REPORT_MARKDOWN && i < explanation->warnings.count; i++)
        style_note(out, style, "Warning: %s.", explanation->warnings.items[i]);
}
