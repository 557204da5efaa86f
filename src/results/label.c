#include "ghc-perf/results/label.h"

#include <ctype.h>

#include "ghc-perf/base/tally.h"
#include "ghc-perf/base/text.h"
#include "ghc-perf/results/results.h"

enum {
    ESCAPE_LENGTH = 3, /* That of %XX. */
    BYTE_ORDER_MARK = 0xfeff,
    /* Nobody types a longer label, and normalising a long run of accents takes quadratic time. */
    LONGEST_TYPED_LABEL = 4096,
};

static bool is_always_escaped(unsigned byte)
{
    return byte < ' ' || byte == 0x7f || byte == '%' || byte == '"';
}

/* Whether the slash AT could be taken for half of a separator. */
static bool slash_is_ambiguous(struct span part, size_t at)
{
    return at == 0 || at + 1 == part.length || part.data[at - 1] == '/' || part.data[at + 1] == '/';
}

/* The length of the character AT if it is written as it is, or 0 if its first byte is escaped. */
static size_t unescaped_length(struct span part, size_t at)
{
    unsigned char byte = (unsigned char)part.data[at];
    if (is_always_escaped(byte) || (byte == '/' && slash_is_ambiguous(part, at)))
        return 0;
    if (isascii(byte))
        return 1;
    uint32_t character = 0;
    size_t length = utf8_decode(span_skip(part, at), &character);
    /* A label may start a file, where this character would be removed. */
    return at == 0 && character == BYTE_ORDER_MARK ? 0 : length;
}

void label_encode_part(struct strbuf *label, struct span part)
{
    size_t copied = 0;
    for (size_t at = 0; at < part.length;) {
        size_t length = unescaped_length(part, at);
        if (length) {
            at += length;
            continue;
        }
        strbuf_add(label, span_between(part.data + copied, part.data + at));
        strbuf_printf(label, "%%%02X", (unsigned char)part.data[at]);
        at++;
        copied = at;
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

/* The byte of the escape that starts TEXT, or -1 if TEXT starts with no escape that we write. */
static int escaped_byte(struct span text)
{
    if (text.length < ESCAPE_LENGTH || text.data[0] != '%')
        return -1;
    int high = hex_digit(text.data[1]);
    int low = hex_digit(text.data[2]);
    if (high < 0 || low < 0)
        return -1;
    int byte = high * 16 + low;
    bool is_ours = is_always_escaped((unsigned)byte) || byte == '/' || !isascii(byte);
    return is_ours ? byte : -1;
}

void label_decode_part(struct strbuf *out, struct span part)
{
    while (part.length) {
        int byte = escaped_byte(part);
        if (byte >= 0) {
            strbuf_putc(out, (char)byte);
            part = span_skip(part, ESCAPE_LENGTH);
            continue;
        }
        const char *next_escape = memchr(part.data + 1, '%', part.length - 1);
        struct span plain = next_escape ? span_between(part.data, next_escape) : part;
        strbuf_add(out, plain);
        part = span_skip(part, plain.length);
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
    for (;;) {
        const char *separator = strstr(label, LABEL_SEPARATOR);
        if (!separator)
            return label;
        label = separator + strlen(LABEL_SEPARATOR);
    }
}

/* The first part of LABEL that normalising would change. */
static struct span unnormalised_part(struct span label)
{
    struct span part = label;
    while (span_split(&label, LABEL_SEPARATOR, &part)) {
        AUTO_FREE char *normalised = text_normalised(part);
        if (normalised)
            break;
    }
    return part;
}

/* Returns the normal form of a figure's label, if it differs from the label. The caller frees it.
 */
static char *normalised_figure(const struct results *results, uint32_t id)
{
    struct span label = interner_span(&results->texts, id);
    if (results->labels.items[id].role != ROLE_FIGURE || label.length > LONGEST_TYPED_LABEL)
        return NULL;
    return text_normalised(label);
}

/* Counts, for each normal form, the labels of RESULTS that are other spellings of it. */
static void count_spellings(struct tally *spellings, const struct results *results)
{
    for (uint32_t id = 0; id < results->labels.count; id++) {
        AUTO_FREE char *normalised = normalised_figure(results, id);
        if (normalised)
            tally_add(spellings, span_of(normalised), 1);
    }
}

char *label_spelling_warning(const struct results *one, const struct results *other, char **name)
{
    AUTO(tally_deinit) struct tally spellings = {0};
    bool are_counted = false;
    for (uint32_t id = 0; id < one->labels.count; id++) {
        AUTO_FREE char *normalised = normalised_figure(one, id);
        if (!normalised)
            continue;
        if (!are_counted)
            count_spellings(&spellings, other);
        are_counted = true;

        const char *label = one->labels.items[id].text;
        double same_spelling = interner_has(&other->texts, label) ? 1 : 0;
        bool has_other_spelling = interner_has(&other->texts, normalised) ||
                                  tally_get(&spellings, normalised) > same_spelling;
        if (!has_other_spelling)
            continue;
        struct span part = unnormalised_part(span_of(label));
        if (name)
            *name = span_dup(part);
        return xasprintf("'%.*s' is written with a detached accent or a no-break space here, and "
                         "otherwise elsewhere, which makes two names; if one is meant, retype it",
                         SPAN_ARG(part));
    }
    return NULL;
}
