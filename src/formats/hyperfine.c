/*
 * Reads the file of hyperfine --export-json. Version 2 gives every figure for each run. Version 1
 * gives each run's wall time, and the means of the CPU times. Its memory_usage_byte is left out,
 * as it is the peak of all the commands that had run by then.
 */
#include "formats/hyperfine.h"

#include <math.h>

#include "formats/import.h"
#include "ghc-perf/base/json.h"
#include "ghc-perf/formats/format.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/estimate.h"
#include "ghc-perf/results/metric.h"

enum { MOST_ENDINGS = 256 }; /* A real file has no more distinct exit statuses than this. */
enum { LATEST_SCHEMA = 2 };

static const struct {
    const char *name, *metric;
} figures[] = {
    {"time_wall_clock", METRIC_WALL},
    {"time_cpu", METRIC_CPU},
    {"time_user", METRIC_USER_TIME},
    {"time_system", METRIC_SYSTEM_TIME},
    {"memory_peak_resident", METRIC_RESIDENT},
    {"instructions", PATH_PERF "//instructions"},
    {"cpu_cycles", PATH_PERF "//cycles"},
    {"cache_references", PATH_PERF "//cache-references"},
    {"cache_misses", PATH_PERF "//cache-misses"},
    {"branch_misses", PATH_PERF "//branch-misses"},
};

const char *hyperfine_metric(struct span name)
{
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        if (span_is(name, figures[i].name))
            return figures[i].metric;
    return NULL;
}

/* The JSON has the names of units, and the CSV has their symbols. */
struct error *hyperfine_scale(const char *metric, struct span unit, double *scale)
{
    static const struct {
        const char *name;
        enum unit unit;
        double scale;
    } units[] = {
        {"second", UNIT_SECONDS, 1},    {"s", UNIT_SECONDS, 1},     {"ms", UNIT_SECONDS, 1e-3},
        {"µs", UNIT_SECONDS, 1e-6},     {"us", UNIT_SECONDS, 1e-6}, {"ns", UNIT_SECONDS, 1e-9},
        {"min", UNIT_SECONDS, 60},      {"h", UNIT_SECONDS, 3600},  {"byte", UNIT_BYTES, 1},
        {"B", UNIT_BYTES, 1},           {"kB", UNIT_BYTES, 1e3},    {"MB", UNIT_BYTES, 1e6},
        {"GB", UNIT_BYTES, 1e9},        {"KiB", UNIT_BYTES, KIB},   {"MiB", UNIT_BYTES, MIB},
        {"GiB", UNIT_BYTES, KIB * MIB}, {"", UNIT_COUNT, 1},        {"count", UNIT_COUNT, 1},
    };
    enum unit expected = metric_info(metric)->unit;
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (units[i].unit == expected && span_is(unit, units[i].name)) {
            *scale = units[i].scale;
            return NULL;
        }
    }
    return error_new("'%.*s' is not a known unit of %s; let hyperfine choose the unit",
                     SPAN_ARG(unit), metric);
}

void hyperfine_add_parameter(struct results *results, const char *benchmark, const char *name,
                             const char *value)
{
    if (context_key_named(span_of(name)) == KEY_PARAMETER)
        results_add_named_context(results, benchmark, name, value);
}

void hyperfine_add_cpu_means(struct results *results, const char *benchmark, double user,
                             double system, unsigned runs)
{
    const char *const metrics[] = {METRIC_CPU, METRIC_USER_TIME, METRIC_SYSTEM_TIME};
    const double means[] = {user + system, user, system};
    for (size_t i = 0; i < COUNT_OF(metrics) && isfinite(user + system); i++)
        results_add_bare_mean(results, benchmark, metrics[i], means[i], runs);
}

static bool recognise(struct span text)
{
    return span_starts(span_trim(text), "{") && span_find(text, "\"results\"") &&
           span_find(text, "\"command\"");
}

static void add_context(json_t *entry, const char *name, struct results *results)
{
    const char *key;
    json_t *value;
    results_add_context(results, name, KEY_COMMAND, json_text_at(entry, "command"));
    json_object_foreach(json_object_get(entry, "parameters"), key, value)
    {
        json_t *text = json_is_object(value) ? json_object_get(value, "value") : value;
        hyperfine_add_parameter(results, name, key, json_string_value(text));
    }
    AUTO_STRBUF(variables);
    json_object_foreach(json_object_get(entry, "environment"), key, value)
    {
        strbuf_list(&variables, " ", key);
        strbuf_printf(&variables, "=%s", or_empty(json_string_value(value)));
    }
    results_add_context(results, name, KEY_VARIABLES, variables.data);
}

/* Says how a run ended, given its entry in exit_codes. The caller frees the text. */
static char *ending_of(json_t *code)
{
    if (json_is_number(code))
        return xasprintf("exit status %g", json_number_value(code));
    return xstrdup("killed by a signal");
}

/* Notes each distinct way in which runs failed, as hyperfine's --ignore-failure lets them. */
static void add_failures(json_t *codes, const char *name, struct results *results)
{
    AUTO_STRVEC(endings);
    bool some_succeeded = false;
    for (size_t i = 0; i < json_array_size(codes); i++) {
        json_t *code = json_array_get(codes, i);
        if (json_is_number(code) && json_number_value(code) == 0) {
            some_succeeded = true;
            continue;
        }
        AUTO_FREE char *ending = ending_of(code);
        if (endings.count < MOST_ENDINGS && !strvec_contains(&endings, ending))
            strvec_add(&endings, ending);
    }
    if (endings.count && some_succeeded)
        strvec_add(&endings, SOME_RUNS_SUCCEEDED);
    for (size_t i = 0; i < endings.count; i++)
        results_add_context(results, name, KEY_IGNORED_FAILURE, endings.items[i]);
}

/* Reads the runs of version 1. */
static struct error *add_times(json_t *entry, const char *name, struct results *results)
{
    json_t *times = json_object_get(entry, "times");
    json_t *user = json_object_get(entry, "user");
    json_t *system = json_object_get(entry, "system");
    add_failures(json_object_get(entry, "exit_codes"), name, results);
    unsigned runs = (unsigned)json_array_size(times);
    /* The means are of no one run, so they come before the first. */
    if (json_is_number(user) && json_is_number(system))
        hyperfine_add_cpu_means(results, name, json_number_value(user), json_number_value(system),
                                runs);
    for (unsigned run = 0; run < runs; run++) {
        json_t *time = json_array_get(times, run);
        if (!json_is_number(time))
            return error_new("time %u is not a number", run + 1);
        results_open_round(results, name, run + 1);
        results_add(results, results_label_of(results, name, METRIC_WALL, NULL),
                    number_real(json_number_value(time)));
    }
    return NULL;
}

/* A figure that was not measured is missing, or null. */
static struct error *add_measurement(json_t *measurement, const char *name, struct results *results)
{
    if (!json_is_object(json_object_get(measurement, figures[0].name)))
        return error_new("it has no %s", figures[0].name);
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        json_t *figure = json_object_get(measurement, figures[i].name);
        if (!figure || json_is_null(figure))
            continue;
        json_t *value = json_object_get(figure, "value");
        double scale = 1;
        TRY(hyperfine_scale(figures[i].metric, span_of(json_text_at(figure, "unit")), &scale));
        double scaled = json_number_value(value) * scale;
        if (!json_is_number(value) || !isfinite(scaled))
            return error_new("%s is not a number", figures[i].name);
        results_add(results, results_label_of(results, name, figures[i].metric, NULL),
                    number_real(scaled));
    }
    return NULL;
}

/* Reads the runs of version 2. */
static struct error *add_measurements(json_t *measurements, const char *name,
                                      struct results *results)
{
    json_auto_t *codes = json_array();
    for (size_t run = 0; run < json_array_size(measurements); run++)
        json_array_append(codes, json_object_get(json_array_get(measurements, run), "exit_code"));
    add_failures(codes, name, results);
    for (unsigned run = 0; run < json_array_size(measurements); run++) {
        results_open_round(results, name, run + 1);
        TRY(error_at(add_measurement(json_array_get(measurements, run), name, results), "run %u",
                     run + 1));
    }
    return NULL;
}

static struct error *add_result(struct source_file *source, json_t *entry, struct results *results)
{
    const char *command = json_text_at(entry, "command");
    const char *name = *json_text_at(entry, "name") ? json_text_at(entry, "name") : command;
    json_t *measurements = json_object_get(entry, "measurements");
    if (!*command ||
        !json_array_size(measurements ? measurements : json_object_get(entry, "times")))
        return error_new("it has no command, or no times");
    import_open_batch(source, results, name);
    add_context(entry, name, results);
    if (measurements)
        return add_measurements(measurements, name, results);
    return add_times(entry, name, results);
}

static struct error *read_export(struct source_file *source, struct results *results)
{
    json_auto_t *root = NULL;
    TRY(json_parse(source->path, source->text, &root));
    double schema = json_number_value(json_object_get(root, "schema_version"));
    if (schema > LATEST_SCHEMA)
        return error_new(
            "%s has version %g of hyperfine's schema, and only those up to %d are read",
            source->path, schema, LATEST_SCHEMA);
    json_t *entries = json_object_get(root, "results");
    if (!json_array_size(entries))
        return error_new("%s: this export of hyperfine has no results", source->path);
    for (size_t i = 0; i < json_array_size(entries); i++)
        TRY(error_at(add_result(source, json_array_get(entries, i), results), "%s: result %zu",
                     source->path, i + 1));
    return NULL;
}

const struct format hyperfine_format = {
    .name = "hyperfine",
    .description = "hyperfine's JSON",
    .recognise = recognise,
    .read = read_export,
};
