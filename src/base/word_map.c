#include "ghc-perf/base/word_map.h"

#include "ghc-perf/base/memory.h"

enum { LEAST_SLOTS = 256 };

void word_map_deinit(struct word_map *map)
{
    free(map->slots);
    *map = (struct word_map){0};
}

static void grow(struct word_map *map)
{
    AUTO_FREE struct word_map_slot *old = map->slots;
    size_t old_count = map->slot_count;
    map->slot_count = old ? 2 * old_count : LEAST_SLOTS;
    map->slots = xcalloc(map->slot_count, sizeof *map->slots);
    for (size_t i = 0; old && i < old_count; i++)
        if (old[i].value)
            *word_map_slot(map, old[i].key) = old[i];
}

void word_map_add(struct word_map *map, uint64_t key, uint32_t value)
{
    if (2 * map->count >= map->slot_count)
        grow(map);
    *word_map_slot(map, key) = (struct word_map_slot){key, value};
    map->count++;
}
