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

static enum label_role role_of(const char *metric)
{
    if (starts_with(metric, "profile//"))
        return ROLE_PROFILE;
    if (!starts_with(metric, "meta//"))
        return ROLE_FIGURE;
    if (equal(metric, "meta//run"))
        return ROLE_ROUND;
    return starts_with(metric, "meta//batch//") ? ROLE_BATCH : ROLE_CONTEXT;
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
        .metric = metric.data ? metric.data : "",
        .benchmark = interner_add(&results->benchmarks, benchmark),
    };
    info.role = role_of(info.metric);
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
