/* Saved or pasted reports of GHC's runtime, as results. */
#include <math.h>

#include "ghc-perf/formats/format.h"
#include "ghc-perf/ghc/rts/report.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/metric.h"

bool rts_text_recognise(struct span text)
{
    AUTO(rts_reports_deinit) struct rts_reports reports;
    rts_reports_init(&reports, text);
    return reports.count > 0;
}

/* A program allocates the same each time, so reports that differ are not runs of one program. */
static bool is_another_run(const struct rts_report *first, const struct rts_report *next)
{
    double bytes = rts_report_get(first, RTS_KEY_ALLOCATED, -1);
    return equal(first->form, next->form) && bytes > 0 &&
           fabs(rts_report_get(next, RTS_KEY_ALLOCATED, -1) - bytes) <= bytes / 100;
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

/* A diff mixes the lines of two reports, and figures must not be taken from both. */
static const char *find_diff(struct span text)
{
    bool removed = false;
    struct span line;
    while (span_line(&text, &line)) {
        const char *copied = span_find(line, " bytes copied");
        const char *again =
            copied ? span_find(span_between(copied + 1, span_end(line)), " bytes copied") : NULL;
        bool of_report = span_find(line, " bytes ") || span_find(line, "elapsed)") ||
                         span_find(line, "_seconds\"");
        if ((again && !span_find(span_between(copied, again), "allocated")) ||
            (of_report && removed && strchr("+>", line.data[0])))
            return line.data;
        removed = removed || (of_report && (span_starts(line, "- ") || span_starts(line, "< ")));
    }
    return NULL;
}

struct error *rts_text_read(struct source *source, struct results *results)
{
    const char *diff = find_diff(source->text);
    if (diff)
        return source_error(
            source, diff,
            error_new("this looks like a diff of two reports; give each in a file of its own"));
    AUTO(rts_reports_deinit) struct rts_reports reports;
    rts_reports_init(&reports, source->text);
    const struct rts_report *first = NULL;
    size_t batches = 0;
    for (const struct rts_report *report = reports.items; report < reports.items + reports.count;
         report++) {
        if (!first || !is_another_run(first, report)) {
            first = report;
            AUTO_FREE char *place =
                batches++ ? xasprintf("%s, report %td", source->path, report - reports.items + 1)
                          : xstrdup(source->path);
            source_open_batch(source, results, source->name);
            results_add_context(results, source->name, KEY_SOURCE_FILE, place);
            results_add_context(results, source->name, KEY_RTS_SOURCE, report->form);
        }
        if (report->inconsistent)
            warner_say(source->warner,
                       "%s:%zu: the allocation does not fit the report's own allocation rate; were "
                       "digits cut off?",
                       source->path, span_line_number(source->text, report->start));
        if (rts_report_get(report, RTS_KEY_ALLOCATED, -1) < 0)
            warner_say(source->warner,
                       "%s:%zu: this report's allocation is missing or damaged, and other figures "
                       "may be; digits must be grouped by commas",
                       source->path, span_line_number(source->text, report->start));
        add_round(report, source->name, (unsigned)(report - first) + 1, results);
    }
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
