#include "ghc-perf/formats/servers/lnt_report.h"

#include <ctype.h>

#include "formats/servers/lnt_names.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/declared.h"
#include "ghc-perf/results/label.h"
#include "ghc-perf/results/units.h"

/* The field of a run by which LNT sorts runs. */
#define ORDER_FIELD "llvm_project_revision"

enum { LONGEST_TEST_NAME = 256, LONGEST_COLUMN = 48 };

static bool is_stock(const struct origin *origin)
{
    return !origin->suite || equal(origin->suite, LNT_STOCK_SUITE);
}

/*
 * Whether the column NAME, which was made from METRIC, could be that of another metric too, or be
 * taken by LNT for a key. Our own metrics are known to stay apart.
 */
static bool is_ambiguous(struct span name, const char *metric)
{
    if (name.length == LONGEST_COLUMN || span_ends(name, "_id"))
        return true;
    bool is_ours = metric_is_of_a_run(metric) && !starts_with(metric, PATH_USER);
    if (is_ours || equal(metric, METRIC_EXECUTABLE_SIZE))
        return false;
    const char *last = label_last_part(metric);
    bool is_altered = last[strspn(last, "abcdefghijklmnopqrstuvwxyz0123456789_")] != '\0';
    return is_altered || last == metric;
}

/*
 * The name of a metric in a suite of ours, for the caller to free. LNT makes it a column in SQL, so
 * it is in lower case with underscores. Where that could join two metrics, a hash keeps them apart.
 */
static char *column_name(const struct exported *each)
{
    const char *metric = each->column->metric;
    struct span rest = span_of(metric);
    span_eat(&rest, "run//");
    struct strbuf name = {0};
    if (each->of_compiler)
        strbuf_puts(&name, LNT_COMPILE_PREFIX);
    for (size_t i = 0; i < rest.length && name.length < LONGEST_COLUMN; i++) {
        unsigned char byte = (unsigned char)rest.data[i];
        if (isalnum(byte) || byte == '_')
            strbuf_putc(&name, (char)tolower(byte));
        else if (!span_ends(strbuf_span(&name), "_"))
            strbuf_putc(&name, '_');
    }
    if (is_ambiguous(strbuf_span(&name), metric))
        strbuf_printf(&name, "_%08x", span_hash(span_of(metric)));
    return strbuf_take(&name);
}

/* The metric's name in the origin's suite, for the caller to free; NULL if that has no such column.
 */
static char *name_in_suite(const struct exported *each, const struct origin *origin)
{
    static const char *const stock[] = {"execution_time", "mem_bytes", "code_size"};
    if (!is_stock(origin))
        return column_name(each);
    if (each->of_compiler)
        return equal(each->column->metric, METRIC_WALL) ? xstrdup("compile_time") : NULL;
    for (size_t i = 0; i < COUNT_OF(stock); i++)
        if (equal(each->column->metric, lnt_known_metric(stock[i])))
            return xstrdup(stock[i]);
    return NULL;
}

/* LNT drops a time's zone and does not apply it, so times go in UTC, without their final Z. */
static void add_times(json_t *run, const struct side *side)
{
    const size_t length = strlen("2026-01-31T12:00:00Z");
    const char *earliest = NULL;
    const char *latest = NULL;
    for (size_t i = 0; i < side->pools.count; i++) {
        const char *time = pool_context(&side->pools.items[i], KEY_TIME);
        if (!time || strlen(time) != length)
            continue;
        if (!earliest || strcmp(time, earliest) < 0)
            earliest = time;
        if (!latest || strcmp(time, latest) > 0)
            latest = time;
    }
    if (earliest) {
        json_object_set_new(run, "start_time", json_stringn(earliest, length - 1));
        json_object_set_new(run, "end_time", json_stringn(latest, length - 1));
    }
}

static json_t *run_of(const struct side *side, const struct origin *origin)
{
    static const enum context_key keys[] = {KEY_HOST, KEY_CPU, KEY_KERNEL, KEY_GHC_VERSION};
    json_t *run = json_object();
    json_object_set_new(run, ORDER_FIELD, json_text(origin->order));
    json_object_set_new(run, "commit", json_text(or_empty(origin->commit)));
    for (size_t i = 0; i < side->pools.count; i++) {
        for (size_t j = 0; j < COUNT_OF(keys); j++) {
            const char *value = pool_context(&side->pools.items[i], keys[j]);
            if (value)
                json_object_set_new(run, context_key_info(keys[j])->name, json_text(value));
        }
    }
    add_times(run, side);
    return run;
}

/* Adds a figure's values to its test, as the metric NAME. BY_NAME is an index of the array TESTS.
 */
static void add_samples(json_t *tests, json_t *by_name, const struct exported *each,
                        const char *name)
{
    json_t *test = json_object_get(by_name, each->benchmark);
    json_t *values = json_array();
    if (!test) {
        test = json_pack("{so}", "name", json_text(each->benchmark));
        json_array_append_new(tests, test);
        json_object_set_nocheck(by_name, each->benchmark, test);
    }
    for (size_t i = 0; i < each->column->values.count; i++)
        json_array_append_new(values, json_figure(each->column->values.items[i]));
    json_object_set_new(test, name, values);
}

static struct error *add_tests(json_t *report, const struct exports *exports,
                               const struct origin *origin, const struct warner *warner)
{
    json_auto_t *labels = json_object();
    json_auto_t *by_name = json_object();
    AUTO_STRVEC(left_out);
    for (size_t i = 0; i < exports->count; i++) {
        const struct exported *each = &exports->items[i];
        AUTO_FREE char *name = name_in_suite(each, origin);
        AUTO_FREE char *title = human_metric(each->column->metric);
        /* The metric that has this column already, if any has. */
        const char *taken = name ? json_string_value(json_object_get(labels, name)) : NULL;
        if (strlen(each->benchmark) > LONGEST_TEST_NAME)
            return error_new("the name '%s' is longer than the %d that LNT takes", each->benchmark,
                             LONGEST_TEST_NAME);
        if (taken && !equal(taken, each->column->metric))
            return error_new("%s and %s would share LNT's metric %s; choose one with --metric",
                             taken, each->column->metric, name);
        if (name) {
            add_samples(json_object_get(report, "tests"), by_name, each, name);
            json_object_set_new(labels, name, json_text(each->column->metric));
        } else if (!strvec_contains(&left_out, title)) {
            strvec_add(&left_out, title);
        }
    }
    AUTO_FREE char *names = strvec_join(&left_out, ", ");
    AUTO_FREE char *mapping = json_dumps(labels, JSON_COMPACT);
    if (!json_object_size(labels))
        return error_as(
            ERROR_NOTHING_TO_EXPORT,
            error_new("the suite " LNT_STOCK_SUITE
                      " has no place for any of %s; use --suite NAME, with --install-schema",
                      names));
    if (left_out.count)
        warner_say(warner,
                   "the suite " LNT_STOCK_SUITE
                   " has no place for %s; to send those too, use --suite NAME",
                   names);
    if (!is_stock(origin))
        json_object_set_new(json_object_get(report, "run"), LNT_LABELS, json_text(mapping));
    return NULL;
}

/* The direction as a suite declares it; "" for the default, that lower is better. */
static const char *direction_of(const struct metric_info *info)
{
    if (info->flags & METRIC_HIGHER_IS_BETTER)
        return "higher";
    return info->flags & METRIC_NO_DIRECTION ? "neither" : "";
}

/* A report has no field for the unit and direction of a user's metric, but its run takes any text.
 */
static void add_declarations(json_t *run, const struct exports *exports)
{
    json_auto_t *all = json_object();
    for (size_t i = 0; i < exports->count; i++) {
        const struct exported *each = &exports->items[i];
        if (!starts_with(each->column->metric, PATH_USER))
            continue;
        json_t *declared = json_object();
        json_object_set_new(declared, LNT_DECLARED_UNIT, json_text(metric_unit_name(each->info)));
        json_object_set_new(declared, LNT_DECLARED_DIRECTION, json_text(direction_of(each->info)));
        json_object_set_new(all, each->column->metric, declared);
    }
    AUTO_FREE char *text = json_dumps(all, JSON_COMPACT);
    if (json_object_size(all))
        json_object_set_new(run, LNT_DECLARATIONS, json_text(text));
}

struct error *lnt_report(const struct side *side, const struct origin *origin,
                         const struct warner *warner, json_t **report)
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
    json_auto_t *root = json_object();
    json_object_set_new(root, "format_version", json_string("2"));
    json_object_set_new(root, "machine", json_pack("{so}", "name", json_text(name)));
    json_object_set_new(root, "run", run_of(side, origin));
    json_object_set_new(root, "tests", json_array());
    TRY(add_tests(root, &exports, origin, warner));
    if (!is_stock(origin))
        add_declarations(json_object_get(root, "run"), &exports);
    *report = TAKE(root);
    return NULL;
}

static bool has_metric(json_t *metrics, const char *name)
{
    for (size_t i = 0; i < json_array_size(metrics); i++)
        if (equal(json_text_at(json_array_get(metrics, i), "name"), name))
            return true;
    return false;
}

struct error *lnt_add_schema_metrics(json_t *metrics, const struct side *side,
                                     const struct origin *origin)
{
    AUTO(exports_deinit) struct exports exports;
    TRY(exports_init(&exports, side, origin));
    for (size_t i = 0; i < exports.count; i++) {
        const struct exported *each = &exports.items[i];
        AUTO_FREE char *name = column_name(each);
        if (has_metric(metrics, name))
            continue;
        AUTO_FREE char *title = human_metric(each->column->metric);
        bool higher_is_better = each->info->flags & METRIC_HIGHER_IS_BETTER;
        json_t *metric = json_object();
        json_object_set_new(metric, "name", json_text(name));
        json_object_set_new(metric, "type", json_string("Real"));
        json_object_set_new(metric, "display_name", json_text(title));
        json_object_set_new(metric, "unit", json_text(metric_unit_name(each->info)));
        json_object_set_new(metric, "bigger_is_better", json_boolean(higher_is_better));
        json_array_append_new(metrics, metric);
    }
    return NULL;
}

json_t *lnt_empty_schema(void)
{
    return json_pack("{s[{ss sb}] s[] s[]}", "run_fields", "name", ORDER_FIELD, "order", true,
                     "machine_fields", "metrics");
}

/* Any JSON is valid YAML, so each item of a list is written as one line of JSON. */
void lnt_write_schema(struct strbuf *out, const char *suite, json_t *schema)
{
    const char *part;
    json_t *items;
    strbuf_printf(out, "format_version: '2'\nname: '%s'\n", suite);
    json_object_foreach(schema, part, items)
    {
        strbuf_printf(out, "%s:%s\n", part, json_array_size(items) ? "" : " []");
        for (size_t i = 0; i < json_array_size(items); i++) {
            AUTO_FREE char *line = json_dumps(json_array_get(items, i), JSON_ENCODE_ANY);
            strbuf_printf(out, "- %s\n", line);
        }
    }
}
