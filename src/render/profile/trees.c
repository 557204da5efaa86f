/* The trees of callees and of callers in the text report. */
#include "render/profile/report.h"

/* A tree that is deeper than this is compacted. No node is indented by more levels. */
enum { DEEPEST_INDENT = 12 };

static bool is_deep(const struct call_tree *tree)
{
    for (size_t i = 0; i < tree->count; i++)
        if (tree->items[i].depth > DEEPEST_INDENT)
            return true;
    return false;
}

/* Whether the node at INDEX is the only one that is shown under its parent. */
static bool is_only_child(const struct call_tree *tree, size_t index)
{
    uint32_t depth = tree->items[index].depth;
    if (index == 0 || tree->items[index - 1].depth != depth - 1)
        return false;
    size_t next = index + 1;
    while (next < tree->count && tree->items[next].depth > depth)
        next++;
    return next == tree->count || tree->items[next].depth < depth;
}

/* In a compacted tree, a node with no siblings stays at its parent's level, and is marked. */
static void add_tree(struct strbuf *out, const struct profile_report *report,
                     const struct call_tree *tree, const char *header)
{
    const char *step = report->view->style.format == REPORT_MARKDOWN ? ". " : "  ";
    bool compacted = is_deep(tree);
    /* For each depth, the level of indentation of the latest node. */
    AUTO_FREE uint32_t *levels = xcalloc(tree->count, sizeof *levels);
    AUTO_TABLE(table, "rl");
    table_header(&table, header);
    for (size_t i = 0; i < tree->count; i++) {
        const struct call_node *node = &tree->items[i];
        bool continues = compacted && is_only_child(tree, i);
        uint32_t level = node->depth ? levels[node->depth - 1] + !continues : 0;
        levels[node->depth] = level;
        AUTO_STRBUF(indent);
        for (uint32_t shown = 0; shown < level && shown < DEEPEST_INDENT; shown++)
            strbuf_puts(&indent, step);
        if (level > DEEPEST_INDENT)
            strbuf_printf(&indent, "(%u) ", level);
        if (continues)
            strbuf_puts(&indent, "> ");
        profile_add_percent(&table, report, node->weight);
        profile_add_name(&table, report, PERCENT_WIDTH, strbuf_text(&indent),
                         profile_frame_text(report->profile, node->frame));
    }
    table_render(out, &report->view->style, &table);
    if (compacted)
        style_note(
            out, &report->view->style,
            "A row with > is the only one under the row above, and is not indented further.");
}

void profile_add_callees(struct strbuf *out, const struct profile_report *report)
{
    AUTO(call_tree_deinit) struct call_tree tree;
    call_tree_of_callees(&tree, report->profile, profile_report_least(report, report->totals.all));
    add_tree(out, report, &tree, "total|call tree");
}

/* The user may give a full name, such as $wplough, which only the stored profile has. */
static uint32_t find_shown_frame(const struct profile_report *report, const char *name)
{
    uint32_t frame = profile_find_frame(report->profile, &report->totals, name);
    if (frame != NOT_INTERNED)
        return frame;
    AUTO(profile_totals_deinit) struct profile_totals totals;
    profile_totals_init(&totals, report->stored);
    frame = profile_find_frame(report->stored, &totals, name);
    if (frame == NOT_INTERNED)
        return frame;
    struct frame origin = frame_by_origin(profile_frame(report->stored, frame));
    AUTO_FREE char *text = frame_text(&origin);
    return interner_find(&report->profile->frames.texts, span_of(text));
}

void profile_add_callers(struct strbuf *out, const struct profile_report *report)
{
    const struct profile_view *view = report->view;
    uint32_t frame = find_shown_frame(report, view->callers);
    if (frame == NOT_INTERNED) {
        style_note(out, &view->style, "No function named '%s' is in this profile.", view->callers);
        return;
    }
    double total = tally_get(&report->totals.total, profile_frame_text(report->profile, frame));
    AUTO(call_tree_deinit) struct call_tree tree;
    call_tree_of_callers(&tree, report->profile, frame, profile_report_least(report, total));
    add_tree(out, report, &tree, "total|the function, and under each its callers");
}
