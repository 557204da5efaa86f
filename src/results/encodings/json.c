/*
 * Results as [[["T","run","perf","instructions"], 123], ...].
 *
 * This one fixed shape is read here and not by jansson, for three reasons. jansson would hold a
 * tree of thirty times the file's size. It refuses integers above 2^63. And it refuses the lone
 * surrogates U+DC80 to U+DCFF, with which we write bytes that are not UTF-8, as Python does.
 */
#include <ctype.h>

#include "ghc-perf/base/text.h"
#include "ghc-perf/results/encodings/encoding.h"
#include "ghc-perf/results/label.h"

/* UTF-16, and so JSON, writes a character above U+FFFF as a high surrogate and a low one. */
enum {
    HIGH_SURROGATES = 0xd800,
    LOW_SURROGATES = 0xdc00,
    LAST_SURROGATE = 0xdfff,
    BITS_IN_SURROGATE = 10,
    FIRST_PAIRED_CHARACTER = 0x10000,
    FIRST_ESCAPED_BYTE = 0xdc80,
    LAST_ESCAPED_BYTE = 0xdcff,
};

enum { UNIT_DIGITS = 4 }; /* The hexadecimal digits that follow \u. */

struct reader {
    struct span rest;
    struct strbuf part, label; /* These are reused for each sample. */
};

static void reader_deinit(struct reader *reader)
{
    strbuf_deinit(&reader->part);
    strbuf_deinit(&reader->label);
}

static void skip_space(struct span *rest)
{
    while (rest->length && isspace((unsigned char)rest->data[0]))
        *rest = span_skip(*rest, 1);
}

/* Takes white space off *REST, and then the character WANTED if that is next. */
static bool eat(struct span *rest, char wanted)
{
    skip_space(rest);
    if (!rest->length || rest->data[0] != wanted)
        return false;
    *rest = span_skip(*rest, 1);
    return true;
}

static struct error *unexpected(struct span rest, const char *wanted)
{
    if (!rest.length)
        return error_new("the JSON ends where %s should follow; the file is cut short", wanted);
    return error_new("expected %s; results in JSON look like [[[\"name\", \"metric\"], 123], ...]",
                     wanted);
}

static struct error *expect(struct span *rest, char wanted)
{
    if (eat(rest, wanted))
        return NULL;
    const char quoted[] = {'\'', wanted, '\'', '\0'};
    return unexpected(*rest, quoted);
}

/* Takes an escape of the form \uXXXX off *REST. */
static bool read_code_unit(struct span *rest, uint32_t *unit)
{
    struct span after = *rest;
    if (!span_eat(&after, "\\u") || after.length < UNIT_DIGITS)
        return false;
    char digits[UNIT_DIGITS + 1] = "";
    memcpy(digits, after.data, UNIT_DIGITS);
    if (strspn(digits, "0123456789abcdefABCDEF") != UNIT_DIGITS)
        return false;
    *unit = (uint32_t)strtoul(digits, NULL, 16);
    *rest = span_skip(after, UNIT_DIGITS);
    return true;
}

static bool read_unicode_escape(struct span *rest, struct strbuf *out)
{
    uint32_t unit;
    if (!read_code_unit(rest, &unit))
        return false;
    if (unit < HIGH_SURROGATES || unit > LAST_SURROGATE) {
        utf8_encode(out, unit);
        return true;
    }
    if (unit >= FIRST_ESCAPED_BYTE && unit <= LAST_ESCAPED_BYTE) {
        strbuf_putc(out, (char)(unit - LOW_SURROGATES));
        return true;
    }
    uint32_t low;
    if (unit >= LOW_SURROGATES || !read_code_unit(rest, &low))
        return false;
    if (low < LOW_SURROGATES || low > LAST_SURROGATE)
        return false;
    uint32_t offset = (unit - HIGH_SURROGATES) << BITS_IN_SURROGATE | (low - LOW_SURROGATES);
    utf8_encode(out, FIRST_PAIRED_CHARACTER + offset);
    return true;
}

/* Takes the escape that starts *REST off it, and adds what it stands for to OUT. */
static bool read_escape(struct span *rest, struct strbuf *out)
{
    static const char letters[] = "\"\\/bfnrt";
    static const char meanings[] = "\"\\/\b\f\n\r\t";
    bool has_letter = rest->length > 1 && rest->data[1] != '\0';
    const char *letter = has_letter ? strchr(letters, rest->data[1]) : NULL;
    if (!letter)
        return read_unicode_escape(rest, out);
    strbuf_putc(out, meanings[letter - letters]);
    *rest = span_skip(*rest, 2);
    return true;
}

static bool stands_for_itself(char byte)
{
    return byte != '"' && byte != '\\' && (unsigned char)byte >= ' ';
}

static struct error *read_string(struct span *rest, struct strbuf *out)
{
    if (!eat(rest, '"'))
        return unexpected(*rest, "a string");
    for (;;) {
        size_t plain = 0;
        while (plain < rest->length && stands_for_itself(rest->data[plain]))
            plain++;
        strbuf_add(out, span_head(*rest, plain));
        *rest = span_skip(*rest, plain);
        if (span_eat(rest, "\""))
            return NULL;
        if (!span_starts(*rest, "\\"))
            return unexpected(*rest, "a closing quote");
        if (!read_escape(rest, out))
            return error_new("a string holds a broken escape");
    }
}

static struct error *read_label(struct reader *reader)
{
    strbuf_resize(&reader->label, 0);
    TRY(expect(&reader->rest, '['));
    for (;;) {
        strbuf_resize(&reader->part, 0);
        TRY(read_string(&reader->rest, &reader->part));
        label_encode_part(&reader->label, strbuf_span(&reader->part));
        if (!eat(&reader->rest, ','))
            return expect(&reader->rest, ']');
        strbuf_puts(&reader->label, LABEL_SEPARATOR);
    }
}

static struct error *read_number(struct span *rest, struct number *number)
{
    skip_space(rest);
    struct span text = {rest->data, 0};
    while (text.length < rest->length && !strchr("], \t\r\n", text.data[text.length]))
        text.length++;
    if (!text.length)
        return unexpected(*rest, "a number");
    if (!number_parse(text, number))
        return error_new("%.*s is not a finite number; correct or remove this sample",
                         SPAN_ARG(span_head(text, LONGEST_QUOTED_NUMBER)));
    *rest = span_skip(*rest, text.length);
    return NULL;
}

static struct error *read_sample(struct reader *reader, struct results *results)
{
    struct number value = {0};
    TRY(expect(&reader->rest, '['));
    TRY(read_label(reader));
    TRY(expect(&reader->rest, ','));
    TRY(read_number(&reader->rest, &value));
    results_add(results, results_label(results, strbuf_span(&reader->label)), value);
    return expect(&reader->rest, ']');
}

static struct error *read_list(struct reader *reader, struct results *results)
{
    TRY(expect(&reader->rest, '['));
    if (!eat(&reader->rest, ']')) {
        do
            TRY(read_sample(reader, results));
        while (eat(&reader->rest, ','));
        TRY(expect(&reader->rest, ']'));
    }
    skip_space(&reader->rest);
    if (reader->rest.length)
        return error_new("more text follows the results; join files with 'ghc-perf convert'");
    return NULL;
}

struct error *json_read(struct source_file *source, struct results *results)
{
    AUTO(reader_deinit) struct reader reader = {.rest = source->text};
    struct error *error = read_list(&reader, results);
    return source_file_error(source, reader.rest.data, error);
}

static void write_string(struct strbuf *out, struct span text)
{
    strbuf_putc(out, '"');
    struct utf8_character next;
    while (utf8_next(&text, &next)) {
        if (!next.valid)
            strbuf_printf(out, "\\u%04x", LOW_SURROGATES + (unsigned char)next.bytes.data[0]);
        else if (next.code < ' ' || next.code == 0x7f)
            strbuf_printf(out, "\\u%04x", next.code);
        else if (next.code == '"' || next.code == '\\')
            strbuf_printf(out, "\\%c", (char)next.code);
        else
            strbuf_add(out, next.bytes);
    }
    strbuf_putc(out, '"');
}

/* The text of a sample of LABEL, up to its number. The caller frees it. */
static char *opening_of(const char *label)
{
    struct strbuf out = {0};
    AUTO_STRBUF(bytes);
    struct span rest = span_of(label);
    struct span part;
    strbuf_puts(&out, "\n [[");
    while (span_split(&rest, LABEL_SEPARATOR, &part)) {
        strbuf_resize(&bytes, 0);
        label_decode_part(&bytes, part);
        write_string(&out, strbuf_span(&bytes));
        strbuf_puts(&out, rest.data ? ", " : "], ");
    }
    return strbuf_take(&out);
}

void json_write(const struct results *results, FILE *out)
{
    AUTO_FREE char **openings = xcalloc(results->labels.count, sizeof *openings);
    char number[NUMBER_TEXT_SIZE];
    fputc('[', out);
    for (size_t i = 0; i < results->samples.count; i++) {
        const struct sample *sample = &results->samples.items[i];
        if (!openings[sample->label])
            openings[sample->label] = opening_of(sample_label(results, sample)->text);
        fputs_unlocked(openings[sample->label], out);
        fputs_unlocked(number_format(sample_number(sample), number).data, out);
        fputs_unlocked(i + 1 < results->samples.count ? "]," : "]", out);
    }
    fputs("\n]\n", out);
    for (size_t i = 0; i < results->labels.count; i++)
        free(openings[i]);
}
