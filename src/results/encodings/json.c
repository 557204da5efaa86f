/*
 * Results as [[["T","run","perf","instructions"], 123], ...].
 *
 * This one fixed shape is read here and not by jansson, which would hold a tree of thirty times
 * the file's size, refuses integers above 2^63, and refuses the lone surrogates U+DC80 to U+DCFF
 * with which Python, and so we, write bytes that are not UTF-8.
 */
#include <ctype.h>

#include "ghc-perf/base/text.h"
#include "ghc-perf/results/encodings/encoding.h"
#include "ghc-perf/results/label.h"

struct reader {
    struct span rest;
    struct strbuf part, label;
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
    return eat(rest, wanted) ? NULL : unexpected(*rest, (char[]){'\'', wanted, '\'', '\0'});
}

static bool read_code_unit(struct span *rest, uint32_t *unit)
{
    char digits[5] = "";
    if (rest->length < 6 || !span_starts(*rest, "\\u"))
        return false;
    memcpy(digits, rest->data + 2, 4);
    if (strspn(digits, "0123456789abcdefABCDEF") != 4)
        return false;
    *unit = (uint32_t)strtoul(digits, NULL, 16);
    *rest = span_skip(*rest, 6);
    return true;
}

static bool read_escape(struct span *rest, struct strbuf *out)
{
    static const char names[] = "\"\\/bfnrt";
    const char *named = rest->length > 1 ? memchr(names, rest->data[1], sizeof names - 1) : NULL;
    uint32_t unit;
    uint32_t low;
    if (named) {
        strbuf_putc(out, "\"\\/\b\f\n\r\t"[named - names]);
        *rest = span_skip(*rest, 2);
        return true;
    }
    if (!read_code_unit(rest, &unit))
        return false;
    if (unit < 0xd800 || unit > 0xdfff) {
        utf8_encode(out, unit);
    } else if (unit >= 0xdc80 && unit <= 0xdcff) {
        strbuf_putc(out, (char)(unit & 0xff));
    } else if (unit < 0xdc00 && read_code_unit(rest, &low) && low >= 0xdc00 && low <= 0xdfff) {
        utf8_encode(out, 0x10000 + ((unit - 0xd800) << 10) + (low - 0xdc00));
    } else {
        return false;
    }
    return true;
}

static struct error *read_string(struct span *rest, struct strbuf *out)
{
    if (!eat(rest, '"'))
        return unexpected(*rest, "a string");
    for (;;) {
        size_t plain = 0;
        while (plain < rest->length && rest->data[plain] != '"' && rest->data[plain] != '\\' &&
               (unsigned char)rest->data[plain] >= 0x20)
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
                         SPAN_ARG(span_head(text, 40)));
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

bool json_recognise(struct span text)
{
    if (!eat(&text, '['))
        return false;
    if (eat(&text, ']'))
        return !span_trim(text).length;
    /* A benchmark's name may start with [[ too, and then its first line ends in a tab and a number.
     */
    struct span rest = span_trim(text);
    struct span line = rest;
    span_line(&rest, &line);
    return !line.length || (eat(&line, '[') && !(span_find(line, "\t") && tsv_recognise(line)));
}

struct error *json_read(struct source *source, struct results *results)
{
    AUTO(reader_deinit) struct reader reader = {.rest = source->text};
    struct error *error = read_list(&reader, results);
    return source_error(source, reader.rest.data, error);
}

static void write_string(struct strbuf *out, struct span text)
{
    strbuf_putc(out, '"');
    while (text.length) {
        uint32_t character;
        size_t length = utf8_decode(text, &character);
        if (!length)
            strbuf_printf(out, "\\udc%02x", (unsigned char)text.data[0]);
        else if (character < 0x20 || character == 0x7f)
            strbuf_printf(out, "\\u%04x", character);
        else if (character == '"' || character == '\\')
            strbuf_printf(out, "\\%c", (char)character);
        else
            strbuf_add(out, span_head(text, length));
        text = span_skip(text, length ? length : 1);
    }
    strbuf_putc(out, '"');
}

/* A sample's text up to its number. */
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
        fputs(openings[sample->label], out);
        fputs(number_format(sample_number(sample), number).data, out);
        fputs(i + 1 < results->samples.count ? "]," : "]", out);
    }
    fputs("\n]\n", out);
    for (size_t i = 0; i < results->labels.count; i++)
        free(openings[i]);
}
