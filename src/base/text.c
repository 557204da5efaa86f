#include "ghc-perf/base/text.h"

#include <ctype.h>
#include <iconv.h>
#include <locale.h>
#include <wchar.h>

#include "ghc-perf/base/memory.h"

size_t utf8_decode(struct span text, uint32_t *character)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text.data;
    if (bytes[0] < 0x80) {
        *character = bytes[0];
        return 1;
    }
    size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4 || length > text.length)
        return 0;
    uint32_t value = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        value = value << 6 | (bytes[i] & 0x3fU);
    }
    if (value < smallest[length] || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff))
        return 0;
    *character = value;
    return length;
}

void utf8_encode(struct strbuf *out, uint32_t character)
{
    static const unsigned char leads[] = {0, 0xc0, 0xe0, 0xf0};
    int more = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    strbuf_putc(out, (char)(leads[more] | character >> (6 * more)));
    while (more--)
        strbuf_putc(out, (char)(0x80 | ((character >> (6 * more)) & 0x3f)));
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
    return status == (size_t)-1 ? error_new("broken UTF-16; save the file as UTF-8") : NULL;
}

/* Files that were joined have a mark each. */
static void drop_marks(struct strbuf *text)
{
    static const char mark[] = "\xef\xbb\xbf";
    struct span rest = strbuf_span(text);
    char *kept = text->data;
    span_eat(&rest, mark);
    if (!span_find(strbuf_span(text), mark))
        return;
    for (const char *at; (at = span_find(rest, "\n\xef\xbb\xbf"));
         rest = span_between(at + sizeof mark, span_end(rest)))
        kept =
            (char *)memmove(kept, rest.data, (size_t)(at + 1 - rest.data)) + (at + 1 - rest.data);
    memmove(kept, rest.data, rest.length);
    strbuf_resize(text, (size_t)(kept - text->data) + rest.length);
}

struct error *text_decode(struct strbuf *bytes)
{
    struct span start = strbuf_span(bytes);
    if (span_starts(start, "\xff\xfe") || span_starts(start, "\xfe\xff"))
        TRY(decode_utf16(bytes));
    drop_marks(bytes);
    return NULL;
}

static bool is_control(uint32_t character)
{
    bool reorders = (character >= 0x202a && character <= 0x202e) ||
                    (character >= 0x2066 && character <= 0x2069);
    return character < 0x20 || (character >= 0x7f && character <= 0x9f) || reorders;
}

void text_printable(struct strbuf *out, struct span text)
{
    while (text.length) {
        uint32_t character;
        size_t length = utf8_decode(text, &character);
        if (!length || is_control(character)) {
            strbuf_printf(out, "\\x%02x", (unsigned char)text.data[0]);
            length = 1;
        } else {
            strbuf_add(out, span_head(text, length));
        }
        text = span_skip(text, length);
    }
}

static size_t character_width(uint32_t character)
{
    static locale_t unicode;
    if (character < 0x300)
        return 1;
    if (!unicode)
        unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    if (!unicode)
        return 1;
    locale_t previous = uselocale(unicode);
    int width = wcwidth((wchar_t)character);
    uselocale(previous);
    return width < 0 ? 1 : (size_t)width;
}

size_t text_width(struct span text)
{
    size_t width = 0;
    while (text.length) {
        uint32_t character = '?';
        size_t length = utf8_decode(text, &character);
        width += character_width(character);
        text = span_skip(text, length ? length : 1);
    }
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

/* Levenshtein's distance, blind to letter case. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t length = strlen(b);
    AUTO_FREE size_t *row = xcalloc(length + 1, sizeof *row);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t change = tolower((unsigned char)*a) != tolower((unsigned char)b[j - 1]);
            size_t best = smaller(diagonal + change, smaller(row[j], row[j - 1]) + 1);
            diagonal = row[j];
            row[j] = best;
        }
    }
    return row[length];
}

void suggestion_offer(struct suggestion *suggestion, const char *candidate)
{
    size_t length = strlen(suggestion->word);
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
    size_t kept = most > 3 ? most - 3 : 0;
    while (kept && (text[kept] & 0xc0) == 0x80)
        kept--;
    return xasprintf("%.*s...", (int)kept, text);
}
