/* A hash table from words to numbers, for keys that are looked up millions of times. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct word_map_slot {
    uint64_t key;
    uint32_t value; /* It is 0 in an empty slot. */
};

/* All zeroes is the empty map. */
struct word_map {
    struct word_map_slot *slots;
    size_t count, slot_count;
};

void word_map_deinit(struct word_map *map);
/* KEY must be new, and VALUE must not be 0. */
void word_map_add(struct word_map *map, uint64_t key, uint32_t value);

/* Returns the slot that holds KEY, or else the empty one that would. The map must have slots. */
static inline struct word_map_slot *word_map_slot(const struct word_map *map, uint64_t key)
{
    static const uint64_t odd_multiplier = UINT64_C(0x9e3779b97f4a7c15);
    size_t mask = map->slot_count - 1;
    size_t index = (size_t)((key ^ (key >> 29)) * odd_multiplier >> 32) & mask;
    while (map->slots[index].value && map->slots[index].key != key)
        index = (index + 1) & mask;
    return &map->slots[index];
}

/* Returns 0 if KEY is not there. */
static inline uint32_t word_map_get(const struct word_map *map, uint64_t key)
{
    return map->slots ? word_map_slot(map, key)->value : 0;
}
