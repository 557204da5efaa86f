/*
 * The overview has a row for each commit whose change points still matter. The rows are in groups,
 * and a commit is in the first group that any of its points belongs to.
 */
#include "render/history/dashboard_overview.h"

#include <math.h>

#include "ghc-perf/base/json.h"

enum {
    RECENT_COMMITS = 40,
    MOST_ROWS_IN_GROUP = 100,
    MOST_POINTS_IN_ROW = 3,
};

enum group {
    GROUP_REGRESSED,
    GROUP_IMPROVED,
    GROUP_CHANGED,
    GROUP_RECOVERED,
    GROUPS,
    GROUP_NONE = GROUPS, /* For a point that has been undone. */
};

static const char *const group_names[GROUPS] = {
    [GROUP_REGRESSED] = "regressed",
    [GROUP_IMPROVED] = "improved",
    [GROUP_CHANGED] = "changed",
    [GROUP_RECOVERED] = "recovered",
};

struct row {
    uint32_t commit;
    const struct timeline_point *points; /* The commit's own, the weightiest first. */
    unsigned counts[GROUPS];             /* How many of them belong to each group. */
    bool listed;                         /* It is among the first rows of its group. */
};

typedef ARRAY(struct row) row_list;

static enum verdict verdict_of(struct timeline_point point)
{
    return history_series_verdict(point.series, point.point->after - point.point->before);
}

json_t *dashboard_point_json(const struct timeline *timeline, struct timeline_point point)
{
    const struct change_point *own = point.point;
    json_t *object = json_object();
    json_int_t gap = (json_int_t)change_point_gap(own, timeline->commits);
    json_object_set_new(object, "index", json_integer(own->commit));
    json_object_set_new(object, "gap", json_integer(gap));
    json_object_set_new(object, "before", json_figure(own->before));
    json_object_set_new(object, "after", json_figure(own->after));
    json_object_set_new(object, "verdict", json_text(verdict_name(verdict_of(point))));
    json_object_set_new(object, "lasting", json_figure(own->lasting));
    json_object_set_new(object, "recovery", json_boolean(own->recovery));
    return object;
}

static enum group group_of(struct timeline_point point)
{
    if (point.point->recovery)
        return GROUP_RECOVERED;
    if (point.point->lasting == 0)
        return GROUP_NONE;
    enum verdict verdict = verdict_of(point);
    if (verdict == VERDICT_REGRESSED)
        return GROUP_REGRESSED;
    return verdict == VERDICT_IMPROVED ? GROUP_IMPROVED : GROUP_CHANGED;
}

/* The size of what lasts, or of a recovery's step. Halving and doubling weigh the same. */
static double weight_of(const struct change_point *point)
{
    double change = point->lasting;
    if (point->recovery)
        change = (point->after - point->before) / fabs(point->before);
    return change > -1 ? fabs(log1p(change)) : INFINITY;
}

/* Orders points by group, and then from the largest to the smallest. */
static int compare_weights(const struct timeline_point *left, const struct timeline_point *right)
{
    int order = (int)group_of(*left) - (int)group_of(*right);
    if (order != 0)
        return order;
    double left_weight = weight_of(left->point);
    double right_weight = weight_of(right->point);
    return (left_weight < right_weight) - (left_weight > right_weight);
}

static int newest_then_weightiest(const void *a, const void *b)
{
    const struct timeline_point *left = a;
    const struct timeline_point *right = b;
    if (left->point->commit != right->point->commit)
        return left->point->commit > right->point->commit ? -1 : 1;
    int order = compare_weights(left, right);
    return order != 0 ? order : (int)(left->series - right->series);
}

static int newest_row_first(const void *a, const void *b)
{
    const struct row *left = a;
    const struct row *right = b;
    return (left->commit < right->commit) - (left->commit > right->commit);
}

static int weightiest_row_first(const void *a, const void *b)
{
    const struct row *left = a;
    const struct row *right = b;
    int order = compare_weights(left->points, right->points);
    return order != 0 ? order : newest_row_first(a, b);
}

/*
 * Sorts POINTS, and makes a row of each commit that has one in any group. A commit that made a step
 * which was later undone did more than recover, so its recoveries alone give it no row.
 */
static row_list make_rows(struct timeline_point *points, size_t count)
{
    row_list rows = {0};
    qsort(points, count, sizeof *points, newest_then_weightiest);
    for (size_t i = 0; i < count; i++) {
        enum group group = group_of(points[i]);
        uint32_t commit = points[i].point->commit;
        bool has_row = rows.count && rows.items[rows.count - 1].commit == commit;
        if (group == GROUP_NONE) {
            if (has_row && group_of(*rows.items[rows.count - 1].points) == GROUP_RECOVERED)
                rows.count--;
            continue;
        }
        if (!has_row)
            ARRAY_PUSH(rows, (struct row){.commit = commit, .points = &points[i]});
        rows.items[rows.count - 1].counts[group]++;
    }
    return rows;
}

static void sort_rows(row_list *rows, int (*compare)(const void *, const void *))
{
    if (rows->count)
        qsort(rows->items, rows->count, sizeof *rows->items, compare);
}

/* Gives the number of rows in GROUP, and the first of them, which it marks as listed. */
static json_t *group_json(row_list *rows, enum group group)
{
    json_t *listed = json_array();
    int count = 0;
    for (size_t i = 0; i < rows->count; i++) {
        struct row *row = &rows->items[i];
        if (group_of(*row->points) != group)
            continue;
        count++;
        row->listed = count <= MOST_ROWS_IN_GROUP;
        if (!row->listed)
            continue;
        json_t *object = json_pack("{si}", "index", row->commit);
        for (enum group each = 0; each < GROUPS; each++)
            json_object_set_new(object, group_names[each], json_integer(row->counts[each]));
        json_array_append_new(listed, object);
    }
    return json_pack("{si so}", "count", count, "rows", listed);
}

static json_t *shown_point_json(const struct timeline *timeline, struct timeline_point point,
                                json_t *commit_rows)
{
    json_t *object = dashboard_point_json(timeline, point);
    json_object_set_new(object, "series", json_integer(point.series - timeline->series.items));
    json_object_set(object, "commit", json_array_get(commit_rows, point.point->commit));
    return object;
}

/* A row shows the largest points of its own group, and the largest that lasts in each other one. */
static unsigned count_shown(const struct row *row, enum group group)
{
    unsigned most = group == GROUP_RECOVERED ? 0 : 1;
    if (group == group_of(*row->points))
        most = MOST_POINTS_IN_ROW;
    return row->counts[group] < most ? row->counts[group] : most;
}

static void add_shown_points(json_t *list, const struct row *row, const struct timeline *timeline,
                             json_t *commit_rows)
{
    const struct timeline_point *first = row->points;
    for (enum group group = 0; group < GROUPS; group++) {
        for (unsigned i = 0; i < count_shown(row, group); i++)
            json_array_append_new(list, shown_point_json(timeline, first[i], commit_rows));
        first += row->counts[group];
    }
}

/*
 * Adds "open", the points that the listed rows show, newest first, and "openCount", the number of
 * points in all groups.
 */
static void add_points(json_t *root, const row_list *rows, const struct timeline *timeline,
                       json_t *commit_rows)
{
    json_t *open = json_array();
    json_int_t open_count = 0;
    for (size_t i = 0; i < rows->count; i++) {
        const struct row *row = &rows->items[i];
        for (enum group group = 0; group < GROUPS; group++)
            open_count += row->counts[group];
        if (row->listed)
            add_shown_points(open, row, timeline, commit_rows);
    }
    json_object_set_new(root, "open", open);
    json_object_set_new(root, "openCount", json_integer(open_count));
}

void dashboard_add_overview(json_t *root, const struct timeline *timeline, json_t *commit_rows)
{
    json_t *recent = json_array();
    for (size_t i = timeline->commits->count; i-- > 0 && json_array_size(recent) < RECENT_COMMITS;)
        json_array_append(recent, json_array_get(commit_rows, i));
    json_object_set_new(root, "recent", recent);

    size_t count = 0;
    AUTO_FREE struct timeline_point *points = timeline_points(timeline, &count);
    row_list rows = make_rows(points, count);
    sort_rows(&rows, weightiest_row_first);
    json_t *groups = json_object();
    for (enum group group = 0; group < GROUPS; group++)
        json_object_set_new(groups, group_names[group], group_json(&rows, group));
    json_object_set_new(root, "groups", groups);
    sort_rows(&rows, newest_row_first);
    add_points(root, &rows, timeline, commit_rows);
    free(rows.items);
}
