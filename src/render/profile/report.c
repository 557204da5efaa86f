/* The tables of the report on a profile. */
#include "render/profile/report.h"

#include <math.h>

#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/words.h"

/* How many rows each table has, unless all are asked for. */
enum {
    TOP_BY_SELF = 12,
    TOP_BY_TOTAL = 10,
    TOP_LINES = 6,
    TOP_MODULES = 6,
    TOP_PACKAGES = 5,
    TOP_PROGRAMS = 5
};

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
    const char *indent = report->view->style.format == REPORT_MARKDOWN ? "gc: " : "  ";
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

static void add_function_row(struct table *table, const struct profile_report *report,
                             const char *name)
{
    profile_add_percent(table, report, tally_get(&report->totals.self, name));
    profile_add_percent(table, report, tally_get(&report->totals.total, name));
    profile_add_name(table, report, 2 * (size_t)PERCENT_WIDTH, "", name);
}

static void add_functions_by_self(struct strbuf *out, const struct profile_report *report)
{
    const struct tally *self = &report->totals.self;
    AUTO_FREE uint32_t *order = tally_order(self);
    AUTO_TABLE(table, "rrl");
    table_header(&table, "self|total|function, by self");
    for (size_t i = 0; i < self->weights.count; i++) {
        if (!profile_table_has_room(&table, report, TOP_BY_SELF, self->weights.items[order[i]]))
            break;
        add_function_row(&table, report, interner_text(&self->names, order[i]));
    }
    profile_render_table(out, report, &table);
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
        if (!profile_table_has_room(&table, report, TOP_BY_TOTAL, total))
            break;
        uint32_t frame = interner_find(&report->profile->frames.texts, span_of(name));
        const struct frame *function = profile_frame(report->profile, frame);
        if (frame_stands_for_callers(function) || function->kind == FRAME_THREAD ||
            function->kind == FRAME_UNLISTED)
            continue;
        double self = tally_get(&report->totals.self, name);
        double next_total = i + 1 < totals->weights.count ? totals->weights.items[order[i + 1]] : 0;
        if (report->view->all || !only_passes_on(self, total, next_total))
            add_function_row(&table, report, name);
    }
    profile_render_table(out, report, &table);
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
        if (!profile_table_has_room(&table, report, most, weight))
            break;
        profile_add_percent(&table, report, weight);
        profile_add_name(&table, report, PERCENT_WIDTH, "", interner_text(&tally->names, order[i]));
    }
    profile_render_table(out, report, &table);
}

/* A program that we have built, or attached to, is the user's own whatever it is called. */
static bool is_named_by_user(const struct pool *pool, const char *program)
{
    AUTO_STRVEC(words);
    char special;
    if (pool_context(pool, KEY_COMPILED_WITH) || pool_context(pool, KEY_ATTACHED))
        return true;
    failed(words_split(or_empty(pool_context(pool, KEY_COMMAND)), &words, &special));
    return words.count && equal(path_base(words.items[0]), program);
}

static void add_programs(struct strbuf *out, const struct profile_report *report)
{
    const struct tally *programs = &report->profile->breakdowns[BY_PROGRAM];
    if (programs->weights.count != 1 ||
        !is_named_by_user(report->pool, interner_text(&programs->names, 0)))
        add_breakdown(out, report, BY_PROGRAM, "self|program", TOP_PROGRAMS);
}

static void add_heading(struct strbuf *out, const struct profile_report *report)
{
    const struct profile *profile = report->profile;
    const char *what = profile->event ? profile->event : profile_unit(profile)->caption;
    AUTO_FREE char *amount = profile_amount(profile, report->totals.all);
    AUTO_STRBUF(heading);
    strbuf_printf(&heading, "Profile of %s: %s %s", report->pool->benchmark, amount, what);
    if (!profile_report_is_of_centres(report))
        strbuf_printf(&heading, " in %.0f samples", profile->quality[QUALITY_SAMPLES]);
    style_heading(out, &report->view->style, heading.data);
}

void profile_render(struct strbuf *out, const struct profile_view *view,
                    const struct pool_profile *entry)
{
    AUTO(profile_report_deinit) struct profile_report report;
    profile_report_init(&report, view, entry, false);
    add_heading(out, &report);
    /* A .prof file names no packages, so the user's own modules cannot be guessed. */
    if (!profile_report_is_of_centres(&report) || view->own->count)
        profile_add_own_code(out, &report);
    if (report.profile->has_activities && report.totals.all > 0)
        add_activities(out, &report);
    if (view->tree)
        profile_add_callees(out, &report);
    if (view->callers)
        profile_add_callers(out, &report);
    if (!view->tree && !view->callers) {
        add_programs(out, &report);
        profile_add_threads(out, &report);
        add_functions_by_self(out, &report);
        add_functions_by_total(out, &report);
        profile_add_module_totals(out, &report);
        add_breakdown(out, &report, BY_LINE, "self|source line", TOP_LINES);
        add_breakdown(out, &report, BY_MODULE, "self|module or file", TOP_MODULES);
        /* Without Haskell code there are no packages, and this table would repeat the last. */
        if (report.profile->has_activities)
            add_breakdown(out, &report, BY_PACKAGE, "self|package or file", TOP_PACKAGES);
    }
    if (profile_report_is_of_centres(&report))
        profile_add_centre_notes(out, &report);
    else
        profile_add_quality_notes(out, &report);
}
