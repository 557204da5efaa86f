#include "ghc-perf/results/lookalike.h"

#include "ghc-perf/base/text.h"
#include "ghc-perf/results/label.h"

/* Each is held against all other labels. */
enum { MOST_SUSPECTS = 32 };

static bool is_accent(uint32_t character)
{
    return (character >= 0x300 && character <= 0x36f) || character == 0x3099 || character == 0x309a;
}

static bool is_unusual_space(uint32_t character)
{
    return character == 0xa0 || (character >= 0x2000 && character <= 0x200a) || character == 0x202f;
}

/* A label is valid UTF-8. At its end this gives 0. */
static uint32_t take_character(struct span *text)
{
    uint32_t character = 0;
    if (text->length)
        *text = span_skip(*text, utf8_decode(*text, &character));
    return character;
}

static bool take_accents(struct span *text)
{
    size_t length = text->length;
    for (struct span rest = *text; is_accent(take_character(&rest));)
        *text = rest;
    return text->length < length;
}

static bool is_suspect(struct span text)
{
    for (size_t i = 0; i < text.length; i++) {
        uint32_t character;
        if ((unsigned char)text.data[i] >= 0xc0 && utf8_decode(span_skip(text, i), &character) &&
            (is_accent(character) || is_unusual_space(character)))
            return true;
    }
    return false;
}

/* A letter with detached accents is taken to match any one character outside ASCII. */
static bool looks_like(struct span suspect, struct span plain)
{
    while (suspect.length) {
        uint32_t ours = take_character(&suspect), theirs = take_character(&plain);
        if (take_accents(&suspect) ? theirs < 0x80
                                   : (is_unusual_space(ours) ? ' ' : ours) != theirs)
            return false;
    }
    return !plain.length;
}

const struct label_info *lookalike_find(const struct results *one, const struct results *other)
{
    size_t suspects = 0;
    for (uint32_t i = 0; i < one->labels.count && suspects < MOST_SUSPECTS; i++) {
        struct span text = interner_span(&one->texts, i);
        if (one->labels.items[i].role != ROLE_FIGURE || !is_suspect(text))
            continue;
        suspects++;
        for (uint32_t j = 0; j < other->labels.count; j++)
            if (looks_like(text, interner_span(&other->texts, j)))
                return &one->labels.items[i];
    }
    return NULL;
}

char *lookalike_part(const struct label_info *label)
{
    struct span rest = span_of(label->text), part = rest;
    while (span_split(&rest, LABEL_SEPARATOR, &part) && !is_suspect(part))
        ;
    return span_dup(part);
}

char *lookalike_warning(const struct label_info *label)
{
    AUTO_FREE char *part = lookalike_part(label);
    return xasprintf("'%s' is written with a detached accent or a no-break space here, and without "
                     "elsewhere, which makes two names; if one is meant, retype it",
                     part);
}
