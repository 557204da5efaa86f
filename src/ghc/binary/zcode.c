#include "ghc-perf/ghc/binary/zcode.h"

#include <ctype.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/text.h"

enum { LARGEST_TUPLE = 1000, MOST_PARTS = 4 };

/* Each of these takes what follows its 'z' or 'Z', and returns how much it used: 0 if it is no
 * code. */
static size_t decode_letter(struct strbuf *out, struct span rest, const char *letters,
                            const char *meanings)
{
    const char *letter = rest.length && rest.data[0] ? strchr(letters, rest.data[0]) : NULL;
    if (letter)
        strbuf_putc(out, meanings[letter - letters]);
    return letter != NULL;
}

/* z3bbU is U+03BB. */
static size_t decode_character(struct strbuf *out, struct span rest)
{
    size_t length = 0;
    uint32_t code = 0;
    for (; length < rest.length && length < 7 && isxdigit((unsigned char)rest.data[length]);
         length++)
        code = code * 16 + (uint32_t)(isdigit((unsigned char)rest.data[length])
                                          ? rest.data[length] - '0'
                                          : tolower(rest.data[length]) - 'a' + 10);
    if (!code || code > 0x10ffff || !span_starts(span_skip(rest, length), "U"))
        return 0;
    utf8_encode(out, code);
    return length + 1;
}

/* Z3T is (,,) and Z3H is (#,,#). */
static size_t decode_tuple(struct strbuf *out, struct span rest)
{
    size_t length = 0;
    size_t size = 0;
    for (;
         length < rest.length && size < LARGEST_TUPLE && isdigit((unsigned char)rest.data[length]);
         length++)
        size = size * 10 + (size_t)(rest.data[length] - '0');
    bool unboxed = span_starts(span_skip(rest, length), "H");
    if (size >= LARGEST_TUPLE || (!unboxed && !span_starts(span_skip(rest, length), "T")))
        return 0;
    strbuf_puts(out, unboxed ? "(#" : "(");
    strbuf_repeat(out, unboxed && size == 1 ? ' ' : ',',
                  size > 1 ? size - 1 : unboxed && size == 1);
    strbuf_puts(out, unboxed ? "#)" : ")");
    return length + 1;
}

void zcode_decode(struct strbuf *out, struct span encoded)
{
    while (encoded.length) {
        char first = encoded.data[0];
        encoded = span_skip(encoded, 1);
        bool number = encoded.length && isdigit((unsigned char)encoded.data[0]);
        size_t used = 0;
        if (first == 'z')
            used = number
                       ? decode_character(out, encoded)
                       : decode_letter(out, encoded, "zabcdeghilmnpqrstuv", "z&|^$=>#.<-!+'\\/*_%");
        else if (first == 'Z')
            used = number ? decode_tuple(out, encoded)
                          : decode_letter(out, encoded, "ZLRMNC", "Z()[]:");
        if (!used)
            strbuf_putc(out, first);
        encoded = span_skip(encoded, used);
    }
}

static char *decoded(struct span encoded)
{
    struct strbuf text = {0};
    zcode_decode(&text, encoded);
    return strbuf_take(&text);
}

static bool drop_suffix(struct span *symbol)
{
    static const char *const suffixes[] = {"_con_info", "_static_info", "_con_entry", "_info",
                                           "_entry",    "_slow",        "_info$def",  "_closure"};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        if (span_ends(*symbol, suffixes[i])) {
            symbol->length -= strlen(suffixes[i]);
            return true;
        }
    }
    return false;
}

static bool is_capitalised(struct span part)
{
    return part.length && isupper((unsigned char)part.data[0]);
}

struct name_parts {
    struct span package, module, name; /* MODULE is empty if it is no Haskell name */
};

static struct name_parts parts_of(const char *symbol)
{
    struct span rest = span_of(symbol);
    struct span parts[MOST_PARTS];
    size_t count = 0;
    if (is_stg_symbol(symbol) || !drop_suffix(&rest))
        return (struct name_parts){0};
    /* An underscore in a name is encoded, so each one here is a separator. */
    while (count < MOST_PARTS && span_split(&rest, "_", &parts[count]))
        count++;
    /* An internal symbol has a unique after its name: Main_go_r2Xy_info. */
    size_t module = count > 2 && is_capitalised(parts[1]);
    if (rest.data || count < module + 2 || !is_capitalised(parts[module]) ||
        !parts[module + 1].length)
        return (struct name_parts){0};
    return (struct name_parts){module ? parts[0] : span_of("main"), parts[module],
                               parts[module + 1]};
}

bool haskell_name_init(struct haskell_name *name, const char *symbol)
{
    struct name_parts parts = parts_of(symbol);
    *name = (struct haskell_name){0};
    if (parts.module.length)
        *name = (struct haskell_name){decoded(parts.package), decoded(parts.module),
                                      decoded(parts.name)};
    return parts.module.length > 0;
}

struct span haskell_module_of(const char *symbol)
{
    struct span module = parts_of(symbol).module;
    return span_between(symbol, module.length ? span_end(module) : symbol);
}

bool is_haskell_closure(const char *symbol)
{
    return span_ends(span_of(symbol), "_closure") && haskell_module_of(symbol).length;
}

void haskell_name_deinit(struct haskell_name *name)
{
    free(name->package);
    free(name->module);
    free(name->name);
}

bool is_stg_symbol(const char *symbol)
{
    return starts_with(symbol, "stg_") || starts_with(symbol, "__stg_");
}
