/*
 * A span is a borrowed run of bytes, which need not end in NUL and may hold one. Parsers take a
 * file apart into spans without copying it. A few helpers for C strings follow at the end.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct span {
    const char *data;
    size_t length;
};

/* For printf's "%.*s". */
#define SPAN_ARG(span) (int)(span).length, (span).data

static inline struct span span_of(const char *text)
{
    return (struct span){text, strlen(text)};
}

static inline struct span span_between(const char *start, const char *end)
{
    return (struct span){start, (size_t)(end - start)};
}

static inline const char *span_end(struct span span)
{
    return span.data + span.length;
}

/* SPAN without its first COUNT bytes, which it must have. */
static inline struct span span_skip(struct span span, size_t count)
{
    return (struct span){span.data + count, span.length - count};
}

/* The first MOST bytes of SPAN, or all of it if it is shorter. */
static inline struct span span_head(struct span span, size_t most)
{
    return (struct span){span.data, span.length < most ? span.length : most};
}

bool span_equal(struct span a, struct span b);
bool span_is(struct span span, const char *text);
bool span_is_nocase(struct span span, const char *text);
bool span_starts(struct span span, const char *prefix);
bool span_ends(struct span span, const char *suffix);
/* Removes PREFIX from *SPAN if it is there. */
bool span_eat(struct span *span, const char *prefix);
/* The first place where NEEDLE occurs, or NULL. */
const char *span_find(struct span span, const char *needle);
/* The NUL-terminated string in DATA that holds the byte AT. */
struct span span_string_around(struct span data, const char *at);
/* SPAN without the white space at either end. */
struct span span_trim(struct span span);
/* Copies SPAN into a string, for the caller to free. */
char *span_dup(struct span span);
/* Some of these hashes are stored in results and on servers, so the function must not change. */
uint32_t span_hash(struct span key);
/* Continues HASH, a 64-bit FNV-1a hash, over BYTES. That of no bytes is EMPTY_FNV_HASH. */
uint64_t span_fnv_hash(uint64_t hash, struct span bytes);
#define EMPTY_FNV_HASH UINT64_C(0xcbf29ce484222325)

/*
 * Takes the next PIECE, and the SEPARATOR after it, off *REST. After the last piece, which has no
 * separator, REST->data is NULL, and a further call returns false.
 */
bool span_split(struct span *rest, const char *separator, struct span *piece);
/* Takes the next LINE, and its LF, CRLF or CR, off *REST. Returns false if *REST is empty. */
bool span_line(struct span *rest, struct span *line);
/* The last line of TEXT that is not blank. It is empty if there is none. */
struct span span_last_line(struct span text);
/* The line, from 1, on which POSITION lies. */
size_t span_line_number(struct span text, const char *position);

static inline bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline bool equal(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

static inline const char *or_empty(const char *text)
{
    return text ? text : "";
}

/* Compares two strings of which either may be NULL. NULL equals only NULL. */
static inline bool equal_or_null(const char *a, const char *b)
{
    return a && b ? equal(a, b) : a == b;
}

/* Whether TEXT is in the NULL-terminated LIST. */
bool one_of(const char *text, const char *const *list);
