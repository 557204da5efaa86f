#include "ghc-perf/render/dashboard.h"

#include <fcntl.h>
#include <math.h>
#include <unistd.h>

#include "ghc-perf/base/system/file.h"
#include "ghc-perf/history/measuring/commit_log.h"
#include "ghc-perf/render/history.h"
#include "render/history/dashboard_overview.h"
#include "render/page.h"

enum {
    /* A chunk is a run of commits that share a part. It has about this many readings. */
    READINGS_IN_CHUNK = 32768,
    MOST_COMMITS_IN_CHUNK = 128,
    LOG_TAIL_BYTES = 8192,
};

/* JSON has no infinity, so a threshold is cut to this. */
#define LARGEST_THRESHOLD 1e9
#define CHANGE_COUNTS UINT32_C(0x80000000)

/*
 * A reading, as dashboard_data.js unpacks it. In the part of a history series, ID is the commit's
 * index and DETAIL is the margin. In a chunk, ID is the index of the history series, with the bit
 * CHANGE_COUNTS if its change counts, and DETAIL is that change.
 */
struct packed_reading {
    uint32_t id;
    float detail;
    double mean;
};

/* How many history series one commit has a reading of, and what became of them. */
struct commit_counts {
    unsigned measured, compared;
    unsigned regressed, improved, recovered, changed; /* A change counts in only one of these. */
};

/* The next reading and change point of a history series, as the commits are gone through. */
struct history_series_cursor {
    size_t reading, point;
};

struct builder {
    const struct dashboard *dashboard;
    const struct commits *commits;
    struct commit_counts *counts; /* For each commit. They are filled in as chunks are written. */
    json_t *commit_rows;          /* They are filled in last, since they have the counts. */
    size_t chunk_size;            /* In commits. */
    /* [commit, history series, verdict] for each change whose sign does not give its verdict. */
    json_t *verdicts;
    part_writer *write;
    void *data;
    struct strbuf text; /* The part that is being written. */
};

/* Adds the readings as a base64 string, which decodes quickly. Zero bytes fill its last group. */
static void add_readings(struct strbuf *out, const struct packed_reading *readings, size_t count)
{
    static const char alphabet[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const unsigned char *bytes = (const void *)readings;
    size_t size = count * sizeof *readings;
    strbuf_putc(out, '"');
    char *at = strbuf_reserve(out, size / 3 * 4 + 4);
    for (size_t i = 0; i < size; i += 3) {
        unsigned group = (unsigned)bytes[i] << 16;
        if (i + 1 < size)
            group |= (unsigned)bytes[i + 1] << 8;
        if (i + 2 < size)
            group |= bytes[i + 2];
        for (int shift = 18; shift >= 0; shift -= 6)
            *at++ = alphabet[(group >> shift) & 63];
    }
    strbuf_resize(out, (size_t)(at - out->data));
    strbuf_putc(out, '"');
}

/* A part is the call ghcPerfData(NAME, HEAD, packed readings...). This takes HEAD over. */
static void begin_part(struct builder *builder, const char *name, json_t *head)
{
    strbuf_resize(&builder->text, 0);
    strbuf_printf(&builder->text, "ghcPerfData(\"%s\",", name);
    page_add_json(&builder->text, head);
    json_decref(head);
}

static struct error *end_part(struct builder *builder, const char *name)
{
    strbuf_puts(&builder->text, ");\n");
    return builder->write(builder->data, name, strbuf_span(&builder->text));
}

static struct error *write_history_series(struct builder *builder, size_t number)
{
    const struct timeline *timeline = builder->dashboard->timeline;
    const struct history_series *series = &timeline->series.items[number];
    AUTO_FREE struct packed_reading *packed = xcalloc(series->readings.count, sizeof *packed);
    AUTO_FREE char *name = xasprintf("series-%zu", number);
    json_t *points = json_array();
    for (size_t i = 0; i < series->readings.count; i++) {
        const struct reading *reading = &series->readings.items[i];
        packed[i] = (struct packed_reading){
            .id = reading->commit, .detail = reading->margin, .mean = reading->mean};
    }
    for (size_t i = 0; i < series->points.count; i++) {
        struct timeline_point point = {.series = series, .point = &series->points.items[i]};
        json_array_append_new(points, dashboard_point_json(timeline, point));
    }
    begin_part(builder, name, points);
    strbuf_putc(&builder->text, ',');
    add_readings(&builder->text, packed, series->readings.count);
    return end_part(builder, name);
}

/*
 * Whether a change counts although no new level begins there. Among many noisy history series, one
 * always strays past its threshold, so on the main line only a steady metric's change does.
 */
static bool counts_without_new_level(const struct history_series *series,
                                     const struct reading *reading, const struct commit *commit)
{
    bool steady = series->info.flags & METRIC_STEADY;
    return (steady || !commit->mainline) && reading_has_changed(series, reading);
}

/*
 * Counts a change of the history series NUMBER. POINT is NULL unless a new level begins. If one
 * does, its step decides the verdict, since the reading just before it may be an outlier.
 */
static void count_change(struct builder *builder, uint32_t number, const struct reading *reading,
                         const struct change_point *point)
{
    const struct history_series *series = &builder->dashboard->timeline->series.items[number];
    struct commit_counts *counts = &builder->counts[reading->commit];
    enum verdict by_sign = history_series_verdict(series, reading->change);
    enum verdict verdict =
        point ? history_series_verdict(series, point->after - point->before) : by_sign;
    bool is_recovery = point && point->recovery;
    if (is_recovery)
        counts->recovered++;
    else if (verdict == VERDICT_REGRESSED)
        counts->regressed++;
    else if (verdict == VERDICT_IMPROVED)
        counts->improved++;
    else
        counts->changed++;
    if (is_recovery || verdict != by_sign) {
        const char *name = is_recovery ? "recovered" : verdict_name(verdict);
        json_array_append_new(builder->verdicts, json_pack("[iis]", reading->commit, number, name));
    }
}

/* Packs and counts one commit's readings, moves CURSORS past them, and returns their number. */
static size_t pack_commit(struct builder *builder, uint32_t commit,
                          struct history_series_cursor *cursors, struct packed_reading *packed)
{
    const struct timeline *timeline = builder->dashboard->timeline;
    struct commit_counts *counts = &builder->counts[commit];
    for (uint32_t i = 0; i < timeline->series.count; i++) {
        const struct history_series *series = &timeline->series.items[i];
        struct history_series_cursor *cursor = &cursors[i];
        const struct reading *reading = &series->readings.items[cursor->reading];
        if (cursor->reading == series->readings.count || reading->commit != commit)
            continue;
        cursor->reading++;
        const struct change_point *point = NULL;
        if (cursor->point < series->points.count &&
            series->points.items[cursor->point].commit == commit)
            point = &series->points.items[cursor->point++];
        if (!isnan(reading->change))
            counts->compared++;
        struct packed_reading entry = {.id = i, .detail = reading->change, .mean = reading->mean};
        if (point || counts_without_new_level(series, reading, &builder->commits->items[commit])) {
            entry.id |= CHANGE_COUNTS;
            count_change(builder, i, reading, point);
        }
        packed[counts->measured++] = entry;
    }
    return counts->measured;
}

/* Returns the end of the commit's log, or "" if it has none or logs are left out. */
static json_t *log_tail_json(const struct dashboard *dashboard, const struct commit *commit)
{
    AUTO_FREE char *path = commit_log_path(dashboard->repository, commit->id);
    AUTO_CLOSE int fd = dashboard->with_logs ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return json_text("");
    AUTO_STRBUF(tail);
    if (lseek(fd, -LOG_TAIL_BYTES, SEEK_END) > 0)
        strbuf_puts(&tail, "...");
    fd_read_all(fd, &tail);
    return json_text(strbuf_text(&tail));
}

/* A chunk's part has each commit's message and log, and then each commit's readings. */
static struct error *write_chunks(struct builder *builder)
{
    const struct commits *commits = builder->commits;
    size_t series_count = builder->dashboard->timeline->series.count;
    AUTO_FREE struct history_series_cursor *cursors = xcalloc(series_count, sizeof *cursors);
    AUTO_FREE struct packed_reading *packed = xcalloc(series_count, sizeof *packed);
    for (size_t first = 0; first < commits->count; first += builder->chunk_size) {
        size_t end = first + builder->chunk_size;
        if (end > commits->count)
            end = commits->count;
        AUTO_FREE char *name = xasprintf("commits-%zu", first / builder->chunk_size);
        json_t *texts = json_array();
        for (size_t i = first; i < end; i++) {
            json_t *log = log_tail_json(builder->dashboard, &commits->items[i]);
            json_array_append_new(texts, json_pack("[oo]", json_text(commits->items[i].body), log));
        }
        begin_part(builder, name, texts);
        for (size_t i = first; i < end; i++) {
            size_t count = pack_commit(builder, (uint32_t)i, cursors, packed);
            strbuf_putc(&builder->text, ',');
            add_readings(&builder->text, packed, count);
        }
        TRY(end_part(builder, name));
    }
    begin_part(builder, "verdicts", json_incref(builder->verdicts));
    return end_part(builder, "verdicts");
}

/* A page without chunks must still know which commits were measured. */
static void count_measured(struct builder *builder)
{
    const struct timeline *timeline = builder->dashboard->timeline;
    for (size_t i = 0; i < timeline->series.count; i++) {
        const struct history_series *series = &timeline->series.items[i];
        for (size_t j = 0; j < series->readings.count; j++)
            builder->counts[series->readings.items[j].commit].measured++;
    }
}

/* The fields are in the order that commitOf in dashboard_commits.js expects. */
static json_t *commit_row(const struct builder *builder, size_t index)
{
    const struct commit *commit = &builder->commits->items[index];
    struct commit_counts counts = builder->counts[index];
    return json_pack("[I s o o o I i b i i i i o]", (json_int_t)index, commit->id,
                     json_text(commit->subject), json_text(commit->author), json_text(commit->tags),
                     (json_int_t)commit->time, (int)commit->parent, commit->mainline,
                     counts.measured, counts.compared, counts.regressed,
                     counts.improved + counts.recovered,
                     json_text(timeline_breakage(builder->dashboard->timeline, commit)));
}

static struct error *write_parts(struct builder *builder, bool with_chunks)
{
    for (size_t i = 0; i < builder->dashboard->timeline->series.count; i++)
        TRY(write_history_series(builder, i));
    if (with_chunks)
        TRY(write_chunks(builder));
    else
        count_measured(builder);
    for (size_t i = 0; i < builder->commits->count; i++)
        json_array_append_new(builder->commit_rows, commit_row(builder, i));
    begin_part(builder, "commits", json_incref(builder->commit_rows));
    return end_part(builder, "commits");
}

/* The fields are in the order that allSeries in dashboard_data.js expects. */
static json_t *history_series_row(const struct timeline *timeline,
                                  const struct history_series *series)
{
    AUTO_FREE char *title = history_series_title(timeline, series);
    AUTO_FREE char *metric = history_series_metric_title(series);
    enum verdict verdict_of_rise = history_series_verdict(series, 1);
    return json_pack("[o o o o o o f s]", json_text(title), json_text(series->test),
                     json_text(metric), json_text(series->way), json_text(series->env),
                     json_text(metric_unit_name(&series->info)),
                     fmin(series->threshold, LARGEST_THRESHOLD), verdict_name(verdict_of_rise));
}

/* Gives [commit, recovered, changed] for each commit that has either, as few do. */
static json_t *rare_counts_json(const struct builder *builder)
{
    json_t *list = json_array();
    for (size_t i = 0; i < builder->commits->count; i++) {
        struct commit_counts counts = builder->counts[i];
        if (counts.recovered || counts.changed)
            json_array_append_new(
                list, json_pack("[Iii]", (json_int_t)i, counts.recovered, counts.changed));
    }
    return list;
}

static json_t *page_data(const struct builder *builder, const char *folder)
{
    const struct timeline *timeline = builder->dashboard->timeline;
    json_t *list = json_array();
    for (size_t i = 0; i < timeline->series.count; i++)
        json_array_append_new(list, history_series_row(timeline, &timeline->series.items[i]));
    json_t *root = json_object();
    json_object_set_new(root, "series", list);
    json_object_set_new(root, "folder", json_text(folder));
    json_object_set_new(root, "forge", json_text(builder->dashboard->forge));
    json_object_set_new(root, "chunk", json_integer((json_int_t)builder->chunk_size));
    json_object_set_new(root, "measured", json_integer((json_int_t)timeline->measured));
    json_object_set_new(root, "rareCounts", rare_counts_json(builder));
    if (folder)
        dashboard_add_overview(root, timeline, builder->commit_rows);
    return root;
}

/* chart_render passes no FOLDER. DATA is then the strbuf that gathers the parts for the page. */
struct error *dashboard_render(struct strbuf *page, const struct dashboard *dashboard,
                               const char *folder, part_writer *write, void *data)
{
    const struct timeline *timeline = dashboard->timeline;
    TRY(page_check_charts());
    AUTO_FREE struct commit_counts *counts = xcalloc(timeline->commits->count, sizeof *counts);
    json_auto_t *commit_rows = json_array();
    json_auto_t *verdicts = json_array();
    double commits_in_chunk = READINGS_IN_CHUNK / (double)timeline->series.count + 1;
    struct builder builder = {
        .dashboard = dashboard,
        .commits = timeline->commits,
        .counts = counts,
        .commit_rows = commit_rows,
        .verdicts = verdicts,
        .chunk_size = (size_t)fmin(commits_in_chunk, MOST_COMMITS_IN_CHUNK),
        .write = write,
        .data = data,
    };
    struct error *error = write_parts(&builder, folder != NULL);
    strbuf_deinit(&builder.text);
    TRY(error);
    struct span inline_parts = folder ? span_of("") : strbuf_span(data);
    page_render_with(page, dashboard->title, SCRIPT_DASHBOARD, page_data(&builder, folder),
                     inline_parts);
    return NULL;
}

static struct error *keep_part(void *parts, const char *name, struct span text)
{
    strbuf_add(parts, text);
    return NULL;
}

struct error *chart_render(struct strbuf *page, const struct dashboard *dashboard)
{
    AUTO_STRBUF(parts);
    return dashboard_render(page, dashboard, NULL, keep_part, &parts);
}
