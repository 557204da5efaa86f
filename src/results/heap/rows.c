/*
 * Writes a heap profile as rows, and reads it back.
 * Each row stands alone, so they may be sorted.
 */
#include <math.h>

#include "ghc-perf/results/heap_profile.h"
#include "ghc-perf/results/label.h"

#define ROW_COUNT "rows"

/* A number in a structure, and the last part of its row's label. */
struct field {
    const char *name;
    size_t offset;
};

static const struct field census_fields[] = {
    {"seconds", offsetof(struct heap_census, seconds)},
    {"live_bytes", offsetof(struct heap_census, live_bytes)},
    {"resident_bytes", offsetof(struct heap_census, resident_bytes)},
    {"pause_seconds", offsetof(struct heap_census, pause_seconds)},
    {0},
};

static const struct field class_fields[] = {
    {"bytes", offsetof(struct heap_class, bytes)},
    {"count", offsetof(struct heap_class, count)},
    {"growth", offsetof(struct heap_class, growth)},
    {0},
};

static const struct field path_fields[] = {
    {"bytes", offsetof(struct heap_path, bytes)},
    {"holder", offsetof(struct heap_path, holder)},
    {"freed", offsetof(struct heap_path, freed)},
    {0},
};

struct writer {
    const char *benchmark;
    struct results *results;
    struct strbuf path; /* The start of the next rows' labels. */
};

static void begin_rows(struct writer *writer, const char *kind)
{
    strbuf_resize(&writer->path, 0);
    strbuf_puts(&writer->path, PATH_HEAP);
    label_add_part(&writer->path, kind);
}

static void write_row(struct writer *writer, const char *last, double value)
{
    if (!isfinite(value))
        return;
    uint32_t label = results_label_of(writer->results, writer->benchmark, writer->path.data, last);
    results_add(writer->results, label, number_real(value));
}

static void write_fields(struct writer *writer, const struct field *fields, const void *structure)
{
    for (; fields->name; fields++)
        write_row(writer, fields->name,
                  *(const double *)((const char *)structure + fields->offset));
}

static void write_class(struct writer *writer, const struct heap_class *class)
{
    begin_rows(writer, "class");
    label_add_part(&writer->path, heap_kind_name(class->kind));
    label_add_part(&writer->path, class->name);
    if (!equal(class->lasting_name, class->name))
        label_add_part(&writer->path, class->lasting_name);
    write_fields(writer, class_fields, class);
    for (size_t i = 0; i < class->paths.count; i++) {
        const struct heap_path *path = &class->paths.items[i];
        begin_rows(writer, "path");
        for (size_t step = 0; step < path->steps.count; step++)
            label_add_part(&writer->path, path->steps.items[step]);
        write_fields(writer, path_fields, path);
    }
}

static void write_census(struct writer *writer, const struct heap_profile *profile, size_t index,
                         const bool *is_band)
{
    const struct heap_census *census = &profile->censuses.items[index];
    begin_rows(writer, "census");
    strbuf_printf(&writer->path, LABEL_SEPARATOR "%zu", index);
    write_fields(writer, census_fields, census);
    begin_rows(writer, "band");
    strbuf_printf(&writer->path, LABEL_SEPARATOR "%zu", index);
    for (size_t i = 0; i < census->shares.count; i++) {
        struct heap_share share = census->shares.items[i];
        if (is_band[share.class])
            write_row(writer, profile->classes.items[share.class].name, share.bytes);
    }
}

void heap_profile_save(const struct heap_profile *profile, const char *benchmark,
                       struct results *results)
{
    struct writer writer = {.benchmark = benchmark, .results = results};
    double most = profile->censuses.items[heap_profile_largest(profile)].live_bytes;
    results_add(results, results_label_of(results, benchmark, METRIC_LIVE_HEAP, NULL),
                number_real(most));
    size_t first_row = results->samples.count;
    AUTO(heap_order_deinit) struct heap_order bands = heap_bands(profile);
    AUTO_FREE bool *is_band = xcalloc(profile->classes.count, sizeof *is_band);
    for (size_t i = 0; i < bands.count; i++)
        is_band[bands.items[i]] = true;
    for (size_t i = 0; i < profile->classes.count; i++)
        if (profile->classes.items[i].bytes > 0 || is_band[i])
            write_class(&writer, &profile->classes.items[i]);
    for (size_t i = 0; i < profile->censuses.count; i++)
        write_census(&writer, profile, i, is_band);
    begin_rows(&writer, "summary");
    for (unsigned i = 0; i < HEAP_FIGURES; i++)
        write_row(&writer, heap_figure_name(i), profile->figures[i]);
    write_row(&writer, ROW_COUNT, (double)(results->samples.count - first_row + 1));
    strbuf_deinit(&writer.path);
}

struct reader {
    struct heap_profile *profile;
    size_t row_count;
    double stated_row_count;
};

/* A field that only a later release knows is passed over. */
static void read_field(const struct field *fields, const char *name, double value, void *structure)
{
    for (; fields->name; fields++)
        if (equal(fields->name, name))
            *(double *)((char *)structure + fields->offset) = value;
}

static struct heap_class *class_named(struct heap_profile *profile, const char *name)
{
    uint32_t id = heap_profile_class(profile, span_of(name), HEAP_OTHER);
    return &profile->classes.items[id];
}

/* In these, PARTS are those that follow the kind of row, and there are at least two. */
static void read_class(struct heap_profile *profile, char *const *parts, size_t count, double value)
{
    struct heap_class *class = class_named(profile, parts[1]);
    for (unsigned kind = 0; kind < HEAP_KINDS; kind++)
        if (equal(parts[0], heap_kind_name(kind)))
            class->kind = kind;
    if (count > 3)
        heap_profile_set_lasting_name(profile, (uint32_t)(class - profile->classes.items),
                                      span_of(parts[2]));
    read_field(class_fields, parts[count - 1], value, class);
}

static void read_path(struct heap_profile *profile, char *const *parts, size_t count, double value)
{
    struct heap_class *class = class_named(profile, parts[0]);
    size_t index = 0;
    while (index < class->paths.count &&
           !heap_path_has_steps(&class->paths.items[index], parts, count - 1))
        index++;
    if (index == class->paths.count) {
        ARRAY_PUSH(class->paths, (struct heap_path){.holder = NAN, .freed = NAN});
        for (size_t i = 0; i + 1 < count; i++)
            strvec_add(&class->paths.items[index].steps, parts[i]);
    }
    read_field(path_fields, parts[count - 1], value, &class->paths.items[index]);
}

/* Returns NULL if NUMBER cannot be that of a census. */
static struct heap_census *census_numbered(const struct reader *reader, const char *number)
{
    uint64_t index;
    if (!natural_parse(span_of(number), &index) || index >= reader->row_count)
        return NULL;
    while (reader->profile->censuses.count <= index)
        ARRAY_PUSH(reader->profile->censuses,
                   (struct heap_census){.resident_bytes = NAN, .pause_seconds = NAN});
    return &reader->profile->censuses.items[index];
}

static void read_summary(struct reader *reader, const char *name, double value)
{
    if (equal(name, ROW_COUNT))
        reader->stated_row_count = value;
    for (unsigned i = 0; i < HEAP_FIGURES; i++)
        if (equal(name, heap_figure_name(i)))
            reader->profile->figures[i] = value;
}

static void read_row(struct reader *reader, const struct strvec *label, double value)
{
    struct heap_profile *profile = reader->profile;
    const char *kind = label->items[0];
    char *const *parts = label->items + 1;
    size_t count = label->count - 1;
    if (equal(kind, "summary") && count)
        read_summary(reader, parts[0], value);
    if (count < 2)
        return;
    bool is_of_census = equal(kind, "census") || equal(kind, "band");
    struct heap_census *census = is_of_census ? census_numbered(reader, parts[0]) : NULL;
    if (equal(kind, "class")) {
        read_class(profile, parts, count, value);
    } else if (equal(kind, "path")) {
        read_path(profile, parts, count, value);
    } else if (census && equal(kind, "census")) {
        read_field(census_fields, parts[1], value, census);
    } else if (census) {
        uint32_t class = heap_profile_class(profile, span_of(parts[1]), HEAP_OTHER);
        ARRAY_PUSH(census->shares, (struct heap_share){class, value});
    }
}

struct error *heap_profile_load(struct heap_profile *profile, const struct results *results,
                                const struct batch *batch)
{
    heap_profile_init(profile);
    struct reader reader = {.profile = profile, .row_count = batch->heap.count};
    for (size_t i = 0; i < batch->heap.count; i++) {
        AUTO_STRVEC(parts);
        struct span rest = span_of(sample_label(results, batch->heap.items[i])->detail);
        struct span part;
        while (span_split(&rest, LABEL_SEPARATOR, &part))
            strvec_adopt(&parts, label_decoded(part));
        read_row(&reader, &parts, number_value(sample_number(batch->heap.items[i])));
    }
    for (size_t i = 0; i < profile->classes.count; i++)
        heap_class_sort_paths(&profile->classes.items[i]);
    if (reader.stated_row_count == (double)reader.row_count &&
        heap_profile_census(profile, HEAP_DESCRIBED))
        return NULL;
    heap_profile_deinit(profile);
    return error_new("the heap profile of %s has lost or gained rows, as if the file had been cut "
                     "short or edited; use the file as it was saved, or take the profile again",
                     batch->benchmark);
}
