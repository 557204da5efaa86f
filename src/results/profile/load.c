/* Reads a profile from rows of results. All their text is decoded here, once. */
#include "ghc-perf/results/label.h"
#include "results/profile/format1_names.h"
#include "results/profile/stack_activities.h"

/* The profile rows of one batch. */
struct reader {
    struct rows rows;
    enum weight_unit unit;
    char *event;
    bool has_newer_rows;  /* It has rows that release 0.1.0 did not write. */
    bool is_mixed;        /* Its rows count different things. */
    size_t total_rows;    /* How many are a ROW_TOTAL, which opens a profile. */
    size_t count_rows;    /* How many are a ROW_COUNT, which closes one. */
    double expected_rows; /* The sum of those counts. */
    size_t found_rows;    /* The batch's profile rows, less those of a second profile. */

    struct frame_table described; /* The frames that have a ROW_FRAME. */
    struct interner seen_frames;  /* The texts met in stacks so far, still encoded. */
    ARRAY(uint32_t) frame_ids;    /* For each of those, its number in the profile. */
    bool has_stack_lines;         /* Only then are the next two filled in. */
    struct interner stack_keys;   /* The stack_row_key of each stack. */
    ARRAY(uint32_t) stack_ids;    /* For each of those, its number in the profile. */
};

static void reader_deinit(struct reader *reader)
{
    free(reader->rows.items);
    free(reader->event);
    frame_table_deinit(&reader->described);
    interner_deinit(&reader->seen_frames);
    free(reader->frame_ids.items);
    interner_deinit(&reader->stack_keys);
    free(reader->stack_ids.items);
}

/* Takes the path of a unit off *REST. The path of seconds is empty. */
static enum weight_unit take_unit(struct span *rest)
{
    for (unsigned unit = 0; unit < WEIGHT_UNITS; unit++)
        if (unit != WEIGHT_SECONDS && span_eat(rest, weight_unit_info(unit)->path))
            return unit;
    return WEIGHT_SECONDS;
}

/* Takes the name of a row's kind off *REST. It returns ROW_KINDS for an unknown one. */
static unsigned take_row_kind(struct span *rest)
{
    struct span name = *rest;
    span_split(rest, LABEL_SEPARATOR, &name);
    unsigned kind = 0;
    while (kind < ROW_KINDS && !span_is(name, row_kind_names[kind]))
        kind++;
    return kind;
}

bool profile_label_is_stack(const struct label_info *label)
{
    if (label->role != ROLE_PROFILE)
        return false;
    struct span rest = span_of(label->detail);
    take_unit(&rest);
    return take_row_kind(&rest) == ROW_STACK;
}

enum weight_unit profile_label_unit(const struct label_info *label)
{
    struct span rest = span_of(label->detail);
    return take_unit(&rest);
}

/* A row that means nothing to this release is passed over. */
static void read_row(struct reader *reader, const char *label_detail, double value)
{
    struct span rest = span_of(label_detail);
    enum weight_unit unit = take_unit(&rest);
    unsigned kind = take_row_kind(&rest);
    struct row row = {.kind = kind, .details = rest.data, .value = value};
    if (row.kind == ROW_KINDS || value < 0)
        return;
    if (row.kind == ROW_TOTAL || row.kind == ROW_COUNT)
        row.details = "";
    if (row.kind == ROW_TOTAL)
        reader->total_rows++;
    if (row.kind == ROW_COUNT) {
        reader->count_rows++;
        reader->expected_rows += value;
    }
    if (!row.details)
        return;

    if (reader->rows.count && unit != reader->unit)
        reader->is_mixed = true;
    reader->unit = unit;
    if (!row_kind_is_of_first_release(row.kind))
        reader->has_newer_rows = true;
    if (row.kind == ROW_AT)
        reader->has_stack_lines = true;
    if (row.kind == ROW_FRAME)
        frame_row_decode(&reader->described, row.details);
    if (row.kind == ROW_EVENT_NAME) {
        AUTO_FREE char *earlier = TAKE(reader->event);
        reader->event = label_decoded(rest);
        if (earlier && !equal(earlier, reader->event))
            reader->is_mixed = true;
    }
    ARRAY_PUSH(reader->rows, row);
}

/* Stands for the one unit that a batch has, whichever it is. */
#define ANY_UNIT WEIGHT_UNITS

/* A batch from a .prof file has a profile of bytes, and one of ticks if there were any. */
static enum weight_unit main_unit(const struct results *results, const struct batch *batch)
{
    for (size_t i = 0; i < batch->profile.count; i++)
        if (profile_label_unit(sample_label(results, batch->profile.items[i])) == WEIGHT_TICKS)
            return WEIGHT_TICKS;
    return ANY_UNIT;
}

static void reader_init(struct reader *reader, const struct results *results,
                        const struct batch *batch, enum weight_unit unit)
{
    *reader = (struct reader){0};
    if (unit == ANY_UNIT)
        unit = main_unit(results, batch);
    for (size_t i = 0; i < batch->profile.count; i++) {
        const struct sample *sample = batch->profile.items[i];
        if (unit != ANY_UNIT && profile_label_unit(sample_label(results, sample)) != unit)
            continue;
        reader->found_rows++;
        read_row(reader, sample_label(results, sample)->detail,
                 number_value(sample_number(sample)));
    }
    const char *event = batch_context(batch, KEY_PROFILE_EVENT);
    if (reader->unit == WEIGHT_EVENTS && !reader->event && event)
        reader->event = xstrdup(event);
}

static bool has_profile_rows_elsewhere(const struct results *results, const struct batch *batch)
{
    size_t count = 0;
    for (size_t i = 0; i < results->samples.count; i++) {
        const struct label_info *label = sample_label(results, &results->samples.items[i]);
        if (label->role == ROLE_PROFILE && label->benchmark == batch->benchmark_id)
            count++;
    }
    return count > batch->profile.count;
}

/*
 * A row belongs to the batch whose marker comes before it. So sorting a file can cut a profile in
 * two, or bring the profiles of two commands together. If rows are missing but the benchmark has
 * no others, they were only deleted, and the stacks that are left can still be exported.
 */
static struct error *check_batch(const struct reader *reader, const struct results *results,
                                 const struct batch *batch)
{
    if (reader->is_mixed || (reader->count_rows > 1 && batch->context.count))
        return error_new("the rows of several profiles of %s are mixed, as if they had been "
                         "sorted; use the file as it was saved",
                         batch->benchmark);
    bool is_complete = reader->expected_rows == (double)reader->found_rows;
    if (reader->has_newer_rows && !is_complete && has_profile_rows_elsewhere(results, batch))
        return error_new("the rows of a profile of %s lie in more than one batch or are partly "
                         "missing, as if they had been sorted or deleted; use the file as it was "
                         "saved, or if it was only sorted, remove all its meta rows",
                         batch->benchmark);
    return NULL;
}

/* A batch may have more rows than it announces, since release 0.1.0 did not count its own. */
static bool lacks_rows(const struct reader *reader)
{
    if (reader->has_newer_rows && !reader->count_rows)
        return true;
    return reader->count_rows < reader->total_rows ||
           (double)reader->found_rows < reader->expected_rows;
}

static uint32_t load_frame(struct profile *profile, struct reader *reader, struct span encoded)
{
    uint32_t seen = interner_add(&reader->seen_frames, encoded);
    if (seen < reader->frame_ids.count)
        return reader->frame_ids.items[seen];

    AUTO_FREE char *text = label_decoded(encoded);
    uint32_t described = interner_find(&reader->described.texts, span_of(text));
    uint32_t id;
    if (described != NOT_INTERNED) {
        id = frame_table_add(&profile->frames, text, &reader->described.items[described]);
    } else {
        AUTO(frame_deinit) struct frame frame = format1_frame(text);
        id = frame_table_add(&profile->frames, text, &frame);
    }
    ARRAY_PUSH(reader->frame_ids, id);
    return id;
}

static void load_stack(struct profile *profile, struct reader *reader, const struct stack_row *row)
{
    ARRAY(uint32_t) frames = {0};
    struct span rest = span_of(row->frames);
    struct span encoded;
    while (span_split(&rest, LABEL_SEPARATOR, &encoded))
        ARRAY_PUSH(frames, load_frame(profile, reader, encoded));
    struct stack stack = {
        .activity = row->activity,
        .frames = frames.items,
        .depth = frames.count,
        .weight = row->weight,
    };
    uint32_t id = profile_add_stack(profile, stack);
    free(frames.items);
    if (!reader->has_stack_lines)
        return;
    AUTO_FREE char *key = stack_row_key(row);
    if (interner_add(&reader->stack_keys, span_of(key)) == reader->stack_ids.count)
        ARRAY_PUSH(reader->stack_ids, id);
}

/* Loads a ROW_AT, unless the row of its stack or of its line is gone. */
static void load_stack_line(struct profile *profile, const struct reader *reader,
                            const struct row *row)
{
    const char *last_part = label_last_part(row->details);
    if (last_part == row->details)
        return;
    struct span key = span_between(row->details, last_part - strlen(LABEL_SEPARATOR));
    uint32_t known = interner_find(&reader->stack_keys, key);
    AUTO_FREE char *place = label_decoded(span_of(last_part));
    AUTO(source_line_deinit) struct source_line line = {.place = place_parse(span_of(place))};
    if (known >= reader->stack_ids.count || !line.place.file)
        return;

    struct stack_line part = {.stack = reader->stack_ids.items[known], .weight = row->value};
    uint32_t leaf = stack_leaf(profile_stack(profile, part.stack));
    line.function = frame_text_without_place(profile_frame(profile, leaf));
    AUTO_FREE char *text = source_line_text(&line);
    part.line = interner_find(&profile->breakdowns[BY_LINE].names, span_of(text));
    if (part.line != NOT_INTERNED)
        profile_add_stack_line(profile, part);
}

/* Loads a row of a breakdown, or of quality. */
static void load_figure(struct profile *profile, const struct row *row)
{
    AUTO_FREE char *name = label_decoded(span_of(row->details));
    if (row->kind == BY_LINE) {
        AUTO(source_line_deinit) struct source_line line = format1_source_line(name);
        profile_add_line(profile, name, &line, row->value);
    } else if (row->kind == ROW_QUALITY) {
        for (unsigned quality = 0; quality < QUALITIES; quality++)
            if (equal(name, quality_names[quality]))
                profile_add_quality(profile, quality, row->value);
    } else {
        tally_add(&profile->breakdowns[row->kind], span_of(name), row->value);
    }
}

static int by_details(const void *a, const void *b)
{
    const struct row *left = a;
    const struct row *right = b;
    int order = strcmp(left->details, right->details);
    if (order || left->value == right->value)
        return order;
    return left->value < right->value ? -1 : 1;
}

static void load_rows(struct profile *profile, struct reader *reader)
{
    struct rows *rows = &reader->rows;
    struct stack_rows stacks;
    enum activities_found found = stacks_with_activities(rows, &stacks);
    if (found == ACTIVITIES_KNOWN)
        profile->has_activities = true;
    if (found == ACTIVITIES_LOST)
        profile->lost_activities = true;

    /* Reports list things of equal weight in the order in which they were loaded. */
    if (reader->has_newer_rows) {
        stack_rows_sort(&stacks);
        qsort(rows->items, rows->count, sizeof *rows->items, by_details);
    }
    for (size_t i = 0; i < stacks.count; i++)
        load_stack(profile, reader, &stacks.items[i]);
    for (size_t i = 0; i < rows->count; i++)
        if (row_kind_is_breakdown(rows->items[i].kind) || rows->items[i].kind == ROW_QUALITY)
            load_figure(profile, &rows->items[i]);
    for (size_t i = 0; i < rows->count; i++)
        if (rows->items[i].kind == ROW_AT)
            load_stack_line(profile, reader, &rows->items[i]);
    free(stacks.items);
}

static struct error *load_batches(struct profile *loaded, const struct results *results,
                                  const struct batch *const *batches, size_t count,
                                  enum weight_unit unit)
{
    AUTO(profile_deinit) struct profile profile = {0};
    bool is_first = true;
    *loaded = (struct profile){0};
    for (size_t i = 0; i < count; i++) {
        AUTO(reader_deinit) struct reader reader;
        reader_init(&reader, results, batches[i], unit);
        if (!reader.rows.count)
            continue;
        TRY(check_batch(&reader, results, batches[i]));
        if (is_first) {
            profile.unit = reader.unit;
            profile.event = TAKE(reader.event);
            is_first = false;
        } else if (reader.unit != profile.unit || !equal_or_null(reader.event, profile.event)) {
            return error_new("the profiles of %s count different things, and no meta rows keep "
                             "them apart; read them one at a time",
                             batches[i]->benchmark);
        }
        load_rows(&profile, &reader);
        if (lacks_rows(&reader))
            profile.lacks_rows = true;
    }
    if (profile.lost_activities)
        profile.has_activities = false;
    *loaded = profile;
    profile = (struct profile){0};
    return NULL;
}

struct error *profile_load(struct profile *profile, const struct results *results,
                           const struct batch *const *batches, size_t count)
{
    return load_batches(profile, results, batches, count, ANY_UNIT);
}

struct error *profile_load_in_unit(struct profile *profile, const struct results *results,
                                   const struct batch *batch, enum weight_unit unit)
{
    return load_batches(profile, results, &batch, 1, unit);
}
