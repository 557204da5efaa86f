/* pprof's profile.proto, gzipped. Each of our frames is one function at one location. */
#include <math.h>
#define ZLIB_CONST
#include <zlib.h>

#include "ghc-perf/analysis/profiles.h"
#include "ghc-perf/base/text.h"
#include "ghc-perf/formats/format.h"

/* Field numbers. */
enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE = 2,
    PROFILE_LOCATION = 4,
    PROFILE_FUNCTION = 5,
    PROFILE_STRING = 6
};
enum { TYPE_NAME = 1, TYPE_UNIT = 2 };
enum { SAMPLE_LOCATION = 1, SAMPLE_VALUE = 2, SAMPLE_LABEL = 3, LABEL_KEY = 1, LABEL_TEXT = 2 };
enum { LOCATION_ID = 1, LOCATION_LINE = 4, LINE_FUNCTION = 1, FUNCTION_ID = 1, FUNCTION_NAME = 2 };

struct encoder {
    struct strbuf out;
    struct interner strings;
    struct interner functions;
};

static void put_varint(struct strbuf *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        strbuf_putc(out, (char)(value | 0x80));
    strbuf_putc(out, (char)value);
}

static void put_number(struct strbuf *out, unsigned field, uint64_t value)
{
    put_varint(out, field << 3);
    put_varint(out, value);
}

/* Adds MESSAGE as a field, and empties it. */
static void put_message(struct strbuf *out, unsigned field, struct strbuf *message)
{
    put_varint(out, field << 3 | 2);
    put_varint(out, message->length);
    strbuf_add(out, strbuf_span(message));
    strbuf_deinit(message);
}

static uint32_t string_of(struct encoder *encoder, const char *text)
{
    size_t known = encoder->strings.entries.count;
    uint32_t id = interner_add(&encoder->strings, span_of(text));
    if (id == known) {
        struct strbuf valid = {0};
        text_printable(&valid, span_of(text));
        put_message(&encoder->out, PROFILE_STRING, &valid);
    }
    return id;
}

static void put_pair(struct encoder *encoder, struct strbuf *out, unsigned field, const char *first,
                     const char *second)
{
    _Static_assert((int)TYPE_NAME == (int)LABEL_KEY && (int)TYPE_UNIT == (int)LABEL_TEXT,
                   "one shape serves both");
    struct strbuf pair = {0};
    put_number(&pair, TYPE_NAME, string_of(encoder, first));
    put_number(&pair, TYPE_UNIT, string_of(encoder, second));
    put_message(out, field, &pair);
}

static uint64_t location_of(struct encoder *encoder, const char *name)
{
    size_t known = encoder->functions.entries.count;
    uint64_t id = (uint64_t)interner_add(&encoder->functions, span_of(name)) + 1;
    if (id <= known)
        return id;
    struct strbuf message = {0};
    struct strbuf line = {0};
    put_number(&message, FUNCTION_ID, id);
    put_number(&message, FUNCTION_NAME, string_of(encoder, name));
    put_message(&encoder->out, PROFILE_FUNCTION, &message);
    put_number(&line, LINE_FUNCTION, id);
    put_number(&message, LOCATION_ID, id);
    put_message(&message, LOCATION_LINE, &line);
    put_message(&encoder->out, PROFILE_LOCATION, &message);
    return id;
}

static void put_sample(struct encoder *encoder, const struct pool_profile *entry,
                       struct stack stack)
{
    struct strbuf sample = {0};
    for (size_t depth = stack.depth; depth-- > 0;)
        put_number(&sample, SAMPLE_LOCATION,
                   location_of(encoder, profile_frame(&entry->profile, stack.frames[depth])));
    put_number(&sample, SAMPLE_VALUE,
               (uint64_t)fmin(round(stack.weight * (entry->profile.event ? 1 : 1e9)), 0x1p62));
    put_pair(encoder, &sample, SAMPLE_LABEL, "benchmark", entry->pool->benchmark);
    if (entry->profile.has_activities)
        put_pair(encoder, &sample, SAMPLE_LABEL, "activity", activity_name(stack.activity));
    put_message(&encoder->out, PROFILE_SAMPLE, &sample);
}

static void write_gzipped(struct span bytes, FILE *out)
{
    enum { WINDOW_WITH_GZIP_HEADER = 15 + 16, MEMORY_LEVEL = 8 };
    z_stream stream = {.next_in = (const Bytef *)bytes.data, .avail_in = (uInt)bytes.length};
    if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, WINDOW_WITH_GZIP_HEADER,
                     MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
        out_of_memory();
    for (int status = Z_OK; status == Z_OK;) {
        Bytef buffer[1 << 14];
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
    profiles_init(&profiles, results);
    struct encoder encoder = {0};
    const char *event = profiles.count ? profiles.items[0].profile.event : NULL;
    string_of(&encoder, ""); /* the first string must be the empty one */
    put_pair(&encoder, &encoder.out, PROFILE_SAMPLE_TYPE, event ? event : "cpu",
             event ? "count" : "nanoseconds");
    for (const struct pool_profile *entry = profiles.items; entry < profiles.items + profiles.count;
         entry++)
        for (size_t i = 0; i < profile_stack_count(&entry->profile); i++)
            put_sample(&encoder, entry, profile_stack(&entry->profile, i));
    write_gzipped(strbuf_span(&encoder.out), out);
    strbuf_deinit(&encoder.out);
    interner_deinit(&encoder.strings);
    interner_deinit(&encoder.functions);
}

const struct format pprof_format = {
    .name = "pprof",
    .write = pprof_write,
    .check = profiles_check,
};
