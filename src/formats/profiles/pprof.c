/*
 * Writes pprof's profile.proto, gzipped. There a sample is a list of locations, and a location is a
 * line of a function. A leaf is on the lines that leaf_lines.h finds. A caller is on the line
 * where its function starts.
 */
#include <math.h>
#define ZLIB_CONST
#include <zlib.h>

#include "ghc-perf/analysis/leaf_lines.h"
#include "ghc-perf/analysis/profiles.h"
#include "ghc-perf/base/text.h"
#include "ghc-perf/formats/format.h"

/* The numbers of the fields of each message. */
enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE = 2,
    PROFILE_LOCATION = 4,
    PROFILE_FUNCTION = 5,
    PROFILE_STRING = 6
};
enum { TYPE_NAME = 1, TYPE_UNIT = 2 };
enum { SAMPLE_LOCATION = 1, SAMPLE_VALUE = 2, SAMPLE_LABEL = 3 };
enum { LABEL_KEY = 1, LABEL_TEXT = 2 };
enum { LOCATION_ID = 1, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1, LINE_NUMBER = 2 };
enum { FUNCTION_ID = 1, FUNCTION_NAME = 2, FUNCTION_FILE = 4, FUNCTION_START_LINE = 5 };

/* The encoding of protocol buffers. A field starts with its number and its wire type. */
enum { WIRE_VARINT = 0, WIRE_BYTES = 2, WIRE_TYPE_BITS = 3 };
enum { VARINT_BITS = 7, VARINT_CONTINUES = 1 << VARINT_BITS };

/* A value must fit a signed 64-bit integer. */
#define LARGEST_VALUE 0x1p62

/* Each string, function and location is written when it is first needed. */
struct encoder {
    struct strbuf out;
    struct interner strings, functions, locations;
};

static void encoder_deinit(struct encoder *encoder)
{
    strbuf_deinit(&encoder->out);
    interner_deinit(&encoder->strings);
    interner_deinit(&encoder->functions);
    interner_deinit(&encoder->locations);
}

static void put_varint(struct strbuf *out, uint64_t value)
{
    for (; value >= VARINT_CONTINUES; value >>= VARINT_BITS)
        strbuf_putc(out, (char)(value | VARINT_CONTINUES));
    strbuf_putc(out, (char)value);
}

static void put_number(struct strbuf *out, unsigned field, uint64_t value)
{
    put_varint(out, field << WIRE_TYPE_BITS | WIRE_VARINT);
    put_varint(out, value);
}

/* Adds a string or a whole message as a field. */
static void put_bytes(struct strbuf *out, unsigned field, const struct strbuf *bytes)
{
    put_varint(out, field << WIRE_TYPE_BITS | WIRE_BYTES);
    put_varint(out, bytes->length);
    strbuf_add(out, strbuf_span(bytes));
}

/* Returns the index of TEXT in the table of strings. */
static uint32_t string_index(struct encoder *encoder, const char *text)
{
    size_t known = encoder->strings.entries.count;
    uint32_t index = interner_add(&encoder->strings, span_of(text));
    if (index == known) {
        AUTO_STRBUF(valid);
        text_printable(&valid, span_of(text));
        put_bytes(&encoder->out, PROFILE_STRING, &valid);
    }
    return index;
}

/* Gives KEY an ID, which starts at 1 in pprof. Returns whether the key is new. */
static bool assign_id(struct interner *table, struct span key, uint64_t *id)
{
    size_t known = table->entries.count;
    *id = (uint64_t)interner_add(table, key) + 1;
    return *id > known;
}

/* FILE may be NULL, and START_LINE 0. */
static uint64_t function_id(struct encoder *encoder, const char *name, const char *file,
                            unsigned start_line)
{
    uint32_t name_index = string_index(encoder, name);
    uint32_t file_index = string_index(encoder, or_empty(file));
    uint32_t key[] = {name_index, file_index, start_line};
    uint64_t id;
    if (!assign_id(&encoder->functions, (struct span){(const char *)key, sizeof key}, &id))
        return id;
    AUTO_STRBUF(function);
    put_number(&function, FUNCTION_ID, id);
    put_number(&function, FUNCTION_NAME, name_index);
    if (file)
        put_number(&function, FUNCTION_FILE, file_index);
    if (start_line)
        put_number(&function, FUNCTION_START_LINE, start_line);
    put_bytes(&encoder->out, PROFILE_FUNCTION, &function);
    return id;
}

/* Inlined code can put PLACE in another file than its FRAME. pprof then needs another function. */
static uint64_t location_id(struct encoder *encoder, const struct profile *profile, uint32_t frame,
                            struct place place)
{
    struct place start = profile_frame(profile, frame)->place;
    unsigned start_line = equal_or_null(start.file, place.file) ? start.line : 0;
    uint64_t function =
        function_id(encoder, profile_frame_text(profile, frame), place.file, start_line);
    uint64_t key[] = {function, place.line};
    uint64_t id;
    if (!assign_id(&encoder->locations, (struct span){(const char *)key, sizeof key}, &id))
        return id;
    AUTO_STRBUF(line);
    put_number(&line, LINE_FUNCTION, function);
    if (place.line)
        put_number(&line, LINE_NUMBER, place.line);
    AUTO_STRBUF(location);
    put_number(&location, LOCATION_ID, id);
    put_bytes(&location, LOCATION_LINE, &line);
    put_bytes(&encoder->out, PROFILE_LOCATION, &location);
    return id;
}

static void put_label(struct encoder *encoder, struct strbuf *sample, const char *key,
                      const char *text)
{
    AUTO_STRBUF(label);
    put_number(&label, LABEL_KEY, string_index(encoder, key));
    put_number(&label, LABEL_TEXT, string_index(encoder, text));
    put_bytes(sample, SAMPLE_LABEL, &label);
}

static void put_sample(struct encoder *encoder, const struct pool_profile *entry,
                       struct stack stack, struct place leaf_place, uint64_t value)
{
    const struct profile *profile = &entry->profile;
    AUTO_STRBUF(sample);
    put_number(&sample, SAMPLE_LOCATION,
               location_id(encoder, profile, stack_leaf(stack), leaf_place));
    for (size_t depth = stack.depth - 1; depth-- > 0;) {
        uint32_t caller = stack.frames[depth];
        struct place place = profile_frame(profile, caller)->place;
        put_number(&sample, SAMPLE_LOCATION, location_id(encoder, profile, caller, place));
    }
    put_number(&sample, SAMPLE_VALUE, value);
    put_label(encoder, &sample, "benchmark", entry->pool->benchmark);
    if (profile->has_activities)
        put_label(encoder, &sample, "activity", activity_name(stack.activity));
    put_bytes(&encoder->out, PROFILE_SAMPLE, &sample);
}

static uint64_t value_of(const struct profile *profile, double weight)
{
    return (uint64_t)fmin(round(weight * profile_unit(profile)->pprof_scale), LARGEST_VALUE);
}

/* Writes a sample for each known line of the leaf. Their values add up to the stack's exactly. */
static void put_stack(struct encoder *encoder, const struct pool_profile *entry, struct stack stack,
                      const struct leaf_line_list *lines)
{
    const struct profile *profile = &entry->profile;
    uint64_t left = value_of(profile, stack.weight);
    for (size_t i = 0; i < lines->count; i++) {
        uint64_t value = value_of(profile, lines->items[i].weight);
        if (value > left)
            value = left;
        put_sample(encoder, entry, stack, lines->items[i].place, value);
        left -= value;
    }
    /* Beside lines where samples did fall, the function's first line would pass for one of them. */
    struct place place = profile_frame(profile, stack_leaf(stack))->place;
    if (lines->function_has_lines)
        place.line = 0;
    if (left || !lines->count)
        put_sample(encoder, entry, stack, place, left);
}

static void put_profile(struct encoder *encoder, const struct pool_profile *entry)
{
    AUTO(leaf_lines_deinit) struct leaf_lines lines;
    leaf_lines_init(&lines, &entry->profile);
    for (size_t i = 0; i < lines.stack_count; i++)
        put_stack(encoder, entry, profile_stack(&entry->profile, i), &lines.of_stack[i]);
}

static void put_sample_type(struct encoder *encoder, const struct profile *profile)
{
    const struct weight_unit_info *unit = profile_unit(profile);
    const char *name = profile->event ? profile->event : unit->pprof_type;
    AUTO_STRBUF(type);
    put_number(&type, TYPE_NAME, string_index(encoder, name));
    put_number(&type, TYPE_UNIT, string_index(encoder, unit->pprof_unit));
    put_bytes(&encoder->out, PROFILE_SAMPLE_TYPE, &type);
}

static void write_gzipped(struct span bytes, FILE *out)
{
    enum { WINDOW_WITH_GZIP_HEADER = 15 + 16, MEMORY_LEVEL = 8, BUFFER_SIZE = 1 << 14 };
    z_stream stream = {.next_in = (const Bytef *)bytes.data, .avail_in = (uInt)bytes.length};
    if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, WINDOW_WITH_GZIP_HEADER,
                     MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
        out_of_memory();
    for (int status = Z_OK; status == Z_OK;) {
        Bytef buffer[BUFFER_SIZE];
        stream.next_out = buffer;
        stream.avail_out = sizeof buffer;
        status = deflate(&stream, Z_FINISH);
        fwrite(buffer, 1, sizeof buffer - stream.avail_out, out);
    }
    deflateEnd(&stream);
}

static void pprof_write(const struct results *results, FILE *out)
{
    AUTO(profiles_deinit) struct profiles profiles;
    if (failed(profiles_init(&profiles, results, USE_WHOLE)) || !profiles.count)
        return; /* The format's check has reported it. */
    AUTO(encoder_deinit) struct encoder encoder = {0};
    string_index(&encoder, ""); /* The first string must be the empty one. */
    put_sample_type(&encoder, &profiles.items[0].profile);
    for (size_t i = 0; i < profiles.count; i++)
        put_profile(&encoder, &profiles.items[i]);
    write_gzipped(strbuf_span(&encoder.out), out);
}

const struct format pprof_format = {
    .name = "pprof",
    .write = pprof_write,
    .check = profiles_check_whole,
};
