#include "ghc-perf/history/timeline/timeline.h"

#include <math.h>
#include <regex.h>

#include "ghc-perf/history/notes/notes.h"
#include "ghc-perf/history/notes/records.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/declared.h"
#include "ghc-perf/results/label.h"
#include "ghc-perf/results/units.h"
#include "ghc-perf/stats/distribution.h"

#define UNWANTED UINT32_MAX

/* One spelling of a series in the notes. */
struct spelling {
    uint32_t series;
    double parts;
};

struct loader {
    struct timeline *timeline;
    const struct series_filter *filter;
    regex_t test_name;
    struct interner keys, names;
    ARRAY(struct spelling) spellings;
    ARRAY(double) squares; /* by series: of its last reading's deviations */
    uint32_t expected;     /* notes mostly list their series in one order */
};

static bool is_wanted(const struct loader *loader, const struct history_series *series,
                      const char *written)
{
    const struct series_filter *filter = loader->filter;
    bool named = !filter->metrics.count && (filter->all || (series->info.flags & METRIC_HEADLINE) ||
                                            !starts_with(series->label, "run//") || series->stage);
    for (size_t i = 0; i < filter->metrics.count; i++)
        named = named || metric_matches(series->label, filter->metrics.items[i]) ||
                metric_matches(series->metric, filter->metrics.items[i]) ||
                equal(written, filter->metrics.items[i]);
    return named && (!filter->env || equal(filter->env, series->env)) &&
           (!filter->way || equal(filter->way, series->way)) &&
           (!filter->test_name || regexec(&loader->test_name, series->test, 0, NULL, 0) == 0);
}

static void series_deinit(struct history_series *series)
{
    free(series->env);
    free(series->test);
    free(series->way);
    free(series->metric);
    free(series->label);
    free(series->readings.items);
    free(series->points.items);
    free(series->earlier.commit);
}

static struct spelling learn(struct loader *loader, const struct note_line *line)
{
    struct note_metric metric = note_metric_parse(line->metric);
    struct history_series series = {span_dup(line->env),
                                    label_decoded(line->test),
                                    span_dup(line->way),
                                    note_metric_name(metric.label, metric.stage, true),
                                    metric.label,
                                    metric.stage,
                                    *metric_info(metric.label)};
    if (metric.timed && series.info.unit != UNIT_MILLISECONDS)
        series.info.unit = UNIT_SECONDS;
    AUTO_FREE char *written = span_dup(line->metric);
    AUTO_FREE char *name =
        xasprintf("%s\t%s\t%s\t%s", series.env, series.test, series.way, series.metric);
    uint32_t id = is_wanted(loader, &series, written) ? interner_add(&loader->names, span_of(name))
                                                      : UNWANTED;
    if (id == loader->timeline->series.count) {
        ARRAY_PUSH(loader->timeline->series, series);
        ARRAY_PUSH(loader->squares, 0);
    } else {
        series_deinit(&series);
    }
    return (struct spelling){id, metric.parts};
}

static struct spelling find_spelling(struct loader *loader, const struct note_line *line)
{
    uint32_t id = loader->expected;
    if (id >= loader->spellings.count || !span_equal(interner_span(&loader->keys, id), line->key))
        id = interner_add(&loader->keys, line->key);
    if (id == loader->spellings.count)
        ARRAY_PUSH(loader->spellings, learn(loader, line));
    loader->expected = id + 1;
    return loader->spellings.items[id];
}

static double interval_factor(uint32_t samples)
{
    static double known[256];
    size_t freedom = samples - 1 < COUNT_OF(known) ? samples - 1 : COUNT_OF(known) - 1;
    if (known[freedom] == 0)
        known[freedom] = t_critical(0.05, (double)freedom);
    return known[freedom];
}

static void add_value(struct history_series *series, double *squares, uint32_t commit, double value)
{
    size_t count = series->readings.count;
    if (!count || series->readings.items[count - 1].commit != commit) {
        ARRAY_PUSH(series->readings, (struct reading){commit, 1, value, NAN, NAN});
        *squares = 0;
        return;
    }
    struct reading *last = &series->readings.items[count - 1];
    double deviation = value - last->mean;
    last->mean += deviation / ++last->samples;
    *squares += deviation * (value - last->mean);
    last->margin = (float)(interval_factor(last->samples) *
                           sqrt(*squares / (last->samples - 1) / last->samples));
}

static void read_note(struct loader *loader, uint32_t commit, struct span note)
{
    struct timeline *timeline = loader->timeline;
    bool measured = false;
    while (note.length) {
        const char *end = memchr(note.data, '\n', note.length);
        struct span text = end ? span_between(note.data, end) : note;
        struct note_line line;
        note = span_skip(note, text.length + (end != NULL));
        if (!note_line_parse(text, &line)) {
            timeline->bad_lines += span_trim(text).length > 0;
            continue;
        }
        struct spelling spelling = find_spelling(loader, &line);
        if (spelling.series != UNWANTED)
            add_value(&timeline->series.items[spelling.series],
                      &loader->squares.items[spelling.series], commit, line.value / spelling.parts);
        measured = measured || spelling.series != UNWANTED;
    }
    timeline->measured += measured;
}

static struct error *read_notes(struct loader *loader, const struct repository *repository)
{
    AUTO(note_reader_close) struct note_reader reader = {0};
    TRY(note_reader_open(&reader, repository, loader->filter->ci ? NOTES_CI_LINES : NOTES_LINES,
                         loader->timeline->commits, NULL, false));
    for (uint32_t place = 0; place != NO_COMMIT;) {
        TRY(note_reader_next(&reader, &place));
        if (place != NO_COMMIT)
            read_note(loader, place, strbuf_span(&reader.note));
    }
    return NULL;
}

/* The unit and direction of a user's metric are in the whole results: take the latest. */
static struct error *adopt_declarations(struct timeline *timeline,
                                        const struct repository *repository)
{
    AUTO_STORED_RESULTS(stored);
    uint32_t loaded = NO_COMMIT;
    for (struct history_series *series = timeline->series.items;
         series && series < timeline->series.items + timeline->series.count; series++) {
        uint32_t last = series->readings.items[series->readings.count - 1].commit;
        if (!starts_with(series->label, PATH_USER))
            continue;
        if (last != loaded) {
            AUTO_STRBUF(note);
            stored_results_deinit(&stored);
            TRY(note_read(repository, NOTES_WHOLE, timeline->commits->items[loaded = last].id,
                          &note));
            TRY(records_parse(strbuf_span(&note), (struct note_scope){0}, NULL, &stored));
            side_arrange(&stored.side);
        }
        bool timed = series->info.unit == UNIT_SECONDS;
        for (size_t i = 0; i < stored.side.pools.count; i++)
            if (equal(stored.side.pools.items[i].benchmark, series->test))
                series->info =
                    *batch_metric_info(stored.side.pools.items[i].batches.items[0], series->label);
        series->info.unit = timed ? UNIT_SECONDS : series->info.unit;
    }
    return NULL;
}

/* For a test that only compiles, the executable is ghc itself. So its size is no headline. */
static void drop_compiler_sizes(struct timeline *timeline)
{
    struct interner tests[STAGE_COMPILING + 1] = {0}; /* by the stages that they have */
    size_t kept = 0;
    for (size_t i = 0; i < timeline->series.count; i++)
        interner_add(&tests[timeline->series.items[i].stage],
                     span_of(timeline->series.items[i].test));
    for (size_t i = 0; i < timeline->series.count; i++) {
        struct history_series *series = &timeline->series.items[i];
        bool only_compiles = interner_has(&tests[STAGE_COMPILING], series->test) &&
                             !interner_has(&tests[STAGE_RUNNING], series->test);
        bool of_compiling = series->stage == STAGE_COMPILING || only_compiles ||
                            equal(series->test, SUITE_ROLE_BUILD);
        if (of_compiling && equal(series->label, METRIC_EXECUTABLE_SIZE))
            series_deinit(series);
        else
            timeline->series.items[kept++] = *series;
    }
    timeline->series.count = kept;
    for (size_t i = 0; i < COUNT_OF(tests); i++)
        interner_deinit(&tests[i]);
}

static int in_order(const void *a, const void *b)
{
    const struct history_series *left = a;
    const struct history_series *right = b;
    int order = strcmp(left->test, right->test);
    order = order ? order : (int)metric_rank(&left->info) - (int)metric_rank(&right->info);
    order = order ? order : strcmp(left->metric, right->metric);
    order = order ? order : strcmp(left->way, right->way);
    return order ? order : strcmp(left->env, right->env);
}

struct error *timeline_load(struct timeline *timeline, const struct repository *repository,
                            const struct commits *commits, const struct series_filter *filter)
{
    *timeline = (struct timeline){commits};
    struct loader loader = {timeline, filter};
    if (regcomp(&loader.test_name, filter->test_name ? filter->test_name : "",
                REG_EXTENDED | REG_NOSUB) != 0)
        return error_new("--test-name: '%s' is not a regular expression", filter->test_name);
    struct error *error = read_notes(&loader, repository);
    regfree(&loader.test_name);
    interner_deinit(&loader.keys);
    interner_deinit(&loader.names);
    free(loader.spellings.items);
    free(loader.squares.items);
    TRY(error);
    if (!filter->all && !filter->metrics.count)
        drop_compiler_sizes(timeline);
    if (timeline->series.count)
        qsort(timeline->series.items, timeline->series.count, sizeof(struct history_series),
              in_order);
    TRY(adopt_declarations(timeline, repository));
    for (size_t i = 0; i < timeline->series.count; i++) {
        series_analyse(&timeline->series.items[i], commits);
        timeline->several_envs |=
            !equal(timeline->series.items[i].env, timeline->series.items[0].env);
        timeline->several_ways |=
            !equal(timeline->series.items[i].way, timeline->series.items[0].way);
    }
    return NULL;
}

void timeline_deinit(struct timeline *timeline)
{
    for (size_t i = 0; i < timeline->series.count; i++)
        series_deinit(&timeline->series.items[i]);
    free(timeline->series.items);
    interner_deinit(&timeline->broken);
    strvec_deinit(&timeline->breakages);
    *timeline = (struct timeline){0};
}

char *series_metric_title(const struct history_series *series)
{
    return equal(series->metric, series->label) ? human_metric_apart(series->label)
                                                : label_decoded(span_of(series->metric));
}

char *series_title(const struct timeline *timeline, const struct history_series *series)
{
    AUTO_FREE char *metric = series_metric_title(series);
    AUTO_STRBUF(more);
    if (timeline->several_ways)
        strbuf_puts(&more, series->way);
    if (timeline->several_envs)
        strbuf_list(&more, ", ", series->env);
    return xasprintf(more.length ? "%s %s (%s)" : "%s %s%s", series->test, metric,
                     strbuf_text(&more));
}
