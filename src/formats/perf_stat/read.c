/*
 * Reads the output of perf stat, which may have been pasted amid other text. Each report in it is
 * one run. Counts that it lists by CPU or by interval are added up.
 */
#include <limits.h>
#include <math.h>

#include "formats/import.h"
#include "formats/perf_stat/entries.h"
#include "ghc-perf/base/pasted.h"
#include "ghc-perf/formats/format.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/estimate.h"
#include "ghc-perf/results/metric.h"

#define NANOSECONDS_PER_MILLISECOND 1e6

/* One figure of a report, over all its parts and intervals. */
struct total {
    struct number value;
    bool is_counted;
    double error; /* The standard error of a mean of -r, or NaN. */
    double coverage;
};

/* The report that is being read. */
struct report {
    struct span command;
    uint64_t runs; /* The number that -r was given, if the title says. */
    bool has_title;
    double interval;        /* The latest. */
    struct interner seen;   /* Each stands for an event, a part and an interval. */
    struct interner events; /* Numbered like the next two. */
    ARRAY(struct total) totals;
    ARRAY(struct span) absences;
    ARRAY(struct perf_line) times;
};

static void report_deinit(struct report *report)
{
    interner_deinit(&report->seen);
    interner_deinit(&report->events);
    free(report->totals.items);
    free(report->absences.items);
    free(report->times.items);
    *report = (struct report){0};
}

struct reader {
    struct source_file *source;
    struct results *results;
    struct report report;
    struct span command; /* That of the open batch. */
    unsigned rounds;     /* Those of the open batch. */
    bool has_pooled_titles, has_warned_of_repeat;
    bool has_uncounted_means; /* Some figure is from -r, with no title to give the runs. */
    struct interner caveats;  /* Those that the open batch has. */
};

static void reader_deinit(struct reader *reader)
{
    report_deinit(&reader->report);
    interner_deinit(&reader->caveats);
}

static bool recognise(struct span text)
{
    /* Our own results may be very large, and are not searched. */
    struct span first_line = {0};
    struct span rest = text;
    if (!span_line(&rest, &first_line) || is_tsv_row(first_line))
        return false;
    AUTO_STRBUF(plain);
    pasted_plain(&plain, text);
    AUTO(entries_deinit) struct entries entries;
    entries_init(&entries, strbuf_span(&plain));
    bool is_perfs = false;
    for (size_t i = 0; i < entries.count; i++) {
        const struct perf_line *line = &entries.items[i].line;
        is_perfs = is_perfs || line->kind == LINE_TITLE || line->is_sure;
    }
    return is_perfs && !import_has_rts_report(text);
}

static void add_caveat(struct reader *reader, enum context_key key, const char *event,
                       struct span reason)
{
    AUTO_FREE char *caveat = xasprintf("%s" CAVEAT_SEPARATOR "%.*s", event, SPAN_ARG(reason));
    if (!interner_has(&reader->caveats, caveat))
        results_add_context(reader->results, reader->source->name, key, caveat);
    interner_add(&reader->caveats, span_of(caveat));
}

/*
 * ERROR is a standard error, or NaN for the figure of a single run. Some versions of perf, such as
 * 6.1, print the last run's count where the mean of -r should be. So a count may be off by the
 * whole deviation of the runs, and only their number gives that.
 */
static void add_figure(struct reader *reader, const char *path, const char *last,
                       struct number value, double error)
{
    struct results *results = reader->results;
    uint32_t label = results_label_of(results, reader->source->name, path, last);
    uint64_t runs = reader->report.runs;
    bool knows_runs = runs > 1 && runs <= UINT_MAX;
    if (!isnan(error) && !knows_runs)
        reader->has_uncounted_means = true;
    if (isnan(error) || !knows_runs) {
        results_add(results, label, value);
        return;
    }
    struct estimate estimate = {
        .mean = number_value(value),
        .deviation = error * sqrt((double)runs),
        .runs = equal(path, PATH_PERF) ? 0 : (unsigned)runs,
    };
    AUTO_FREE char *metric = xstrdup(results->labels.items[label].metric);
    results_add_estimate(results, reader->source->name, metric, estimate);
}

static void add_counts(struct reader *reader)
{
    const struct report *report = &reader->report;
    for (uint32_t i = 0; i < report->totals.count; i++) {
        const struct total *total = &report->totals.items[i];
        const char *event = interner_text(&report->events, i);
        if (!total->is_counted) {
            add_caveat(reader, KEY_UNAVAILABLE, event, report->absences.items[i]);
            continue;
        }
        add_figure(reader, PATH_PERF, event, total->value, total->error);
        if (total->coverage >= 1)
            continue;
        uint32_t label =
            results_label_of(reader->results, reader->source->name, PATH_COVERAGE, event);
        results_add(reader->results, label, number_real(total->coverage));
        add_caveat(reader, KEY_ESTIMATED, event, span_of("scaled by perf"));
    }
}

static const struct perf_line *find_time(const struct report *report, const char *metric)
{
    for (size_t i = 0; i < report->times.count; i++)
        if (equal(report->times.items[i].metric, metric))
            return &report->times.items[i];
    return NULL;
}

static void add_times(struct reader *reader)
{
    const struct report *report = &reader->report;
    for (size_t i = 0; i < report->times.count; i++) {
        const struct perf_line *time = &report->times.items[i];
        add_figure(reader, time->metric, NULL, time->count.value,
                   time->error * number_value(time->count.value));
    }
    const struct perf_line *user = find_time(report, METRIC_USER_TIME);
    const struct perf_line *system = find_time(report, METRIC_SYSTEM_TIME);
    if (user && system) {
        double sum = number_value(user->count.value) + number_value(system->count.value);
        add_figure(reader, METRIC_CPU, NULL, number_real(round(sum * 1e9) / 1e9), NAN);
    }
}

static void open_batch(struct reader *reader)
{
    struct source_file *source = reader->source;
    reader->command = reader->report.command;
    reader->rounds = 0;
    interner_deinit(&reader->caveats);
    AUTO_FREE char *command = reader->command.length ? span_dup(reader->command) : NULL;
    import_open_batch(source, reader->results, source->name);
    results_add_context(reader->results, source->name, KEY_SOURCE_FILE, source->path);
    results_add_context(reader->results, source->name, KEY_COMMAND, command);
}

/* Saves the report as a run, in a new batch if its command is not that of the one before. */
static void close_report(struct reader *reader)
{
    struct report *report = &reader->report;
    if (report->totals.count || report->times.count) {
        if (!reader->rounds || !span_equal(report->command, reader->command))
            open_batch(reader);
        else if (report->has_title)
            reader->has_pooled_titles = true;
        results_open_round(reader->results, reader->source->name, ++reader->rounds);
        add_times(reader);
        add_counts(reader);
    }
    report_deinit(report);
}

/*
 * We keep clocks in milliseconds. Where perf gives no unit, it writes milliseconds with decimals
 * and nanoseconds without.
 */
static struct error *convert_clock(const struct perf_line *line, struct number *value)
{
    if (span_is(line->unit, "msec") || (!line->unit.length && line->count.has_fraction))
        return NULL;
    if (line->unit.length && !span_is(line->unit, "ns"))
        return error_new("%.*s is in '%.*s', and not in msec or ns", SPAN_ARG(line->event),
                         SPAN_ARG(line->unit));
    *value = number_real(number_value(*value) / NANOSECONDS_PER_MILLISECOND);
    return NULL;
}

static struct error *add_to_total(struct report *report, const struct perf_line *line)
{
    uint32_t id = interner_add(&report->events, line->event);
    if (id == report->totals.count) {
        ARRAY_PUSH(report->totals, (struct total){.coverage = 1});
        ARRAY_PUSH(report->absences, line->absence);
    }
    /* An event is not counted in an interval in which the program sleeps. */
    if (line->absence.length)
        return NULL;
    struct total *total = &report->totals.items[id];
    struct number value = line->count.value;
    if (event_is_in_milliseconds(interner_text(&report->events, id)))
        TRY(convert_clock(line, &value));
    /* Under -r, perf leaves out an error of 0. It works out none for a CPU or a thread. */
    bool is_exact = isnan(line->error) && report->runs > 1 && !line->part.length;
    if (!is_exact)
        total->error += line->error * number_value(value);
    if (total->is_counted)
        value = number_real(number_value(total->value) + number_value(value));
    total->value = value;
    total->is_counted = true;
    total->coverage = fmin(total->coverage, line->coverage);
    return NULL;
}

/* Forgets the intervals, since the totals that --summary gives after them are more exact. */
static void forget_intervals(struct report *report)
{
    interner_deinit(&report->seen);
    interner_deinit(&report->events);
    report->totals.count = 0;
    report->absences.count = 0;
    report->interval = 0;
}

/* With no title, a new report shows by its first event coming again, or by time going back. */
static struct error *read_count(struct reader *reader, const struct entry *entry)
{
    const struct perf_line *line = &entry->line;
    struct report *report = &reader->report;
    AUTO_FREE char *key = xasprintf("%.9f %.*s %.*s", line->interval, (int)line->part.length,
                                    or_empty(line->part.data), SPAN_ARG(line->event));
    bool has_untimed_counts = report->totals.count && report->interval == 0;
    bool goes_back =
        line->interval > 0 && (line->interval < report->interval || has_untimed_counts);
    bool starts_again = !report->has_title && interner_find(&report->seen, span_of(key)) == 0;
    if (report->times.count || goes_back || starts_again)
        close_report(reader);
    else if (line->interval == 0 && report->interval > 0)
        forget_intervals(report);
    if (interner_has(&report->seen, key)) {
        if (!reader->has_warned_of_repeat)
            source_file_warn(reader->source, entry->start,
                             "this event was counted twice in one run; the first count is used");
        reader->has_warned_of_repeat = true;
        return NULL;
    }
    interner_add(&report->seen, span_of(key));
    report->interval = line->interval;
    return add_to_total(report, line);
}

static struct error *read_entry(struct reader *reader, const struct entry *entry)
{
    const struct perf_line *line = &entry->line;
    struct report *report = &reader->report;
    if (line->kind == LINE_BROKEN)
        return error_new("this is not a whole count of perf stat; was the line cut or wrapped? "
                         "Counts by cgroup are not read");
    if (line->kind == LINE_COUNT)
        return read_count(reader, entry);
    if (line->kind == LINE_TIME) {
        if (find_time(report, line->metric))
            close_report(reader);
        ARRAY_PUSH(report->times, *line);
        return NULL;
    }
    /* The title of --summary comes after the intervals of its own run. */
    if (line->kind == LINE_START || report->interval == 0)
        close_report(reader);
    report->has_title = line->kind == LINE_TITLE;
    report->command = line->command;
    report->runs = line->runs;
    return NULL;
}

static struct error *read_reports(struct source_file *source, struct results *results)
{
    AUTO(reader_deinit) struct reader reader = {.source = source, .results = results};
    AUTO(entries_deinit) struct entries entries;
    entries_init(&entries, source->text);
    for (size_t i = 0; i < entries.count; i++) {
        const struct entry *entry = &entries.items[i];
        TRY(source_file_error(source, entry->start, read_entry(&reader, entry)));
    }
    close_report(&reader);
    if (!reader.rounds)
        return error_new("%s has the title of perf stat, but no counts below it", source->path);
    if (reader.has_pooled_titles)
        warner_say(source->warner,
                   "%s holds several reports of one command, read as its runs; to compare them, "
                   "give each in a file of its own",
                   source->path);
    if (reader.has_uncounted_means)
        warner_say(
            source->warner,
            "%s does not say how many runs 'perf stat -r' made, so each figure counts as one "
            "run; perf's default output does, and gives intervals",
            source->path);
    return NULL;
}

static struct error *read_pasted(struct source_file *source, struct results *results)
{
    return import_pasted(source, results, read_reports);
}

const struct format perf_stat_format = {
    .name = "perf stat",
    .is_found_amid_text = true,
    .description = "the output of perf stat",
    .recognise = recognise,
    .read = read_pasted,
};
