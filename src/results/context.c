#include "ghc-perf/results/context.h"

#include "ghc-perf/base/random.h"
#include "ghc-perf/results/label.h"

bool context_key_is_incidental(const char *key)
{
    static const char *const keys[] = {KEY_TIME,
                                       KEY_FAILED_RUN,
                                       KEY_FAILED_WARMUP,
                                       KEY_IGNORED_FAILURE,
                                       KEY_INTERRUPTED,
                                       KEY_UNAVAILABLE,
                                       KEY_DROPPED,
                                       KEY_DISTURBED,
                                       KEY_TOOL_VERSION,
                                       KEY_SUITE_SETTINGS,
                                       KEY_SUITE_ROLE,
                                       KEY_NOT_IN_SUITE,
                                       KEY_FIGURES_ONLY,
                                       KEY_NOT_REACHED,
                                       KEY_LEFT_OUT,
                                       KEY_SOURCE_COMMIT,
                                       KEY_SOURCE_CHANGES,
                                       KEY_SOURCE_TIME,
                                       KEY_SOURCE_ADDED,
                                       KEY_SOURCE_OUTPUT,
                                       NULL};
    return one_of(key, keys);
}

bool context_key_is_reserved(const char *key)
{
    static const char *const keys[] = {"batch", "run",      KEY_FORMAT,    KEY_COMMAND, KEY_HOST,
                                       KEY_CPU, KEY_KERNEL, KEY_ESTIMATED, KEY_ASLR,    NULL};
    return strchr(key, ' ') || one_of(key, keys) || context_key_is_incidental(key);
}

void results_add_context(struct results *results, const char *benchmark, const char *key,
                         const char *value)
{
    if (!value)
        return;
    AUTO_STRBUF(path);
    strbuf_puts(&path, "meta");
    label_add_part(&path, key);
    results_add(results, results_label_of(results, benchmark, path.data, value), number_natural(1));
}

void results_open_batch(struct results *results, const char *benchmark, const char *id)
{
    AUTO_FREE char *fresh = id ? NULL : random_id();
    results_add_context(results, benchmark, "batch", id ? id : fresh);
    results_add_context(results, benchmark, KEY_FORMAT, RESULTS_FORMAT);
}

void results_open_round(struct results *results, const char *benchmark, unsigned round)
{
    results_add(results, results_label_of(results, benchmark, "meta//run", NULL),
                number_natural(round));
}

struct error *results_check_format(const struct results *results)
{
    for (size_t i = 0; i < results->labels.count; i++) {
        struct span version = span_of(results->labels.items[i].metric);
        if (span_eat(&version, "meta//" KEY_FORMAT "//") && !span_is(version, RESULTS_FORMAT))
            return error_new("results in format %s, and this ghc-perf reads format " RESULTS_FORMAT
                             "; use a newer ghc-perf",
                             version.data);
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
