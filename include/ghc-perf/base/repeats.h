/* Collapses recursion in a list of frames as it is built: a b a b a b c becomes a b c. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { LONGEST_REPEAT = 12 }; /* A longer cycle of frames is left as it is. */

/* Adds ITEM after the COUNT items, which must leave room for it, and returns their new number. */
static inline size_t push_collapsing(uint64_t *items, size_t count, uint64_t item)
{
    items[count++] = item;
    for (size_t period = 1; period <= LONGEST_REPEAT && 2 * period <= count; period++) {
        /* Most periods fail this quick test, which is all that a period of 1 needs. */
        if (items[count - 1 - period] != item)
            continue;
        const uint64_t *last = items + count - period;
        if (period == 1 || memcmp(last, last - period, period * sizeof *items) == 0)
            return count - period;
    }
    return count;
}
