#include "ghc-perf/base/text.h"

#include <ctype.h>
#include <iconv.h>
#include <utf8proc.h>

#include "ghc-perf/base/memory.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum {
    LONGEST_CHARACTER = 4, /* In bytes of UTF-8. */
    REPLACEMENT_CHARACTER = 0xfffd,
};

size_t utf8_decode(struct span text, uint32_t *character)
{
    utf8proc_int32_t decoded;
    utf8proc_ssize_t length =
        utf8proc_iterate((const utf8proc_uint8_t *)text.data, (ssize_t)text.length, &decoded);
    if (length <= 0)
        return 0;
    *character = (uint32_t)decoded;
    return (size_t)length;
}

void utf8_encode(struct strbuf *out, uint32_t character)
{
    utf8proc_uint8_t bytes[LONGEST_CHARACTER];
    utf8proc_ssize_t length = utf8proc_encode_char((utf8proc_int32_t)character, bytes);
    strbuf_add(out, (struct span){(const char *)bytes, (size_t)length});
}

bool utf8_next(struct span *rest, struct utf8_character *next)
{
    if (!rest->length)
        return false;
    next->code = REPLACEMENT_CHARACTER;
    size_t length = utf8_decode(*rest, &next->code);
    next->valid = length > 0;
    next->bytes = span_head(*rest, next->valid ? length : 1);
    *rest = span_skip(*rest, next->bytes.length);
    return true;
}

bool utf8_is_valid(struct span text)
{
    struct utf8_character next;
    while (utf8_next(&text, &next))
        if (!next.valid)
            return false;
    return true;
}

size_t utf8_count(struct span text)
{
    size_t count = 0;
    struct utf8_character next;
    while (utf8_next(&text, &next))
        count++;
    return count;
}

static struct error *decode_utf16(struct strbuf *bytes)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return error_hint(error_errno("cannot read UTF-16"), "save the file as UTF-8");
    struct strbuf text = {0};
    char *in = bytes->data;
    size_t in_left = bytes->length;
    size_t out_left = in_left * 2;
    char *out = strbuf_reserve(&text, out_left);
    size_t status = iconv(converter, &in, &in_left, &out, &out_left);
    iconv_close(converter);
    strbuf_resize(&text, (size_t)(out - text.data));
    strbuf_deinit(bytes);
    *bytes = text;
    if (status == (size_t)-1)
        return error_new("broken UTF-16; save the file as UTF-8");
    return NULL;
}

/* Removes the mark from the start of every line, since files that were joined have one each. */
static void remove_byte_order_marks(struct strbuf *text)
{
    struct span rest = strbuf_span(text);
    if (!span_find(rest, BYTE_ORDER_MARK))
        return;
    span_eat(&rest, BYTE_ORDER_MARK);
    struct strbuf kept = {0};
    struct span piece;
    while (span_split(&rest, "\n" BYTE_ORDER_MARK, &piece)) {
        strbuf_add(&kept, piece);
        if (rest.data)
            strbuf_putc(&kept, '\n');
    }
    strbuf_deinit(text);
    *text = kept;
}

struct error *text_decode(struct strbuf *bytes)
{
    struct span start = strbuf_span(bytes);
    if (span_starts(start, "\xff\xfe") || span_starts(start, "\xfe\xff"))
        TRY(decode_utf16(bytes));
    remove_byte_order_marks(bytes);
    return NULL;
}

static bool is_ascii(struct span text)
{
    for (size_t i = 0; i < text.length; i++)
        if (!isascii(text.data[i]))
            return false;
    return true;
}

static utf8proc_int32_t with_plain_space(utf8proc_int32_t character, void *unused)
{
    return utf8proc_category(character) == UTF8PROC_CATEGORY_ZS ? ' ' : character;
}

char *text_normalised(struct span text)
{
    if (is_ascii(text))
        return NULL;
    utf8proc_uint8_t *bytes = NULL;
    utf8proc_map_custom((const utf8proc_uint8_t *)text.data, (ssize_t)text.length, &bytes,
                        UTF8PROC_STABLE | UTF8PROC_COMPOSE, with_plain_space, NULL);
    AUTO_FREE char *normalised = (char *)bytes;
    if (!normalised || span_is(text, normalised))
        return NULL;
    return TAKE(normalised);
}

/* Whether a terminal would obey the character, and not show it. */
static bool is_control(uint32_t character)
{
    /* These embed, override or isolate a direction of writing, and so reorder the line. */
    bool reorders = (character >= 0x202a && character <= 0x202e) ||
                    (character >= 0x2066 && character <= 0x2069);
    return reorders || utf8proc_category((utf8proc_int32_t)character) == UTF8PROC_CATEGORY_CC;
}

void text_printable(struct strbuf *out, struct span text)
{
    struct utf8_character next;
    while (utf8_next(&text, &next)) {
        if (next.valid && !is_control(next.code)) {
            strbuf_add(out, next.bytes);
            continue;
        }
        for (size_t i = 0; i < next.bytes.length; i++)
            strbuf_printf(out, "\\x%02x", (unsigned char)next.bytes.data[i]);
    }
}

size_t text_width(struct span text)
{
    if (is_ascii(text))
        return text.length;
    size_t width = 0;
    struct utf8_character next;
    while (utf8_next(&text, &next))
        width += (size_t)utf8proc_charwidth((utf8proc_int32_t)next.code);
    return width;
}

void text_wrap(struct strbuf *out, const char *text, size_t column, size_t indent)
{
    AUTO_STRBUF(safe);
    text_printable(&safe, span_of(text));
    struct span rest = strbuf_span(&safe);
    struct span word;
    for (bool first = true; span_split(&rest, " ", &word); first = false) {
        size_t width = text_width(word);
        if (!first && column + 1 + width > SCREEN_WIDTH) {
            strbuf_putc(out, '\n');
            strbuf_repeat(out, ' ', indent);
            column = indent;
        } else if (!first) {
            strbuf_putc(out, ' ');
            column++;
        }
        strbuf_add(out, word);
        column += width;
    }
    strbuf_putc(out, '\n');
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Levenshtein's distance between A and B, with letter case ignored. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t length = strlen(b);
    AUTO_FREE size_t *row = xcalloc(length + 1, sizeof *row);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            bool same = tolower((unsigned char)*a) == tolower((unsigned char)b[j - 1]);
            size_t by_substitution = same ? diagonal : diagonal + 1;
            size_t by_insertion_or_deletion = smaller(row[j], row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = smaller(by_substitution, by_insertion_or_deletion);
        }
    }
    return row[length];
}

void suggestion_offer(struct suggestion *suggestion, const char *candidate)
{
    size_t length = strlen(suggestion->word);
    /* A longer word may have more mistakes, and the start of a candidate counts as near to it. */
    size_t allowed = length < 4 ? 1 : 2 + length / 8;
    size_t distance = edit_distance(suggestion->word, candidate);
    if (length >= 3 && starts_with(candidate, suggestion->word))
        distance = smaller(distance, allowed);
    if (distance <= allowed && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}

char *text_shortened(const char *text, size_t most)
{
    if (strlen(text) <= most)
        return xstrdup(text);
    size_t kept = most - smaller(most, strlen("..."));
    /* The cut moves back past continuation bytes, so that it splits no character. */
    while (kept && (text[kept] & 0xc0) == 0x80)
        kept--;
    return xasprintf("%.*s...", (int)kept, text);
}
