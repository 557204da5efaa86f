#include "ghc-perf/ghc/trace/heap_samples.h"

#include <math.h>

void open_sample_deinit(struct open_sample *sample)
{
    free(sample->census.shares.items);
    *sample = (struct open_sample){0};
}

void open_sample_end(struct open_sample *sample, struct heap_profile *profile)
{
    if (sample->census.live_bytes > 0) {
        ARRAY_PUSH(profile->censuses, sample->census);
        sample->census.shares.items = NULL;
    }
    open_sample_deinit(sample);
}

void open_sample_begin(struct open_sample *sample, struct heap_profile *profile, double seconds)
{
    open_sample_end(sample, profile);
    sample->is_open = true;
    sample->census =
        (struct heap_census){.seconds = seconds, .resident_bytes = NAN, .pause_seconds = NAN};
}

void open_sample_add(struct open_sample *sample, uint32_t class, double bytes)
{
    if (!sample->is_open)
        return;
    ARRAY_PUSH(sample->census.shares, (struct heap_share){class, bytes});
    sample->census.live_bytes += bytes;
}

static enum heap_kind kind_of_band(struct span name)
{
    static const struct {
        const char *prefix;
        enum heap_kind kind;
    } types[] = {
        {"THUNK", HEAP_THUNK},        {"BLACKHOLE", HEAP_THUNK},     {"AP_STACK", HEAP_THUNK},
        {"FUN", HEAP_FUNCTION},       {"PAP", HEAP_FUNCTION},        {"ARR_WORDS", HEAP_ARRAY},
        {"MUT_ARR_PTRS", HEAP_ARRAY}, {"SMALL_MUT_ARR", HEAP_ARRAY}, {"STACK", HEAP_STACK},
    };
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (span_starts(name, types[i].prefix))
            return types[i].kind;
    const char *colon = span_find(name, ":");
    const char *dot = colon ? span_find(span_between(colon, span_end(name)), ".") : NULL;
    return dot && !span_starts(name, "(") ? HEAP_CONSTRUCTOR : HEAP_OTHER;
}

/* A constructor's package and a cost centre's number may differ in another build. */
uint32_t runtime_heap_class(struct heap_profile *profile, struct span name)
{
    uint32_t class = interner_find(&profile->names, name);
    if (class != NOT_INTERNED)
        return class;
    enum heap_kind kind = kind_of_band(name);
    class = heap_profile_class(profile, name, kind);
    const char *end_of_prefix = NULL;
    if (kind == HEAP_CONSTRUCTOR)
        end_of_prefix = span_find(name, ":");
    else if (name.length > 1 && name.data[0] == '(' && strchr("123456789", name.data[1]))
        end_of_prefix = span_find(name, ")");
    if (end_of_prefix)
        heap_profile_set_lasting_name(profile, class,
                                      span_between(end_of_prefix + 1, span_end(name)));
    return class;
}

bool is_hp_file(struct span text)
{
    enum { HEADER_LENGTH = 1 << 16 };
    return span_starts(span_trim(text), "JOB ") &&
           span_find(span_head(text, HEADER_LENGTH), "DATE ");
}

struct hp_reader {
    struct hp_file *file;
    struct open_sample sample;
    bool is_past_header;
    bool ended_with_empty; /* The last whole sample had no classes. */
};

static void hp_reader_deinit(struct hp_reader *reader)
{
    open_sample_deinit(&reader->sample);
}

static struct error *begin_sample(struct hp_reader *reader, struct span time)
{
    struct number seconds;
    if (reader->sample.is_open)
        return error_new("a sample begins before the last has ended");
    if (!number_parse(span_trim(time), &seconds))
        return error_new("the time of a sample is not a number");
    reader->is_past_header = true;
    open_sample_begin(&reader->sample, &reader->file->profile, number_value(seconds));
    return NULL;
}

/* The line has a name, which may hold spaces, and then the bytes. */
static struct error *add_band(struct hp_reader *reader, struct span line)
{
    size_t length = line.length;
    while (length && line.data[length - 1] != '\t' && line.data[length - 1] != ' ')
        length--;
    uint64_t bytes;
    if (!length || !natural_parse(span_skip(line, length), &bytes))
        return error_new("expected a name and a number of bytes");
    uint32_t class = runtime_heap_class(&reader->file->profile, span_trim(span_head(line, length)));
    open_sample_add(&reader->sample, class, (double)bytes);
    return NULL;
}

static struct error *read_hp_line(struct hp_reader *reader, struct span line)
{
    if (!line.length)
        return NULL;
    if (span_eat(&line, "BEGIN_SAMPLE"))
        return begin_sample(reader, line);
    if (span_starts(line, "END_SAMPLE")) {
        reader->ended_with_empty = !reader->sample.census.shares.count;
        open_sample_end(&reader->sample, &reader->file->profile);
        return NULL;
    }
    if (reader->sample.is_open)
        return add_band(reader, line);
    if (reader->is_past_header && span_starts(line, "JOB "))
        return error_new("a second profile starts here; give each in a file of its own");
    if (reader->is_past_header && !span_starts(line, "MARK"))
        return error_new("expected BEGIN_SAMPLE");
    if (span_eat(&line, "JOB \"") && span_ends(line, "\""))
        reader->file->job = span_head(line, line.length - 1);
    return NULL;
}

struct error *hp_file_init(struct hp_file *file, struct span text)
{
    *file = (struct hp_file){0};
    heap_profile_init(&file->profile);
    file->profile.figures[HEAP_IN_MUTATOR_TIME] = 1;
    AUTO(hp_reader_deinit) struct hp_reader reader = {.file = file};
    struct span line;
    while (span_line(&text, &line)) {
        struct error *error = read_hp_line(&reader, span_trim(line));
        bool is_unfinished = span_end(line) == span_end(text);
        if (error && !is_unfinished) {
            heap_profile_deinit(&file->profile);
            file->fault = line.data;
            return error;
        }
        file->is_cut_short = failed(error);
    }
    /* A program that ends well writes an empty sample last. */
    file->is_cut_short = file->is_cut_short || reader.sample.is_open || !reader.ended_with_empty;
    if (file->profile.censuses.count)
        heap_profile_describe(&file->profile, heap_profile_largest(&file->profile));
    return NULL;
}

void hp_file_deinit(struct hp_file *file)
{
    heap_profile_deinit(&file->profile);
}
