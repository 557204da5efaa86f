#include "ghc-perf/base/text.h"
#include "ghc-perf/formats/servers/export.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/stats/describe.h"

/* In characters. Past some of these Codespeed fails, and yet creates the benchmark with wrong
 * units. */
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
        size_t length = 0;
        if (!text || !*text)
            return error_new("Codespeed needs a %s, and git does not tell; give %s", limits[i].key,
                             limits[i].cure);
        for (const char *at = text; *at; at++)
            length += (*at & 0xc0) != 0x80;
        if (length > limits[i].most)
            return error_new("the %s '%s' has %zu characters, and Codespeed takes %zu; give %s",
                             limits[i].key, text, length, limits[i].most, limits[i].cure);
    }
    return NULL;
}

static const char *title_of(enum unit unit)
{
    return unit == UNIT_SECONDS || unit == UNIT_MILLISECONDS ? "Time"
           : unit == UNIT_BYTES || unit == UNIT_MEBIBYTES    ? "Size"
           : unit == UNIT_COUNT                              ? "Count"
                                                             : "Value";
}

static json_t *result_of(const struct exported *each, const struct origin *origin,
                         const char *machine)
{
    struct description values =
        stats_describe(each->column->values.items, each->column->values.count);
    AUTO_FREE char *name = exported_name(each);
    const char *unit = metric_unit_name(each->info);
    json_t *result =
        json_pack("{so so so so so so so so so ss sb}", "commitid", json_text(origin->commit),
                  "branch", json_text(origin->branch), "project", json_text(origin->project),
                  "executable", json_text(origin->executable ? origin->executable : "normal"),
                  "environment", json_text(machine), "revision_date", json_text(origin->date),
                  "benchmark", json_text(name), "result_value", json_figure(values.mean), "units",
                  json_text(*unit ? unit : "units"), "units_title", title_of(each->info->unit),
                  "lessisbetter", !(each->info->flags & METRIC_HIGHER_IS_BETTER));
    if (values.count > 1)
        json_object_update_new(
            result, json_pack("{so so so}", "std_dev", json_figure(values.deviation), "min",
                              json_figure(values.min), "max", json_figure(values.max)));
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

struct error *codespeed_export(const struct side *side, const struct origin *origin,
                               const struct warner *warner, struct strbuf *out)
{
    json_t *results = NULL;
    TRY(codespeed_results(side, origin, &results));
    json_render(out, results);
    return NULL;
}
