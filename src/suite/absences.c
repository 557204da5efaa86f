#include "suite/absences.h"

#include "ghc-perf/results/context.h"
#include "ghc-perf/results/label.h"

void absences_add(struct results *results, const struct suite *suite, const struct strvec *selected)
{
    AUTO(interner_deinit) struct interner seen = {0};
    for (uint32_t i = 0; i < results->benchmarks.entries.count; i++) {
        AUTO_FREE char *name = label_decoded(interner_span(&results->benchmarks, i));
        interner_add(&seen, span_of(name));
    }
    const struct sample *last = &results->samples.items[results->samples.count - 1];
    AUTO_FREE char *last_benchmark =
        label_decoded(interner_span(&results->benchmarks, sample_label(results, last)->benchmark));

    for (size_t i = 0; i < selected->count; i++)
        if (interner_add_new(&seen, selected->items[i]))
            results_add_context(results, last_benchmark, KEY_NOT_REACHED, selected->items[i]);
    for (size_t i = 0; i < suite->benchmarks.count; i++) {
        const char *name = suite->benchmarks.items[i].name;
        if (interner_add_new(&seen, name))
            results_add_context(results, last_benchmark, KEY_LEFT_OUT, name);
    }
    if (suite->build.name && interner_add_new(&seen, suite->build.name))
        results_add_context(results, last_benchmark, KEY_LEFT_OUT, suite->build.name);
}
