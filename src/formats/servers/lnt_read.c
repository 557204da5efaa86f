/* Reads LNT's report format 2, and a run as its REST API gives it. */
#include "formats/servers/lnt_names.h"
#include "ghc-perf/base/json.h"
#include "ghc-perf/formats/format.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/declared.h"
#include "ghc-perf/results/label.h"

static const struct {
    const char *name, *metric;
} known[] = {
    {"execution_time", METRIC_WALL},
    {"compile_time", METRIC_WALL},
    {"mem_bytes", PATH_PROCESS "//max_rss_bytes"},
    {"code_size", "executable size"},
    {"seconds-elapsed", METRIC_WALL},
    {"task-clock", PATH_PERF "//task-clock"},
    {"cycles", PATH_PERF "//cycles"},
    {"instructions", PATH_PERF "//instructions"},
    {"branches", PATH_PERF "//branches"},
    {"branch-misses", PATH_PERF "//branch-misses"},
    {"page-faults", PATH_PERF "//page-faults"},
};

const char *lnt_known_metric(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (equal(name, known[i].name))
            return known[i].metric;
    return "";
}

bool lnt_recognise(struct span text)
{
    return span_starts(span_trim(text), "{") && span_find(text, "\"tests\"") &&
           span_find(text, "\"machine\"");
}

static uint32_t label_of(struct results *results, const char *benchmark, json_t *labels,
                         const char *name)
{
    AUTO_STRBUF(ours);
    label_canonical(&ours, span_of(json_text_at(labels, name)));
    if (!ours.length)
        strbuf_puts(&ours, lnt_known_metric(name));
    return results_label_of(results, benchmark, ours.length ? ours.data : PATH_USER,
                            ours.length ? NULL : name);
}

/* LNT's status is 0 for a pass, and there may be one for each sample. */
static bool has_failed(json_t *status)
{
    bool any = json_number_value(status) != 0;
    for (size_t i = 0; i < json_array_size(status); i++)
        any = any || json_number_value(json_array_get(status, i)) != 0;
    return any;
}

static bool is_figure(struct span key)
{
    return !span_is(key, "name") && !span_is(key, "id") && !span_is(key, "profile") &&
           !span_starts(key, "hash") && !span_ends(key, "_id") && !span_ends(key, "_status");
}

struct reader {
    struct source *source;
    struct results *results;
    json_t *report, *labels, *declarations;
    bool compiling; /* the compiler's figures are read first, into batches of their own */
    struct interner opened;
};

static void open_test(struct reader *reader, const char *name)
{
    size_t before = reader->opened.entries.count;
    if (interner_add(&reader->opened, span_of(name)) < before)
        return;
    source_open_batch(reader->source, reader->results, name);
    results_add_context(
        reader->results, name, KEY_HOST,
        json_string_value(json_object_get(json_object_get(reader->report, "machine"), "name")));
    results_add_context(reader->results, name, KEY_SOURCE_FILE, reader->source->path);
    results_add_context(reader->results, name, KEY_PROGRAM_KIND,
                        reader->compiling ? KIND_COMPILER : NULL);
}

static void declare(const struct reader *reader, const char *benchmark, uint32_t label,
                    const char *name)
{
    const char *metric = reader->results->labels.items[label].metric;
    json_t *declared = json_object_get(reader->declarations, metric);
    const char *unit = json_text_at(declared, LNT_DECLARED_UNIT);
    const char *direction =
        equal(name, "score") ? "higher" : json_text_at(declared, LNT_DECLARED_DIRECTION);
    results_declare(reader->results, benchmark, metric, KEY_DECLARED_UNIT, *unit ? unit : NULL);
    results_declare(reader->results, benchmark, metric, KEY_DECLARED_DIRECTION,
                    *direction ? direction : NULL);
}

static struct error *read_test(struct reader *reader, json_t *test)
{
    const char *benchmark = json_text_at(test, "name");
    bool failing = has_failed(json_object_get(test, "execution_status")) ||
                   has_failed(json_object_get(test, "compile_status"));
    const char *name;
    json_t *values;
    if (!*benchmark)
        return error_new("a test has no name");
    json_object_foreach(test, name, values)
    {
        if (!(is_figure(span_of(name)) || json_object_get(reader->labels, name)) ||
            json_is_null(values) || starts_with(name, LNT_COMPILE_PREFIX) != reader->compiling)
            continue;
        open_test(reader, benchmark);
        uint32_t label = label_of(reader->results, benchmark, reader->labels, name);
        declare(reader, benchmark, label, name);
        results_add_context(reader->results, benchmark, KEY_FAILED_RUN,
                            failing ? "LNT has it as failed" : NULL);
        for (size_t i = 0; !failing && i < (json_is_array(values) ? json_array_size(values) : 1);
             i++) {
            json_t *value = json_is_array(values) ? json_array_get(values, i) : values;
            if (json_is_number(value))
                results_add(reader->results, label, number_real(json_number_value(value)));
            else if (!json_is_null(value))
                return error_new("%s of the test '%s' is not a number", name, benchmark);
        }
    }
    return NULL;
}

struct error *lnt_read(struct source *source, struct results *results)
{
    json_auto_t *report = NULL;
    TRY(json_parse(source->path, source->text, &report));
    json_t *tests = json_object_get(report, "tests");
    json_auto_t *labels =
        json_loads(json_text_at(json_object_get(report, "run"), LNT_LABELS), 0, NULL);
    json_auto_t *declarations =
        json_loads(json_text_at(json_object_get(report, "run"), LNT_DECLARATIONS), 0, NULL);
    struct error *error = NULL;
    for (int compiling = 1; compiling >= 0 && !error; compiling--) {
        struct reader reader = {source, results, report, labels, declarations, compiling};
        for (size_t i = 0; i < json_array_size(tests) && !error; i++)
            error = read_test(&reader, json_array_get(tests, i));
        interner_deinit(&reader.opened);
    }
    return error_at(error || results->samples.count ? error
                                                    : error_new("this LNT report has no figures"),
                    "%s", source->path);
}
