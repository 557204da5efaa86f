/*
 * Errors and warnings.
 *
 * A function that can fail returns NULL on success, or an error that the caller owns. An init that
 * fails leaves its object empty. The object then needs no deinit, and it does no harm if a scope
 * guard calls one.
 *
 * Code that must react to a particular failure looks at the error's kind or errno, and never at its
 * message, which is for people and may be reworded.
 *
 * Only the command layer prints, so warnings go up to it through a callback.
 */
#pragma once

#include <stdbool.h>

#include "ghc-perf/base/compiler.h"

/* A failure gets a kind of its own once some caller has to tell it from the others. */
enum error_kind {
    ERROR_GENERAL,
    ERROR_SYSTEM,            /* A system call failed; see system_code. */
    ERROR_HELPER_FAILED,     /* A program such as git ran, and failed; see exit_status. */
    ERROR_NO_REPOSITORY,     /* The folder is in no git repository. */
    ERROR_MISSPELT_EVENT,    /* No event has the name, but one has a similar name. */
    ERROR_NOTHING_TO_EXPORT, /* The results hold none of the figures that were asked for. */
    ERROR_ALREADY_PUBLISHED, /* The server has the run already. */
};

struct error {
    enum error_kind kind;
    char *message;   /* The place, the cause and the next step, on one line. */
    int system_code; /* The errno of an ERROR_SYSTEM, and otherwise 0. */
    int exit_status; /* That of an ERROR_HELPER_FAILED; 0 if a signal ended the program. */
};

MUST_USE struct error *error_new(const char *format, ...) PRINTF_LIKE(1, 2);
/* Makes an ERROR_SYSTEM. The message is followed by ": " and the text of the current errno. */
MUST_USE struct error *error_errno(const char *format, ...) PRINTF_LIKE(1, 2);
void error_destroy(struct error *error);

/* These three change ERROR and return it. They pass NULL through, so they can wrap any call. */
MUST_USE struct error *error_as(enum error_kind kind, struct error *error);
/* Puts the place and ": " before the message. */
MUST_USE struct error *error_at(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);
/* Puts "; " and a next step after the message. */
MUST_USE struct error *error_hint(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* Returns FIRST, or SECOND if FIRST is NULL. The one that is not returned is destroyed. */
MUST_USE struct error *error_first(struct error *first, struct error *second);

/* These three are false for NULL. */
bool error_is(const struct error *error, enum error_kind kind);
bool error_has_errno(const struct error *error, int system_code);
/* Whether the machine ran out of a resource, such as disk space, so the job is not at fault. */
bool error_is_shortage(const struct error *error);

/* Destroys ERROR, and tells whether there was one. */
bool failed(struct error *error);

/* Returns from the enclosing function if CALL fails. */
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

/* WARNER may be NULL, and then nothing is said. */
void warner_say(const struct warner *warner, const char *format, ...) PRINTF_LIKE(2, 3);
