/* The report of `history show`: readings, change points and broken commits. */
#include <math.h>

#include "ghc-perf/base/text.h"
#include "ghc-perf/render/comparison.h"
#include "ghc-perf/render/history.h"
#include "ghc-perf/results/units.h"
#include "render/table.h"

/* Past this many readings, only those that changed are listed. */
enum { MOST_LISTED = 300 };
/* On a terminal, a commit's subject is cut to this many bytes. */
enum { SUBJECT_WIDTH = 36 };

json_t *commit_json(const struct commit *commit)
{
    return json_pack("{ss so so so sI}", "commit", commit->id, "subject",
                     json_text(commit->subject), "author", json_text(commit->author), "tags",
                     json_text(commit->tags), "time", (json_int_t)commit->time);
}

static json_t *history_series_json(const struct history_series *series)
{
    json_t *object = json_object();
    json_object_set_new(object, "test_env", json_text(series->env));
    json_object_set_new(object, "test", json_text(series->test));
    json_object_set_new(object, "way", json_text(series->way));
    json_object_set_new(object, "metric", json_text(series->metric));
    json_object_set_new(object, "label", json_text(series->label));
    json_object_set_new(object, "unit", json_text(metric_unit_name(&series->info)));
    json_object_set_new(object, "noise", json_figure(series->noise));
    json_object_set_new(object, "threshold", json_figure(series->threshold));
    return object;
}

static double point_change(const struct change_point *point)
{
    return (point->after - point->before) / fabs(point->before);
}

static json_t *points_json(const struct history_series *series, const struct commits *commits)
{
    json_t *list = json_array();
    for (size_t i = 0; i < series->points.count; i++) {
        const struct change_point *point = &series->points.items[i];
        const char *last_before = series->earlier.commit;
        if (point->last_before != NO_COMMIT)
            last_before = commits->items[point->last_before].id;
        enum verdict verdict = history_series_verdict(series, point->after - point->before);
        json_t *object = json_object();
        json_object_set_new(object, "commit", json_text(commits->items[point->commit].id));
        json_object_set_new(object, "last_before", json_text(last_before));
        json_object_set_new(object, "before", json_figure(point->before));
        json_object_set_new(object, "after", json_figure(point->after));
        json_object_set_new(object, "change", json_figure(point_change(point)));
        json_object_set_new(object, "verdict", json_text(verdict_name(verdict)));
        json_object_set_new(object, "open", json_boolean(point->open));
        json_object_set_new(object, "lasting", json_figure(point->lasting));
        json_object_set_new(object, "recovery", json_boolean(point->recovery));
        json_array_append_new(list, object);
    }
    return list;
}

/* Adds OBJECT without its closing brace, so that more keys can follow. Takes OBJECT over. */
static void add_open_object(struct strbuf *out, json_t *object)
{
    AUTO_FREE char *text = json_dumps(object, JSON_COMPACT | JSON_REAL_PRECISION(15));
    if (!text)
        out_of_memory();
    strbuf_add(out, (struct span){text, strlen(text) - 1});
    json_decref(object);
}

/* Margins and changes are floats, whose further digits are noise. A whole part is never cut. */
static double round_to_six_digits(double value)
{
    double scale = 1;
    while (fabs(value) * scale < 1e5 && scale < 1e22)
        scale *= 10;
    return round(value * scale) / scale;
}

/* A key of the readings. Its value is often that of the reading before, so the text is kept. */
struct reading_key {
    struct span prefix;
    double value;
    struct span text; /* That of VALUE, or empty before the first. */
    char digits[NUMBER_TEXT_SIZE];
};

/* Adds the key's prefix, and then VALUE, or null if it is not finite. */
static void add_figure(struct strbuf *out, struct reading_key *key, double value)
{
    if (!isfinite(value))
        key->text = span_of("null");
    else if (!key->text.length || value != key->value)
        key->text = number_format(number_real(value), key->digits);
    key->value = value;
    strbuf_add(out, key->prefix);
    strbuf_add(out, key->text);
}

/* OPENINGS has the text that a reading of each commit starts with. */
static void add_readings_json(struct strbuf *out, const struct history_series *series,
                              const struct strvec *openings)
{
    struct reading_key mean = {.prefix = span_of(",\"mean\":")};
    struct reading_key margin = {.prefix = span_of(",\"margin\":")};
    struct reading_key samples = {.prefix = span_of(",\"samples\":")};
    struct reading_key change = {.prefix = span_of(",\"change\":")};
    strbuf_putc(out, '[');
    for (size_t i = 0; i < series->readings.count; i++) {
        const struct reading *reading = &series->readings.items[i];
        if (i > 0)
            strbuf_putc(out, ',');
        strbuf_puts(out, openings->items[reading->commit]);
        add_figure(out, &mean, reading->mean);
        add_figure(out, &margin, round_to_six_digits(reading->margin));
        add_figure(out, &samples, reading->samples);
        add_figure(out, &change, round_to_six_digits(reading->change));
        bool has_changed = reading_has_changed(series, reading);
        strbuf_puts(out, has_changed ? ",\"changed\":true}" : ",\"changed\":false}");
    }
    strbuf_putc(out, ']');
}

/* There can be millions of readings, too many for a tree of JSON values, so they go out as text. */
static void render_json(struct strbuf *out, const struct timeline *timeline)
{
    const struct commits *commits = timeline->commits;
    json_t *list = json_array();
    AUTO_STRVEC(openings);
    for (size_t i = 0; i < commits->count; i++) {
        strvec_adopt(&openings, xasprintf("{\"index\":%zu", i));
        json_t *commit = commit_json(&commits->items[i]);
        json_object_set_new(commit, "broken",
                            json_text(timeline_breakage(timeline, &commits->items[i])));
        json_array_append_new(list, commit);
    }
    add_open_object(out, json_pack("{so}", "commits", list));
    strbuf_puts(out, ",\"series\":[");
    for (size_t i = 0; i < timeline->series.count; i++) {
        const struct history_series *series = &timeline->series.items[i];
        json_t *head = history_series_json(series);
        json_object_set_new(head, "change_points", points_json(series, commits));
        strbuf_puts(out, i ? ",\n" : "\n");
        add_open_object(out, head);
        strbuf_puts(out, ",\"readings\":");
        add_readings_json(out, series, &openings);
        strbuf_putc(out, '}');
    }
    strbuf_puts(out, "]}\n");
}

/* AFTER is the figure that the change led to. "Times less" makes no sense of a negative one. */
static char *change_text(double change, double after)
{
    if (isfinite(change) && after < 0)
        return human_signed_percent(change);
    if (isfinite(change))
        return human_change(change);
    return xstrdup(isnan(change) ? "" : "from 0");
}

/* Adds two cells: the change, and its verdict if it COUNTS. */
static void add_change(struct table *table, const struct history_series *series, double change,
                       double after, bool counts, bool is_recovery)
{
    enum verdict verdict = history_series_verdict(series, change);
    enum tone tone = verdict_tone(verdict);
    const char *word = verdict_name(verdict);
    if (!counts) {
        tone = TONE_FAINT;
        word = "";
    } else if (is_recovery) {
        tone = TONE_PLAIN;
        word = "recovered";
    }
    table_adopt(table, tone, change_text(change, after));
    table_adopt(table, tone, xstrdup(word));
}

static bool recovers_at(const struct history_series *series, uint32_t commit)
{
    for (size_t i = 0; i < series->points.count; i++)
        if (series->points.items[i].commit == commit)
            return series->points.items[i].recovery;
    return false;
}

/* Says how much of POINT's step is still there. The text is empty if all is, or for a recovery. */
static char *lasting_remark(const struct change_point *point)
{
    if (point->recovery)
        return xstrdup("");
    if (point->lasting == 0)
        return xstrdup("nothing lasts");
    AUTO_FREE char *step = change_text(point_change(point), point->after);
    AUTO_FREE char *lasting = change_text(point->lasting, point->after);
    return equal(step, lasting) ? xstrdup("") : xasprintf("%s lasts", lasting);
}

static void add_readings(struct strbuf *out, const struct style *style,
                         const struct timeline *timeline, const struct history_series *series,
                         bool all)
{
    AUTO_TABLE(table, "lrrll");
    table_header(&table, "commit|mean|change||subject");
    size_t subject_width = style->format == REPORT_MARKDOWN ? SIZE_MAX : SUBJECT_WIDTH;
    for (size_t i = 0; i < series->readings.count; i++) {
        const struct reading *reading = &series->readings.items[i];
        const struct commit *commit = &timeline->commits->items[reading->commit];
        bool has_changed = reading_has_changed(series, reading);
        if (!all && !has_changed)
            continue;
        table_printf(&table, "%.*s", SHORT_ID, commit->id);
        table_adopt(&table, TONE_PLAIN, human_figure(reading->mean, &series->info));
        bool is_recovery = has_changed && recovers_at(series, reading->commit);
        add_change(&table, series, reading->change, reading->mean, has_changed, is_recovery);
        table_adopt(&table, TONE_PLAIN, text_shortened(commit->subject, subject_width));
    }
    if (table_rows(&table) == 1)
        return;
    AUTO_FREE char *title = history_series_title(timeline, series);
    AUTO_FREE char *threshold = human_percent(series->threshold);
    AUTO_FREE char *heading = xasprintf("%s, threshold %s", title, threshold);
    style_heading(out, style, heading);
    table_render(out, style, &table);
}

/* Adds a table of the leading POINTS that are at one commit, and returns how many those are. */
static size_t add_points(struct strbuf *out, const struct style *style,
                         const struct timeline *timeline, const struct timeline_point *points,
                         size_t count)
{
    uint32_t index = points[0].point->commit;
    const struct commit *commit = &timeline->commits->items[index];
    size_t added = 0;
    size_t gap = 0;
    AUTO_TABLE(table, "lrrrll");
    table_header(&table, "series|before|after|change||");
    for (; added < count && points[added].point->commit == index; added++) {
        const struct history_series *series = points[added].series;
        const struct change_point *point = points[added].point;
        table_adopt(&table, TONE_PLAIN, history_series_title(timeline, series));
        table_adopt(&table, TONE_PLAIN, human_figure(point->before, &series->info));
        table_adopt(&table, TONE_PLAIN, human_figure(point->after, &series->info));
        add_change(&table, series, point_change(point), point->after, true, point->recovery);
        table_adopt(&table, TONE_PLAIN, lasting_remark(point));
        size_t own_gap = change_point_gap(point, timeline->commits);
        if (own_gap > gap)
            gap = own_gap;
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
    return added;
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
    AUTO_FREE struct timeline_point *points = timeline_points(timeline, &count);
    bool all = every_commit || readings <= MOST_LISTED || timeline->measured <= 2;
    for (size_t i = 0; i < timeline->series.count; i++)
        add_readings(out, style, timeline, &timeline->series.items[i], all);
    for (size_t i = 0; i < count;)
        i += add_points(out, style, timeline, &points[i], count - i);
    add_broken(out, style, timeline);
    style_note(out, style, "%zu series; %zu of %zu commit%s measured; %zu change point%s.%s",
               timeline->series.count, timeline->measured, timeline->commits->count,
               plural(timeline->commits->count), count, plural(count),
               all ? "" : " Only changes past the threshold are listed; --all lists every commit.");
}
