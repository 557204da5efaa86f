#include "heap/statics.h"

#include "ghc-perf/ghc/stg/closure.h"

/* The words of an evaluated CAF, from GHC's StgIndStatic. */
enum { CAF_VALUE = 1, CAF_LINK = 2, CAF_CODE = 3, CAF_WORDS = 4 };
/* The low bits of the link are both set in a CAF that is on one of the runtime's own lists. */
enum { LINK_IS_KEPT = 3 };

void statics_init(struct statics *statics, const struct heap_snapshot *snapshot,
                  const struct stg_memory *code)
{
    *statics = (struct statics){
        .snapshot = snapshot,
        .code = code,
        .seen = xcalloc(snapshot->static_words.count / 64 + 1, sizeof *statics->seen),
    };
}

void statics_deinit(struct statics *statics)
{
    free(statics->seen);
    free(statics->waiting.items);
}

void statics_reach(struct statics *statics, uint64_t address)
{
    uint64_t *recent = &statics->recent[address / STG_WORD % RECENT_STATICS];
    if (*recent == address)
        return;
    *recent = address;
    uint64_t room;
    const uint64_t *closure = heap_snapshot_static(statics->snapshot, address, &room);
    if (!closure)
        return;
    size_t index = (size_t)(closure - statics->snapshot->static_words.items);
    uint64_t bit = UINT64_C(1) << (index % 64);
    if (!(statics->seen[index / 64] & bit))
        ARRAY_PUSH(statics->waiting, address);
    statics->seen[index / 64] |= bit;
}

void statics_reach_kept_cafs(struct statics *statics)
{
    const struct heap_snapshot *snapshot = statics->snapshot;
    for (size_t i = 0; statics->caf_header && i < snapshot->static_ranges.count; i++) {
        const struct static_range *range = &snapshot->static_ranges.items[i];
        const uint64_t *words = snapshot->static_words.items + range->index;
        for (size_t at = 0; at + CAF_WORDS <= range->words; at++)
            if (words[at] == statics->caf_header &&
                (words[at + CAF_LINK] & LINK_IS_KEPT) == LINK_IS_KEPT)
                statics_reach(statics, range->address + at * STG_WORD);
    }
}

/* Reaches what a static constructor, function or unevaluated CAF refers to. */
static void follow(struct statics *statics, const struct stg_table *table, const uint64_t *closure,
                   uint64_t room)
{
    if (table->references)
        statics_reach(statics, table->references);
    if (table->type->kind != HEAP_CONSTRUCTOR &&
        table->type_number != statics->code->layout.types.static_function)
        return;
    struct stg_runtime runtime = {.layout = &statics->code->layout};
    struct stg_range pointers = stg_parts_of(runtime, table, closure, room, 0).pointers;
    for (uint64_t i = pointers.first; i < pointers.end; i++)
        statics_reach(statics, closure[i]);
}

bool statics_next_caf(struct statics *statics, struct live_caf *caf)
{
    while (statics->waiting.count) {
        uint64_t room = 0;
        uint64_t address = statics->waiting.items[--statics->waiting.count];
        const uint64_t *closure = heap_snapshot_static(statics->snapshot, address, &room);
        struct stg_table table = stg_table_at(statics->code, *closure);
        if (table.type->shape == SHAPE_EVALUATED_CAF && room >= CAF_WORDS) {
            statics->caf_header = *closure;
            *caf = (struct live_caf){.value = closure[CAF_VALUE], .code = closure[CAF_CODE]};
            return true;
        }
        follow(statics, &table, closure, room);
    }
    return false;
}
