#include "ghc-perf/ghc/binary/zcode.h"

#include <ctype.h>
#include <stdlib.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/text.h"

enum { LARGEST_TUPLE = 1000, MOST_HEX_DIGITS = 7, LAST_CHARACTER = 0x10ffff };
/* The parts of a symbol before its suffix: a package, a module, a name and a unique. */
enum { MOST_PARTS = 4 };

/*
 * Each decoder below is given REST, the text after a z or Z. It adds the code's meaning to OUT, and
 * returns how many bytes of REST it used. It returns 0 if REST starts with no such code.
 */

/* Decodes one of LETTERS to the character at the same place in MEANINGS. */
static size_t decode_letter(struct strbuf *out, struct span rest, const char *letters,
                            const char *meanings)
{
    if (!rest.length || rest.data[0] == '\0')
        return 0;
    const char *letter = strchr(letters, rest.data[0]);
    if (!letter)
        return 0;
    strbuf_putc(out, meanings[letter - letters]);
    return 1;
}

/* Decodes a character that is given by its number: z3bbU is U+03BB. */
static size_t decode_character(struct strbuf *out, struct span rest)
{
    char digits[MOST_HEX_DIGITS + 1] = {0};
    size_t length = 0;
    while (length < rest.length && length < MOST_HEX_DIGITS &&
           isxdigit((unsigned char)rest.data[length])) {
        digits[length] = rest.data[length];
        length++;
    }
    unsigned long code = strtoul(digits, NULL, 16);
    if (!code || code > LAST_CHARACTER || !span_starts(span_skip(rest, length), "U"))
        return 0;
    utf8_encode(out, (uint32_t)code);
    return length + 1;
}

/* Decodes a tuple's constructor: Z3T is (,,), Z3H is (#,,#), and Z1H is (# #). */
static size_t decode_tuple(struct strbuf *out, struct span rest)
{
    size_t length = 0;
    size_t size = 0;
    while (length < rest.length && isdigit((unsigned char)rest.data[length])) {
        size = size * 10 + (size_t)(rest.data[length] - '0');
        if (size >= LARGEST_TUPLE)
            return 0;
        length++;
    }
    bool boxed = span_starts(span_skip(rest, length), "T");
    bool unboxed = span_starts(span_skip(rest, length), "H");
    if (!boxed && !unboxed)
        return 0;
    strbuf_puts(out, unboxed ? "(#" : "(");
    if (size > 1)
        strbuf_repeat(out, ',', size - 1);
    else if (size == 1 && unboxed)
        strbuf_putc(out, ' ');
    strbuf_puts(out, unboxed ? "#)" : ")");
    return length + 1;
}

/* Chooses the decoder for REST, which follows the character FIRST. */
static size_t decode_code(struct strbuf *out, char first, struct span rest)
{
    bool numbered = rest.length && isdigit((unsigned char)rest.data[0]);
    if (first == 'z' && numbered)
        return decode_character(out, rest);
    if (first == 'z')
        return decode_letter(out, rest, "zabcdeghilmnpqrstuv", "z&|^$=>#.<-!+'\\/*_%");
    if (first == 'Z' && numbered)
        return decode_tuple(out, rest);
    if (first == 'Z')
        return decode_letter(out, rest, "ZLRMNC", "Z()[]:");
    return 0;
}

void zcode_decode(struct strbuf *out, struct span encoded)
{
    while (encoded.length) {
        char first = encoded.data[0];
        encoded = span_skip(encoded, 1);
        size_t used = decode_code(out, first, encoded);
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

/* The parts of a symbol, still encoded. They are all empty if it is no Haskell name. */
struct name_parts {
    struct span package, module, name, unique;
};

static struct name_parts parts_of(const char *symbol)
{
    const struct name_parts none = {0};
    struct span rest = span_of(symbol);
    bool is_internal = span_eat(&rest, "_");
    if (is_stg_symbol(symbol) || !drop_suffix(&rest))
        return none;
    /* An underscore in a name is encoded, so each one here is a separator. */
    struct span parts[MOST_PARTS];
    size_t count = 0;
    while (count < MOST_PARTS && span_split(&rest, "_", &parts[count]))
        count++;
    bool too_many = rest.data != NULL;
    struct span unique = span_of("");
    if (is_internal && count)
        unique = parts[--count];
    if (count < 2 || too_many)
        return none;

    /*
     * Three parts may be a package, a module and a name. They may also be a module, a name and the
     * unique of an internal symbol, as in Main_go_r2Xy_info. A module's name has a capital.
     */
    struct name_parts found = {.package = span_of("main"), .module = parts[0], .name = parts[1]};
    if (count > 2 && is_capitalised(parts[1]))
        found = (struct name_parts){.package = parts[0], .module = parts[1], .name = parts[2]};
    if (!is_capitalised(found.module) || !found.name.length)
        return none;
    found.unique = unique;
    return found;
}

bool haskell_name_init(struct haskell_name *name, const char *symbol)
{
    struct name_parts parts = parts_of(symbol);
    *name = (struct haskell_name){0};
    if (!parts.module.length)
        return false;
    name->package = decoded(parts.package);
    name->module = decoded(parts.module);
    name->name = decoded(parts.name);
    name->unique = parts.unique.length ? span_dup(parts.unique) : NULL;
    return true;
}

struct span haskell_module_of(const char *symbol)
{
    struct span module = parts_of(symbol).module;
    if (!module.length)
        return span_between(symbol, symbol);
    return span_between(symbol + strspn(symbol, "_"), span_end(module));
}

bool is_internal_symbol(const char *symbol)
{
    return symbol[0] == '_' && parts_of(symbol).unique.length;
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
    free(name->unique);
}

bool is_stg_symbol(const char *symbol)
{
    return starts_with(symbol, "stg_") || starts_with(symbol, "__stg_");
}

/* Their names end in #, which is encoded as zh. */
bool is_primitive_operation(const char *symbol)
{
    return span_ends(span_of(symbol), "zh");
}

bool is_ffi_stub(const char *symbol)
{
    return starts_with(symbol, "zd") || starts_with(symbol, "ghczuwrapper");
}
