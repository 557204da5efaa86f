/*
 * A record's batches have identities, so they are merged as a set. Lines have none, but most follow
 * from the records: those are made again from the merged records. The other lines, such as GHC's
 * driver writes, are counted, and each side's additions and removals are applied to the count.
 */
#include "history/notes/merge.h"

#include "ghc-perf/history/notes/records.h"

/* How often each text occurs. A count is negative where lines were removed and their record not. */
struct bag {
    struct interner texts;
    ARRAY(long) counts;
};

static void bag_deinit(struct bag *bag)
{
    interner_deinit(&bag->texts);
    free(bag->counts.items);
}

#define AUTO_BAG(name) AUTO(bag_deinit) struct bag name = {0}

static void bag_add(struct bag *bag, struct span text, long count)
{
    uint32_t id = interner_add(&bag->texts, text);
    if (id == bag->counts.count)
        ARRAY_PUSH(bag->counts, 0);
    bag->counts.items[id] += count;
}

static long bag_count(const struct bag *bag, struct span text)
{
    uint32_t id = interner_find(&bag->texts, text);
    return id < bag->counts.count ? bag->counts.items[id] : 0;
}

static bool bag_take(struct bag *bag, struct span text)
{
    bool there = bag_count(bag, text) > 0;
    if (there)
        bag_add(bag, text, -1);
    return there;
}

static void bag_add_lines(struct bag *bag, struct span text, long times)
{
    for (struct span line; span_line(&text, &line);)
        if (line.length)
            bag_add(bag, line, times);
}

static long smaller(long a, long b)
{
    return a < b ? a : b;
}

static long larger(long a, long b)
{
    return a > b ? a : b;
}

typedef long count_merger(long left, long right, long base);

/* What both sides removed is removed once, and what both added is added once. */
static long merge_batch_count(long left, long right, long base)
{
    if (left < base && right < base)
        return smaller(left, right);
    if (left > base && right > base)
        return larger(left, right);
    return left + right - base;
}

/* What both sides removed is removed once, but equal lines that both added are two samples. */
static long merge_line_count(long left, long right, long base)
{
    /* A base that is itself a merge counts a removal twice if both of its sides made it. */
    base = larger(base, smaller(0, smaller(left, right)));
    return left < base && right < base ? smaller(left, right) : left + right - base;
}

static void merge_bags(struct bag *merged, const struct bag *left, const struct bag *right,
                       const struct bag *base, count_merger *merge)
{
    const struct bag *parts[] = {left, right, base};
    AUTO(interner_deinit) struct interner done = {0};
    for (size_t part = 0; part < COUNT_OF(parts); part++) {
        for (uint32_t i = 0; i < parts[part]->counts.count; i++) {
            struct span text = interner_span(&parts[part]->texts, i);
            size_t known = done.entries.count;
            if (interner_add(&done, text) == known)
                bag_add(
                    merged, text,
                    merge(bag_count(left, text), bag_count(right, text), bag_count(base, text)));
        }
    }
}

static bool count_batch(void *bag, const char *key)
{
    bag_add(bag, span_of(key), 1);
    return false;
}

static bool take_batch(void *bag, const char *key)
{
    return bag_take(bag, span_of(key));
}

static bool is_not_in(void *bag, const char *key)
{
    return !take_batch(bag, key);
}

/* BATCHES has an empty bag for each version. FRESH gets the merged records that the base lacks. */
static struct error *merge_batches(const struct notes_versions *records, struct bag *batches,
                                   struct strbuf *merged, struct strbuf *fresh)
{
    for (size_t i = 0; i < records->count; i++) {
        const struct notes_version *version = records->items[i];
        if (version->base)
            merge_bags(&batches[i], &batches[version->left->place], &batches[version->right->place],
                       &batches[version->base->place], merge_batch_count);
        else
            TRY(records_filter(strbuf_span(&version->note), count_batch, &batches[i], NULL));
    }
    const struct notes_version *top = notes_outermost(records);
    TRY(records_filter(strbuf_span(&top->left->note), take_batch, &batches[top->place], merged));
    TRY(records_filter(strbuf_span(&top->right->note), take_batch, &batches[top->place], merged));
    return records_filter(strbuf_span(merged), is_not_in, &batches[top->base->place], fresh);
}

static struct error *merge_records(const struct notes_versions *records, struct strbuf *merged,
                                   struct strbuf *fresh)
{
    AUTO_FREE struct bag *batches = xcalloc(records->count, sizeof *batches);
    struct error *error = merge_batches(records, batches, merged, fresh);
    for (size_t i = 0; i < records->count; i++)
        bag_deinit(&batches[i]);
    return error;
}

/* Adds TIMES the lines that follow from the records of NOTE. */
static void bag_add_derived(struct bag *bag, const struct strbuf *note, long times)
{
    AUTO_STRBUF(derived);
    if (times)
        records_lines(strbuf_span(note), &derived);
    bag_add_lines(bag, strbuf_span(&derived), times);
}

/* Adds to MERGED the lines that follow from no record, as they are once merged. */
static void merge_other_lines(struct bag *merged, const struct notes_versions versions[NOTES_KINDS])
{
    const struct notes_versions *records = &versions[KIND_RECORDS];
    const struct notes_versions *lines = &versions[KIND_LINES];
    AUTO_BAG(left);
    AUTO_BAG(right);
    AUTO_BAG(base);
    bag_add_lines(&left, strbuf_span(&notes_outermost(lines)->left->note), 1);
    bag_add_derived(&left, &notes_outermost(records)->left->note, -1);
    bag_add_lines(&right, strbuf_span(&notes_outermost(lines)->right->note), 1);
    bag_add_derived(&right, &notes_outermost(records)->right->note, -1);
    for (size_t i = 0; i < lines->count; i++)
        bag_add_lines(&base, strbuf_span(&lines->items[i]->note), lines->items[i]->weight);
    for (size_t i = 0; i < records->count; i++)
        bag_add_derived(&base, &records->items[i]->note, -records->items[i]->weight);
    merge_bags(merged, &left, &right, &base, merge_line_count);
}

/* That one side removed old lines and kept their record must not cost the other's new ones. */
static void keep_fresh_lines(struct bag *wanted, const struct strbuf *fresh,
                             const struct notes_version *lines)
{
    AUTO_BAG(owed);
    AUTO_BAG(held);
    bag_add_derived(&owed, fresh, 1);
    bag_add_lines(&held, strbuf_span(&lines->left->note), 1);
    bag_add_lines(&held, strbuf_span(&lines->right->note), 1);
    for (uint32_t i = 0; i < owed.counts.count; i++) {
        struct span line = interner_span(&owed.texts, i);
        long least = smaller(owed.counts.items[i], bag_count(&held, line));
        bag_add(wanted, line, larger(0, least - bag_count(wanted, line)));
    }
}

static void take_lines(struct strbuf *out, struct span text, struct bag *wanted)
{
    for (struct span line; span_line(&text, &line);)
        if (bag_take(wanted, line))
            note_add_lines(out, line);
}

struct error *note_merge(const struct notes_versions versions[NOTES_KINDS],
                         struct strbuf merged[NOTES_KINDS])
{
    const struct notes_version *lines = notes_outermost(&versions[KIND_LINES]);
    AUTO_STRBUF(fresh);
    TRY(merge_records(&versions[KIND_RECORDS], &merged[KIND_RECORDS], &fresh));
    bool untouched = equal_or_null(lines->left->blob, lines->base->blob) &&
                     equal_or_null(lines->right->blob, lines->base->blob);
    if (untouched && !fresh.length) {
        strbuf_add(&merged[KIND_LINES], strbuf_span(&lines->left->note));
        return NULL;
    }
    AUTO_BAG(wanted);
    AUTO_STRBUF(derived);
    records_lines(strbuf_span(&merged[KIND_RECORDS]), &derived);
    bag_add_lines(&wanted, strbuf_span(&derived), 1);
    merge_other_lines(&wanted, versions);
    keep_fresh_lines(&wanted, &fresh, lines);
    take_lines(&merged[KIND_LINES], strbuf_span(&lines->left->note), &wanted);
    take_lines(&merged[KIND_LINES], strbuf_span(&lines->right->note), &wanted);
    take_lines(&merged[KIND_LINES], strbuf_span(&derived), &wanted);
    return NULL;
}
