#include "ghc-perf/formats/servers/codespeed.h"

#include "ghc-perf/base/text.h"
#include "ghc-perf/formats/format.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/stats/describe.h"

/*
 * The most characters that each field may have. Past some of these limits Codespeed fails, and yet
 * creates the benchmark, with wrong units.
 */
static const struct {
    const char *key, *cure;
    size_t most;
} limits[] = {
    {"commitid", "--commit", 42},         {"branch", "--branch", 32},
    {"project", "--project", 30},         {"executable", "--executable", 30},
    {"environment", "--machine", 100},    {"revision_date", "--date", 26},
    {"benchmark", "a shorter name", 100}, {"units", "a shorter unit", 20},
};

static struct error *check_limits(json_t *result)
{
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        const char *text = json_string_value(json_object_get(result, limits[i].key));
        if (!text || !*text)
            return error_new("Codespeed needs a %s, and git does not tell; give %s", limits[i].key,
                             limits[i].cure);
        size_t length = utf8_count(span_of(text));
        if (length > limits[i].most)
            return error_new("the %s '%s' has %zu characters, and Codespeed takes %zu; give %s",
                             limits[i].key, text, length, limits[i].most, limits[i].cure);
    }
    return NULL;
}

static const char *title_of(enum unit unit)
{
    switch (unit) {
    case UNIT_SECONDS:
    case UNIT_MILLISECONDS:
        return "Time";
    case UNIT_BYTES:
    case UNIT_MEBIBYTES:
        return "Size";
    case UNIT_COUNT:
        return "Count";
    default:
        return "Value";
    }
}

static json_t *result_of(const struct exported *each, const struct origin *origin,
                         const char *machine)
{
    struct description values =
        stats_describe(each->column->values.items, each->column->values.count);
    AUTO_FREE char *name = exported_name(each);
    const char *unit = metric_unit_name(each->info);
    const char *executable = origin->executable ? origin->executable : "normal";
    bool less_is_better = !(each->info->flags & METRIC_HIGHER_IS_BETTER);
    json_t *result = json_object();
    json_object_set_new(result, "commitid", json_text(origin->commit));
    json_object_set_new(result, "branch", json_text(origin->branch));
    json_object_set_new(result, "project", json_text(origin->project));
    json_object_set_new(result, "executable", json_text(executable));
    json_object_set_new(result, "environment", json_text(machine));
    json_object_set_new(result, "revision_date", json_text(origin->date));
    json_object_set_new(result, "benchmark", json_text(name));
    json_object_set_new(result, "result_value", json_figure(values.mean));
    json_object_set_new(result, "units", json_text(*unit ? unit : "units"));
    json_object_set_new(result, "units_title", json_text(title_of(each->info->unit)));
    json_object_set_new(result, "lessisbetter", json_boolean(less_is_better));
    if (values.count > 1) {
        json_object_set_new(result, "std_dev", json_figure(values.deviation));
        json_object_set_new(result, "min", json_figure(values.min));
        json_object_set_new(result, "max", json_figure(values.max));
    }
    return result;
}

struct error *codespeed_results(const struct side *side, const struct origin *origin,
                                json_t **results)
{
    AUTO(exports_deinit) struct exports exports;
    json_auto_t *list = json_array();
    const char *machine;
    TRY(exports_init(&exports, side, origin));
    TRY(origin_machine(origin, side, &machine));
    for (size_t i = 0; i < exports.count; i++) {
        json_array_append_new(list, result_of(&exports.items[i], origin, machine));
        TRY(check_limits(json_array_get(list, i)));
    }
    *results = TAKE(list);
    return NULL;
}

static struct error *export(const struct side *side, const struct origin *origin,
                            const struct warner *warner, struct strbuf *out)
{
    json_t *results = NULL;
    TRY(codespeed_results(side, origin, &results));
    json_render(out, results);
    return NULL;
}

const struct format codespeed_format = {
    .name = "codespeed",
    .export = export,
};
