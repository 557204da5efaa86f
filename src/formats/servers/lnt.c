/* Writes LNT's report format 2, and its schemas. */
#include <ctype.h>

#include "formats/servers/lnt_names.h"
#include "ghc-perf/formats/servers/export.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/declared.h"
#include "ghc-perf/results/label.h"
#include "ghc-perf/results/units.h"

#define ORDER "llvm_project_revision"
enum { LONGEST_NAME = 256, LONGEST_COLUMN = 48 };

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
    strbuf_puts(&name,
                batch_is_of_compiler(each->pool->batches.items[0]) ? LNT_COMPILE_PREFIX : "");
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
    static const char *const stock[] = {"execution_time", "mem_bytes", "code_size"};
    if (!is_stock(origin))
        return column_name(each);
    if (batch_is_of_compiler(each->pool->batches.items[0]))
        return equal(each->column->metric, METRIC_WALL) ? xstrdup("compile_time") : NULL;
    for (size_t i = 0; i < COUNT_OF(stock); i++)
        if (equal(each->column->metric, lnt_known_metric(stock[i])))
            return xstrdup(stock[i]);
    return NULL;
}

/* LNT drops a time's zone rather than applying it, so these are UTC with no mark. */
static json_t *run_of(const struct side *side, const struct origin *origin)
{
    static const enum context_key keys[] = {KEY_HOST, KEY_CPU, KEY_KERNEL, KEY_GHC_VERSION};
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
                json_object_set_new(run, context_key_info(keys[i])->name,
                                    json_text(pool_context(pool, keys[i])));
    }
    for (size_t i = 0; i < 2 && times[i]; i++)
        json_object_set_new(run, i ? "end_time" : "start_time",
                            json_stringn(times[i], strlen(times[i]) - 1));
    return run;
}

/* BY_NAME holds the same tests as TESTS. */
static void add_samples(json_t *tests, json_t *by_name, const struct exported *each,
                        const char *name)
{
    json_t *test = json_object_get(by_name, each->benchmark);
    json_t *values = json_array();
    if (!test) {
        json_array_append_new(tests, test = json_pack("{so}", "name", json_text(each->benchmark)));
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

/* A report has no place for the unit and direction of a user's metric, but its run can hold any
 * text. */
static void add_declarations(json_t *run, const struct exports *exports)
{
    json_auto_t *all = json_object();
    for (const struct exported *each = exports->items; each < exports->items + exports->count;
         each++)
        if (starts_with(each->column->metric, PATH_USER))
            json_object_set_new(all, each->column->metric,
                                json_pack("{so ss}", LNT_DECLARED_UNIT,
                                          json_text(metric_unit_name(each->info)),
                                          LNT_DECLARED_DIRECTION,
                                          each->info->flags & METRIC_HIGHER_IS_BETTER ? "higher"
                                          : each->info->flags & METRIC_NO_DIRECTION   ? "neither"
                                                                                      : ""));
    AUTO_FREE char *text = json_dumps(all, JSON_COMPACT);
    if (json_object_size(all))
        json_object_set_new(run, LNT_DECLARATIONS, json_text(text));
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
    if (!is_stock(origin))
        add_declarations(json_object_get(report, "run"), &exports);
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

json_t *lnt_empty_schema(void)
{
    return json_pack("{s[{ss sb}] s[] s[]}", "run_fields", "name", ORDER, "order", true,
                     "machine_fields", "metrics");
}

/* JSON is YAML, so each item is a line of it. */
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
