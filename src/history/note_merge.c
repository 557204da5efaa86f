/*
 * A record's batches have identities, so they are merged as a set. Lines have none, but most follow
 * from the records: those are made again from the merged records. The other lines, such as GHC's
 * driver writes, are counted, and each side's additions and removals are applied to the count.
 */
#include "ghc-perf/history/note_merge.h"

#include "ghc-perf/history/records.h"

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

static void bag_add_lines(struct bag *bag, struct span text, long sign)
{
    for (struct span line; span_line(&text, &line);)
        if (line.length)
            bag_add(bag, line, sign);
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

enum { LEFT, RIGHT, BASE, PARTS };

static void merge_bags(struct bag *merged, const struct bag parts[PARTS], count_merger *merge)
{
    AUTO(interner_deinit) struct interner done = {0};
    for (const struct bag *part = parts; part < parts + PARTS; part++) {
        for (uint32_t i = 0; i < part->counts.count; i++) {
            struct span text = interner_span(&part->texts, i);
            size_t known = done.entries.count;
            if (interner_add(&done, text) == known)
                bag_add(merged, text,
                        merge(bag_count(&parts[LEFT], text), bag_count(&parts[RIGHT], text),
                              bag_count(&parts[BASE], text)));
        }
    }
}

static const struct notes_version *part_of(const struct notes_version *merge, size_t part)
{
    const struct notes_version *parts[PARTS] = {merge->left, merge->right, merge->base};
    return parts[part];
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

static struct error *count_batches(struct bag *batches, const struct notes_version *records)
{
    if (!records->base)
        return records_filter(strbuf_span(&records->note), count_batch, batches, NULL);
    struct bag parts[PARTS] = {0};
    struct error *error = NULL;
    for (size_t part = 0; part < PARTS && !error; part++)
        error = count_batches(&parts[part], part_of(records, part));
    merge_bags(batches, parts, merge_batch_count);
    for (size_t part = 0; part < PARTS; part++)
        bag_deinit(&parts[part]);
    return error;
}

/* Adds SIGN times the lines that a version of the ref KIND has, or that follow from its records. */
static struct error *count_lines(struct bag *bag, const struct notes_version *version,
                                 enum notes_kind kind, long sign)
{
    for (size_t part = 0; version->base && part < PARTS; part++)
        TRY(count_lines(bag, part_of(version, part), kind, part == BASE ? -sign : sign));
    AUTO_STRBUF(derived);
    if (kind == KIND_RECORDS)
        TRY(records_lines(strbuf_span(&version->note), &derived));
    bag_add_lines(bag, strbuf_span(kind == KIND_RECORDS ? &derived : &version->note), sign);
    return NULL;
}

/* Adds to MERGED the lines that follow from no record, as they are once merged. */
static struct error *merge_other_lines(struct bag *merged, const struct notes_version *records,
                                       const struct notes_version *lines)
{
    struct bag parts[PARTS] = {0};
    struct error *error = NULL;
    for (size_t part = 0; part < PARTS && !error; part++)
        error = error_first(count_lines(&parts[part], part_of(lines, part), KIND_LINES, 1),
                            count_lines(&parts[part], part_of(records, part), KIND_RECORDS, -1));
    merge_bags(merged, parts, merge_line_count);
    for (size_t part = 0; part < PARTS; part++)
        bag_deinit(&parts[part]);
    return error;
}

static void take_lines(struct strbuf *out, struct span text, struct bag *wanted)
{
    for (struct span line; span_line(&text, &line);)
        if (bag_take(wanted, line))
            note_add_lines(out, line);
}

struct error *note_merge(const struct notes_version *records, const struct notes_version *lines,
                         struct strbuf merged[NOTES_KINDS])
{
    AUTO_BAG(batches);
    TRY(count_batches(&batches, records));
    TRY(records_filter(strbuf_span(&records->left->note), take_batch, &batches,
                       &merged[KIND_RECORDS]));
    TRY(records_filter(strbuf_span(&records->right->note), take_batch, &batches,
                       &merged[KIND_RECORDS]));

    AUTO_BAG(wanted);
    AUTO_STRBUF(derived);
    TRY(records_lines(strbuf_span(&merged[KIND_RECORDS]), &derived));
    bag_add_lines(&wanted, strbuf_span(&derived), 1);
    TRY(merge_other_lines(&wanted, records, lines));
    take_lines(&merged[KIND_LINES], strbuf_span(&lines->left->note), &wanted);
    take_lines(&merged[KIND_LINES], strbuf_span(&lines->right->note), &wanted);
    take_lines(&merged[KIND_LINES], strbuf_span(&derived), &wanted);
    return NULL;
}
