/* Libraries that are loaded only when they are needed, as each adds to every command's start-up. */
#pragma once

#include "ghc-perf/base/error.h"

struct lazy_library {
    const char *package;  /* Debian's */
    const char *names[2]; /* the second may be NULL */
    void *handle;
    bool tried;
};

/* Must succeed before any of the library's functions is called. */
MUST_USE struct error *lazy_load(struct lazy_library *library);
void *lazy_find(struct lazy_library *library, const char *name);

#define LAZY_NAME(function) #function
/* The library's FUNCTION, which its header declares. */
#define LAZY(library, function)                                                                    \
    ({                                                                                             \
        static void *lazy_found;                                                                   \
        (__typeof__(&(function)))(lazy_found ? lazy_found                                          \
                                             : (lazy_found =                                       \
                                                    lazy_find(&(library), LAZY_NAME(function))));  \
    })
