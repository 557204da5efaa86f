/* The tables that charge callees to their callers: the user's own code, modules, and threads. */
#include "ghc-perf/ghc/binary/binary.h"
#include "ghc-perf/ghc/binary/release.h"
#include "render/profile/report.h"

enum { TOP_OWN = 12, TOP_THREADS = 8, TOP_MODULE_TOTALS = 16 };
/* The terminal columns that an amount and an activity take, with the gap after each. */
enum { AMOUNT_WIDTH = 10, ACTIVITY_WIDTH = 17 };
/* A share of the profile that is worth a note under the table. */
#define NOTABLE_SHARE 0.1
/* A prefix is not listed if one beneath it has this share of its weight. */
#define NEARLY_ALL 0.95

static void add_own_row(struct table *table, const struct profile_report *report, double weight,
                        const char *activity, const char *name)
{
    size_t used = PERCENT_WIDTH + AMOUNT_WIDTH;
    profile_add_percent(table, report, weight);
    table_adopt(table, TONE_PLAIN, profile_amount(report->profile, weight));
    if (activity) {
        table_add(table, activity);
        used += ACTIVITY_WIDTH;
    }
    profile_add_name(table, report, used, "", name);
}

/* In a profile of elapsed time, a function has a row for each thing that it did or waited for. */
static void add_waiting_rows(struct table *table, const struct profile_report *report)
{
    const struct own_code *own = &report->own;
    AUTO(tally_deinit) struct tally rows = {0};
    for (size_t i = 0; i < own->functions.count * ACTIVITIES; i++)
        tally_add(&rows, (struct span){(const char *)&i, sizeof i},
                  own->functions.items[i / ACTIVITIES].activities[i % ACTIVITIES]);
    AUTO_FREE uint32_t *order = tally_order(&rows);
    for (size_t i = 0; i < rows.weights.count; i++) {
        double weight = rows.weights.items[order[i]];
        uint32_t frame = own->functions.items[order[i] / ACTIVITIES].frame;
        if (weight <= 0 || !profile_table_has_room(table, report, TOP_OWN, weight))
            break;
        add_own_row(table, report, weight, activity_name(order[i] % ACTIVITIES),
                    profile_frame_text(report->profile, frame));
    }
}

static void add_function_rows(struct table *table, const struct profile_report *report)
{
    for (size_t i = 0; i < report->own.functions.count; i++) {
        const struct own_function *function = &report->own.functions.items[i];
        if (!profile_table_has_room(table, report, TOP_OWN, function->total))
            break;
        add_own_row(table, report, function->total, NULL,
                    profile_frame_text(report->profile, function->frame));
    }
}

static bool is_much(const struct profile_report *report, double weight)
{
    return weight > 0 && weight >= NOTABLE_SHARE * report->totals.all;
}

static void add_naming_notes(struct strbuf *out, const struct profile_report *report)
{
    const struct style *style = &report->view->style;
    const char *version = pool_context(report->pool, KEY_GHC_VERSION);
    const char *mode = pool_context(report->pool, KEY_LINK_MODE);
    bool may_be_stripped =
        !report->own.functions.count || equal_or_null(mode, link_mode_name(LINK_UNKNOWN));
    if (version && is_much(report, report->own.unnamed))
        style_note(
            out, style,
            "%.0f%% is charged to code that lacks its name in the source. With GHC %s, %s names "
            "it, if the modules that hold it are built so%s.",
            profile_report_percent(report, report->own.unnamed), version,
            ghc_naming_flags(version)[0], may_be_stripped ? " and not stripped" : "");
    if (is_much(report, report->own.sourceless))
        style_note(out, style,
                   "%.0f%% is charged to code for which GHC recorded no source; --callers shows "
                   "whom it works for.",
                   profile_report_percent(report, report->own.sourceless));
}

static void add_thunk_notes(struct strbuf *out, const struct profile_report *report)
{
    for (size_t i = 0; i < report->own.functions.count; i++) {
        const struct own_function *function = &report->own.functions.items[i];
        if (is_much(report, function->through_thunks))
            style_note(out, &report->view->style,
                       "%.0f%% is a long chain of a library's thunks, which hold values of %s. The "
                       "chain was built by that function, or by one that combines its results.",
                       profile_report_percent(report, function->through_thunks),
                       profile_frame_text(report->profile, function->frame));
    }
}

void profile_add_own_code(struct strbuf *out, const struct profile_report *report)
{
    const struct profile *profile = report->profile;
    const struct own_code *own = &report->own;
    bool is_wall = profile->unit == WEIGHT_WALL;
    const char *callees = "with only the C under it";
    if (profile_report_is_of_centres(report))
        callees = "with the libraries under it";
    else if (profile_report_has_callers(report))
        callees = "with the libraries and GC under it";
    AUTO_FREE char *header = xasprintf("share|%s|%sYour code, %s", profile_unit(profile)->column,
                                       is_wall ? "activity|" : "", callees);
    AUTO_TABLE(table, is_wall ? "rrll" : "rrl");
    table_header(&table, header);
    if (is_wall)
        add_waiting_rows(&table, report);
    else
        add_function_rows(&table, report);
    if (table_rows(&table) > 1 &&
        profile_report_percent(report, own->elsewhere) >= 100 * LEAST_SHARE_SHOWN)
        add_own_row(&table, report, own->elsewhere, is_wall ? "" : NULL,
                    "[under none of your code]");
    profile_render_table(out, report, &table);
    if (report->view->own->count && !own->functions.count)
        style_note(out, &report->view->style, "No module in this profile matches --own.");
    add_naming_notes(out, report);
    add_thunk_notes(out, report);
}

/* Whether some prefix beneath the one at INDEX says nearly the same. */
static bool has_heavy_part(const struct tally *totals, const uint32_t *order, size_t index)
{
    AUTO_FREE char *start = xasprintf("%s.", interner_text(&totals->names, order[index]));
    double least = NEARLY_ALL * totals->weights.items[order[index]];
    for (size_t i = 0; i < totals->weights.count && totals->weights.items[order[i]] >= least; i++)
        if (starts_with(interner_text(&totals->names, order[i]), start))
            return true;
    return false;
}

/* Without Haskell stacks a module's total would be little more than its self weight. */
void profile_add_module_totals(struct strbuf *out, const struct profile_report *report)
{
    const struct tally *totals = &report->module_totals;
    if (!profile_report_has_callers(report))
        return;
    AUTO_FREE uint32_t *order = tally_order(totals);
    AUTO_TABLE(table, "rl");
    table_header(&table, "total|module or prefix, with callees");
    for (size_t i = 0; i < totals->weights.count; i++) {
        double weight = totals->weights.items[order[i]];
        if (!profile_table_has_room(&table, report, TOP_MODULE_TOTALS, weight))
            break;
        if (!report->view->all && has_heavy_part(totals, order, i))
            continue;
        profile_add_percent(&table, report, weight);
        profile_add_name(&table, report, PERCENT_WIDTH, "",
                         interner_text(&totals->names, order[i]));
    }
    profile_render_table(out, report, &table);
}

/* Returns the activity in which the thread that is FRAME spent the most time. */
static enum activity main_activity(const struct profile *profile, uint32_t frame)
{
    double weights[ACTIVITIES] = {0};
    enum activity most = ACTIVITY_UNKNOWN;
    for (size_t i = 0; i < profile_stack_count(profile); i++) {
        struct stack stack = profile_stack(profile, i);
        if (stack.frames[0] == frame)
            weights[stack.activity] += stack.weight;
        if (weights[stack.activity] > weights[most])
            most = stack.activity;
    }
    return most;
}

void profile_add_threads(struct strbuf *out, const struct profile_report *report)
{
    const struct tally *totals = &report->totals.total;
    AUTO_FREE uint32_t *order = tally_order(totals);
    AUTO_TABLE(table, "rrll");
    table_header(&table, "share|time|mostly|Haskell thread");
    for (size_t i = 0; i < totals->weights.count; i++) {
        const char *name = interner_text(&totals->names, order[i]);
        double weight = totals->weights.items[order[i]];
        uint32_t frame = interner_find(&report->profile->frames.texts, span_of(name));
        if (profile_frame(report->profile, frame)->kind == FRAME_THREAD &&
            profile_table_has_room(&table, report, TOP_THREADS, weight))
            add_own_row(&table, report, weight,
                        activity_name(main_activity(report->profile, frame)), name);
    }
    profile_render_table(out, report, &table);
}
