#include "history/notes/multiset.h"

void multiset_deinit(struct multiset *set)
{
    tally_deinit(&set->counts);
}

void multiset_add(struct multiset *set, struct span text, long count)
{
    tally_add(&set->counts, text, (double)count);
}

void multiset_add_lines(struct multiset *set, struct span text, long count)
{
    for (struct span line; span_line(&text, &line);)
        if (line.length)
            multiset_add(set, line, count);
}

long multiset_count(const struct multiset *set, struct span text)
{
    uint32_t index = interner_find(&set->counts.names, text);
    return index == NOT_INTERNED ? 0 : (long)set->counts.weights.items[index];
}

bool multiset_take(struct multiset *set, struct span text)
{
    if (multiset_count(set, text) <= 0)
        return false;
    multiset_add(set, text, -1);
    return true;
}

void multiset_merge(struct multiset *merged, const struct multiset *left,
                    const struct multiset *right, const struct multiset *base,
                    count_merger *merge_counts)
{
    const struct multiset *parts[] = {left, right, base};
    AUTO(interner_deinit) struct interner texts = {0};
    for (size_t part = 0; part < COUNT_OF(parts); part++)
        for (uint32_t i = 0; i < parts[part]->counts.weights.count; i++)
            interner_add(&texts, interner_span(&parts[part]->counts.names, i));
    for (uint32_t i = 0; i < texts.entries.count; i++) {
        struct span text = interner_span(&texts, i);
        long count = merge_counts(multiset_count(left, text), multiset_count(right, text),
                                  multiset_count(base, text));
        multiset_add(merged, text, count);
    }
}
