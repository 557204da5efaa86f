#include "ghc-perf/base/span.h"

#include <ctype.h>
#include <strings.h>

#include "ghc-perf/base/memory.h"

bool span_equal(struct span a, struct span b)
{
    return a.length == b.length && (a.length == 0 || memcmp(a.data, b.data, a.length) == 0);
}

bool span_is(struct span span, const char *text)
{
    return span_equal(span, span_of(text));
}

bool span_is_nocase(struct span span, const char *text)
{
    return span.length == strlen(text) && strncasecmp(span.data, text, span.length) == 0;
}

bool span_starts(struct span span, const char *prefix)
{
    return span_is(span_head(span, strlen(prefix)), prefix);
}

bool span_ends(struct span span, const char *suffix)
{
    size_t length = strlen(suffix);
    return span.length >= length && span_is(span_skip(span, span.length - length), suffix);
}

bool span_eat(struct span *span, const char *prefix)
{
    if (!span_starts(*span, prefix))
        return false;
    *span = span_skip(*span, strlen(prefix));
    return true;
}

const char *span_find(struct span span, const char *needle)
{
    return span.length ? memmem(span.data, span.length, needle, strlen(needle)) : NULL;
}

struct span span_trim(struct span span)
{
    while (span.length && isspace((unsigned char)span.data[0]))
        span = span_skip(span, 1);
    while (span.length && isspace((unsigned char)span.data[span.length - 1]))
        span.length--;
    return span;
}

char *span_dup(struct span span)
{
    return span.length ? xstrndup(span.data, span.length) : xstrdup("");
}

bool span_split(struct span *rest, const char *separator, struct span *piece)
{
    if (!rest->data)
        return false;
    const char *found = span_find(*rest, separator);
    *piece = found ? span_between(rest->data, found) : *rest;
    *rest = found ? span_skip(*rest, piece->length + strlen(separator)) : (struct span){0};
    return true;
}

/*
 * The first CR or LF in TEXT, or NULL. The search goes a window at a time, or else a file with CRs
 * alone would be searched to its end for an LF at each line.
 */
static const char *find_line_end(struct span text)
{
    enum { WINDOW_SIZE = 256 };
    while (text.length) {
        struct span window = span_head(text, WINDOW_SIZE);
        const char *lf = memchr(window.data, '\n', window.length);
        size_t before_lf = lf ? (size_t)(lf - window.data) : window.length;
        const char *cr = memchr(window.data, '\r', before_lf);
        if (cr || lf)
            return cr ? cr : lf;
        text = span_skip(text, window.length);
    }
    return NULL;
}

bool span_line(struct span *rest, struct span *line)
{
    if (!rest->length)
        return false;
    const char *end = find_line_end(*rest);
    *line = end ? span_between(rest->data, end) : *rest;
    *rest = span_skip(*rest, line->length);
    if (end && !span_eat(rest, "\r\n"))
        *rest = span_skip(*rest, 1);
    return true;
}

size_t span_line_number(struct span text, const char *position)
{
    size_t number = 1;
    struct span line;
    while (span_line(&text, &line) && span_end(line) < position)
        number++;
    return number;
}

bool one_of(const char *text, const char *const *list)
{
    for (; *list; list++)
        if (equal(text, *list))
            return true;
    return false;
}

uint64_t span_fnv_hash(uint64_t hash, struct span bytes)
{
    static const uint64_t prime = UINT64_C(0x100000001b3);
    for (size_t i = 0; i < bytes.length; i++)
        hash = (hash ^ (unsigned char)bytes.data[i]) * prime;
    return hash;
}

/* It mixes in eight bytes at a time. The multipliers are those of the SplitMix64 generator. */
uint32_t span_hash(struct span key)
{
    uint64_t hash = key.length;
    while (key.length) {
        uint64_t word = 0;
        size_t size = key.length < sizeof word ? key.length : sizeof word;
        /* A copy of constant size compiles to one load. */
        if (size == sizeof word)
            memcpy(&word, key.data, sizeof word);
        else
            memcpy(&word, key.data, size);
        hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
        hash ^= hash >> 29;
        key = span_skip(key, size);
    }
    return (uint32_t)((hash * 0xbf58476d1ce4e5b9U) >> 32);
}

struct span span_string_around(struct span data, const char *at)
{
    const char *nul_before = memrchr(data.data, '\0', (size_t)(at - data.data));
    const char *nul_after = memchr(at, '\0', (size_t)(span_end(data) - at));
    const char *start = nul_before ? nul_before + 1 : data.data;
    const char *end = nul_after ? nul_after : span_end(data);
    return span_between(start, end);
}

struct span span_last_line(struct span text)
{
    struct span rest = span_trim(text);
    struct span line = rest;
    while (span_line(&rest, &line))
        continue;
    return line;
}
