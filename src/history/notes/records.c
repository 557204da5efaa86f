#include "ghc-perf/history/notes/records.h"

#include "ghc-perf/base/json.h"
#include "ghc-perf/history/notes/notes.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/encodings/encoding.h"

enum { RECORD_FORMAT = 1 };

void stored_results_deinit(struct stored_results *stored)
{
    side_deinit(&stored->side);
    free(stored->broken);
    interner_deinit(&stored->measured);
    *stored = (struct stored_results){0};
}

void stored_results_arrange(struct stored_results *stored)
{
    const struct pools *pools = &stored->side.pools;
    side_arrange(&stored->side);
    for (size_t i = 0; i < pools->batches.count; i++) {
        const struct batch *batch = &pools->batches.items[i];
        if (batch->columns.count && batch_is_whole(batch))
            interner_add(&stored->measured, span_of(batch->benchmark));
    }
}

bool stored_results_has(const struct stored_results *stored, const char *benchmark)
{
    return interner_has(&stored->measured, benchmark);
}

/* One line of a note. The texts are borrowed from the JSON, and are "" where it lacks them. */
struct record {
    json_t *json;
    json_int_t format;
    struct note_scope scope;
    const char *results, *broken, *tree;
};

static void record_deinit(struct record *record)
{
    json_decref(TAKE(record->json));
}

#define AUTO_RECORD(name) AUTO(record_deinit) struct record name = {0}

/* Takes the next line that is not blank off *NOTE. */
static bool next_line(struct span *note, struct span *line)
{
    while (span_line(note, line))
        if (span_trim(*line).length)
            return true;
    return false;
}

static struct error *record_parse(struct record *record, struct span line)
{
    json_t *json = json_loadb(line.data, line.length, 0, NULL);
    *record = (struct record){
        .json = json,
        .scope = {json_text_at(json, "test_env"), json_text_at(json, "way")},
        .results = json_text_at(json, "results"),
        .broken = json_text_at(json, "broken"),
        .tree = json_text_at(json, "tree"),
    };
    json_int_t format = record->format = json_integer_value(json_object_get(json, "format"));
    if (format > RECORD_FORMAT)
        return error_new(NOTES_WHOLE " has results in format %" JSON_INTEGER_FORMAT
                                     ", and this ghc-perf reads format %d; use a newer ghc-perf",
                         format, RECORD_FORMAT);
    if (format != RECORD_FORMAT)
        return error_new("a line in " NOTES_WHOLE
                         " is not a record; mend it with 'git notes --ref ghc-perf edit COMMIT'");
    return NULL;
}

static bool record_is_on(const struct record *record, struct note_scope scope)
{
    return (!scope.env || equal(record->scope.env, scope.env)) &&
           (!scope.way || equal(record->scope.way, scope.way));
}

/* git can copy a note to the commit that a rebase or an amendment makes, whatever its code. */
static bool record_is_copy(const struct record *record, const char *tree)
{
    return tree && *record->tree && !equal(record->tree, tree);
}

static struct error *record_read(const struct record *record, struct results *results)
{
    TRY(tsv_read(&(struct source){NOTES_WHOLE, span_of(record->results), .untouched = true},
                 results));
    return results_check_format(results);
}

struct error *records_parse(struct span note, struct note_scope scope, const char *tree,
                            struct stored_results *stored)
{
    for (struct span line; next_line(&note, &line);) {
        AUTO_RECORD(record);
        AUTO_RESULTS(results);
        TRY(record_parse(&record, line));
        if (!record_is_on(&record, scope))
            continue;
        if (record_is_copy(&record, tree)) {
            stored->has_copies = true;
            continue;
        }
        TRY(record_read(&record, &results));
        results_merge(&stored->side.results, &results, NULL);
        if (*record.broken && !stored->broken)
            stored->broken = xstrdup(record.broken);
    }
    if (stored->side.results.samples.count)
        free(TAKE(stored->broken));
    return NULL;
}

struct error *stored_results_load(struct stored_results *stored,
                                  const struct repository *repository, const char *id,
                                  struct note_scope scope)
{
    AUTO_STRBUF(whole);
    AUTO_STRBUF(lines);
    AUTO_RESULTS(plain);
    AUTO_FREE char *tree = git_tree_of(repository, id);
    struct results *results = &stored->side.results;
    TRY(note_read(repository, NOTES_WHOLE, id, &whole));
    TRY(error_at(records_parse(strbuf_span(&whole), scope, tree, stored), "commit %.*s", SHORT_ID,
                 id));
    if (!stored->has_copies)
        TRY(note_read(repository, NOTES_LINES, id, &lines));
    note_lines_read(strbuf_span(&lines), scope, false, &plain);
    size_t recorded = results->benchmarks.entries.count;
    for (size_t i = 0; i < plain.samples.count; i++)
        if (interner_find(
                &results->benchmarks,
                interner_span(&plain.benchmarks,
                              sample_label(&plain, &plain.samples.items[i])->benchmark)) >=
            recorded)
            results_copy(results, &plain, &plain.samples.items[i]);
    stored_results_arrange(stored);
    return NULL;
}

static char *tsv_of(const struct results *results)
{
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    if (stream)
        tsv_write(results, stream);
    if (!stream || fclose(stream) != 0)
        out_of_memory();
    return text;
}

static void record_write(const struct record *record, struct strbuf *out)
{
    json_auto_t *json = json_pack("{si so so so}", "format", RECORD_FORMAT, "test_env",
                                  json_text(record->scope.env), "way", json_text(record->scope.way),
                                  *record->broken ? "broken" : "results",
                                  json_text(*record->broken ? record->broken : record->results));
    if (*record->tree)
        json_object_set_new(json, "tree", json_text(record->tree));
    AUTO_FREE char *line = json_dumps(json, JSON_COMPACT);
    strbuf_printf(out, "%s\n", line);
}

/* A key for the batch's test and stage, and if WHOLE for the batch itself; for the caller to free.
 */
static char *key_of(const struct batch *batch, bool whole)
{
    AUTO_FREE char *identity = whole ? batch_identity(batch) : NULL;
    return xasprintf("%d %s %s", stage_of_batch(batch), identity ? identity : "", batch->benchmark);
}

/* Leaves out of RESULTS each batch that EARLIER holds already. */
static void take_unseen(const struct side *side, const struct side *earlier,
                        struct results *results, const struct warner *warner)
{
    const struct batches *own = &side->pools.batches;
    const struct batches *held = &earlier->pools.batches;
    AUTO(interner_deinit) struct interner keys = {0};
    AUTO_FREE size_t *places = xcalloc(2 * held->count, sizeof *places);
    AUTO_FREE bool *unseen = xcalloc(own->count, sizeof *unseen);
    for (size_t i = 0; i < 2 * held->count; i++) {
        AUTO_FREE char *key = key_of(&held->items[i / 2], i % 2);
        places[interner_add(&keys, span_of(key))] = i / 2;
    }
    for (size_t i = 0; i < own->count; i++) {
        AUTO_FREE char *batch = key_of(&own->items[i], true);
        AUTO_FREE char *test = key_of(&own->items[i], false);
        uint32_t known = interner_find(&keys, span_of(test));
        unseen[i] = !own->items[i].id || interner_find(&keys, span_of(batch)) == NOT_INTERNED;
        const struct context_row *apart =
            unseen[i] && known != NOT_INTERNED
                ? batch_difference(&own->items[i], &held->items[places[known]])
                : NULL;
        if (apart)
            warner_say(warner,
                       "the commit has results of %s that differ in %s, and perf notes average "
                       "them all; to keep them apart, use --test-env or --way",
                       own->items[i].benchmark, apart->name);
    }
    results_copy_batches(results, &side->results, unseen);
}

/* For results without batch markers, and broken commits, which have no other identity. */
static bool has_equal_record(struct span note, const struct record *wanted)
{
    for (struct span line; next_line(&note, &line);) {
        AUTO_RECORD(record);
        if (!failed(record_parse(&record, line)) && record_is_on(&record, wanted->scope) &&
            !record_is_copy(&record, wanted->tree) && equal(record.results, wanted->results) &&
            equal(record.broken, wanted->broken))
            return true;
    }
    return false;
}

struct error *records_add(const struct repository *repository, const char *id,
                          struct note_scope scope, const struct side *side, const char *broken,
                          const struct warner *warner, bool *fresh)
{
    AUTO(store_close) struct store store;
    AUTO_STRBUF(note);
    AUTO_STORED_RESULTS(earlier);
    AUTO(side_deinit) struct side unseen = {0};
    AUTO_FREE char *tree = git_tree_of(repository, id);
    TRY(store_open(&store, repository));
    TRY(note_read(repository, NOTES_WHOLE, id, &note));
    TRY(records_parse(strbuf_span(&note), scope, tree, &earlier));
    side_arrange(&earlier.side);
    if (!broken)
        take_unseen(side, &earlier.side, &unseen.results, warner);
    side_arrange(&unseen);
    AUTO_FREE char *results = tsv_of(&unseen.results);
    struct record record = {.scope = scope,
                            .results = results,
                            .broken = broken ? broken : "",
                            .tree = tree ? tree : ""};
    *fresh = (broken || *results) && !has_equal_record(strbuf_span(&note), &record);
    if (!*fresh)
        return NULL;
    AUTO_STRBUF(text);
    AUTO_STRBUF(lines);
    AUTO(interner_deinit) struct interner stages = {0};
    record_write(&record, &text);
    note_stages_add(&stages, scope, &earlier.side);
    TRY(note_lines_write(&lines, scope, &unseen, &stages));
    return store_append(&store, id, strbuf_span(&text), strbuf_span(&lines));
}

void records_lines(struct span note, struct strbuf *lines)
{
    AUTO(interner_deinit) struct interner stages = {0};
    for (struct span line; next_line(&note, &line);) {
        AUTO_RECORD(record);
        AUTO(side_deinit) struct side side = {0};
        if (failed(record_parse(&record, line)) || failed(record_read(&record, &side.results)))
            continue;
        side_arrange(&side);
        failed(note_lines_write(lines, record.scope, &side, &stages));
        note_stages_add(&stages, record.scope, &side);
    }
}

static bool passes(const struct record *record, const char *identity, batch_test *test, void *data)
{
    AUTO_FREE char *key = xasprintf("%s\t%s\t%s", record->scope.env, record->scope.way, identity);
    return test(data, key);
}

static struct error *filter_record(struct span line, batch_test *test, void *data,
                                   struct strbuf *kept)
{
    AUTO_RECORD(record);
    AUTO_RESULTS(results);
    AUTO(batches_deinit) struct batches batches = {0};
    struct error *unreadable = record_parse(&record, line);
    if (record.format > RECORD_FORMAT)
        return unreadable;
    /* A damaged line is kept or removed as it stands. It may be in a base, which no one can mend.
     */
    if (failed(unreadable) || failed(record_read(&record, &results))) {
        AUTO_FREE char *text = span_dup(line);
        if (test(data, text) && kept)
            note_add_lines(kept, line);
        return NULL;
    }
    batches_init(&batches, &results);
    AUTO_FREE bool *wanted = xcalloc(batches.count, sizeof *wanted);
    size_t count = 0;
    for (size_t i = 0; i < batches.count; i++) {
        AUTO_FREE char *identity = batch_contents_key(&batches.items[i]);
        wanted[i] = passes(&record, identity, test, data);
        count += wanted[i];
    }
    bool whole =
        batches.count ? count == batches.count : passes(&record, record.broken, test, data);
    if (kept && whole) {
        note_add_lines(kept, line);
    } else if (kept && count) {
        AUTO_RESULTS(part);
        results_copy_batches(&part, &results, wanted);
        AUTO_FREE char *text = tsv_of(&part);
        record.results = text;
        record_write(&record, kept);
    }
    return NULL;
}

struct error *records_filter(struct span note, batch_test *test, void *data, struct strbuf *kept)
{
    for (struct span line; next_line(&note, &line);)
        TRY(filter_record(line, test, data, kept));
    return NULL;
}

char *records_breakage(struct span note, struct note_scope scope, const char *tree)
{
    AUTO_STORED_RESULTS(stored);
    /* Results can be long, and need not be parsed to see that they are not what we look for. */
    if (!span_find(note, "\"broken\"") || failed(records_parse(note, scope, tree, &stored)))
        return NULL;
    return TAKE(stored.broken);
}

static bool has_lines_on(struct span note, struct note_scope scope)
{
    struct note_line parsed;
    for (struct span line; span_line(&note, &line);)
        if (note_line_parse(line, &parsed) && span_is(parsed.env, scope.env) &&
            span_is(parsed.way, scope.way))
            return true;
    return false;
}

/* BY_LINES is what the commit's perf notes say. They are copies too, if its records are. */
static enum commit_state standing_in(struct span note, struct note_scope scope, const char *tree,
                                     enum commit_state by_lines)
{
    bool broken = false;
    for (struct span line; next_line(&note, &line);) {
        AUTO_RECORD(record);
        if (failed(record_parse(&record, line)) || !record_is_on(&record, scope))
            continue;
        if (record_is_copy(&record, tree))
            by_lines = COMMIT_UNMEASURED;
        else if (*record.broken)
            broken = true;
        else
            return COMMIT_MEASURED;
    }
    return broken && by_lines != COMMIT_MEASURED ? COMMIT_BROKEN : by_lines;
}

struct error *records_survey(const struct repository *repository, const struct commits *commits,
                             struct note_scope scope, enum commit_state **states)
{
    AUTO_FREE enum commit_state *found = xcalloc(commits->count, sizeof *found);
    static const enum notes_kind order[] = {KIND_LINES, KIND_RECORDS};
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        AUTO(note_reader_close) struct note_reader reader = {0};
        uint32_t place;
        TRY(note_reader_open(&reader, repository, notes_refs[order[i]], commits, NULL, false));
        TRY(note_reader_next(&reader, &place));
        while (place != NO_COMMIT) {
            struct span note = strbuf_span(&reader.note);
            if (order[i] == KIND_RECORDS)
                found[place] = standing_in(note, scope, commits->items[place].tree, found[place]);
            else if (has_lines_on(note, scope))
                found[place] = COMMIT_MEASURED;
            TRY(note_reader_next(&reader, &place));
        }
    }
    *states = TAKE(found);
    return NULL;
}
