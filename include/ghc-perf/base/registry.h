/*
 * Tables whose entries are each defined in a file of their own, such as the collectors. One row
 * both declares an entry and lists it, so adding one takes a new file and that row:
 *
 *     #define FRUITS(ROW) \
 *         ROW(apple)      \
 *         ROW(pear)
 *     REGISTRY(struct fruit, fruits, FRUITS);
 *
 * Here apple.c defines `const struct fruit apple`, and `fruits` becomes a static array of pointers
 * to the entries, in the order of the rows, with NULL at its end.
 */
#pragma once

#include <stddef.h>

#define REGISTRY_NAME(entry) entry,
#define REGISTRY_ADDRESS(entry) &entry,

/* The declaration ends in a name that is never defined, to absorb the last row's comma. */
#define REGISTRY(type, table, ROWS)                                                                \
    extern const type ROWS(REGISTRY_NAME) table##_end;                                             \
    static const type *const table[] = {ROWS(REGISTRY_ADDRESS) NULL}
