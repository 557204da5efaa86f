#include "ghc-perf/history/timeline/timeline.h"

#include "ghc-perf/history/notes/notes.h"
#include "ghc-perf/history/notes/records.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/declared.h"
#include "history/timeline/levels.h"
#include "history/timeline/loader.h"

const char *history_series_filter_ref(const struct history_series_filter *filter)
{
    return filter->ci ? NOTES_CI_LINES : NOTES_LINES;
}

static void apply_declaration(struct history_series *series, const struct pools *pools)
{
    /* The lines hold any time in seconds, whichever unit the user declared for it. */
    bool in_seconds = series->info.unit == UNIT_SECONDS;
    for (size_t i = 0; i < pools->count; i++)
        if (equal(pools->items[i].benchmark, series->test))
            series->info = *batch_metric_info(pools->items[i].batches.items[0], series->label);
    if (in_seconds)
        series->info.unit = UNIT_SECONDS;
}

/*
 * The lines do not give the unit and direction of a user's own metric. The whole results do, so
 * this takes them from the last commit that has the metric.
 */
static struct error *apply_declarations(struct timeline *timeline,
                                        const struct repository *repository)
{
    AUTO_STORED_RESULTS(stored);
    uint32_t loaded = NO_COMMIT;
    for (size_t i = 0; i < timeline->series.count; i++) {
        struct history_series *series = &timeline->series.items[i];
        if (!starts_with(series->label, PATH_USER))
            continue;
        uint32_t last = history_series_last(series)->commit;
        if (last != loaded) {
            AUTO_STRBUF(note);
            stored_results_deinit(&stored);
            TRY(note_read(repository, NOTES_WHOLE, timeline->commits->items[last].id, &note));
            TRY(records_parse(strbuf_span(&note), (struct note_scope){0}, NULL, &stored));
            side_arrange(&stored.side);
            loaded = last;
        }
        apply_declaration(series, &stored.side.pools);
    }
    return NULL;
}

/* The executable of a test that only compiles is ghc itself, so its size is not a headline. */
static void drop_compiler_sizes(struct timeline *timeline)
{
    AUTO(interner_deinit) struct interner compiling_tests = {0};
    AUTO(interner_deinit) struct interner running_tests = {0};
    for (size_t i = 0; i < timeline->series.count; i++) {
        const struct history_series *series = &timeline->series.items[i];
        if (series->stage == STAGE_COMPILING)
            interner_add(&compiling_tests, span_of(series->test));
        else if (series->stage == STAGE_RUNNING)
            interner_add(&running_tests, span_of(series->test));
    }
    size_t kept = 0;
    for (size_t i = 0; i < timeline->series.count; i++) {
        struct history_series *series = &timeline->series.items[i];
        bool only_compiles = interner_has(&compiling_tests, series->test) &&
                             !interner_has(&running_tests, series->test);
        bool of_compiling = series->stage == STAGE_COMPILING || only_compiles ||
                            equal(series->test, SUITE_ROLE_BUILD);
        if (of_compiling && equal(series->label, METRIC_EXECUTABLE_SIZE))
            history_series_deinit(series);
        else
            timeline->series.items[kept++] = *series;
    }
    timeline->series.count = kept;
}

static int in_report_order(const void *a, const void *b)
{
    const struct history_series *left = a;
    const struct history_series *right = b;
    int order = strcmp(left->test, right->test);
    if (order == 0)
        order = (int)metric_rank(&left->info) - (int)metric_rank(&right->info);
    if (order == 0)
        order = strcmp(left->metric, right->metric);
    if (order == 0)
        order = strcmp(left->way, right->way);
    if (order == 0)
        order = strcmp(left->env, right->env);
    return order;
}

static struct error *fill_timeline(struct timeline *timeline, const struct repository *repository,
                                   const struct history_series_filter *filter)
{
    TRY(timeline_read_notes(timeline, repository, history_series_filter_ref(filter), filter));
    if (!filter->all && !filter->metrics.count)
        drop_compiler_sizes(timeline);
    if (timeline->series.count)
        qsort(timeline->series.items, timeline->series.count, sizeof(struct history_series),
              in_report_order);
    TRY(apply_declarations(timeline, repository));
    for (size_t i = 0; i < timeline->series.count; i++) {
        struct history_series *series = &timeline->series.items[i];
        history_series_find_changes(series, timeline->commits);
        history_series_find_levels(series, timeline->commits);
        if (!equal(series->env, timeline->series.items[0].env))
            timeline->several_envs = true;
        if (!equal(series->way, timeline->series.items[0].way))
            timeline->several_ways = true;
    }
    return NULL;
}

struct error *timeline_load(struct timeline *timeline, const struct repository *repository,
                            const struct commits *commits,
                            const struct history_series_filter *filter)
{
    *timeline = (struct timeline){.commits = commits};
    struct error *error = fill_timeline(timeline, repository, filter);
    if (error)
        timeline_deinit(timeline);
    return error;
}

void timeline_deinit(struct timeline *timeline)
{
    for (size_t i = 0; i < timeline->series.count; i++)
        history_series_deinit(&timeline->series.items[i]);
    free(timeline->series.items);
    interner_deinit(&timeline->broken);
    strvec_deinit(&timeline->breakages);
    *timeline = (struct timeline){0};
}

static int by_commit(const void *a, const void *b)
{
    const struct timeline_point *left = a;
    const struct timeline_point *right = b;
    if (left->point->commit != right->point->commit)
        return left->point->commit < right->point->commit ? -1 : 1;
    return (int)(left->series - right->series);
}

struct timeline_point *timeline_points(const struct timeline *timeline, size_t *count)
{
    *count = 0;
    for (size_t i = 0; i < timeline->series.count; i++)
        *count += timeline->series.items[i].points.count;
    struct timeline_point *points = xcalloc(*count, sizeof *points);
    size_t filled = 0;
    for (size_t i = 0; i < timeline->series.count; i++) {
        const struct history_series *series = &timeline->series.items[i];
        for (size_t j = 0; j < series->points.count; j++)
            points[filled++] =
                (struct timeline_point){.series = series, .point = &series->points.items[j]};
    }
    qsort(points, *count, sizeof *points, by_commit);
    return points;
}

char *history_series_title(const struct timeline *timeline, const struct history_series *series)
{
    AUTO_FREE char *metric = history_series_metric_title(series);
    AUTO_STRBUF(setting);
    if (timeline->several_ways)
        strbuf_puts(&setting, series->way);
    if (timeline->several_envs)
        strbuf_list(&setting, ", ", series->env);
    if (!setting.length)
        return xasprintf("%s %s", series->test, metric);
    return xasprintf("%s %s (%s)", series->test, metric, strbuf_text(&setting));
}
