#include "ghc-perf/render/dashboard.h"

#include <fcntl.h>
#include <math.h>
#include <unistd.h>

#include "ghc-perf/base/system/file.h"
#include "ghc-perf/history/measuring/measurer.h"
#include "ghc-perf/render/history.h"
#include "ghc-perf/render/page.h"

enum { RECENT = 40, MOST_OPEN_POINTS = 100, READINGS_IN_PART = 32768, LOG_TAIL = 8192 };
#define COUNTS UINT32_C(0x80000000)

/* A reading, as dashboard_data.js takes it apart. In a series' part ID is the commit and DETAIL the
 * margin; in a commit's they are the series, with COUNTS if it moved, and the change. */
struct packed_reading {
    uint32_t id;
    float detail;
    double mean;
};

struct tally_of_commit {
    unsigned measured, compared, regressed, improved;
};

struct cursor_of_series {
    size_t reading, point;
};

struct builder {
    const struct dashboard *dashboard;
    const struct commits *commits;
    struct tally_of_commit *tallies;
    size_t chunk; /* how many commits a part holds */
    part_writer *write;
    void *data;
    struct strbuf text;
};

/* As base64, which a script can hold and decode quickly. */
static void add_readings(struct strbuf *out, const struct packed_reading *readings, size_t count)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const unsigned char *bytes = (const void *)readings;
    size_t size = count * sizeof *readings;
    strbuf_putc(out, '"');
    char *at = strbuf_reserve(out, size / 3 * 4 + 4);
    for (size_t i = 0; i < size; i += 3, at += 4) {
        unsigned group = (unsigned)bytes[i] << 16 |
                         (i + 1 < size ? (unsigned)bytes[i + 1] << 8 : 0) |
                         (i + 2 < size ? bytes[i + 2] : 0);
        for (int digit = 0; digit < 4; digit++)
            at[digit] = digits[group >> (18 - 6 * digit) & 63];
    }
    strbuf_resize(out, (size_t)(at - out->data));
    strbuf_putc(out, '"');
}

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

static json_t *point_json(const struct builder *builder, const struct history_series *series,
                          const struct change_point *point)
{
    return json_pack("{si sI so so ss}", "index", point->commit, "gap",
                     (json_int_t)change_point_gap(point, builder->commits), "before",
                     json_figure(point->before), "after", json_figure(point->after), "verdict",
                     verdict_name(series_verdict(series, point->after - point->before)));
}

static struct error *write_series(struct builder *builder, size_t number)
{
    const struct history_series *series = &builder->dashboard->timeline->series.items[number];
    AUTO_FREE struct packed_reading *packed = xcalloc(series->readings.count, sizeof *packed);
    AUTO_FREE char *name = xasprintf("series-%zu", number);
    json_t *points = json_array();
    for (size_t i = 0; i < series->readings.count; i++)
        packed[i] = (struct packed_reading){series->readings.items[i].commit,
                                            series->readings.items[i].margin,
                                            series->readings.items[i].mean};
    for (size_t i = 0; i < series->points.count; i++)
        json_array_append_new(points, point_json(builder, series, &series->points.items[i]));
    begin_part(builder, name, points);
    strbuf_putc(&builder->text, ',');
    add_readings(&builder->text, packed, series->readings.count);
    return end_part(builder, name);
}

/* Among many noisy series one always strays, so on the main line a time must take a new level. */
static size_t pack_commit(struct builder *builder, uint32_t commit,
                          struct cursor_of_series *cursors, struct packed_reading *packed)
{
    const struct timeline *timeline = builder->dashboard->timeline;
    struct tally_of_commit *tally = &builder->tallies[commit];
    for (uint32_t i = 0; i < timeline->series.count; i++) {
        const struct history_series *series = &timeline->series.items[i];
        const struct reading *reading = series->readings.items + cursors[i].reading;
        if (cursors[i].reading == series->readings.count || reading->commit != commit)
            continue;
        bool level = cursors[i].point < series->points.count &&
                     series->points.items[cursors[i].point].commit == commit;
        bool counts =
            level ||
            (reading_has_changed(series, reading) &&
             ((series->info.flags & METRIC_STEADY) || !builder->commits->items[commit].mainline));
        cursors[i] = (struct cursor_of_series){cursors[i].reading + 1, cursors[i].point + level};
        tally->compared += isnan(reading->change) ? 0 : 1;
        tally->regressed += counts && series_verdict(series, reading->change) == VERDICT_REGRESSED;
        tally->improved += counts && series_verdict(series, reading->change) == VERDICT_IMPROVED;
        packed[tally->measured++] =
            (struct packed_reading){i | (counts ? COUNTS : 0), reading->change, reading->mean};
    }
    return tally->measured;
}

static json_t *log_of(const struct dashboard *dashboard, const struct commit *commit)
{
    AUTO_FREE char *path = commit_log_path(dashboard->repository, commit->id);
    AUTO_CLOSE int fd = dashboard->with_logs ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    AUTO_STRBUF(tail);
    if (fd >= 0 && lseek(fd, -LOG_TAIL, SEEK_END) > 0)
        strbuf_puts(&tail, "...");
    if (fd >= 0)
        fd_read_all(fd, &tail);
    return json_text(strbuf_text(&tail));
}

static struct error *write_chunks(struct builder *builder)
{
    size_t series = builder->dashboard->timeline->series.count;
    AUTO_FREE struct cursor_of_series *cursors = xcalloc(series, sizeof *cursors);
    AUTO_FREE struct packed_reading *packed = xcalloc(series, sizeof *packed);
    for (size_t first = 0; first < builder->commits->count; first += builder->chunk) {
        size_t end = first + builder->chunk < builder->commits->count ? first + builder->chunk
                                                                      : builder->commits->count;
        AUTO_FREE char *name = xasprintf("commits-%zu", first / builder->chunk);
        json_t *texts = json_array();
        for (size_t i = first; i < end; i++)
            json_array_append_new(
                texts, json_pack("[oo]", json_text(builder->commits->items[i].body),
                                 log_of(builder->dashboard, &builder->commits->items[i])));
        begin_part(builder, name, texts);
        for (size_t i = first; i < end; i++) {
            strbuf_putc(&builder->text, ',');
            add_readings(&builder->text, packed,
                         pack_commit(builder, (uint32_t)i, cursors, packed));
        }
        TRY(end_part(builder, name));
    }
    return NULL;
}

/* In the order that dashboard_data.js expects. */
static json_t *commit_row(const struct builder *builder, size_t index)
{
    const struct commit *commit = &builder->commits->items[index];
    struct tally_of_commit tally = builder->tallies[index];
    return json_pack("[I s o o o I i b i i i i o]", (json_int_t)index, commit->id,
                     json_text(commit->subject), json_text(commit->author), json_text(commit->tags),
                     (json_int_t)commit->time, (int)commit->parent, commit->mainline,
                     tally.measured, tally.compared, tally.regressed, tally.improved,
                     json_text(timeline_breakage(builder->dashboard->timeline, commit)));
}

static struct error *write_parts(struct builder *builder, bool with_chunks)
{
    for (size_t i = 0; i < builder->dashboard->timeline->series.count; i++)
        TRY(write_series(builder, i));
    if (with_chunks)
        TRY(write_chunks(builder));
    json_t *rows = json_array();
    for (size_t i = 0; i < builder->commits->count; i++)
        json_array_append_new(rows, commit_row(builder, i));
    begin_part(builder, "commits", rows);
    return end_part(builder, "commits");
}

static void add_overview(json_t *root, const struct builder *builder)
{
    json_t *recent = json_array();
    json_t *open = json_array();
    size_t count = 0;
    for (size_t i = builder->commits->count; i-- > 0 && json_array_size(recent) < RECENT;)
        json_array_append_new(recent, commit_row(builder, i));
    AUTO_FREE struct placed_point *points = timeline_points(builder->dashboard->timeline, &count);
    size_t open_count = 0;
    while (count-- > 0) {
        if (!points[count].point->open || ++open_count > MOST_OPEN_POINTS)
            continue;
        json_t *entry = point_json(builder, points[count].series, points[count].point);
        json_object_set_new(
            entry, "series",
            json_integer(points[count].series - builder->dashboard->timeline->series.items));
        json_object_set_new(entry, "commit", commit_row(builder, points[count].point->commit));
        json_array_append_new(open, entry);
    }
    json_object_update_new(root, json_pack("{so so sI}", "recent", recent, "open", open,
                                           "openCount", (json_int_t)open_count));
}

static json_t *page_data(const struct builder *builder, const char *folder)
{
    const struct timeline *timeline = builder->dashboard->timeline;
    json_t *list = json_array();
    for (const struct history_series *series = timeline->series.items;
         series < timeline->series.items + timeline->series.count; series++) {
        AUTO_FREE char *title = series_title(timeline, series);
        AUTO_FREE char *metric = series_metric_title(series);
        json_array_append_new(list, json_pack("[o o o o o o o s]", json_text(title),
                                              json_text(series->test), json_text(metric),
                                              json_text(series->way), json_text(series->env),
                                              json_text(metric_unit_name(&series->info)),
                                              json_real(fmin(series->threshold, 1e9)),
                                              verdict_name(series_verdict(series, 1))));
    }
    json_t *root =
        json_pack("{so so so sI sI}", "series", list, "folder", json_text(folder), "forge",
                  json_text(builder->dashboard->forge), "chunk", (json_int_t)builder->chunk,
                  "measured", (json_int_t)timeline->measured);
    if (folder)
        add_overview(root, builder);
    return root;
}

/* Without a FOLDER, DATA is the text that the parts are added to. */
struct error *dashboard_render(struct strbuf *page, const struct dashboard *dashboard,
                               const char *folder, part_writer *write, void *data)
{
    const struct commits *commits = dashboard->timeline->commits;
    AUTO_FREE struct tally_of_commit *tallies = xcalloc(commits->count, sizeof *tallies);
    struct builder builder = {
        dashboard,
        commits,
        tallies,
        (size_t)fmin(READINGS_IN_PART / (double)dashboard->timeline->series.count + 1, 128),
        write,
        data};
    TRY(page_check_charts());
    struct error *error = write_parts(&builder, folder != NULL);
    strbuf_deinit(&builder.text);
    TRY(error);
    page_render_with(page, dashboard->title, SCRIPT_DASHBOARD, page_data(&builder, folder),
                     folder ? span_of("") : strbuf_span(data));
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
