#include "history/notes/records_filter.h"

#include "ghc-perf/results/batch.h"
#include "history/notes/record.h"
#include "history/notes/refs.h"

struct filter {
    records_predicate *keep;
    void *data;
    struct strbuf *out; /* or NULL */
};

/* Equal batches in different scopes are different items, so the key includes the scope. */
static bool keeps_item(const struct filter *filter, const struct record *record, const char *item)
{
    AUTO_FREE char *key = xasprintf("%s\t%s\t%s", record->scope.env, record->scope.way, item);
    return filter->keep(filter->data, key);
}

static void keep_line(const struct filter *filter, struct span line)
{
    if (filter->out)
        note_add_lines(filter->out, line);
}

/* RECORD and RESULTS were decoded from LINE, which is copied unchanged if all of it is kept. */
static void filter_batches(const struct filter *filter, struct span line,
                           const struct record *record, const struct results *results)
{
    AUTO(batches_deinit) struct batches batches = {0};
    batches_init(&batches, results);
    if (!batches.count) {
        if (keeps_item(filter, record, record->broken))
            keep_line(filter, line);
        return;
    }

    AUTO_FREE bool *kept = xcalloc(batches.count, sizeof *kept);
    size_t kept_count = 0;
    for (size_t i = 0; i < batches.count; i++) {
        AUTO_FREE char *contents = batch_contents_key(&batches.items[i]);
        kept[i] = keeps_item(filter, record, contents);
        if (kept[i])
            kept_count++;
    }
    if (kept_count == batches.count) {
        keep_line(filter, line);
    } else if (kept_count && filter->out) {
        AUTO_RESULTS(part);
        results_copy_batches(&part, results, kept);
        AUTO_FREE char *text = record_encode_results(&part);
        struct record shortened = *record;
        shortened.results = text;
        record_write(&shortened, filter->out);
    }
}

static struct error *filter_line(const struct filter *filter, struct span line)
{
    AUTO_RECORD(record);
    AUTO_RESULTS(results);
    struct error *error = record_parse(&record, line);
    if (record.is_too_new)
        return error;
    if (!failed(error) && !failed(record_read_results(&record, &results))) {
        filter_batches(filter, line, &record, &results);
        return NULL;
    }
    /*
     * A damaged line is kept or removed whole. It must not stop a merge, because it may be in the
     * merge base, where no one can mend it.
     */
    AUTO_FREE char *text = span_dup(line);
    if (filter->keep(filter->data, text))
        keep_line(filter, line);
    return NULL;
}

struct error *records_filter(struct span note, records_predicate *keep, void *data,
                             struct strbuf *out)
{
    const struct filter filter = {.keep = keep, .data = data, .out = out};
    for (struct span line; record_next_line(&note, &line);)
        TRY(filter_line(&filter, line));
    return NULL;
}
