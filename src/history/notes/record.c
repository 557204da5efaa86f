#include "history/notes/record.h"

#include "ghc-perf/history/notes/notes.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/encodings/encoding.h"

enum { RECORD_FORMAT = 1 };

bool record_next_line(struct span *note, struct span *line)
{
    while (span_line(note, line))
        if (span_trim(*line).length)
            return true;
    return false;
}

struct error *record_parse(struct record *record, struct span line)
{
    json_auto_t *json = json_loadb(line.data, line.length, 0, NULL);
    json_int_t format = json_integer_value(json_object_get(json, "format"));
    *record = (struct record){.is_too_new = format > RECORD_FORMAT};
    if (record->is_too_new)
        return error_new(NOTES_WHOLE " has results in format %" JSON_INTEGER_FORMAT
                                     ", and this ghc-perf reads format %d; use a newer ghc-perf",
                         format, RECORD_FORMAT);
    if (format != RECORD_FORMAT)
        return error_new("a line in " NOTES_WHOLE
                         " is not a record; mend it with 'git notes --ref ghc-perf edit COMMIT'");
    *record = (struct record){
        .json = json_incref(json),
        .scope = {.env = json_text_at(json, "test_env"), .way = json_text_at(json, "way")},
        .results = json_text_at(json, "results"),
        .broken = json_text_at(json, "broken"),
        .tree = json_text_at(json, "tree"),
    };
    return NULL;
}

void record_deinit(struct record *record)
{
    json_decref(TAKE(record->json));
}

bool record_is_in_scope(const struct record *record, struct note_scope scope)
{
    bool env_matches = !scope.env || equal(record->scope.env, scope.env);
    bool way_matches = !scope.way || equal(record->scope.way, scope.way);
    return env_matches && way_matches;
}

bool record_is_copy(const struct record *record, const char *tree)
{
    return tree && *record->tree && !equal(record->tree, tree);
}

struct error *record_read_results(const struct record *record, struct results *results)
{
    TRY(tsv_read(&(struct source_file){.path = NOTES_WHOLE, .text = span_of(record->results)},
                 results));
    return results_check_format(results);
}

char *record_encode_results(const struct results *results)
{
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        out_of_memory();
    tsv_write(results, stream);
    if (fclose(stream) != 0)
        out_of_memory();
    return text;
}

void record_write(const struct record *record, struct strbuf *out)
{
    json_auto_t *json = json_object();
    json_object_set_new(json, "format", json_integer(RECORD_FORMAT));
    json_object_set_new(json, "test_env", json_text(record->scope.env));
    json_object_set_new(json, "way", json_text(record->scope.way));
    if (*record->broken)
        json_object_set_new(json, "broken", json_text(record->broken));
    else
        json_object_set_new(json, "results", json_text(record->results));
    if (*record->tree)
        json_object_set_new(json, "tree", json_text(record->tree));
    AUTO_FREE char *line = json_dumps(json, JSON_COMPACT);
    strbuf_printf(out, "%s\n", line);
}
