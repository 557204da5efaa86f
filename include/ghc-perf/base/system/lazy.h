/*
 * Shared libraries that are loaded on demand. This is for the few that most commands never use and
 * that are slow to load, such as libcurl. All other libraries are linked.
 */
#pragma once

#include "ghc-perf/base/error.h"

struct lazy_library {
    const char *package;  /* The Debian package that holds it. */
    const char *names[2]; /* The file names to try. The second may be NULL. */
    void *handle;
    bool tried;
};

/* This must succeed before any of the library's functions is called. */
MUST_USE struct error *lazy_load(struct lazy_library *library);
/* Returns the address of a symbol, or NULL if the library or the symbol is missing. */
void *lazy_find(struct lazy_library *library, const char *name);

#define LAZY_NAME(function) #function
/* Yields a pointer to the library's FUNCTION, with the type that the library's header gives it. */
#define LAZY(library, function)                                                                    \
    ({                                                                                             \
        static void *lazy_found;                                                                   \
        if (!lazy_found)                                                                           \
            lazy_found = lazy_find(&(library), LAZY_NAME(function));                               \
        (__typeof__(&(function)))lazy_found;                                                       \
    })
