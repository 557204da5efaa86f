/* Allocation that cannot fail: running out of memory ends the process with status 2. */
#pragma once

#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include "ghc-perf/base/compiler.h"

NORETURN void out_of_memory(void);
void *xcalloc(size_t count, size_t size);
char *xstrdup(const char *text);
char *xstrdup_or_null(const char *text);
char *xstrndup(const char *text, size_t length);
char *xasprintf(const char *format, ...) PRINTF_LIKE(1, 2);
char *xvasprintf(const char *format, va_list args) PRINTF_LIKE(1, 0);

/* Returns ITEMS, moved if need be, with room for NEEDED elements of SIZE bytes. */
void *array_reserve(void *items, size_t *capacity, size_t needed, size_t size);

/* A growable array. All zeroes is the empty array; free(items) releases it. */
#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

#define ARRAY_PUSH(array, ...)                                                                     \
    do {                                                                                           \
        if ((array).count == (array).capacity)                                                     \
            (array).items = array_reserve((array).items, &(array).capacity, (array).count + 1,     \
                                          sizeof(__typeof__(*(array).items)));                     \
        (array).items[(array).count] = (__VA_ARGS__);                                              \
        (array).count++;                                                                           \
    } while (0)

static inline void free_pointer(void *address)
{
    free(*(void **)address);
}

/* Marks a pointer variable whose memory is freed when it leaves scope. */
#define AUTO_FREE AUTO(free_pointer)

/* Yields the value of a pointer variable and sets it to NULL, so that its guard frees nothing. */
#define TAKE(pointer)                                                                              \
    ({                                                                                             \
        __typeof__(pointer) taken = (pointer);                                                     \
        (pointer) = NULL;                                                                          \
        taken;                                                                                     \
    })
