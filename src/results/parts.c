#include "ghc-perf/results/parts.h"

#include "ghc-perf/results/label.h"

typedef ARRAY(uint32_t) number_list;

static void number_list_deinit(number_list *list)
{
    free(list->items);
}

bool is_named_as_part(const char *name, const char *owner)
{
    struct span rest = span_of(name);
    return span_eat(&rest, owner) && span_starts(rest, PART_SEPARATOR);
}

const char *batch_owner(const struct batch *batch)
{
    const char *owner = batch_context(batch, KEY_PART_OF);
    return owner ? owner : batch->benchmark;
}

/* Returns the index of the first sample after the marker of BENCHMARK's last batch. */
static size_t start_of_last_batch(const struct results *results, uint32_t benchmark)
{
    for (size_t i = results->samples.count; i > 0; i--) {
        const struct label_info *label = sample_label(results, &results->samples.items[i - 1]);
        if (label->role == ROLE_BATCH && label->benchmark == benchmark)
            return i;
    }
    return 0;
}

void results_share_context(struct results *results, const char *owner)
{
    AUTO_STRBUF(encoded);
    label_encode_part(&encoded, span_of(owner));
    uint32_t owner_id = interner_find(&results->benchmarks, strbuf_span(&encoded));
    size_t known_labels = results->labels.count;
    AUTO_FREE bool *is_present = xcalloc(known_labels, sizeof *is_present);
    AUTO(number_list_deinit) number_list rows = {0};  /* The labels of the owner's context. */
    AUTO(number_list_deinit) number_list parts = {0}; /* The numbers of the parts' benchmarks. */
    for (size_t i = start_of_last_batch(results, owner_id); i < results->samples.count; i++) {
        uint32_t id = results->samples.items[i].label;
        const struct label_info *label = &results->labels.items[id];
        if (label->role != ROLE_CONTEXT || is_present[id])
            continue;
        is_present[id] = true;
        if (label->benchmark == owner_id)
            ARRAY_PUSH(rows, id);
        else if (label->key == KEY_PART_OF && span_is(strbuf_span(&encoded), label->detail))
            ARRAY_PUSH(parts, label->benchmark);
    }

    for (size_t i = 0; i < parts.count; i++) {
        for (size_t j = 0; j < rows.count; j++) {
            AUTO_FREE char *text = xasprintf("%s" LABEL_SEPARATOR "%s",
                                             interner_text(&results->benchmarks, parts.items[i]),
                                             results->labels.items[rows.items[j]].metric);
            uint32_t id = results_label(results, span_of(text));
            if (id >= known_labels || !is_present[id])
                results_add(results, id, number_natural(1));
        }
    }
}
