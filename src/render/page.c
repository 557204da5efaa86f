#include "render/page.h"

#include "ghc-perf/base/embed.h"
#include "ghc-perf/base/json.h"
#include "ghc-perf/base/memory.h"

EMBED(page_html, SOURCE_DIR "/src/render/assets/page.html")
EMBED(page_css, SOURCE_DIR "/src/render/assets/page.css")
EMBED(dashboard_css, SOURCE_DIR "/src/render/assets/dashboard.css")
EMBED(page_js, SOURCE_DIR "/src/render/assets/page.js")
EMBED(flamegraph_js, SOURCE_DIR "/src/render/assets/flamegraph.js")
EMBED(comparison_js, SOURCE_DIR "/src/render/assets/comparison.js")
EMBED(explanation_js, SOURCE_DIR "/src/render/assets/explanation.js")
EMBED(heap_js, SOURCE_DIR "/src/render/assets/heap.js")
EMBED(dashboard_format_js, SOURCE_DIR "/src/render/assets/dashboard_format.js")
EMBED(dashboard_data_js, SOURCE_DIR "/src/render/assets/dashboard_data.js")
EMBED(dashboard_commits_js, SOURCE_DIR "/src/render/assets/dashboard_commits.js")
EMBED(dashboard_pieces_js, SOURCE_DIR "/src/render/assets/dashboard_pieces.js")
EMBED(dashboard_controls_js, SOURCE_DIR "/src/render/assets/dashboard_controls.js")
EMBED(dashboard_charts_js, SOURCE_DIR "/src/render/assets/dashboard_charts.js")
EMBED(dashboard_overview_js, SOURCE_DIR "/src/render/assets/dashboard_overview.js")
EMBED(dashboard_changes_js, SOURCE_DIR "/src/render/assets/dashboard_changes.js")
EMBED(dashboard_timeline_js, SOURCE_DIR "/src/render/assets/dashboard_timeline.js")
EMBED(dashboard_grid_js, SOURCE_DIR "/src/render/assets/dashboard_grid.js")
EMBED(dashboard_comparison_js, SOURCE_DIR "/src/render/assets/dashboard_comparison.js")
EMBED(dashboard_search_js, SOURCE_DIR "/src/render/assets/dashboard_search.js")
EMBED(dashboard_navigation_js, SOURCE_DIR "/src/render/assets/dashboard_navigation.js")
EMBED(dashboard_js, SOURCE_DIR "/src/render/assets/dashboard.js")

#ifdef HAVE_CHARTJS
EMBED(chart_js, CHARTJS_FILE)
#else
static struct span chart_js(void)
{
    return span_of("");
}
#endif

/* A page has the files of its scripts in this order. */
static const struct {
    enum page_script script;
    struct span (*text)(void);
} script_files[] = {
    {SCRIPT_FLAMEGRAPH, flamegraph_js},       {SCRIPT_COMPARISON, comparison_js},
    {SCRIPT_EXPLANATION, explanation_js},     {SCRIPT_DASHBOARD, dashboard_format_js},
    {SCRIPT_DASHBOARD, dashboard_data_js},    {SCRIPT_DASHBOARD, dashboard_commits_js},
    {SCRIPT_DASHBOARD, dashboard_pieces_js},  {SCRIPT_DASHBOARD, dashboard_controls_js},
    {SCRIPT_DASHBOARD, dashboard_charts_js},  {SCRIPT_DASHBOARD, dashboard_overview_js},
    {SCRIPT_DASHBOARD, dashboard_changes_js}, {SCRIPT_DASHBOARD, dashboard_timeline_js},
    {SCRIPT_DASHBOARD, dashboard_grid_js},    {SCRIPT_DASHBOARD, dashboard_comparison_js},
    {SCRIPT_DASHBOARD, dashboard_search_js},  {SCRIPT_DASHBOARD, dashboard_navigation_js},
    {SCRIPT_DASHBOARD, dashboard_js},         {SCRIPT_HEAP, heap_js},
};

struct error *page_check_charts(void)
{
    if (chart_js().length)
        return NULL;
    return error_new("this ghc-perf was built without Chart.js; install libjs-chart.js, or "
                     "configure --with-chartjs=FILE, and build it again");
}

/* Every '<' is escaped, so that nothing in the data can end the script element. */
void page_add_json(struct strbuf *out, json_t *data)
{
    AUTO_FREE char *text = json_dumps(data, JSON_COMPACT | JSON_ENSURE_ASCII);
    if (!text)
        out_of_memory();
    struct span rest = span_of(text);
    struct span piece;
    while (span_split(&rest, "<", &piece)) {
        strbuf_add(out, piece);
        if (rest.data)
            strbuf_puts(out, "\\u003c");
    }
}

static void add_scripts(struct strbuf *out, unsigned scripts, struct span more_script)
{
    strbuf_add(out, page_js());
    for (size_t i = 0; i < COUNT_OF(script_files); i++)
        if (scripts & script_files[i].script)
            strbuf_add(out, script_files[i].text());
    strbuf_add(out, more_script);
}

/* Copies the template, and fills in each {{placeholder}}. */
void page_render_with(struct strbuf *out, const char *title, unsigned scripts, json_t *data,
                      struct span more_script)
{
    bool is_dashboard = scripts & SCRIPT_DASHBOARD;
    /* Such a dashboard loads its data from files beside it, which its security policy must allow.
     */
    bool loads_files = is_dashboard && !more_script.length;
    json_object_set_new(data, "title", json_text(title));
    struct span rest = page_html();
    struct span piece;
    while (span_split(&rest, "{{", &piece)) {
        strbuf_add(out, piece);
        struct span placeholder;
        if (!span_split(&rest, "}}", &placeholder))
            break;
        if (span_is(placeholder, "style"))
            strbuf_add(out, page_css());
        else if (span_is(placeholder, "dashboard style") && is_dashboard)
            strbuf_add(out, dashboard_css());
        else if (span_is(placeholder, "sources") && loads_files)
            strbuf_puts(out, " 'self' file:");
        else if (span_is(placeholder, "library") && is_dashboard)
            strbuf_add(out, chart_js());
        else if (span_is(placeholder, "data"))
            page_add_json(out, data);
        else if (span_is(placeholder, "script"))
            add_scripts(out, scripts, more_script);
    }
    json_decref(data);
}

void page_render(struct strbuf *out, const char *title, unsigned scripts, json_t *data)
{
    page_render_with(out, title, scripts, data, span_of(""));
}
