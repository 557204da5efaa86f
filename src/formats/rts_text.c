/* Reads saved or pasted reports of GHC's runtime. ghc/rts/report.h finds and parses them. */
#include <math.h>

#include "formats/import.h"
#include "ghc-perf/formats/format.h"
#include "ghc-perf/ghc/rts/report.h"
#include "ghc-perf/ghc/trace/timings.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/metric.h"

/* Runs of one program differ in their allocation by no more than this fraction. */
#define ALLOCATION_TOLERANCE 0.01

/* Other flags of the runtime leave the allocation as it is, but change the number of collections.
 */
static bool collects_alike(const struct rts_report *first, const struct rts_report *next)
{
    double ratio = rts_report_get(next, "num_GCs", NAN) / rts_report_get(first, "num_GCs", NAN);
    return !(fabs(log2(ratio)) > 1);
}

static bool is_of_same_program(const struct rts_report *first, const struct rts_report *next)
{
    double bytes = rts_report_get(first, RTS_KEY_ALLOCATED, -1);
    double difference = fabs(rts_report_get(next, RTS_KEY_ALLOCATED, -1) - bytes);
    return equal(first->form, next->form) && bytes > 0 &&
           difference <= bytes * ALLOCATION_TOLERANCE && collects_alike(first, next);
}

static void add_round(const struct rts_report *report, const char *name, unsigned round,
                      struct results *results)
{
    results_open_round(results, name, round);
    for (size_t i = 0; i < report->figures.count; i++) {
        const struct rts_figure *figure = &report->figures.items[i];
        results_add(results, results_label_of(results, name, PATH_RTS, figure->key), figure->value);
    }
    for (size_t i = 0; i < report->dropped.count; i++) {
        AUTO_FREE char *note = xasprintf(RTS_DROPPED_NOTE, report->dropped.items[i]);
        results_add_context(results, name, KEY_DROPPED, note);
    }
}

/* Whether LINE holds the same line of two reports, as a diff that is side by side does. */
static bool is_side_by_side(struct span line)
{
    const char *first = span_find(line, " bytes copied");
    if (!first)
        return false;
    const char *second = span_find(span_between(first + 1, span_end(line)), " bytes copied");
    /* Two whole reports that were run together have the second one's allocation in between. */
    return second && !span_find(span_between(first, second), "allocated");
}

/* A diff mixes the lines of two reports. This finds the first line that shows one, or NULL. */
static const char *find_diff(struct span text)
{
    bool had_removed_line = false;
    struct span line;
    while (span_line(&text, &line)) {
        if (is_side_by_side(line))
            return line.data;
        bool is_of_report = span_find(line, " bytes ") || span_find(line, "elapsed)") ||
                            span_find(line, "_seconds\"");
        if (!is_of_report)
            continue;
        if (had_removed_line && strchr("+>", line.data[0]))
            return line.data;
        if (span_starts(line, "- ") || span_starts(line, "< "))
            had_removed_line = true;
    }
    return NULL;
}

/* Opens the batch that starts with REPORT, which has this INDEX among those of the file. */
static void open_batch(struct source_file *source, const struct rts_report *report, size_t index,
                       struct results *results)
{
    AUTO_STRBUF(place);
    strbuf_puts(&place, source->path);
    if (index)
        strbuf_printf(&place, ", report %zu", index + 1);
    import_open_batch(source, results, source->name);
    results_add_context(results, source->name, KEY_SOURCE_FILE, strbuf_text(&place));
    results_add_context(results, source->name, KEY_RTS_SOURCE, report->form);
}

static void warn_of_damage(const struct source_file *source, const struct rts_report *report)
{
    if (report->inconsistent)
        source_file_warn(
            source, report->start,
            "the allocation does not fit the report's own allocation rate; were digits cut "
            "off?");
    /* A paste that leaves the line out is partial, and no worse for that. */
    if (rts_report_get(report, RTS_KEY_ALLOCATED, -1) < 0 && span_find(source->text, "allocated"))
        source_file_warn(
            source, report->start,
            "this report's allocation is missing or damaged, and other figures may be; "
            "digits must be grouped by commas");
}

static void warn_of_other_reports(const struct source_file *source)
{
    static const struct {
        const char *mark, *name;
    } others[] = {{"Performance counter stats for", "the output of perf stat"},
                  {"COST CENTRE", "a cost-centre profile"}};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (span_find(source->text, others[i].mark))
            warner_say(source->warner,
                       "%s has %s too, which is left out; give that in a file of its own",
                       source->path, others[i].name);
}

static struct error *read_reports(struct source_file *source, struct results *results)
{
    const char *diff = find_diff(source->text);
    if (diff) {
        struct error *error =
            error_new("this looks like a diff of two reports; give each in a file of its own");
        return source_file_error(source, diff, error);
    }
    AUTO(rts_reports_deinit) struct rts_reports reports;
    rts_reports_init(&reports, source->text);
    size_t first = 0; /* The index of the report that opened the current batch. */
    size_t batches = 0;
    for (size_t i = 0; i < reports.count; i++) {
        const struct rts_report *report = &reports.items[i];
        if (i == 0 || !is_of_same_program(&reports.items[first], report)) {
            open_batch(source, report, i, results);
            first = i;
            batches++;
        }
        warn_of_damage(source, report);
        add_round(report, source->name, (unsigned)(i - first) + 1, results);
    }
    warn_of_other_reports(source);
    AUTO(timings_deinit) struct timings timings = {0};
    /* The log of one compile may hold the timings of its phases too. */
    if (reports.count == 1)
        timings_add_text(&timings, source->text);
    timings_save(&timings, source->name, results);
    if (timings.figures.weights.count)
        results_add_context(results, source->name, KEY_GHC_TIMINGS, TIMINGS_FLAG);
    if (batches > 1)
        warner_say(source->warner,
                   "%s holds %zu reports that are not all of one program; they are "
                   "read as %zu batches",
                   source->path, reports.count, batches);
    else if (reports.count > 1)
        warner_say(source->warner, "%s holds %zu reports, read as runs of one program",
                   source->path, reports.count);
    return NULL;
}

const struct format rts_format = {
    .name = "rts",
    .is_found_amid_text = true,
    .description = "a report of +RTS -s, -t or --machine-readable",
    .recognise = import_has_rts_report,
    .read = read_reports,
};
