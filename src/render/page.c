#include "ghc-perf/render/page.h"

#include "ghc-perf/base/embed.h"
#include "ghc-perf/base/json.h"
#include "ghc-perf/base/text.h"
#include "ghc-perf/results/context.h"

EMBED(page_html, SOURCE_DIR "/src/render/assets/page.html")
EMBED(page_css, SOURCE_DIR "/src/render/assets/page.css")
EMBED(page_js, SOURCE_DIR "/src/render/assets/page.js")
EMBED(flamegraph_js, SOURCE_DIR "/src/render/assets/flamegraph.js")

EMBED(comparison_js, SOURCE_DIR "/src/render/assets/comparison.js")
EMBED(explanation_js, SOURCE_DIR "/src/render/assets/explanation.js")
EMBED(dashboard_data_js, SOURCE_DIR "/src/render/assets/dashboard_data.js")
EMBED(dashboard_charts_js, SOURCE_DIR "/src/render/assets/dashboard_charts.js")
EMBED(dashboard_views_js, SOURCE_DIR "/src/render/assets/dashboard_views.js")
EMBED(dashboard_js, SOURCE_DIR "/src/render/assets/dashboard.js")

#ifdef HAVE_CHARTJS
EMBED(chart_js, CHARTJS_FILE)
#else
static struct span chart_js(void)
{
    return span_of("");
}
#endif

static const struct {
    enum page_script script;
    struct span (*text)(void);
} sources[] = {{SCRIPT_FLAMEGRAPH, flamegraph_js},      {SCRIPT_COMPARISON, comparison_js},
               {SCRIPT_EXPLANATION, explanation_js},    {SCRIPT_DASHBOARD, dashboard_data_js},
               {SCRIPT_DASHBOARD, dashboard_charts_js}, {SCRIPT_DASHBOARD, dashboard_views_js},
               {SCRIPT_DASHBOARD, dashboard_js}};

struct error *page_check_charts(void)
{
    return chart_js().length
               ? NULL
               : error_new("this ghc-perf was built without Chart.js; install libjs-chart.js, or "
                           "configure --with-chartjs=FILE, and build it again");
}

/* Without '<' nothing in it can end a script element. */
void page_add_json(struct strbuf *out, json_t *data)
{
    AUTO_FREE char *text = json_dumps(data, JSON_COMPACT | JSON_ENSURE_ASCII);
    if (!text)
        out_of_memory();
    struct span rest = span_of(text);
    struct span piece;
    while (span_split(&rest, "<", &piece)) {
        strbuf_add(out, piece);
        strbuf_puts(out, rest.data ? "\\u003c" : "");
    }
}

void page_render_with(struct strbuf *out, const char *title, unsigned scripts, json_t *data,
                      struct span more)
{
    struct span rest = page_html();
    struct span piece;
    json_object_set_new(data, "title", json_text(title));
    while (span_split(&rest, "{{", &piece)) {
        strbuf_add(out, piece);
        if (rest.data && span_eat(&rest, "style}}")) {
            strbuf_add(out, page_css());
        } else if (rest.data && span_eat(&rest, "sources}}")) {
            strbuf_puts(out, scripts & SCRIPT_DASHBOARD && !more.length ? " 'self' file:" : "");
        } else if (rest.data && span_eat(&rest, "library}}")) {
            strbuf_add(out, scripts & SCRIPT_DASHBOARD ? chart_js() : span_of(""));
        } else if (rest.data && span_eat(&rest, "data}}")) {
            page_add_json(out, data);
        } else if (rest.data && span_eat(&rest, "script}}")) {
            strbuf_add(out, page_js());
            for (size_t i = 0; i < COUNT_OF(sources); i++)
                strbuf_add(out, scripts & sources[i].script ? sources[i].text() : span_of(""));
            strbuf_add(out, more);
        }
    }
    json_decref(data);
}

void page_render(struct strbuf *out, const char *title, unsigned scripts, json_t *data)
{
    page_render_with(out, title, scripts, data, span_of(""));
}

json_t *flamegraph_data(const struct pool_profile *entry)
{
    const struct profile *profile = &entry->profile;
    json_t *frames = json_array();
    json_t *stacks = json_array();
    for (uint32_t frame = 0; frame < profile->frames.entries.count; frame++)
        json_array_append_new(frames, json_text(profile_frame(profile, frame)));
    for (size_t i = 0; i < profile_stack_count(profile); i++) {
        struct stack stack = profile_stack(profile, i);
        json_t *row = json_pack("[o s]", json_figure(stack.weight),
                                profile->has_activities ? activity_name(stack.activity) : "");
        for (size_t depth = 0; depth < stack.depth; depth++)
            json_array_append_new(row, json_integer(stack.frames[depth]));
        json_array_append_new(stacks, row);
    }
    return json_pack("{so so so so so so}", "name", json_text(entry->pool->benchmark), "command",
                     json_text(pool_context(entry->pool, KEY_COMMAND)), "event",
                     json_text(profile->event), "samples",
                     json_figure(tally_get(&profile->tallies[TALLY_QUALITY], QUALITY_SAMPLES)),
                     "frames", frames, "stacks", stacks);
}

void flamegraph_render(struct strbuf *out, const struct profiles *profiles)
{
    json_t *list = json_array();
    for (size_t i = 0; i < profiles->count; i++)
        json_array_append_new(list, flamegraph_data(&profiles->items[i]));
    AUTO_FREE char *title = profiles->count == 1
                                ? xasprintf("Flame graph of %s", profiles->items->pool->benchmark)
                                : xstrdup("Flame graphs");
    page_render(out, title, SCRIPT_FLAMEGRAPH, json_pack("{so}", "profiles", list));
}
