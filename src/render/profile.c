#include "ghc-perf/render/profile.h"

#include <math.h>

#include "ghc-perf/base/text.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/units.h"
#include "render/table.h"

enum { FEW_SAMPLES = 100, DEEPEST_INDENT = 24 };

struct page {
    struct strbuf *out;
    const struct profile_view *view;
    const struct pool *pool;
    const struct profile *profile;
    struct profile_totals totals;
};

static char *profile_amount(const struct profile *profile, double weight)
{
    return profile->event ? human_value(round(weight), UNIT_COUNT)
                          : human_value(weight, UNIT_SECONDS);
}

static double quality(const struct page *page, const char *name)
{
    return tally_get(&page->profile->tallies[TALLY_QUALITY], name);
}

static double percent(const struct page *page, double weight)
{
    return page->totals.all > 0 ? 100 * weight / page->totals.all : 0;
}

static void add_activity(struct table *table, const struct page *page, const char *indent,
                         const char *name, double weight)
{
    double error = profile_share_error(page->profile, weight / page->totals.all);
    table_printf(table, "%s%s", indent, name);
    table_adopt(table, TONE_PLAIN, profile_amount(page->profile, weight));
    table_adopt(table, *indent ? TONE_PLAIN : TONE_STRONG,
                xasprintf("%.1f%%", percent(page, weight)));
    if (isfinite(error))
        table_printf(table, "±%.1f", 100 * error);
    table_end_row(table);
}

static void add_gc_note(const struct page *page)
{
    const double *activities = page->totals.activities;
    double share = pool_gc_share(page->pool);
    if (activities[ACTIVITY_RUNTIME] > 0)
        style_note(
            page->out, &page->view->style,
            "The runtime has no symbols here, so its GC, scheduler and all else are 'runtime'.");
    /* The RTS knows nothing of other programs, nor of its own loading; and it takes its checks for
     * GC. */
    double known =
        page->totals.all - quality(page, QUALITY_OTHER_PROGRAMS) - activities[ACTIVITY_STARTUP];
    double ours = (activities[ACTIVITY_GC] + activities[ACTIVITY_GC_WAIT] +
                   activities[ACTIVITY_RUNTIME] + activities[ACTIVITY_SANITY]) /
                  known;
    if (isfinite(share) && !page->profile->event && known > 0)
        style_note(page->out, &page->view->style,
                   "The RTS's own GC share is %.1f%%, beside %.1f%% here for %s%s%s.", 100 * share,
                   100 * ours,
                   activities[ACTIVITY_RUNTIME] > 0   ? "runtime"
                   : activities[ACTIVITY_GC_WAIT] > 0 ? "gc and gc-wait"
                                                      : "gc",
                   activities[ACTIVITY_SANITY] > 0 ? " and sanity" : "",
                   known < 0.98 * page->totals.all ? ", leaving out start-up and other programs"
                                                   : "");
    if (activities[ACTIVITY_RUNTIME] > 0 && !page->profile->event &&
        fabs(ours - share) > 0.05 + profile_share_error(page->profile, share))
        style_note(page->out, &page->view->style, "Trust the RTS on GC: %s.",
                   ours > share
                       ? "the rest of 'runtime' is the scheduler, the interpreter or the linker"
                       : "without symbols, some of it passes for 'mutator' or 'kernel'");
    if (activities[ACTIVITY_SANITY] > 0)
        style_note(page->out, &page->view->style,
                   "'sanity' is the debug runtime checking itself, mostly within the RTS's GC "
                   "share. A normal build has none.");
}

static void add_activities(const struct page *page)
{
    AUTO(tally_deinit) struct tally activities = {0};
    for (unsigned activity = 0; activity < ACTIVITIES; activity++)
        if (page->totals.activities[activity] > 0)
            tally_add(&activities, span_of(activity_name(activity)),
                      page->totals.activities[activity]);
    const struct tally *phases = &page->profile->tallies[TALLY_GC_PHASE];
    AUTO_FREE uint32_t *order = tally_order(&activities);
    AUTO_FREE uint32_t *phase_order = tally_order(phases);
    AUTO_TABLE(table, "lrrr");
    table_header(&table, page->profile->event ? "activity|count|share|95% CI"
                                              : "activity|time|share|95% CI");
    for (size_t i = 0; i < activities.weights.count; i++) {
        const char *name = interner_text(&activities.names, order[i]);
        add_activity(&table, page, "", name, activities.weights.items[order[i]]);
        for (size_t j = 0; equal(name, "gc") && j < phases->weights.count; j++)
            add_activity(&table, page, page->view->style.format == REPORT_MARKDOWN ? "gc: " : "  ",
                         interner_text(&phases->names, phase_order[j]),
                         phases->weights.items[phase_order[j]]);
    }
    table_render(page->out, &page->view->style, &table);
    add_gc_note(page);
}

static bool is_root_mark(const char *name)
{
    return equal(name, FRAME_TRUNCATED) || equal(name, FRAME_HASKELL) || equal(name, FRAME_UNKNOWN);
}

/* A name cut to fit after WIDTH columns of a terminal; whole in Markdown and with --all. */
static char *fitted(const struct page *page, const char *indent, const char *name, size_t width)
{
    size_t room = SCREEN_WIDTH - width - strlen(indent);
    AUTO_FREE char *shortened = text_shortened(
        name, page->view->all || page->view->style.format == REPORT_MARKDOWN ? SIZE_MAX : room);
    return xasprintf("%s%s", indent, shortened);
}

static void add_top(const struct page *page, const struct tally *tally, const char *title,
                    size_t most)
{
    bool functions = tally == &page->totals.self || tally == &page->totals.total;
    AUTO_FREE uint32_t *order = tally_order(tally);
    AUTO_FREE char *header = xasprintf("self|%s%s", functions ? "total|" : "", title);
    AUTO_TABLE(table, functions ? "rrl" : "rl");
    table_header(&table, header);
    for (size_t i = 0; i < tally->weights.count; i++) {
        const char *name = interner_text(&tally->names, order[i]);
        double weight = tally->weights.items[order[i]];
        if (!page->view->all && (table_rows(&table) > most || percent(page, weight) < 0.5))
            break;
        /* Of a chain of functions that only call one another, the last says it all. */
        bool passes_on = !page->view->all && i + 1 < tally->weights.count &&
                         tally->weights.items[order[i + 1]] > 0.99 * weight &&
                         tally_get(&page->totals.self, name) < weight / 500;
        if (tally == &page->totals.total && (is_root_mark(name) || passes_on))
            continue;
        table_printf(&table, "%5.1f%%",
                     percent(page, functions ? tally_get(&page->totals.self, name) : weight));
        if (functions)
            table_printf(&table, "%5.1f%%", percent(page, tally_get(&page->totals.total, name)));
        table_adopt(&table, TONE_PLAIN, fitted(page, "", name, functions ? 16 : 8));
    }
    if (table_rows(&table) > 1)
        table_render(page->out, &page->view->style, &table);
}

static void add_tree(const struct page *page, const struct call_tree *tree, const char *header)
{
    AUTO_TABLE(table, "rl");
    table_header(&table, header);
    for (const struct call_node *node = tree->items; node < tree->items + tree->count; node++) {
        AUTO_STRBUF(indent);
        for (uint32_t depth = 0; depth < node->depth && depth < DEEPEST_INDENT; depth++)
            strbuf_puts(&indent, page->view->style.format == REPORT_MARKDOWN ? ". " : "  ");
        if (node->depth > DEEPEST_INDENT)
            strbuf_printf(&indent, "(%u) ", node->depth);
        table_printf(&table, "%5.1f%%", percent(page, node->weight));
        table_adopt(
            &table, TONE_PLAIN,
            fitted(page, strbuf_text(&indent), profile_frame(page->profile, node->frame), 8));
    }
    table_render(page->out, &page->view->style, &table);
}

uint32_t profile_find_frame(const struct profile *profile, const struct profile_totals *totals,
                            const char *name)
{
    AUTO_FREE uint32_t *order = tally_order(&totals->total);
    AUTO_FREE char *qualified = xasprintf(".%s", name);
    uint32_t found = interner_find(&profile->frames, span_of(name));
    for (int loose = 0; loose < 2; loose++) {
        for (size_t i = 0; found == NOT_INTERNED && i < totals->total.weights.count; i++) {
            struct span candidate = interner_span(&totals->total.names, order[i]);
            if (loose ? span_find(candidate, name) != NULL : span_ends(candidate, qualified))
                found = interner_find(&profile->frames, candidate);
        }
    }
    return found;
}

double profile_view_least(const struct profile_view *view, double whole)
{
    return view->all ? 0 : whole / 200;
}

static void add_callers(const struct page *page)
{
    uint32_t frame = profile_find_frame(page->profile, &page->totals, page->view->callers);
    if (frame == NOT_INTERNED) {
        style_note(page->out, &page->view->style, "No function named '%s' is in this profile.",
                   page->view->callers);
        return;
    }
    AUTO(call_tree_deinit) struct call_tree tree;
    call_tree_of_callers(
        &tree, page->profile, frame,
        profile_view_least(page->view,
                           tally_get(&page->totals.total, profile_frame(page->profile, frame))));
    add_tree(page, &tree, "total|the function, and under each its callers");
}

static void add_quality(const struct page *page)
{
    const struct style *style = &page->view->style;
    double unsampled = quality(page, QUALITY_UNSAMPLED);
    style_note(page->out, style,
               "%.0f samples lost; %.1f%% in truncated stacks; %.1f%% in code with no name.",
               quality(page, QUALITY_LOST), percent(page, page->totals.truncated),
               percent(page, quality(page, QUALITY_UNNAMED)));
    if (quality(page, QUALITY_IN_HASKELL) > 0)
        style_note(
            page->out, style,
            "The Haskell stack was walked for %.1f%% of the time in or under Haskell code; %.1f%% "
            "hit the cap on depth.",
            floor(1000 * quality(page, QUALITY_WALKED) / quality(page, QUALITY_IN_HASKELL) + 1e-6) /
                10,
            100 * quality(page, QUALITY_CAPPED) / quality(page, QUALITY_IN_HASKELL));
    else if (tally_get(&page->totals.total, FRAME_HASKELL) > 0 && !page->profile->event)
        style_note(page->out, style, "--haskell-stacks names the callers of Haskell code.");
    if (percent(page, page->totals.truncated) >= 5 && quality(page, QUALITY_IN_HASKELL) == 0)
        style_note(page->out, style,
                   "A larger --stack-size may reach the callers of the truncated stacks.");
    AUTO_FREE char *amount = profile_amount(page->profile, unsampled);
    if (unsampled > page->totals.all / 20)
        style_note(
            page->out, style,
            "%s more was counted but not sampled, and is in none of these figures: lost samples, "
            "threads too brief to be hit, or time that a hypervisor took.",
            amount);
    if (quality(page, QUALITY_SAMPLES) < FEW_SAMPLES)
        style_note(page->out, style, "So few samples say little; add runs with -r, or raise -F.");
    if (pool_context(page->pool, KEY_FAILED_RUN) || pool_context(page->pool, KEY_INTERRUPTED))
        style_note(page->out, style, "The samples of failed and interrupted runs are included.");
}

void profile_render(struct strbuf *out, const struct profile_view *view,
                    const struct pool_profile *entry)
{
    struct page page = {out, view, entry->pool, &entry->profile};
    profile_totals_init(&page.totals, page.profile);
    AUTO_FREE char *amount = profile_amount(page.profile, page.totals.all);
    AUTO_FREE char *heading = xasprintf(
        "Profile of %s: %s %s in %.0f samples", entry->pool->benchmark, amount,
        page.profile->event ? page.profile->event : "of CPU time", quality(&page, QUALITY_SAMPLES));
    style_heading(out, &view->style, heading);
    if (page.profile->has_activities && page.totals.all > 0)
        add_activities(&page);
    if (view->tree) {
        AUTO(call_tree_deinit) struct call_tree tree;
        call_tree_of_callees(&tree, page.profile, profile_view_least(view, page.totals.all));
        add_tree(&page, &tree, "total|call tree");
    }
    if (view->callers)
        add_callers(&page);
    if (!view->tree && !view->callers) {
        add_top(&page, &page.totals.self, "function, by self", 12);
        add_top(&page, &page.totals.total, "function, by total", 10);
        add_top(&page, &page.profile->tallies[TALLY_LINE], "source line", 6);
        add_top(&page, &page.profile->tallies[TALLY_MODULE], "module or file", 6);
        if (page.profile->has_activities)
            add_top(&page, &page.profile->tallies[TALLY_PACKAGE], "package or file", 5);
    }
    add_quality(&page);
    profile_totals_deinit(&page.totals);
}
