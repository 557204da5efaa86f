/* Searches an array of structures that are sorted by their first field, a uint64_t. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Returns how many of the COUNT ITEMS, of SIZE bytes each, have a first field of at most KEY. */
static inline size_t count_up_to(const void *items, size_t count, size_t size, uint64_t key)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (*(const uint64_t *)((const char *)items + middle * size) <= key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
