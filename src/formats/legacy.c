#include "formats/legacy.h"

#include "ghc-perf/ghc/rts/report.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/label.h"
#include "ghc-perf/results/metric.h"

#define LEGACY_RTS_PREFIX "run//rts//"

/* The key of an RTS figure that ghc_perf.py labelled, or NULL for any other label. */
static const char *legacy_key(const struct label_info *label)
{
    if (!starts_with(label->metric, LEGACY_RTS_PREFIX))
        return NULL;
    return label->metric + strlen(LEGACY_RTS_PREFIX);
}

/* The number of the label that takes the place of label ID, which is ID if that is up to date. */
static uint32_t current_label(struct results *results, uint32_t id)
{
    const struct label_info *label = &results->labels.items[id];
    const char *key = legacy_key(label);
    AUTO_STRBUF(text);
    if (key) {
        strbuf_add(&text, span_between(label->text, label->metric));
        strbuf_puts(&text, PATH_RTS LABEL_SEPARATOR);
    } else {
        key = label_last_part(label->metric);
        if (!strstr(label->metric, "rts stats//") || rts_key_current(key) == key)
            return id;
        strbuf_add(&text, span_between(label->text, key));
    }
    strbuf_puts(&text, rts_key_current(key));
    return results_label(results, strbuf_span(&text));
}

/* The context row which says that the figure of LABEL was dropped. */
static struct sample dropped_row(struct results *results, struct label_info label)
{
    AUTO_FREE char *benchmark = label_decoded(interner_span(&results->benchmarks, label.benchmark));
    AUTO_FREE char *note = xasprintf(RTS_DROPPED_NOTE, legacy_key(&label));
    return (struct sample){
        .label = results_context_label(results, benchmark, KEY_DROPPED, note),
        .kind = NUMBER_NATURAL,
        .bits.natural = 1,
    };
}

void results_modernise(struct results *results)
{
    size_t count = results->labels.count;
    AUTO_FREE uint32_t *current = xcalloc(count, sizeof *current);
    for (uint32_t id = 0; id < count; id++)
        current[id] = current_label(results, id);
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
