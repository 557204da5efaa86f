/* The tables of the report on a profile. */
#include "render/profile/report.h"

#include <math.h>

#include "ghc-perf/base/text.h"
#include "render/table.h"

/* How many rows each table has, unless all are asked for. */
enum { TOP_BY_SELF = 12, TOP_BY_TOTAL = 10, TOP_LINES = 6, TOP_MODULES = 6, TOP_PACKAGES = 5 };
/* The terminal columns that a percentage takes, with the gap after it. */
enum { PERCENT_WIDTH = 8 };
/* Deeper nodes of a tree show their depth as a number. */
enum { DEEPEST_INDENT = 24 };

static bool is_markdown(const struct profile_report *report)
{
    return report->view->style.format == REPORT_MARKDOWN;
}

static void add_percent(struct table *table, const struct profile_report *report, double weight)
{
    table_printf(table, "%5.1f%%", profile_report_percent(report, weight));
}

/* On a terminal, the name is cut to fit after the PERCENTS columns that come before it. */
static void add_name(struct table *table, const struct profile_report *report, size_t percents,
                     const char *indent, const char *name)
{
    size_t room = SCREEN_WIDTH - percents * PERCENT_WIDTH - strlen(indent);
    if (report->view->all || is_markdown(report))
        room = SIZE_MAX;
    AUTO_FREE char *shortened = text_shortened(name, room);
    table_printf(table, "%s%s", indent, shortened);
}

static void add_activity_row(struct table *table, const struct profile_report *report,
                             const char *name, double weight, enum tone tone)
{
    double error = profile_share_error(report->profile, weight / report->totals.all);
    table_add(table, name);
    table_adopt(table, TONE_PLAIN, profile_amount(report->profile, weight));
    table_adopt(table, tone, xasprintf("%.1f%%", profile_report_percent(report, weight)));
    if (isfinite(error))
        table_printf(table, "±%.1f", 100 * error);
    table_end_row(table);
}

static void add_gc_phase_rows(struct table *table, const struct profile_report *report)
{
    const struct tally *phases = &report->profile->breakdowns[BY_GC_PHASE];
    const char *indent = is_markdown(report) ? "gc: " : "  ";
    AUTO_FREE uint32_t *order = tally_order(phases);
    for (size_t i = 0; i < phases->weights.count; i++) {
        AUTO_FREE char *name = xasprintf("%s%s", indent, interner_text(&phases->names, order[i]));
        add_activity_row(table, report, name, phases->weights.items[order[i]], TONE_PLAIN);
    }
}

static void add_activities(struct strbuf *out, const struct profile_report *report)
{
    /* Every activity is added, so that its number in the tally is its enum activity. */
    AUTO(tally_deinit) struct tally activities = {0};
    const double *weights = report->totals.activities;
    for (unsigned activity = 0; activity < ACTIVITIES; activity++)
        tally_add(&activities, span_of(activity_name(activity)), weights[activity]);
    AUTO_FREE uint32_t *order = tally_order(&activities);

    AUTO_TABLE(table, "lrrr");
    AUTO_FREE char *header =
        xasprintf("activity|%s|share|95%% CI", profile_unit(report->profile)->column);
    table_header(&table, header);
    for (size_t i = 0; i < ACTIVITIES && weights[order[i]] > 0; i++) {
        enum activity activity = order[i];
        add_activity_row(&table, report, activity_name(activity), weights[activity], TONE_STRONG);
        if (activity == ACTIVITY_GC)
            add_gc_phase_rows(&table, report);
    }
    table_render(out, &report->view->style, &table);
    profile_add_activity_notes(out, report);
}

/* Whether a table that may have MOST rows under its header takes another one of this WEIGHT. */
static bool has_room(const struct table *table, const struct profile_report *report, size_t most,
                     double weight)
{
    if (report->view->all)
        return true;
    return table_rows(table) <= most &&
           profile_report_percent(report, weight) >= 100 * LEAST_SHARE_SHOWN;
}

static void render_unless_empty(struct strbuf *out, const struct profile_report *report,
                                const struct table *table)
{
    if (table_rows(table) > 1)
        table_render(out, &report->view->style, table);
}

static void add_function_row(struct table *table, const struct profile_report *report,
                             const char *name)
{
    add_percent(table, report, tally_get(&report->totals.self, name));
    add_percent(table, report, tally_get(&report->totals.total, name));
    add_name(table, report, 2, "", name);
}

static void add_functions_by_self(struct strbuf *out, const struct profile_report *report)
{
    const struct tally *self = &report->totals.self;
    AUTO_FREE uint32_t *order = tally_order(self);
    AUTO_TABLE(table, "rrl");
    table_header(&table, "self|total|function, by self");
    for (size_t i = 0; i < self->weights.count; i++) {
        if (!has_room(&table, report, TOP_BY_SELF, self->weights.items[order[i]]))
            break;
        add_function_row(&table, report, interner_text(&self->names, order[i]));
    }
    render_unless_empty(out, report, &table);
}

/*
 * Whether a function does next to nothing itself, and the one after it in the table weighs nearly
 * as much. Of a chain of functions that only call one another, the last says it all.
 */
static bool only_passes_on(double self, double total, double next_total)
{
    static const double nearly_all = 0.99;
    static const double next_to_nothing = 0.002;
    return next_total > nearly_all * total && self < next_to_nothing * total;
}

static void add_functions_by_total(struct strbuf *out, const struct profile_report *report)
{
    const struct tally *totals = &report->totals.total;
    AUTO_FREE uint32_t *order = tally_order(totals);
    AUTO_TABLE(table, "rrl");
    table_header(&table, "self|total|function, by total");
    for (size_t i = 0; i < totals->weights.count; i++) {
        const char *name = interner_text(&totals->names, order[i]);
        double total = totals->weights.items[order[i]];
        if (!has_room(&table, report, TOP_BY_TOTAL, total))
            break;
        uint32_t frame = interner_find(&report->profile->frames.texts, span_of(name));
        if (frame_stands_for_callers(profile_frame(report->profile, frame)))
            continue;
        double self = tally_get(&report->totals.self, name);
        double next_total = i + 1 < totals->weights.count ? totals->weights.items[order[i + 1]] : 0;
        if (report->view->all || !only_passes_on(self, total, next_total))
            add_function_row(&table, report, name);
    }
    render_unless_empty(out, report, &table);
}

static void add_breakdown(struct strbuf *out, const struct profile_report *report,
                          enum breakdown breakdown, const char *header, size_t most)
{
    const struct tally *tally = &report->profile->breakdowns[breakdown];
    AUTO_FREE uint32_t *order = tally_order(tally);
    AUTO_TABLE(table, "rl");
    table_header(&table, header);
    for (size_t i = 0; i < tally->weights.count; i++) {
        double weight = tally->weights.items[order[i]];
        if (!has_room(&table, report, most, weight))
            break;
        add_percent(&table, report, weight);
        add_name(&table, report, 1, "", interner_text(&tally->names, order[i]));
    }
    render_unless_empty(out, report, &table);
}

static void add_tree(struct strbuf *out, const struct profile_report *report,
                     const struct call_tree *tree, const char *header)
{
    AUTO_TABLE(table, "rl");
    table_header(&table, header);
    for (size_t i = 0; i < tree->count; i++) {
        const struct call_node *node = &tree->items[i];
        AUTO_STRBUF(indent);
        for (uint32_t depth = 0; depth < node->depth && depth < DEEPEST_INDENT; depth++)
            strbuf_puts(&indent, is_markdown(report) ? ". " : "  ");
        if (node->depth > DEEPEST_INDENT)
            strbuf_printf(&indent, "(%u) ", node->depth);
        add_percent(&table, report, node->weight);
        add_name(&table, report, 1, strbuf_text(&indent),
                 profile_frame_text(report->profile, node->frame));
    }
    table_render(out, &report->view->style, &table);
}

static void add_callees(struct strbuf *out, const struct profile_report *report)
{
    AUTO(call_tree_deinit) struct call_tree tree;
    call_tree_of_callees(&tree, report->profile, profile_report_least(report, report->totals.all));
    add_tree(out, report, &tree, "total|call tree");
}

static void add_callers(struct strbuf *out, const struct profile_report *report)
{
    const struct profile_view *view = report->view;
    uint32_t frame = profile_find_frame(report->profile, &report->totals, view->callers);
    if (frame == NOT_INTERNED) {
        style_note(out, &view->style, "No function named '%s' is in this profile.", view->callers);
        return;
    }
    double total = tally_get(&report->totals.total, profile_frame_text(report->profile, frame));
    AUTO(call_tree_deinit) struct call_tree tree;
    call_tree_of_callers(&tree, report->profile, frame, profile_report_least(report, total));
    add_tree(out, report, &tree, "total|the function, and under each its callers");
}

static void add_heading(struct strbuf *out, const struct profile_report *report)
{
    const struct profile *profile = report->profile;
    const char *what = profile->event ? profile->event : profile_unit(profile)->caption;
    AUTO_FREE char *amount = profile_amount(profile, report->totals.all);
    AUTO_FREE char *heading =
        xasprintf("Profile of %s: %s %s in %.0f samples", report->pool->benchmark, amount, what,
                  profile->quality[QUALITY_SAMPLES]);
    style_heading(out, &report->view->style, heading);
}

void profile_render(struct strbuf *out, const struct profile_view *view,
                    const struct pool_profile *entry)
{
    AUTO(profile_report_deinit) struct profile_report report;
    profile_report_init(&report, view, entry);
    add_heading(out, &report);
    if (report.profile->has_activities && report.totals.all > 0)
        add_activities(out, &report);
    if (view->tree)
        add_callees(out, &report);
    if (view->callers)
        add_callers(out, &report);
    if (!view->tree && !view->callers) {
        add_functions_by_self(out, &report);
        add_functions_by_total(out, &report);
        add_breakdown(out, &report, BY_LINE, "self|source line", TOP_LINES);
        add_breakdown(out, &report, BY_MODULE, "self|module or file", TOP_MODULES);
        /* Without Haskell code there are no packages, and this table would repeat the last. */
        if (report.profile->has_activities)
            add_breakdown(out, &report, BY_PACKAGE, "self|package or file", TOP_PACKAGES);
    }
    profile_add_quality_notes(out, &report);
}
