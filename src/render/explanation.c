#include "ghc-perf/render/explanation.h"

#include <math.h>

#include "ghc-perf/base/json.h"
#include "ghc-perf/base/text.h"
#include "ghc-perf/render/heap.h"
#include "ghc-perf/results/units.h"
#include "render/page.h"
#include "render/table.h"

static json_t *growth_json(const struct explanation *explanation, const growth_list *list)
{
    json_t *array = json_array();
    for (size_t i = 0; i < list->count; i++) {
        const struct growth *item = &list->items[i];
        double base = explanation->fast ? item->base : NAN;
        json_array_append_new(array, json_pack("{so so so}", "name", json_text(item->name), "base",
                                               json_figure(base), "new", json_figure(item->new)));
    }
    return array;
}

static json_t *finding_json(const struct finding *finding)
{
    return json_pack("{ss so so so}", "id", finding->id, "share", json_figure(finding->share),
                     "text", json_text(finding->text), "next", json_text(finding->next));
}

static json_t *side_json(const struct evidence *side)
{
    json_t *object = json_object();
    json_object_set_new(object, "name", json_text(side->name));
    json_object_set_new(object, "wall_seconds", json_figure(side->wall));
    json_object_set_new(object, "cpu_seconds", json_figure(side->cpu));
    json_object_set_new(object, "gc_seconds", json_figure(side->gc));
    json_object_set_new(object, "bytes_allocated", json_figure(side->allocated));
    return object;
}

static json_t *explanation_json(const struct explanation *explanation)
{
    json_t *findings = json_array();
    json_t *sides = json_array();
    for (size_t i = 0; i < explanation->findings.count; i++)
        json_array_append_new(findings, finding_json(&explanation->findings.items[i]));
    for (size_t i = 0; i < explanation->side_count; i++)
        json_array_append_new(sides, side_json(&explanation->sides[i]));
    json_t *root = json_object();
    json_object_set_new(root, "summary", json_text(explanation->headline));
    json_object_set_new(root, "findings", findings);
    json_object_set_new(root, "sides", sides);
    json_object_set_new(root, "activities", growth_json(explanation, &explanation->activities));
    json_object_set_new(root, "functions", growth_json(explanation, &explanation->functions));
    json_object_set_new(root, "classes", byte_changes_json(&explanation->classes));
    json_object_set_new(root, "allocators", byte_changes_json(&explanation->allocators));
    json_object_set_new(root, "warnings", json_texts(&explanation->warnings));
    return root;
}

static void render_page(struct strbuf *out, const struct explanation *explanation)
{
    json_t *data = explanation_json(explanation);
    json_t *profiles = json_array();
    for (size_t i = 0; i < explanation->side_count; i++) {
        const struct evidence *side = &explanation->sides[i];
        if (!side->profiled.pool)
            break;
        json_t *profile = flamegraph_data(&side->profiled);
        json_object_set_new(profile, "name", json_text(side->name));
        json_object_set_new(profile, "scale", json_figure(side->profile_scale));
        json_array_append_new(profiles, profile);
    }
    json_object_set_new(data, "differs", json_boolean(explanation->differs));
    json_object_set_new(data, "sampled", profiles);
    page_render(out, explanation->side_count == 2 ? "Why the two differ" : "Where the time goes",
                SCRIPT_FLAMEGRAPH | SCRIPT_EXPLANATION, data);
}

static void add_growth_table(struct strbuf *out, const struct style *style,
                             const struct explanation *explanation, const char *title,
                             const growth_list *list)
{
    bool two_sides = explanation->fast != NULL;
    /* A row needs half a percent of the extra time, or of a tenth of the run if that is more. */
    double least = fmax(explanation->extra_seconds, explanation->slow->wall / 10) / 200;
    AUTO_TABLE(table, two_sides ? "lrrr" : "lr");
    table_adopt(&table, TONE_FAINT, xstrdup(title));
    table_header(&table, two_sides ? "base|new|difference" : "time");
    for (size_t i = 0; i < list->count; i++) {
        const struct growth *item = &list->items[i];
        if (fmax(fabs(item->base), fabs(item->new)) < least)
            continue;
        AUTO_FREE char *difference = human_value(item->new - item->base, UNIT_SECONDS);
        table_add(&table, item->name);
        if (two_sides)
            table_adopt(&table, TONE_PLAIN, human_value(item->base, UNIT_SECONDS));
        table_adopt(&table, TONE_PLAIN, human_value(item->new, UNIT_SECONDS));
        if (two_sides)
            table_printf(&table, "%s%s", item->new > item->base ? "+" : "", difference);
    }
    if (table_rows(&table) > 1)
        table_render(out, style, &table);
}

static void add_finding(struct strbuf *out, const struct style *style,
                        const struct explanation *explanation, size_t index)
{
    const struct finding *finding = &explanation->findings.items[index];
    AUTO_STRBUF(heading);
    strbuf_printf(&heading, "%zu. %s", index + 1, finding->id);
    if (finding->share > 0)
        strbuf_printf(&heading, " (%.0f%% of the %s)", 100 * finding->share,
                      explanation->fast ? "difference" : "time");
    style_heading(out, style, strbuf_text(&heading));
    style_note(out, style, "%s", finding->text);
    style_note(out, style, "Next: %s", finding->next);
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
    for (size_t i = 0; i < explanation->findings.count; i++)
        add_finding(out, style, explanation, i);
    if (explanation->differs) {
        add_growth_table(out, style, explanation, "activity, in one run", &explanation->activities);
        add_growth_table(out, style, explanation, "function", &explanation->functions);
    }
    byte_changes_render(out, style, "live heap", &explanation->classes);
    byte_changes_render(out, style, "allocation, in one run", &explanation->allocators);
    /* The command prints warnings on stderr, but Markdown is read elsewhere and must carry them. */
    if (style->format == REPORT_MARKDOWN)
        for (size_t i = 0; i < explanation->warnings.count; i++)
            style_note(out, style, "Warning: %s.", explanation->warnings.items[i]);
}
