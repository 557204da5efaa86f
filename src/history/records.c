#include "ghc-perf/history/records.h"

#include "ghc-perf/base/json.h"
#include "ghc-perf/history/notes.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/encoding.h"

enum { RECORD_FORMAT = 1 };

void holding_deinit(struct holding *holding)
{
    side_deinit(&holding->side);
    free(holding->broken);
    interner_deinit(&holding->measured);
    *holding = (struct holding){0};
}

void holding_arrange(struct holding *holding)
{
    const struct pools *pools = &holding->side.pools;
    side_arrange(&holding->side);
    for (size_t i = 0; i < pools->count; i++)
        if (pool_has_figures(&pools->items[i]))
            interner_add(&holding->measured, span_of(pools->items[i].benchmark));
}

bool holding_has(const struct holding *holding, const char *benchmark)
{
    return interner_find(&holding->measured, span_of(benchmark)) != NOT_INTERNED;
}

/* *RECORD is NULL if it is on another shelf. */
static struct error *parse_record(struct span line, struct shelf shelf, json_t **record)
{
    json_auto_t *parsed = json_loadb(line.data, line.length, 0, NULL);
    json_int_t format = json_integer_value(json_object_get(parsed, "format"));
    if (format > RECORD_FORMAT)
        return error_new(NOTES_WHOLE " has results in format %" JSON_INTEGER_FORMAT
                                     ", and this ghc-perf reads format %d; use a newer ghc-perf",
                         format, RECORD_FORMAT);
    if (format != RECORD_FORMAT)
        return error_new("a line in " NOTES_WHOLE
                         " is not a record; mend it with 'git notes --ref ghc-perf edit'");
    bool ours = (!shelf.env || equal(json_text_at(parsed, "test_env"), shelf.env)) &&
                (!shelf.way || equal(json_text_at(parsed, "way"), shelf.way));
    *record = ours ? TAKE(parsed) : NULL;
    return NULL;
}

struct error *records_parse(struct span note, struct shelf shelf, struct holding *holding)
{
    for (struct span line; span_line(&note, &line);) {
        json_auto_t *record = NULL;
        AUTO_RESULTS(results);
        if (span_trim(line).length)
            TRY(parse_record(line, shelf, &record));
        if (!record)
            continue;
        TRY(tsv_read(&(struct source){NOTES_WHOLE, span_of(json_text_at(record, "results")),
                                      .untouched = true},
                     &results));
        TRY(results_check_format(&results));
        results_merge(&holding->side.results, &results, NULL);
        if (*json_text_at(record, "broken") && !holding->broken)
            holding->broken = xstrdup(json_text_at(record, "broken"));
    }
    if (holding->side.results.samples.count)
        free(TAKE(holding->broken));
    return NULL;
}

struct error *holding_load(struct holding *holding, const struct repository *repository,
                           const char *id, struct shelf shelf)
{
    AUTO_STRBUF(whole);
    AUTO_STRBUF(lines);
    AUTO_RESULTS(plain);
    struct results *results = &holding->side.results;
    TRY(note_read(repository, NOTES_WHOLE, id, &whole));
    TRY(error_at(records_parse(strbuf_span(&whole), shelf, holding), "commit %.*s", SHORT_ID, id));
    TRY(note_read(repository, NOTES_LINES, id, &lines));
    note_lines_read(strbuf_span(&lines), shelf, false, &plain);
    size_t recorded = results->benchmarks.entries.count;
    for (size_t i = 0; i < plain.samples.count; i++)
        if (interner_find(
                &results->benchmarks,
                interner_span(&plain.benchmarks,
                              sample_label(&plain, &plain.samples.items[i])->benchmark)) >=
            recorded)
            results_copy(results, &plain, &plain.samples.items[i]);
    holding_arrange(holding);
    return NULL;
}

static void write_record(struct strbuf *out, struct shelf shelf, const struct side *side,
                         const char *broken)
{
    AUTO_FREE char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    if (stream && !broken)
        tsv_write(&side->results, stream);
    if (!stream || fclose(stream) != 0)
        out_of_memory();
    json_auto_t *record = json_pack(
        "{si so so so}", "format", RECORD_FORMAT, "test_env", json_text(shelf.env), "way",
        json_text(shelf.way), broken ? "broken" : "results", json_text(broken ? broken : text));
    AUTO_FREE char *line = json_dumps(record, JSON_COMPACT);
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
        const char *apart = unseen[i] && known != NOT_INTERNED
                                ? batch_difference(&own->items[i], &held->items[places[known]])
                                : NULL;
        if (apart)
            warner_say(warner,
                       "the commit has results of %s that differ in %s, and perf notes average "
                       "them all; to keep them apart, use --test-env or --way",
                       own->items[i].benchmark, apart);
    }
    results_copy_batches(results, &side->results, unseen);
}

/* Writes what NOTE lacks of SIDE as a RECORD, and as LINES. */
static struct error *write_unseen(struct span note, struct shelf shelf, const struct side *side,
                                  const char *broken, const struct warner *warner,
                                  struct strbuf *record, struct strbuf *lines)
{
    AUTO_HOLDING(earlier);
    AUTO(side_deinit) struct side unseen = {0};
    AUTO_STRBUF(text);
    TRY(records_parse(note, shelf, &earlier));
    side_arrange(&earlier.side);
    if (!broken)
        take_unseen(side, &earlier.side, &unseen.results, warner);
    side_arrange(&unseen);
    write_record(&text, shelf, &unseen, broken);
    if ((!broken && !unseen.results.samples.count) || span_find(note, text.data))
        return NULL;
    strbuf_add(record, strbuf_span(&text));
    return note_lines_write(lines, shelf, &unseen, &earlier.side);
}

struct error *records_add(const struct repository *repository, const char *id, struct shelf shelf,
                          const struct side *side, const char *broken, const struct warner *warner,
                          bool *fresh)
{
    AUTO(store_close) struct store store;
    AUTO_STRBUF(note);
    AUTO_STRBUF(record);
    AUTO_STRBUF(lines);
    TRY(store_open(&store, repository));
    TRY(note_read(repository, NOTES_WHOLE, id, &note));
    TRY(write_unseen(strbuf_span(&note), shelf, side, broken, warner, &record, &lines));
    *fresh = record.length > 0;
    return *fresh ? store_append(&store, id, strbuf_span(&record), strbuf_span(&lines)) : NULL;
}

static struct error *merge_record(struct strbuf *note, struct span line, struct strbuf *lines)
{
    AUTO_HOLDING(theirs);
    AUTO_STRBUF(record);
    json_auto_t *parsed = NULL;
    TRY(parse_record(line, (struct shelf){0}, &parsed));
    struct shelf shelf = {json_text_at(parsed, "test_env"), json_text_at(parsed, "way")};
    TRY(records_parse(line, shelf, &theirs));
    side_arrange(&theirs.side);
    TRY(write_unseen(strbuf_span(note), shelf, &theirs.side, theirs.broken, NULL, &record, lines));
    if (record.length)
        note_add_lines(note, strbuf_span(&record));
    return NULL;
}

struct error *records_merge(struct strbuf *note, struct span other, struct strbuf *lines)
{
    for (struct span line; span_line(&other, &line);)
        if (span_trim(line).length &&
            !memmem(strbuf_text(note), note->length, line.data, line.length))
            TRY(merge_record(note, line, lines));
    return NULL;
}

static enum standing standing_in(struct span note, struct shelf shelf, bool whole)
{
    struct note_line parsed;
    enum standing standing = STANDING_UNMEASURED;
    for (struct span line; standing != STANDING_MEASURED && span_line(&note, &line);) {
        json_auto_t *record = NULL;
        if (whole && !failed(parse_record(line, shelf, &record)) && record)
            standing = *json_text_at(record, "broken") ? STANDING_BROKEN : STANDING_MEASURED;
        if (!whole && note_line_parse(line, &parsed) && span_is(parsed.env, shelf.env) &&
            span_is(parsed.way, shelf.way))
            standing = STANDING_MEASURED;
    }
    return standing;
}

struct error *records_survey(const struct repository *repository, const struct commits *commits,
                             struct shelf shelf, enum standing **standings)
{
    AUTO_FREE enum standing *found = xcalloc(commits->count, sizeof *found);
    for (int whole = 0; whole < 2; whole++) {
        AUTO(note_reader_close) struct note_reader reader = {0};
        TRY(note_reader_open(&reader, repository, whole ? NOTES_WHOLE : NOTES_LINES, commits,
                             false));
        for (uint32_t place = 0; place != NO_COMMIT;) {
            TRY(note_reader_next(&reader, &place));
            if (place != NO_COMMIT && found[place] != STANDING_MEASURED)
                found[place] = standing_in(strbuf_span(&reader.note), shelf, whole);
        }
    }
    *standings = TAKE(found);
    return NULL;
}
