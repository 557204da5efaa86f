/*
 * Errors and warnings. A function that can fail returns NULL or an error that the caller owns,
 * and writes its results only on success. Warnings go up through a callback.
 */
#pragma once

#include <stdbool.h>

#include "ghc-perf/base/compiler.h"

struct error {
    char *message;   /* cause, place and next step, on one line */
    int code;        /* errno, or 0 */
    int exit_status; /* of a helper program that failed, or 0 */
};

MUST_USE struct error *error_new(const char *format, ...) PRINTF_LIKE(1, 2);
/* The message, then ": " and the text of the current errno. */
MUST_USE struct error *error_errno(const char *format, ...) PRINTF_LIKE(1, 2);
/* Puts the place and ": " before the message. NULL stays NULL. */
MUST_USE struct error *error_at(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);
/* Puts "; " and a next step after the message. NULL stays NULL. */
MUST_USE struct error *error_hint(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);
/* FIRST unless it is NULL, else SECOND. The other is destroyed. */
MUST_USE struct error *error_first(struct error *first, struct error *second);
void error_destroy(struct error *error);

/* Whether the machine ran out of something, which says nothing of what was being tried. */
bool error_is_shortage(const struct error *error);
/* Destroys ERROR, and tells whether there was one. */
bool failed(struct error *error);

#define TRY(call)                                                                                  \
    do {                                                                                           \
        struct error *tried = (call);                                                              \
        if (tried)                                                                                 \
            return tried;                                                                          \
    } while (0)

struct warner {
    void (*warn)(void *data, const char *message);
    void *data;
};

/* WARNER may be NULL, to say nothing. */
void warner_say(const struct warner *warner, const char *format, ...) PRINTF_LIKE(2, 3);
