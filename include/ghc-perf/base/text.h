/* UTF-8, and making other people's text safe to show. */
#pragma once

#include <stdint.h>

#include "ghc-perf/base/error.h"
#include "ghc-perf/base/strbuf.h"

/* The length of the character that starts TEXT, or 0 if it is not valid UTF-8. */
size_t utf8_decode(struct span text, uint32_t *character);
void utf8_encode(struct strbuf *out, uint32_t character);

/* Turns a file's bytes into UTF-8 by its byte order mark, and drops the mark. */
MUST_USE struct error *text_decode(struct strbuf *bytes);

/* Adds TEXT with control characters and invalid UTF-8 written as \xNN, so terminals show them. */
void text_printable(struct strbuf *out, struct span text);
/* The terminal columns that printable TEXT takes. */
size_t text_width(struct span text);
/* TEXT, or its start and "..." in MOST bytes; for the caller to free. */
char *text_shortened(const char *text, size_t most);
/* Adds printable TEXT broken at spaces to fit 80 columns, from COLUMN; later lines are indented. */
void text_wrap(struct strbuf *out, const char *text, size_t column, size_t indent);

enum { SCREEN_WIDTH = 80 };

/* "s", unless COUNT is 1. */
static inline const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

/* Finds the candidate nearest to a misspelt word. Set WORD, and offer each candidate. */
struct suggestion {
    const char *word;
    const char *best; /* NULL while nothing is near */
    size_t distance;
};

void suggestion_offer(struct suggestion *suggestion, const char *candidate);
