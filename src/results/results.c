#include "ghc-perf/results/results.h"

#include "ghc-perf/results/label.h"

void results_deinit(struct results *results)
{
    interner_deinit(&results->texts);
    interner_deinit(&results->benchmarks);
    free(results->labels.items);
    free(results->samples.items);
    *results = (struct results){0};
}

static bool is_series_point(const char *metric)
{
    const char *time = label_last_part(metric);
    const char *name = metric + strlen(PATH_SERIES LABEL_SEPARATOR);
    struct number seconds;
    return time > name && number_parse(span_of(time), &seconds);
}

/* Sets the role, and whatever goes with it, from the label's metric. */
static void decode_label(struct label_info *label)
{
    struct span rest = span_of(label->metric);
    label->detail = "";
    if (span_eat(&rest, PATH_PROFILE LABEL_SEPARATOR)) {
        label->role = ROLE_PROFILE;
        label->detail = rest.data;
    } else if (span_eat(&rest, PATH_HEAP LABEL_SEPARATOR)) {
        label->role = ROLE_HEAP;
        label->detail = rest.data;
    } else if (span_starts(rest, PATH_SERIES LABEL_SEPARATOR) && is_series_point(label->metric)) {
        label->role = ROLE_SERIES;
        label->detail = label_last_part(label->metric);
    } else if (span_is(rest, PATH_ROUND)) {
        label->role = ROLE_ROUND;
    } else if (span_eat(&rest, PATH_BATCH LABEL_SEPARATOR)) {
        label->role = ROLE_BATCH;
        label->detail = rest.data;
    } else if (span_eat(&rest, PATH_META LABEL_SEPARATOR)) {
        struct span key = rest;
        span_split(&rest, LABEL_SEPARATOR, &key);
        label->role = ROLE_CONTEXT;
        label->key = context_key_named(key);
        label->detail = or_empty(rest.data);
    } else {
        label->role = ROLE_FIGURE;
    }
}

uint32_t results_label(struct results *results, struct span text)
{
    uint32_t id = interner_add(&results->texts, text);
    if (id < results->labels.count)
        return id;
    struct span metric = interner_span(&results->texts, id);
    struct span benchmark = metric;
    span_split(&metric, LABEL_SEPARATOR, &benchmark);
    struct label_info info = {
        .text = benchmark.data,
        .metric = or_empty(metric.data),
        .benchmark = interner_add(&results->benchmarks, benchmark),
    };
    decode_label(&info);
    ARRAY_PUSH(results->labels, info);
    return id;
}

uint32_t results_foreign_label(struct results *results, struct span text)
{
    uint32_t known = interner_find(&results->texts, text);
    if (known != NOT_INTERNED)
        return known;
    AUTO_STRBUF(canonical);
    label_canonical(&canonical, text);
    return results_label(results, strbuf_span(&canonical));
}

uint32_t results_label_of(struct results *results, const char *benchmark, const char *path,
                          const char *last)
{
    AUTO_STRBUF(text);
    label_encode_part(&text, span_of(benchmark));
    strbuf_puts(&text, LABEL_SEPARATOR);
    strbuf_puts(&text, path);
    if (last)
        label_add_part(&text, last);
    return results_label(results, strbuf_span(&text));
}

void results_add(struct results *results, uint32_t label, struct number value)
{
    ARRAY_PUSH(results->samples, (struct sample){label, value.kind, value.as});
}

void results_copy(struct results *results, const struct results *from, const struct sample *sample)
{
    uint32_t label = results_label(results, interner_span(&from->texts, sample->label));
    results_add(results, label, sample_number(sample));
}

bool *results_find_later_rounds(const struct results *results)
{
    bool *by_sample = xcalloc(results->samples.count, sizeof *by_sample);
    AUTO_FREE bool *by_benchmark = xcalloc(results->benchmarks.entries.count, sizeof *by_benchmark);
    for (size_t i = results->samples.count; i-- > 0;) {
        const struct label_info *label = sample_label(results, &results->samples.items[i]);
        if (label->role == ROLE_ROUND || label->role == ROLE_BATCH)
            by_benchmark[label->benchmark] = label->role == ROLE_ROUND;
        by_sample[i] = by_benchmark[label->benchmark];
    }
    return by_sample;
}
