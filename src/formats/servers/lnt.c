/*
 * LNT's report format 2. This reads a report, or a run as LNT's REST API gives it. lnt_report.c
 * builds the reports that are written.
 */
#include "formats/import.h"
#include "formats/servers/lnt_names.h"
#include "ghc-perf/formats/format.h"
#include "ghc-perf/formats/servers/lnt_report.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/declared.h"
#include "ghc-perf/results/label.h"

static bool recognise(struct span text)
{
    return span_starts(span_trim(text), "{") && span_find(text, "\"tests\"") &&
           span_find(text, "\"machine\"");
}

/* The label for LNT's metric NAME: the one that LABELS gives, a known one, or else a user's. */
static uint32_t label_of(struct results *results, const char *benchmark, json_t *labels,
                         const char *name)
{
    AUTO_STRBUF(ours);
    label_canonical(&ours, span_of(json_text_at(labels, name)));
    if (!ours.length)
        strbuf_puts(&ours, lnt_known_metric(name));
    if (ours.length)
        return results_label_of(results, benchmark, strbuf_text(&ours), NULL);
    return results_label_of(results, benchmark, PATH_USER, name);
}

/* LNT's status is 0 for a pass, and there may be one for each sample. */
static bool has_failed(json_t *status)
{
    bool any = json_number_value(status) != 0;
    for (size_t i = 0; i < json_array_size(status); i++)
        any = any || json_number_value(json_array_get(status, i)) != 0;
    return any;
}

/* Whether a KEY of a test is a metric, as far as its name tells. */
static bool is_figure(struct span key)
{
    return !span_is(key, "name") && !span_is(key, "id") && !span_is(key, "profile") &&
           !span_starts(key, "hash") && !span_ends(key, "_id") && !span_ends(key, "_status");
}

struct reader {
    struct source_file *source;
    struct results *results;
    json_t *report;
    json_t *labels, *declarations; /* See lnt_names.h. They are NULL if the report is not ours. */
    bool compiling;                /* The compiler's figures are being read, and no others. */
    struct interner opened;        /* The tests that have a batch of such figures already. */
};

/* Opens a batch for the test NAME, unless it has one. */
static void open_test(struct reader *reader, const char *name)
{
    if (interner_has(&reader->opened, name))
        return;
    interner_add(&reader->opened, span_of(name));
    json_t *machine = json_object_get(reader->report, "machine");
    import_open_batch(reader->source, reader->results, name);
    results_add_context(reader->results, name, KEY_HOST,
                        json_string_value(json_object_get(machine, "name")));
    results_add_context(reader->results, name, KEY_SOURCE_FILE, reader->source->path);
    if (reader->compiling)
        results_add_context(reader->results, name, KEY_PROGRAM_KIND, KIND_COMPILER);
}

/* Declares the unit and the direction of LABEL, which is LNT's metric NAME, if they are known. */
static void declare(const struct reader *reader, const char *benchmark, uint32_t label,
                    const char *name)
{
    const char *metric = reader->results->labels.items[label].metric;
    json_t *declared = json_object_get(reader->declarations, metric);
    const char *unit = json_text_at(declared, LNT_DECLARED_UNIT);
    const char *direction =
        equal(name, "score") ? "higher" : json_text_at(declared, LNT_DECLARED_DIRECTION);
    if (*unit)
        results_declare(reader->results, benchmark, metric, KEY_DECLARED_UNIT, unit);
    if (*direction)
        results_declare(reader->results, benchmark, metric, KEY_DECLARED_DIRECTION, direction);
}

/* Adds a metric's VALUES, which are one value or an array. Returns false if one is no number. */
static bool add_values(struct results *results, uint32_t label, json_t *values)
{
    size_t count = json_is_array(values) ? json_array_size(values) : 1;
    for (size_t i = 0; i < count; i++) {
        json_t *value = json_is_array(values) ? json_array_get(values, i) : values;
        if (json_is_number(value))
            results_add(results, label, number_real(json_number_value(value)));
        else if (!json_is_null(value))
            return false;
    }
    return true;
}

static struct error *read_test(struct reader *reader, json_t *test)
{
    const char *benchmark = json_text_at(test, "name");
    if (!*benchmark)
        return error_new("a test has no name");
    bool failing = has_failed(json_object_get(test, "execution_status")) ||
                   has_failed(json_object_get(test, "compile_status"));
    const char *name;
    json_t *values;
    json_object_foreach(test, name, values)
    {
        bool is_metric = is_figure(span_of(name)) || json_object_get(reader->labels, name);
        bool is_of_compiler = starts_with(name, LNT_COMPILE_PREFIX);
        if (!is_metric || json_is_null(values) || is_of_compiler != reader->compiling)
            continue;
        open_test(reader, benchmark);
        uint32_t label = label_of(reader->results, benchmark, reader->labels, name);
        declare(reader, benchmark, label, name);
        if (failing)
            results_add_context(reader->results, benchmark, KEY_FAILED_RUN, "LNT has it as failed");
        else if (!add_values(reader->results, label, values))
            return error_new("%s of the test '%s' is not a number", name, benchmark);
    }
    return NULL;
}

/* Reads either the compiler's figures of all tests, or all the others, into batches of their own.
 */
static struct error *read_tests(struct reader *reader, bool compiling)
{
    json_t *tests = json_object_get(reader->report, "tests");
    reader->compiling = compiling;
    struct error *error = NULL;
    for (size_t i = 0; i < json_array_size(tests) && !error; i++)
        error = read_test(reader, json_array_get(tests, i));
    interner_deinit(&reader->opened);
    return error_at(error, "%s", reader->source->path);
}

static struct error *read_report(struct source_file *source, struct results *results)
{
    json_auto_t *report = NULL;
    TRY(json_parse(source->path, source->text, &report));
    json_t *run = json_object_get(report, "run");
    json_auto_t *labels = json_loads(json_text_at(run, LNT_LABELS), 0, NULL);
    json_auto_t *declarations = json_loads(json_text_at(run, LNT_DECLARATIONS), 0, NULL);
    struct reader reader = {
        .source = source,
        .results = results,
        .report = report,
        .labels = labels,
        .declarations = declarations,
    };
    TRY(read_tests(&reader, true));
    TRY(read_tests(&reader, false));
    if (!results->samples.count)
        return error_new("%s: this LNT report has no figures", source->path);
    return NULL;
}

static struct error *export(const struct side *side, const struct origin *origin,
                            const struct warner *warner, struct strbuf *out)
{
    json_t *report = NULL;
    TRY(lnt_report(side, origin, warner, &report));
    json_render(out, report);
    return NULL;
}

const struct format lnt_format = {
    .name = "lnt",
    .description = "an LNT report",
    .recognise = recognise,
    .read = read_report,
    .export = export,
};
