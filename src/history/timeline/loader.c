#include "history/timeline/loader.h"

#include <math.h>
#include <regex.h>

#include "ghc-perf/history/notes/lines.h"
#include "ghc-perf/history/notes/notes.h"
#include "ghc-perf/results/label.h"
#include "ghc-perf/stats/distribution.h"

#define UNWANTED UINT32_MAX

/*
 * What the key of a line, which is its first four fields, stands for. The notes can spell one
 * history series in several ways, such as with and without quotes, or in other units.
 */
struct spelling {
    uint32_t series; /* An index in the timeline, or UNWANTED if the filter leaves it out. */
    double parts;    /* How many of the line's units make one of the metric's. */
};

struct loader {
    struct timeline *timeline;
    const struct history_series_filter *filter;
    regex_t test_name;
    struct interner keys; /* Numbers the spellings. */
    ARRAY(struct spelling) spellings;
    struct interner names; /* Numbers the history series. */
    /* For each history series, the sum of squared deviations of its last reading's samples. */
    ARRAY(double) squares;
    /* The key that probably comes next, since most notes list their lines in the same order. */
    uint32_t expected_key;
};

/* WRITTEN is the metric exactly as the line has it. */
static bool metric_is_wanted(const struct history_series_filter *filter,
                             const struct history_series *series, const char *written)
{
    if (!filter->metrics.count)
        return filter->all || (series->info.flags & METRIC_HEADLINE) ||
               !metric_is_of_a_run(series->label) || series->stage != STAGE_EITHER;
    for (size_t i = 0; i < filter->metrics.count; i++) {
        const char *glob = filter->metrics.items[i];
        if (metric_matches(series->label, glob) || metric_matches(series->metric, glob) ||
            equal(written, glob))
            return true;
    }
    return false;
}

static bool is_wanted(const struct loader *loader, const struct history_series *series,
                      const char *written)
{
    const struct history_series_filter *filter = loader->filter;
    if (filter->env && !equal(filter->env, series->env))
        return false;
    if (filter->way && !equal(filter->way, series->way))
        return false;
    if (filter->test_name && regexec(&loader->test_name, series->test, 0, NULL, 0) != 0)
        return false;
    return metric_is_wanted(filter, series, written);
}

/* Decodes a key that has not been seen before, and adds its history series if that is new too. */
static struct spelling decode_key(struct loader *loader, const struct note_line *line)
{
    struct note_metric metric = note_metric_parse(line->metric);
    struct history_series series = {
        .env = span_dup(line->env),
        .test = label_decoded(line->test),
        .way = span_dup(line->way),
        .metric = note_metric_name(metric.label, metric.stage, true),
        .label = metric.label,
        .stage = metric.stage,
        .info = *metric_info(metric.label),
    };
    if (metric.timed && series.info.unit != UNIT_MILLISECONDS)
        series.info.unit = UNIT_SECONDS;
    AUTO_FREE char *written = span_dup(line->metric);
    AUTO_FREE char *name =
        xasprintf("%s\t%s\t%s\t%s", series.env, series.test, series.way, series.metric);
    uint32_t index = UNWANTED;
    if (is_wanted(loader, &series, written))
        index = interner_add(&loader->names, span_of(name));
    if (index == loader->timeline->series.count) {
        ARRAY_PUSH(loader->timeline->series, series);
        ARRAY_PUSH(loader->squares, 0);
    } else {
        history_series_deinit(&series);
    }
    return (struct spelling){.series = index, .parts = metric.parts};
}

static struct spelling find_spelling(struct loader *loader, const struct note_line *line)
{
    uint32_t id = loader->expected_key;
    if (id >= loader->spellings.count || !span_equal(interner_span(&loader->keys, id), line->key))
        id = interner_add(&loader->keys, line->key);
    if (id == loader->spellings.count)
        ARRAY_PUSH(loader->spellings, decode_key(loader, line));
    loader->expected_key = id + 1;
    return loader->spellings.items[id];
}

/* Returns the standard errors in half a 95% interval. They are slow to compute, so they are kept.
 */
static double interval_factor(uint32_t samples)
{
    static double known[256];
    size_t freedom = samples - 1 < COUNT_OF(known) ? samples - 1 : COUNT_OF(known) - 1;
    if (known[freedom] == 0)
        known[freedom] = t_critical(0.05, (double)freedom);
    return known[freedom];
}

/* Adds a sample to the commit's reading, by Welford's running mean and variance. */
static void add_sample(struct history_series *series, double *squares, uint32_t commit,
                       double value)
{
    size_t count = series->readings.count;
    if (!count || series->readings.items[count - 1].commit != commit) {
        struct reading first = {
            .commit = commit, .samples = 1, .mean = value, .margin = NAN, .change = NAN};
        ARRAY_PUSH(series->readings, first);
        *squares = 0;
        return;
    }
    struct reading *last = &series->readings.items[count - 1];
    double deviation = value - last->mean;
    last->samples++;
    last->mean += deviation / last->samples;
    *squares += deviation * (value - last->mean);
    double standard_error = sqrt(*squares / (last->samples - 1) / last->samples);
    last->margin = (float)(interval_factor(last->samples) * standard_error);
}

static void read_note(struct loader *loader, uint32_t commit, struct span note)
{
    struct timeline *timeline = loader->timeline;
    bool measured = false;
    while (note.length) {
        const char *end = memchr(note.data, '\n', note.length);
        struct span text = end ? span_between(note.data, end) : note;
        note = span_skip(note, end ? text.length + 1 : text.length);
        struct note_line line;
        if (!note_line_parse(text, &line)) {
            if (span_trim(text).length)
                timeline->bad_lines++;
            continue;
        }
        struct spelling spelling = find_spelling(loader, &line);
        if (spelling.series == UNWANTED)
            continue;
        add_sample(&timeline->series.items[spelling.series],
                   &loader->squares.items[spelling.series], commit, line.value / spelling.parts);
        measured = true;
    }
    if (measured)
        timeline->measured++;
}

static struct error *read_notes(struct loader *loader, const struct repository *repository,
                                const char *ref)
{
    AUTO(note_reader_close) struct note_reader reader = {0};
    TRY(note_reader_open(&reader, repository, ref, loader->timeline->commits, NULL, false));
    for (;;) {
        uint32_t commit;
        TRY(note_reader_next(&reader, &commit));
        if (commit == NO_COMMIT)
            return NULL;
        read_note(loader, commit, strbuf_span(&reader.note));
    }
}

struct error *timeline_read_notes(struct timeline *timeline, const struct repository *repository,
                                  const char *ref, const struct history_series_filter *filter)
{
    struct loader loader = {.timeline = timeline, .filter = filter};
    const char *pattern = or_empty(filter->test_name);
    if (regcomp(&loader.test_name, pattern, REG_EXTENDED | REG_NOSUB) != 0)
        return error_new("--test-name: '%s' is not a regular expression", pattern);
    struct error *error = read_notes(&loader, repository, ref);
    regfree(&loader.test_name);
    interner_deinit(&loader.keys);
    interner_deinit(&loader.names);
    free(loader.spellings.items);
    free(loader.squares.items);
    return error;
}
