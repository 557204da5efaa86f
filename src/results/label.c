#include "ghc-perf/results/label.h"

#include "ghc-perf/base/text.h"

static bool always_escaped(unsigned byte)
{
    return byte < 0x20 || byte == 0x7f || byte == '%' || byte == '"';
}

/* A slash that could be taken for half of a separator. */
static bool slash_is_ambiguous(struct span part, size_t at)
{
    return at == 0 || at + 1 == part.length || part.data[at - 1] == '/' || part.data[at + 1] == '/';
}

void label_encode_part(struct strbuf *label, struct span part)
{
    size_t copied = 0;
    for (size_t at = 0; at < part.length;) {
        unsigned char byte = (unsigned char)part.data[at];
        uint32_t character = byte;
        size_t length = byte < 0x80 ? 1 : utf8_decode(span_skip(part, at), &character);
        /* At the start of a file, U+FEFF would be dropped as a byte order mark. */
        if (!length || always_escaped(byte) || (character == 0xfeff && at == 0) ||
            (byte == '/' && slash_is_ambiguous(part, at))) {
            strbuf_add(label, (struct span){part.data + copied, at - copied});
            strbuf_printf(label, "%%%02X", byte);
            copied = ++at;
        } else {
            at += length;
        }
    }
    if (part.length)
        strbuf_add(label, span_skip(part, copied));
}

void label_add_part(struct strbuf *label, const char *part)
{
    strbuf_puts(label, LABEL_SEPARATOR);
    label_encode_part(label, span_of(part));
}

static int hex_digit(char digit)
{
    if (digit >= '0' && digit <= '9')
        return digit - '0';
    return digit >= 'A' && digit <= 'F' ? digit - 'A' + 10 : -1;
}

/* The byte of the escape that starts TEXT, or -1 if it is none that we would write. */
static int escaped_byte(struct span text)
{
    if (text.length < 3 || text.data[0] != '%')
        return -1;
    int high = hex_digit(text.data[1]);
    int low = hex_digit(text.data[2]);
    if (high < 0 || low < 0)
        return -1;
    int byte = high * 16 + low;
    return always_escaped((unsigned)byte) || byte == '/' || byte >= 0x80 ? byte : -1;
}

void label_decode_part(struct strbuf *out, struct span part)
{
    while (part.length) {
        int byte = escaped_byte(part);
        const char *next = memchr(part.data + 1, '%', part.length - 1);
        size_t length = byte >= 0 ? 3 : next ? (size_t)(next - part.data) : part.length;
        if (byte >= 0)
            strbuf_putc(out, (char)byte);
        else
            strbuf_add(out, span_head(part, length));
        part = span_skip(part, length);
    }
}

char *label_decoded(struct span part)
{
    struct strbuf text = {0};
    label_decode_part(&text, part);
    return strbuf_take(&text);
}

void label_canonical(struct strbuf *out, struct span text)
{
    AUTO_STRBUF(bytes);
    struct span part;
    while (span_split(&text, LABEL_SEPARATOR, &part)) {
        strbuf_resize(&bytes, 0);
        label_decode_part(&bytes, part);
        label_encode_part(out, strbuf_span(&bytes));
        if (text.data)
            strbuf_puts(out, LABEL_SEPARATOR);
    }
}

const char *label_last_part(const char *label)
{
    for (const char *next; (next = strstr(label, LABEL_SEPARATOR));)
        label = next + strlen(LABEL_SEPARATOR);
    return label;
}
