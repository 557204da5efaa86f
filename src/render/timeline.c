#include <math.h>

#include "ghc-perf/base/text.h"
#include "ghc-perf/render/comparison.h"
#include "ghc-perf/render/history.h"
#include "ghc-perf/results/units.h"
#include "render/table.h"

/* Past this many readings, only those that changed are listed. */
enum { MOST_LISTED = 300, SUBJECT_WIDTH = 36 };

json_t *commit_json(const struct commit *commit)
{
    return json_pack("{ss so so so sI}", "commit", commit->id, "subject",
                     json_text(commit->subject), "author", json_text(commit->author), "tags",
                     json_text(commit->tags), "time", (json_int_t)commit->time);
}

static json_t *series_json(const struct history_series *series)
{
    return json_pack("{so so so so so so so so}", "test_env", json_text(series->env), "test",
                     json_text(series->test), "way", json_text(series->way), "metric",
                     json_text(series->metric), "label", json_text(series->label), "unit",
                     json_text(metric_unit_name(&series->info)), "noise",
                     json_figure(series->noise), "threshold", json_figure(series->threshold));
}

static double point_change(const struct change_point *point)
{
    return (point->after - point->before) / fabs(point->before);
}

static json_t *points_json(const struct history_series *series, const struct commits *commits)
{
    json_t *list = json_array();
    for (const struct change_point *point = series->points.items;
         point && point < series->points.items + series->points.count; point++)
        json_array_append_new(
            list,
            json_pack("{ss ss so so so ss sb}", "commit", commits->items[point->commit].id,
                      "last_before",
                      point->last_before == NO_COMMIT ? series->earlier.commit
                                                      : commits->items[point->last_before].id,
                      "before", json_figure(point->before), "after", json_figure(point->after),
                      "change", json_figure(point_change(point)), "verdict",
                      verdict_name(series_verdict(series, point->after - point->before)), "open",
                      point->open));
    return list;
}

/* Takes VALUE over. Leaves an object OPEN for more keys. */
static void add_json(struct strbuf *out, json_t *value, bool open)
{
    AUTO_FREE char *text = json_dumps(value, JSON_COMPACT | JSON_REAL_PRECISION(15));
    if (!text)
        out_of_memory();
    strbuf_add(out, (struct span){text, strlen(text) - open});
    json_decref(value);
}

/* No more is kept of a margin or a change. */
static double six_digits(double value)
{
    double scale = 1;
    while (fabs(value) * scale < 1e5 && scale < 1e22)
        scale *= 10;
    return round(value * scale) / scale;
}

static void add_figure(struct strbuf *out, const char *key, double value)
{
    char digits[NUMBER_TEXT_SIZE];
    strbuf_puts(out, key);
    strbuf_add(out, isfinite(value) ? number_format(number_real(value), digits) : span_of("null"));
}

/* There can be millions of readings, which a tree of JSON values would not hold. */
static void render_json(struct strbuf *out, const struct timeline *timeline)
{
    const struct commits *commits = timeline->commits;
    json_t *list = json_array();
    for (size_t i = 0; i < commits->count; i++) {
        json_t *commit = commit_json(&commits->items[i]);
        json_object_set_new(commit, "broken",
                            json_text(timeline_breakage(timeline, &commits->items[i])));
        json_array_append_new(list, commit);
    }
    add_json(out, json_pack("{so}", "commits", list), true);
    strbuf_puts(out, ",\"series\":[");
    for (size_t i = 0; i < timeline->series.count; i++) {
        const struct history_series *series = &timeline->series.items[i];
        json_t *head = series_json(series);
        json_object_set_new(head, "change_points", points_json(series, commits));
        strbuf_puts(out, i ? ",\n" : "\n");
        add_json(out, head, true);
        strbuf_puts(out, ",\"readings\":[");
        for (const struct reading *reading = series->readings.items;
             reading < series->readings.items + series->readings.count; reading++) {
            add_figure(out, reading == series->readings.items ? "{\"index\":" : ",{\"index\":",
                       reading->commit);
            add_figure(out, ",\"mean\":", reading->mean);
            add_figure(out, ",\"margin\":", six_digits(reading->margin));
            add_figure(out, ",\"samples\":", reading->samples);
            add_figure(out, ",\"change\":", six_digits(reading->change));
            strbuf_puts(out, reading_has_changed(series, reading) ? ",\"changed\":true}"
                                                                  : ",\"changed\":false}");
        }
        strbuf_puts(out, "]}");
    }
    strbuf_puts(out, "]}\n");
}

static void add_change(struct table *table, const struct history_series *series, double change,
                       bool counts)
{
    enum verdict verdict = series_verdict(series, change);
    enum tone tone = counts ? verdict_tone(verdict) : TONE_FAINT;
    table_adopt(table, tone,
                isfinite(change) ? human_change(change) : xstrdup(isnan(change) ? "" : "from 0"));
    table_adopt(table, tone, xstrdup(counts ? verdict_name(verdict) : ""));
}

static void add_readings(struct strbuf *out, const struct style *style,
                         const struct timeline *timeline, const struct history_series *series,
                         bool all)
{
    AUTO_TABLE(table, "lrrll");
    table_header(&table, "commit|mean|change||subject");
    for (const struct reading *reading = series->readings.items;
         reading < series->readings.items + series->readings.count; reading++) {
        const struct commit *commit = &timeline->commits->items[reading->commit];
        if (!all && !reading_has_changed(series, reading))
            continue;
        table_printf(&table, "%.*s", SHORT_ID, commit->id);
        table_adopt(&table, TONE_PLAIN, human_figure(reading->mean, &series->info));
        add_change(&table, series, reading->change, reading_has_changed(series, reading));
        table_adopt(&table, TONE_PLAIN,
                    text_shortened(commit->subject,
                                   style->format == REPORT_MARKDOWN ? SIZE_MAX : SUBJECT_WIDTH));
    }
    if (table_rows(&table) == 1)
        return;
    AUTO_FREE char *title = series_title(timeline, series);
    AUTO_FREE char *threshold = human_percent(series->threshold);
    AUTO_FREE char *heading = xasprintf("%s, threshold %s", title, threshold);
    style_heading(out, style, heading);
    table_render(out, style, &table);
}

/* The change points of one commit, from FIRST. Returns the one after them. */
static const struct placed_point *add_points(struct strbuf *out, const struct style *style,
                                             const struct timeline *timeline,
                                             const struct placed_point *first,
                                             const struct placed_point *end)
{
    const struct commit *commit = &timeline->commits->items[first->point->commit];
    const struct placed_point *at = first;
    size_t gap = 0;
    AUTO_TABLE(table, "lrrrl");
    table_header(&table, "series|before|after|change|");
    for (; at < end && at->point->commit == first->point->commit; at++) {
        table_adopt(&table, TONE_PLAIN, series_title(timeline, at->series));
        table_adopt(&table, TONE_PLAIN, human_figure(at->point->before, &at->series->info));
        table_adopt(&table, TONE_PLAIN, human_figure(at->point->after, &at->series->info));
        add_change(&table, at->series, point_change(at->point), true);
        size_t own = change_point_gap(at->point, timeline->commits);
        gap = own > gap ? own : gap;
    }
    AUTO_FREE char *heading =
        xasprintf("New level from %.*s %s", SHORT_ID, commit->id, commit->subject);
    style_heading(out, style, heading);
    if (gap)
        style_note(out, style,
                   "The cause may also be among the %zu unmeasured commit%s before it; 'ghc-perf "
                   "history bisect' tells.",
                   gap, plural(gap));
    table_render(out, style, &table);
    return at;
}

static void add_broken(struct strbuf *out, const struct style *style,
                       const struct timeline *timeline)
{
    if (timeline->breakages.count)
        style_heading(out, style, "Commits that could not be measured");
    for (size_t i = 0; i < timeline->commits->count; i++) {
        const struct commit *commit = &timeline->commits->items[i];
        const char *reason = timeline_breakage(timeline, commit);
        if (reason)
            style_note(out, style, "%.*s \"%s\" is broken: %s.", SHORT_ID, commit->id,
                       commit->subject, reason);
    }
}

void timeline_render(struct strbuf *out, const struct style *style, const struct timeline *timeline,
                     bool every_commit)
{
    size_t readings = 0;
    size_t count = 0;
    if (style->format == REPORT_JSON) {
        render_json(out, timeline);
        return;
    }
    for (size_t i = 0; i < timeline->series.count; i++)
        readings += timeline->series.items[i].readings.count;
    AUTO_FREE struct placed_point *points = timeline_points(timeline, &count);
    bool all = every_commit || readings <= MOST_LISTED || timeline->measured <= 2;
    for (size_t i = 0; i < timeline->series.count; i++)
        add_readings(out, style, timeline, &timeline->series.items[i], all);
    for (const struct placed_point *at = points; at < points + count;)
        at = add_points(out, style, timeline, at, points + count);
    add_broken(out, style, timeline);
    style_note(out, style, "%zu series; %zu of %zu commit%s measured; %zu change point%s.%s",
               timeline->series.count, timeline->measured, timeline->commits->count,
               plural(timeline->commits->count), count, plural(count),
               all ? "" : " Only changes past the threshold are listed; --all lists every commit.");
}
