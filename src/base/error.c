#include "ghc-perf/base/error.h"

#include <errno.h>
#include <string.h>

#include "ghc-perf/base/memory.h"

/* Expands a function's own variable arguments into a new string. */
#define FORMATTED(format)                                                                          \
    ({                                                                                             \
        va_list args;                                                                              \
        va_start(args, format);                                                                    \
        char *formatted = xvasprintf(format, args);                                                \
        va_end(args);                                                                              \
        formatted;                                                                                 \
    })

static struct error *create(char *message, enum error_kind kind)
{
    struct error *error = xcalloc(1, sizeof *error);
    error->message = message;
    error->kind = kind;
    return error;
}

static struct error *reword(struct error *error, char *message)
{
    free(error->message);
    error->message = message;
    return error;
}

struct error *error_new(const char *format, ...)
{
    return create(FORMATTED(format), ERROR_GENERAL);
}

struct error *error_errno(const char *format, ...)
{
    int code = errno;
    AUTO_FREE char *what = FORMATTED(format);
    struct error *error = create(xasprintf("%s: %s", what, strerror(code)), ERROR_SYSTEM);
    error->system_code = code;
    return error;
}

struct error *error_as(enum error_kind kind, struct error *error)
{
    if (error)
        error->kind = kind;
    return error;
}

struct error *error_at(struct error *error, const char *format, ...)
{
    if (!error)
        return NULL;
    AUTO_FREE char *place = FORMATTED(format);
    return reword(error, xasprintf("%s: %s", place, error->message));
}

struct error *error_hint(struct error *error, const char *format, ...)
{
    if (!error)
        return NULL;
    AUTO_FREE char *hint = FORMATTED(format);
    return reword(error, xasprintf("%s; %s", error->message, hint));
}

struct error *error_first(struct error *first, struct error *second)
{
    if (!first)
        return second;
    error_destroy(second);
    return first;
}

void error_destroy(struct error *error)
{
    if (error)
        free(error->message);
    free(error);
}

bool failed(struct error *error)
{
    bool any = error != NULL;
    error_destroy(error);
    return any;
}

void warner_say(const struct warner *warner, const char *format, ...)
{
    if (!warner)
        return;
    AUTO_FREE char *message = FORMATTED(format);
    warner->warn(warner->data, message);
}

bool error_is(const struct error *error, enum error_kind kind)
{
    return error && error->kind == kind;
}

bool error_has_errno(const struct error *error, int system_code)
{
    return error_is(error, ERROR_SYSTEM) && error->system_code == system_code;
}

bool error_is_shortage(const struct error *error)
{
    int code = error ? error->system_code : 0;
    return code == EMFILE || code == ENFILE || code == ENOSPC || code == EDQUOT || code == ENOMEM ||
           code == EAGAIN;
}
