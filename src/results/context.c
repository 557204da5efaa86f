#include "ghc-perf/results/context.h"

#include "ghc-perf/base/random.h"
#include "ghc-perf/results/label.h"

static uint32_t named_context_label(struct results *results, const char *benchmark,
                                    const char *name, const char *value)
{
    AUTO_STRBUF(path);
    strbuf_puts(&path, PATH_META);
    label_add_part(&path, name);
    return results_label_of(results, benchmark, path.data, value);
}

uint32_t results_context_label(struct results *results, const char *benchmark, enum context_key key,
                               const char *value)
{
    return named_context_label(results, benchmark, context_key_info(key)->name, value);
}

void results_add_named_context(struct results *results, const char *benchmark, const char *name,
                               const char *value)
{
    if (!value)
        return;
    uint32_t label = named_context_label(results, benchmark, name, value);
    results_add(results, label, number_natural(1));
}

void results_add_context(struct results *results, const char *benchmark, enum context_key key,
                         const char *value)
{
    results_add_named_context(results, benchmark, context_key_info(key)->name, value);
}

void results_open_batch(struct results *results, const char *benchmark, const char *id)
{
    AUTO_FREE char *new_id = id ? NULL : random_id();
    uint32_t marker = results_label_of(results, benchmark, PATH_BATCH, id ? id : new_id);
    results_add(results, marker, number_natural(1));
    results_add_context(results, benchmark, KEY_FORMAT, RESULTS_FORMAT);
}

uint32_t results_round_label(struct results *results, const char *benchmark)
{
    return results_label_of(results, benchmark, PATH_ROUND, NULL);
}

void results_open_round(struct results *results, const char *benchmark, unsigned round)
{
    results_add(results, results_round_label(results, benchmark), number_natural(round));
}

struct error *results_check_format(const struct results *results)
{
    for (size_t i = 0; i < results->labels.count; i++) {
        const struct label_info *label = &results->labels.items[i];
        if (label->key == KEY_FORMAT && *label->detail && !equal(label->detail, RESULTS_FORMAT))
            return error_new("results in format %s, and this ghc-perf reads format " RESULTS_FORMAT
                             "; use a newer ghc-perf",
                             label->detail);
    }
    return NULL;
}

void results_append(struct results *into, const struct results *from, const char *source)
{
    size_t earlier = into->benchmarks.entries.count;
    AUTO_FREE bool *begun = xcalloc(from->benchmarks.entries.count, sizeof *begun);
    for (size_t i = 0; i < from->samples.count; i++) {
        const struct label_info *label = sample_label(from, &from->samples.items[i]);
        struct span encoded = interner_span(&from->benchmarks, label->benchmark);
        if (!begun[label->benchmark] && label->role != ROLE_BATCH &&
            interner_find(&into->benchmarks, encoded) < earlier) {
            AUTO_FREE char *benchmark = label_decoded(encoded);
            results_open_batch(into, benchmark, NULL);
            results_add_context(into, benchmark, KEY_SOURCE_FILE, source ? source : "appended");
        }
        begun[label->benchmark] = true;
        results_copy(into, from, &from->samples.items[i]);
    }
}

void results_merge(struct results *into, struct results *from, const char *source)
{
    if (into->samples.count) {
        results_append(into, from, source);
        results_deinit(from);
    } else {
        results_deinit(into);
        *into = *from;
        *from = (struct results){0};
    }
}
