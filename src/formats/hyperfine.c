/* hyperfine --export-json. Only wall times are there for each run. */
#include "ghc-perf/base/json.h"
#include "ghc-perf/formats/format.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/metric.h"

enum { MOST_ENDINGS = 256 };

bool hyperfine_recognise(struct span text)
{
    return span_starts(span_trim(text), "{") && span_find(text, "\"results\"") &&
           span_find(text, "\"command\"");
}

static void add_context(json_t *entry, const char *name, struct results *results)
{
    const char *key;
    json_t *value;
    results_add_context(results, name, KEY_COMMAND, name);
    json_object_foreach(json_object_get(entry, "parameters"), key, value)
    {
        if (context_key_named(span_of(key)) == KEY_PARAMETER)
            results_add_named_context(results, name, key, json_string_value(value));
    }
}

static void add_endings(json_t *codes, const char *name, struct results *results)
{
    AUTO_STRVEC(endings);
    bool some_well = false;
    for (size_t i = 0; i < json_array_size(codes); i++) {
        json_t *code = json_array_get(codes, i);
        bool well = json_is_number(code) && json_number_value(code) == 0;
        AUTO_FREE char *ending = json_is_number(code)
                                     ? xasprintf("exit status %g", json_number_value(code))
                                     : xstrdup("killed by a signal");
        if (!well && endings.count < MOST_ENDINGS && !strvec_contains(&endings, ending))
            strvec_add(&endings, ending);
        some_well = some_well || well;
    }
    if (endings.count && some_well)
        strvec_add(&endings, ENDING_WELL);
    for (size_t i = 0; i < endings.count; i++)
        results_add_context(results, name, KEY_IGNORED_FAILURE, endings.items[i]);
}

struct error *hyperfine_read(struct source *source, struct results *results)
{
    json_auto_t *root = NULL;
    json_t *entry;
    size_t i;
    TRY(json_parse(source->path, source->text, &root));
    json_array_foreach(json_object_get(root, "results"), i, entry)
    {
        const char *name = json_text_at(entry, "command");
        json_t *times = json_object_get(entry, "times");
        if (!*name || !json_array_size(times))
            return error_new("%s: result %zu has no command, or no times", source->path, i + 1);
        source_open_batch(source, results, name);
        add_context(entry, name, results);
        add_endings(json_object_get(entry, "exit_codes"), name, results);
        for (unsigned run = 0; run < json_array_size(times); run++) {
            if (!json_is_number(json_array_get(times, run)))
                return error_new("%s: time %u of result %zu is not a number", source->path, run + 1,
                                 i + 1);
            results_open_round(results, name, run + 1);
            results_add(results, results_label_of(results, name, METRIC_WALL, NULL),
                        number_real(json_number_value(json_array_get(times, run))));
        }
    }
    return results->samples.count
               ? NULL
               : error_new("%s: this export of hyperfine has no results", source->path);
}
