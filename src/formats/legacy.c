/* ghc_perf.py wrote "rts" for "rts stats", and GHC before 8.6 "mutator_" for "mut_". */
#include "ghc-perf/formats/format.h"
#include "ghc-perf/ghc/rts/report.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/label.h"
#include "ghc-perf/results/metric.h"

/* The key of an RTS figure that ghc_perf.py labelled, or NULL. */
static const char *legacy_key(const struct label_info *label)
{
    return starts_with(label->metric, "run//rts//") ? label->metric + strlen("run//rts//") : NULL;
}

static bool is_outdated(const struct label_info *label)
{
    const char *key = label_last_part(label->metric);
    return legacy_key(label) ||
           (strstr(label->metric, "rts stats//") && rts_key_current(key) != key);
}

static uint32_t current_label(struct results *results, struct label_info label)
{
    const char *key = legacy_key(&label) ? legacy_key(&label) : label_last_part(label.metric);
    AUTO_STRBUF(text);
    strbuf_add(&text, span_between(label.text, legacy_key(&label) ? label.metric : key));
    strbuf_printf(&text, "%s%s", legacy_key(&label) ? PATH_RTS LABEL_SEPARATOR : "",
                  rts_key_current(key));
    return results_label(results, strbuf_span(&text));
}

static struct sample dropped_row(struct results *results, struct label_info label)
{
    AUTO_FREE char *benchmark = label_decoded(interner_span(&results->benchmarks, label.benchmark));
    AUTO_FREE char *note = xasprintf(RTS_DROPPED_NOTE, legacy_key(&label));
    return (struct sample){
        results_context_label(results, benchmark, KEY_DROPPED, note), NUMBER_NATURAL, {1}};
}

void results_modernise(struct results *results)
{
    size_t count = results->labels.count;
    AUTO_FREE uint32_t *current = xcalloc(count, sizeof *current);
    for (uint32_t id = 0; id < count; id++)
        current[id] = is_outdated(&results->labels.items[id])
                          ? current_label(results, results->labels.items[id])
                          : id;
    for (size_t i = 0; i < results->samples.count; i++) {
        struct sample *sample = &results->samples.items[i];
        if (current[sample->label] == sample->label)
            continue;
        struct label_info label = *sample_label(results, sample);
        if (legacy_key(&label) && rts_figure_underflowed(sample_number(sample)))
            *sample = dropped_row(results, label);
        else
            sample->label = current[sample->label];
    }
}
