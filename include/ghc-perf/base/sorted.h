/* Sorts and searches an array of structures by their first field, a uint64_t. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

static inline int compare_first_fields(const void *a, const void *b)
{
    uint64_t left = *(const uint64_t *)a;
    uint64_t right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

static inline void sort_by_first_field(void *items, size_t count, size_t size)
{
    if (count)
        qsort(items, count, size, compare_first_fields);
}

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

/* Returns the item whose first field is KEY, or NULL. */
static inline void *find_by_first_field(const void *items, size_t count, size_t size, uint64_t key)
{
    return count ? bsearch(&key, items, count, size, compare_first_fields) : NULL;
}
