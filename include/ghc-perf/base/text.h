/*
 * Text in UTF-8: stepping through it, measuring and wrapping it, and making other people's text
 * safe to show on a terminal. utf8proc supplies all knowledge of Unicode.
 */
#pragma once

#include <stdint.h>

#include "ghc-perf/base/error.h"
#include "ghc-perf/base/strbuf.h"

struct utf8_character {
    struct span bytes;
    uint32_t code; /* U+FFFD, the replacement character, if the bytes are not valid. */
    bool valid;
};

/*
 * Reads the character that starts TEXT, and returns its length in bytes. If TEXT does not start
 * with valid UTF-8, this returns 0 and leaves *CHARACTER alone.
 */
size_t utf8_decode(struct span text, uint32_t *character);
/* Adds the UTF-8 bytes of CHARACTER to OUT. */
void utf8_encode(struct strbuf *out, uint32_t character);
bool utf8_is_valid(struct span text);
/* The number of characters in TEXT. A byte that is not valid UTF-8 counts as one. */
size_t utf8_count(struct span text);
/*
 * Takes the next character off *REST, and returns false at the end. A byte that is not valid UTF-8
 * is taken alone.
 */
bool utf8_next(struct span *rest, struct utf8_character *next);

/* Converts a file's bytes to UTF-8 as their byte order mark says, and removes the mark. */
MUST_USE struct error *text_decode(struct strbuf *bytes);

/*
 * Returns TEXT in Unicode's composed form (NFC), with every kind of space made a plain one, for the
 * caller to free. Returns NULL if that is what TEXT is already, or if it is not valid UTF-8.
 */
char *text_normalised(struct span text);

/* Adds TEXT with control characters and invalid UTF-8 written as \xNN, so terminals show them. */
void text_printable(struct strbuf *out, struct span text);
/* The number of terminal columns that printable TEXT takes. */
size_t text_width(struct span text);
/* Copies TEXT, cut to MOST bytes with "..." at its end if it is longer. The caller frees it. */
char *text_shortened(const char *text, size_t most);

enum { SCREEN_WIDTH = 80 };

/*
 * Adds TEXT in printable form, broken at spaces to fit the screen, and a final newline. The first
 * line goes on from COLUMN, and later lines are indented by INDENT.
 */
void text_wrap(struct strbuf *out, const char *text, size_t column, size_t indent);

/* The ending of an English plural: "s", unless COUNT is 1. */
static inline const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

/* Finds the candidate nearest to a misspelt word. Set WORD, and then offer each candidate. */
struct suggestion {
    const char *word;
    const char *best; /* NULL while no candidate is near enough. */
    size_t distance;  /* The number of edits between WORD and BEST. */
};

void suggestion_offer(struct suggestion *suggestion, const char *candidate);
