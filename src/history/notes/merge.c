#include "history/notes/merge.h"

#include "ghc-perf/history/notes/lines.h"
#include "history/notes/multiset.h"
#include "history/notes/record.h"
#include "history/notes/records_filter.h"

static long smaller(long a, long b)
{
    return a < b ? a : b;
}

static long larger(long a, long b)
{
    return a > b ? a : b;
}

/* A batch that both sides removed is removed once, and one that both added is added once. */
static long merge_batch_count(long left, long right, long base)
{
    if (left < base && right < base)
        return smaller(left, right);
    if (left > base && right > base)
        return larger(left, right);
    return left + right - base;
}

/* A line that both sides removed is removed once, but equal added lines are separate samples. */
static long merge_line_count(long left, long right, long base)
{
    /*
     * A base that is itself a merge counts a removal twice if both of its sides made it. So a base
     * is taken to be negative only as far as one of the sides is.
     */
    long lowest = smaller(0, smaller(left, right));
    base = larger(base, lowest);
    if (left < base && right < base)
        return smaller(left, right);
    return left + right - base;
}

/* These three are predicates for records_filter, and their data is a multiset of keys. */

static bool count_and_drop(void *counts, const char *key)
{
    multiset_add(counts, span_of(key), 1);
    return false;
}

static bool keep_if_counted(void *counts, const char *key)
{
    return multiset_take(counts, span_of(key));
}

static bool drop_if_counted(void *counts, const char *key)
{
    return !multiset_take(counts, span_of(key));
}

/* Fills BATCHES, which has an empty multiset for each version, with that version's batches. */
static struct error *count_batches(const struct notes_versions *records, struct multiset *batches)
{
    for (size_t i = 0; i < records->count; i++) {
        const struct notes_version *version = records->items[i];
        if (notes_version_is_merge(version))
            multiset_merge(&batches[i], &batches[version->left->index],
                           &batches[version->right->index], &batches[version->base->index],
                           merge_batch_count);
        else
            TRY(records_filter(strbuf_span(&version->note), count_and_drop, &batches[i], NULL));
    }
    return NULL;
}

/* Takes the batches that the final MERGE is to have from our note first, and then from theirs. */
static struct error *collect_records(const struct notes_version *merge, struct multiset *batches,
                                     struct strbuf *merged, struct strbuf *added)
{
    struct multiset *wanted = &batches[merge->index];
    struct multiset *in_base = &batches[merge->base->index];
    TRY(records_filter(strbuf_span(&merge->left->note), keep_if_counted, wanted, merged));
    TRY(records_filter(strbuf_span(&merge->right->note), keep_if_counted, wanted, merged));
    return records_filter(strbuf_span(merged), drop_if_counted, in_base, added);
}

/* Writes the merged records to MERGED, and those of them that the base lacks to ADDED. */
static struct error *merge_records(const struct notes_versions *records, struct strbuf *merged,
                                   struct strbuf *added)
{
    AUTO_FREE struct multiset *batches = xcalloc(records->count, sizeof *batches);
    struct error *error = count_batches(records, batches);
    if (!error)
        error = collect_records(notes_final_merge(records), batches, merged, added);
    for (size_t i = 0; i < records->count; i++)
        multiset_deinit(&batches[i]);
    return error;
}

/* Appends the lines that were written when each of RECORDS was added. A damaged one has none. */
static void derive_lines(struct span records, struct strbuf *lines)
{
    AUTO(interner_deinit) struct interner earlier_stages = {0};
    for (struct span line; record_next_line(&records, &line);) {
        AUTO_RECORD(record);
        AUTO(side_deinit) struct side side = {0};
        if (failed(record_parse(&record, line)) ||
            failed(record_read_results(&record, &side.results)))
            continue;
        side_arrange(&side);
        failed(note_lines_write(lines, record.scope, &side, &earlier_stages));
        note_stages_add(&earlier_stages, record.scope, &side);
    }
}

/* Adds COUNT to LINES for each line that is derived from RECORDS. */
static void count_derived_lines(struct multiset *lines, const struct strbuf *records, long count)
{
    if (!count)
        return;
    AUTO_STRBUF(derived);
    derive_lines(strbuf_span(records), &derived);
    multiset_add_lines(lines, strbuf_span(&derived), count);
}

/*
 * Merges the lines that are derived from no record, and adds them to MERGED. They are a version's
 * lines less its derived ones, so a count is negative if lines were removed but their record was
 * not.
 */
static void merge_independent_lines(struct multiset *merged,
                                    const struct notes_versions versions[NOTES_KINDS])
{
    const struct notes_versions *records = &versions[KIND_RECORDS];
    const struct notes_versions *lines = &versions[KIND_LINES];

    AUTO_MULTISET(left);
    multiset_add_lines(&left, strbuf_span(&notes_final_merge(lines)->left->note), 1);
    count_derived_lines(&left, &notes_final_merge(records)->left->note, -1);

    AUTO_MULTISET(right);
    multiset_add_lines(&right, strbuf_span(&notes_final_merge(lines)->right->note), 1);
    count_derived_lines(&right, &notes_final_merge(records)->right->note, -1);

    /* The two refs have different histories, so the base is summed over the versions of each. */
    AUTO_MULTISET(base);
    for (size_t i = 0; i < lines->count; i++)
        multiset_add_lines(&base, strbuf_span(&lines->items[i]->note), lines->items[i]->weight);
    for (size_t i = 0; i < records->count; i++)
        count_derived_lines(&base, &records->items[i]->note, -records->items[i]->weight);

    multiset_merge(merged, &left, &right, &base, merge_line_count);
}

/*
 * One side may have removed old lines but kept their record. The negative counts that this leaves
 * must not cancel equal lines that the other side has added. So this raises the counts in WANTED to
 * cover the lines of ADDED_RECORDS, as far as the two sides of LINES really have them.
 */
static void protect_added_lines(struct multiset *wanted, const struct strbuf *added_records,
                                const struct notes_version *lines)
{
    AUTO_MULTISET(added);
    AUTO_MULTISET(present);
    count_derived_lines(&added, added_records, 1);
    multiset_add_lines(&present, strbuf_span(&lines->left->note), 1);
    multiset_add_lines(&present, strbuf_span(&lines->right->note), 1);
    for (uint32_t i = 0; i < added.counts.weights.count; i++) {
        struct span line = interner_span(&added.counts.names, i);
        long least = smaller(multiset_count(&added, line), multiset_count(&present, line));
        long shortfall = least - multiset_count(wanted, line);
        if (shortfall > 0)
            multiset_add(wanted, line, shortfall);
    }
}

/* Appends to OUT each line of TEXT that is still in WANTED, and removes it from there. */
static void take_wanted_lines(struct strbuf *out, struct span text, struct multiset *wanted)
{
    for (struct span line; span_line(&text, &line);)
        if (multiset_take(wanted, line))
            note_add_lines(out, line);
}

struct error *note_merge(const struct notes_versions versions[NOTES_KINDS],
                         struct strbuf merged[NOTES_KINDS])
{
    AUTO_STRBUF(added_records);
    TRY(merge_records(&versions[KIND_RECORDS], &merged[KIND_RECORDS], &added_records));

    const struct notes_version *lines = notes_final_merge(&versions[KIND_LINES]);
    bool lines_changed =
        notes_side_changed(lines, lines->left) || notes_side_changed(lines, lines->right);
    if (!lines_changed && !added_records.length) {
        strbuf_add(&merged[KIND_LINES], strbuf_span(&lines->left->note));
        return NULL;
    }

    /* First count how often the merged note is to have each line. */
    AUTO_MULTISET(wanted);
    AUTO_STRBUF(derived);
    derive_lines(strbuf_span(&merged[KIND_RECORDS]), &derived);
    multiset_add_lines(&wanted, strbuf_span(&derived), 1);
    merge_independent_lines(&wanted, versions);
    protect_added_lines(&wanted, &added_records, lines);

    /* Then write them, keeping the order that they have in the notes. */
    take_wanted_lines(&merged[KIND_LINES], strbuf_span(&lines->left->note), &wanted);
    take_wanted_lines(&merged[KIND_LINES], strbuf_span(&lines->right->note), &wanted);
    take_wanted_lines(&merged[KIND_LINES], strbuf_span(&derived), &wanted);
    return NULL;
}
