#include "render/by_metric.h"

#include <math.h>

#include "ghc-perf/analysis/compare/metric_groups.h"
#include "ghc-perf/base/text.h"
#include "ghc-perf/render/comparison.h"
#include "ghc-perf/results/label.h"
#include "ghc-perf/results/units.h"
#include "render/comparison_text.h"
#include "render/lone_figures.h"
#include "render/table.h"

enum {
    SCREEN_LINES = 46, /* With the heading, the verdict and a prompt, that makes 50. */
    FEWEST_ROWS = 3,   /* A table that is cut short keeps from this many rows */
    MOST_ROWS = 10,    /* to this many. */
};

/* How much of the tables of changes is shown. */
struct extent {
    size_t tables, rows;
};

/* The caller frees the title. */
static char *title_of(const struct metric_group *group)
{
    char *title = metric_title(group->metric);
    if (title)
        return title;
    AUTO_FREE char *name = human_metric_apart(group->metric);
    return xasprintf("%s%s", group->stage == STAGE_COMPILING ? "build " : "", name);
}

/* Returns the row's benchmark, and its module if it has one. The caller frees the text. */
static char *subject_of(const struct compare_row *row)
{
    const char *mark = row->estimated ? "~" : "";
    AUTO_FREE char *module = metric_module(row->rule->metric);
    if (!module)
        return xasprintf("%s%s", mark, row->benchmark);
    return xasprintf("%s%s %s", mark, row->benchmark, module);
}

static char *change_or_nothing(double change)
{
    return isnan(change) ? xstrdup("") : human_signed_percent(change);
}

static void add_overall_change(struct table *table, const char *name, double change)
{
    if (isnan(change))
        return;
    table_adopt(table, TONE_FAINT, xstrdup(name));
    table_header(table, "|");
    table_adopt(table, TONE_STRONG, human_change(change));
    table_end_row(table);
}

/* Adds the group's first COUNT rows. A table IN_FULL ends with the figures of all its rows. */
static void add_table(struct strbuf *out, const struct style *style,
                      const struct metric_group *group, size_t count, bool in_full)
{
    AUTO_TABLE(table, "lrrrrl");
    table_adopt(&table, TONE_STRONG, title_of(group));
    table_header(&table, "base|new|change|95% CI|verdict");
    for (size_t i = 0; i < count; i++)
        comparison_add_row(&table, group->rows.items[i], subject_of(group->rows.items[i]));
    if (in_full && group->rows.count > 1) {
        add_overall_change(&table, "minimum", group->least);
        add_overall_change(&table, "maximum", group->greatest);
        add_overall_change(&table, "geometric mean", group->mean ? group->mean->change : NAN);
    }
    table_render(out, style, &table);
    for (size_t i = 0; i < count; i++) {
        const struct compare_row *row = group->rows.items[i];
        AUTO_FREE char *remark = comparison_row_remark(row);
        /* Without the remark, such a verdict would seem to be at odds with its figure. */
        if (remark && row->judgement.by_means)
            style_note(out, style, "%s, %s", row->benchmark, remark);
    }
}

static void add_count(struct table *table, size_t count, enum verdict verdict)
{
    table_adopt(table, count ? verdict_tone(verdict) : TONE_FAINT, xasprintf("%zu", count));
}

static void add_overview(struct strbuf *out, const struct style *style,
                         const struct metric_groups *groups)
{
    AUTO_TABLE(table, "lrrrrrr");
    size_t other_phases = 0;
    table_header(&table, "metric|min|max|geomean|worse|better|unsure");
    for (size_t i = 0; i < groups->count; i++) {
        const struct metric_group *group = &groups->items[i];
        if (strstr(group->metric, PHASES_MARK) && !metric_group_changes(group)) {
            other_phases++;
            continue;
        }
        table_adopt(&table, TONE_PLAIN, title_of(group));
        table_adopt(&table, TONE_PLAIN, change_or_nothing(group->least));
        table_adopt(&table, TONE_PLAIN, change_or_nothing(group->greatest));
        table_adopt(&table, TONE_STRONG,
                    change_or_nothing(group->mean ? group->mean->change : NAN));
        add_count(&table, group->counts[VERDICT_REGRESSED], VERDICT_REGRESSED);
        add_count(&table, group->counts[VERDICT_IMPROVED], VERDICT_IMPROVED);
        add_count(&table, group->counts[VERDICT_INCONCLUSIVE], VERDICT_INCONCLUSIVE);
    }
    if (other_phases) {
        table_printf(&table, "%zu other phase%s", other_phases, plural(other_phases));
        table_end_row(&table);
    }
    table_render(out, style, &table);
}

/* Regressions matter most, and then steady figures, which no noise can have made. */
static int most_telling_first(const void *a, const void *b)
{
    const struct metric_group *groups[] = {*(const struct metric_group *const *)a,
                                           *(const struct metric_group *const *)b};
    int ranks[2];
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        bool is_steady = groups[i]->rows.items[0]->info->flags & METRIC_STEADY;
        ranks[i] = (groups[i]->counts[VERDICT_REGRESSED] ? 0 : 2) + (is_steady ? 0 : 1);
    }
    if (ranks[0] != ranks[1])
        return ranks[0] - ranks[1];
    return (groups[0] > groups[1]) - (groups[0] < groups[1]);
}

static void add_in_short(struct strbuf *out, const struct style *style,
                         const struct metric_groups *groups, struct extent extent)
{
    AUTO_FREE const struct metric_group **order =
        xcalloc(groups->count, sizeof(struct metric_group *));
    for (size_t i = 0; i < groups->count; i++)
        order[i] = &groups->items[i];
    qsort(order, groups->count, sizeof(struct metric_group *), most_telling_first);
    add_overview(out, style, groups);
    size_t tables = 0;
    size_t left_out = 0;
    for (size_t i = 0; i < groups->count; i++) {
        size_t changes = metric_group_changes(order[i]);
        size_t rows = changes < extent.rows ? changes : extent.rows;
        if (tables == extent.tables)
            rows = 0;
        if (rows) {
            add_table(out, style, order[i], rows, false);
            tables++;
        }
        left_out += changes - rows;
    }
    lone_figures_render(out, style, groups, VERDICT_REMOVED);
    lone_figures_render(out, style, groups, VERDICT_ADDED);
    if (left_out)
        style_note(out, style,
                   "%zu more change%s not shown; -m METRIC or --all gives whole tables.", left_out,
                   left_out == 1 ? " is" : "s are");
    else
        style_note(out, style, "Only changes are listed; -m METRIC or --all gives whole tables.");
}

static void add_in_full(struct strbuf *out, const struct style *style,
                        const struct metric_groups *groups)
{
    for (size_t i = 0; i < groups->count; i++)
        add_table(out, style, &groups->items[i], groups->items[i].rows.count, true);
}

/* Every format shows the rows that a terminal would. A NULL extent stands for the whole tables. */
static bool fits_screen(const struct metric_groups *groups, const struct extent *extent)
{
    const struct style plain = {.format = REPORT_TEXT};
    AUTO_STRBUF(text);
    if (extent)
        add_in_short(&text, &plain, groups, *extent);
    else
        add_in_full(&text, &plain, groups);
    struct span all = strbuf_span(&text);
    return span_line_number(all, span_end(all)) <= SCREEN_LINES;
}

void by_metric_render(struct strbuf *out, const struct style *style,
                      const struct comparison *comparison, const struct side *side)
{
    AUTO(metric_groups_deinit) struct metric_groups groups;
    metric_groups_init(&groups, comparison, side);
    if (comparison->in_full || fits_screen(&groups, NULL)) {
        add_in_full(out, style, &groups);
        return;
    }
    struct extent extent = {.tables = groups.count, .rows = MOST_ROWS};
    while (extent.rows > FEWEST_ROWS && !fits_screen(&groups, &extent))
        extent.rows--;
    while (extent.tables > 1 && !fits_screen(&groups, &extent))
        extent.tables--;
    add_in_short(out, style, &groups, extent);
}
