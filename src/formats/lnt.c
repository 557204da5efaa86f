/* LNT's report format 2, out and in, and its schemas. */
#include <ctype.h>

#include "ghc-perf/formats/export.h"
#include "ghc-perf/formats/format.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/label.h"
#include "ghc-perf/results/units.h"

#define ORDER "llvm_project_revision"
#define COMPILE_PREFIX "compile_"
#define LABELS "ghc_perf_labels"
enum { LONGEST_NAME = 256, LONGEST_COLUMN = 48 };

/* What the stock suite and lld's have columns for. Only the first four are sent. */
enum { STOCK_METRICS = 4 };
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

static bool is_stock(const struct origin *origin)
{
    return !origin->suite || equal(origin->suite, LNT_STOCK_SUITE);
}

/* A name becomes a column in SQL. Where making it fit could join two metrics, a hash keeps them
 * apart. */
static char *column_name(const struct exported *each)
{
    const char *metric = each->column->metric;
    struct span rest = span_of(metric);
    struct strbuf name = {0};
    bool ours = span_eat(&rest, "run//") && !span_starts(rest, "user");
    bool altered = false;
    strbuf_puts(&name, batch_is_of_compiler(each->pool->batches.items[0]) ? COMPILE_PREFIX : "");
    const char *last = label_last_part(metric);
    for (const char *at = rest.data; *at && name.length < LONGEST_COLUMN; at++) {
        bool kept = isalnum((unsigned char)*at) || *at == '_';
        altered = altered || (at >= last && (!kept || isupper((unsigned char)*at)));
        if (kept || !span_ends(strbuf_span(&name), "_"))
            strbuf_putc(&name, (char)(kept ? tolower((unsigned char)*at) : '_'));
    }
    if (name.length == LONGEST_COLUMN || span_ends(strbuf_span(&name), "_id") ||
        (!ours && !equal(metric, "executable size") && (altered || last == metric)))
        strbuf_printf(&name, "_%08x", span_hash(span_of(metric)));
    return strbuf_take(&name);
}

/* NULL if the suite has no place for it. */
static char *name_in_suite(const struct exported *each, const struct origin *origin)
{
    if (!is_stock(origin))
        return column_name(each);
    for (size_t i = batch_is_of_compiler(each->pool->batches.items[0]); i < STOCK_METRICS; i++)
        if (equal(each->column->metric, known[i].metric))
            return xstrdup(known[i].name);
    return NULL;
}

/* LNT drops a time's zone rather than applying it, so these are UTC with no mark. */
static json_t *run_of(const struct side *side, const struct origin *origin)
{
    static const char *const keys[] = {KEY_HOST, KEY_CPU, KEY_KERNEL, KEY_GHC_VERSION};
    json_t *run = json_pack("{so so}", ORDER, json_text(origin->order), "commit",
                            json_text(origin->commit ? origin->commit : ""));
    const char *times[2] = {0};
    for (const struct pool *pool = side->pools.items; pool < side->pools.items + side->pools.count;
         pool++) {
        const char *time = pool_context(pool, KEY_TIME);
        if (time && strlen(time) == strlen("2026-01-31T12:00:00Z")) {
            times[0] = !times[0] || strcmp(time, times[0]) < 0 ? time : times[0];
            times[1] = !times[1] || strcmp(time, times[1]) > 0 ? time : times[1];
        }
        for (size_t i = 0; i < COUNT_OF(keys); i++)
            if (pool_context(pool, keys[i]))
                json_object_set_new(run, keys[i], json_text(pool_context(pool, keys[i])));
    }
    for (size_t i = 0; i < 2 && times[i]; i++)
        json_object_set_new(run, i ? "end_time" : "start_time",
                            json_stringn(times[i], strlen(times[i]) - 1));
    return run;
}

static void add_samples(json_t *tests, const struct exported *each, const char *name)
{
    json_t *test = json_array_get(tests, json_array_size(tests) - 1);
    json_auto_t *benchmark = json_text(each->benchmark);
    json_t *values = json_array();
    if (!test || !json_equal(json_object_get(test, "name"), benchmark))
        json_array_append_new(tests, test = json_pack("{sO}", "name", benchmark));
    for (size_t i = 0; i < each->column->values.count; i++)
        json_array_append_new(values, json_figure(each->column->values.items[i]));
    json_object_set_new(test, name, values);
}

static struct error *add_tests(json_t *report, const struct exports *exports,
                               const struct origin *origin, const struct warner *warner)
{
    json_auto_t *labels = json_object();
    AUTO_STRVEC(left_out);
    for (const struct exported *each = exports->items; each < exports->items + exports->count;
         each++) {
        AUTO_FREE char *name = name_in_suite(each, origin);
        AUTO_FREE char *title = human_metric(each->column->metric);
        const char *taken = name ? json_string_value(json_object_get(labels, name)) : NULL;
        if (strlen(each->benchmark) > LONGEST_NAME)
            return error_new("the name '%s' is longer than the %d that LNT takes", each->benchmark,
                             LONGEST_NAME);
        if (taken && !equal(taken, each->column->metric))
            return error_new("%s and %s would share LNT's metric %s; choose one with --metric",
                             taken, each->column->metric, name);
        if (name) {
            add_samples(json_object_get(report, "tests"), each, name);
            json_object_set_new(labels, name, json_text(each->column->metric));
        } else if (!strvec_contains(&left_out, title)) {
            strvec_add(&left_out, title);
        }
    }
    AUTO_FREE char *names = strvec_join(&left_out, ", ");
    AUTO_FREE char *mapping = json_dumps(labels, JSON_COMPACT);
    if (!json_object_size(labels))
        return error_new("the suite " LNT_STOCK_SUITE
                         " has no place for any of %s; use --suite NAME, with --install-schema",
                         names);
    if (left_out.count)
        warner_say(warner,
                   "the suite " LNT_STOCK_SUITE
                   " has no place for %s; to send those too, use --suite NAME",
                   names);
    if (!is_stock(origin))
        json_object_set_new(json_object_get(report, "run"), LABELS, json_text(mapping));
    return NULL;
}

struct error *lnt_report(const struct side *side, const struct origin *origin,
                         const struct warner *warner, json_t **result)
{
    AUTO(exports_deinit) struct exports exports;
    const char *machine;
    TRY(exports_init(&exports, side, origin));
    TRY(origin_machine(origin, side, &machine));
    if (!origin->order)
        return error_new("LNT needs the commit's place in history, which takes a git clone that is "
                         "not shallow; or give --order");
    /* LNT has one run for a machine and a commit, so each way is a machine of its own. */
    bool plain = !origin->executable || equal(origin->executable, "normal");
    AUTO_FREE char *name =
        plain ? xstrdup(machine) : xasprintf("%s-%s", machine, origin->executable);
    json_auto_t *report = json_pack("{ss s{so} so s[]}", "format_version", "2", "machine", "name",
                                    json_text(name), "run", run_of(side, origin), "tests");
    TRY(add_tests(report, &exports, origin, warner));
    *result = TAKE(report);
    return NULL;
}

struct error *lnt_export(const struct side *side, const struct origin *origin,
                         const struct warner *warner, struct strbuf *out)
{
    json_t *report = NULL;
    TRY(lnt_report(side, origin, warner, &report));
    json_render(out, report);
    return NULL;
}

struct error *lnt_add_schema_metrics(json_t *metrics, const struct side *side,
                                     const struct origin *origin)
{
    AUTO(exports_deinit) struct exports exports;
    TRY(exports_init(&exports, side, origin));
    for (const struct exported *each = exports.items; each < exports.items + exports.count;
         each++) {
        AUTO_FREE char *name = column_name(each);
        AUTO_FREE char *title = human_metric(each->column->metric);
        size_t i = 0;
        while (i < json_array_size(metrics) &&
               !equal(json_text_at(json_array_get(metrics, i), "name"), name))
            i++;
        if (i == json_array_size(metrics))
            json_array_append_new(
                metrics,
                json_pack("{ss ss so so sb}", "name", name, "type", "Real", "display_name",
                          json_text(title), "unit", json_text(metric_unit_name(each->info)),
                          "bigger_is_better", (each->info->flags & METRIC_HIGHER_IS_BETTER) != 0));
    }
    return NULL;
}

/* JSON is YAML, so each metric is a line of it. */
void lnt_write_schema(struct strbuf *out, const char *suite, json_t *metrics)
{
    strbuf_printf(out,
                  "format_version: '2'\nname: '%s'\nrun_fields:\n- {name: " ORDER
                  ", order: true}\nmetrics:\n",
                  suite);
    for (size_t i = 0; i < json_array_size(metrics); i++) {
        AUTO_FREE char *line = json_dumps(json_array_get(metrics, i), 0);
        strbuf_printf(out, "- %s\n", line);
    }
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
    for (size_t i = 0; !ours.length && i < COUNT_OF(known); i++)
        if (equal(name, known[i].name))
            strbuf_puts(&ours, known[i].metric);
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
    json_t *report, *labels;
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
            json_is_null(values) || starts_with(name, COMPILE_PREFIX) != reader->compiling)
            continue;
        open_test(reader, benchmark);
        results_add_context(reader->results, benchmark, KEY_FAILED_RUN,
                            failing ? "LNT has it as failed" : NULL);
        for (size_t i = 0; !failing && i < (json_is_array(values) ? json_array_size(values) : 1);
             i++) {
            json_t *value = json_is_array(values) ? json_array_get(values, i) : values;
            if (json_is_number(value))
                results_add(reader->results,
                            label_of(reader->results, benchmark, reader->labels, name),
                            number_real(json_number_value(value)));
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
    json_auto_t *labels = json_loads(json_text_at(json_object_get(report, "run"), LABELS), 0, NULL);
    struct error *error = NULL;
    for (int compiling = 1; compiling >= 0 && !error; compiling--) {
        struct reader reader = {source, results, report, labels, compiling};
        for (size_t i = 0; i < json_array_size(tests) && !error; i++)
            error = read_test(&reader, json_array_get(tests, i));
        interner_deinit(&reader.opened);
    }
    return error_at(error || results->samples.count ? error
                                                    : error_new("this LNT report has no figures"),
                    "%s", source->path);
}
