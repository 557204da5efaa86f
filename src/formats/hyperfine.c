/*
 * Reads the file of hyperfine --export-json. Only wall times are taken, since hyperfine gives its
 * other figures as means and not for each run.
 */
#include "formats/import.h"
#include "ghc-perf/base/json.h"
#include "ghc-perf/formats/format.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/metric.h"

enum { MOST_ENDINGS = 256 }; /* A real file has no more distinct exit statuses than this. */

static bool recognise(struct span text)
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

static struct error *read_export(struct source_file *source, struct results *results)
{
    json_auto_t *root = NULL;
    TRY(json_parse(source->path, source->text, &root));
    json_t *entries = json_object_get(root, "results");
    if (!json_array_size(entries))
        return error_new("%s: this export of hyperfine has no results", source->path);
    for (size_t i = 0; i < json_array_size(entries); i++) {
        json_t *entry = json_array_get(entries, i);
        const char *name = json_text_at(entry, "command");
        json_t *times = json_object_get(entry, "times");
        if (!*name || !json_array_size(times))
            return error_new("%s: result %zu has no command, or no times", source->path, i + 1);
        import_open_batch(source, results, name);
        add_context(entry, name, results);
        add_failures(json_object_get(entry, "exit_codes"), name, results);
        for (unsigned run = 0; run < json_array_size(times); run++) {
            json_t *time = json_array_get(times, run);
            if (!json_is_number(time))
                return error_new("%s: time %u of result %zu is not a number", source->path, run + 1,
                                 i + 1);
            results_open_round(results, name, run + 1);
            results_add(results, results_label_of(results, name, METRIC_WALL, NULL),
                        number_real(json_number_value(time)));
        }
    }
    return NULL;
}

const struct format hyperfine_format = {
    .name = "hyperfine",
    .description = "hyperfine's JSON",
    .recognise = recognise,
    .read = read_export,
};
