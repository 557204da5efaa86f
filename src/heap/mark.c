#include "heap/mark.h"

#include "heap/marking.h"

static uint32_t root_named(struct marking *marking, const char *name)
{
    return paths_step(marking->paths, NO_PATH,
                      tables_class(marking->scan->tables, name, HEAP_OTHER));
}

/* Every scanned object is alive, so the CAFs that its code needs can be reached before it is. */
static void reach_static_roots(struct marking *marking)
{
    const struct scan *scan = marking->scan;
    for (size_t i = 0; i < scan->by_entry.count; i++)
        if (scan->by_entry.items[i].count && scan->tables->entries.items[i].table.references)
            statics_reach(&marking->statics, scan->tables->entries.items[i].table.references);
    for (size_t i = 0; i < scan->stacks.count; i++)
        marking_reach_statics_of(marking, scan->stacks.items[i]);
    uint32_t root = root_named(marking, "stable pointer");
    for (size_t i = 0; i < scan->snapshot->stable_pointers.count; i++)
        marking_reach(marking, scan->snapshot->stable_pointers.items[i], root);
}

/* The main thread is the oldest of those that run a call from C. */
static void reach_threads(struct marking *marking)
{
    const struct scan *scan = marking->scan;
    const struct stg_layout *layout = scan->tables->runtime.layout;
    uint64_t main_id = UINT64_MAX;
    for (size_t i = 0; i < scan->threads.count; i++) {
        struct stg_thread_state state =
            stg_thread_state_of(layout, scan->snapshot->words + scan->threads.items[i].place);
        if (state.is_bound && state.id < main_id)
            main_id = state.id;
    }
    for (size_t i = 0; i < scan->threads.count; i++) {
        struct stg_thread_state state =
            stg_thread_state_of(layout, scan->snapshot->words + scan->threads.items[i].place);
        const char *name = state.is_blocked ? "blocked thread" : "running thread";
        if (state.id == main_id)
            name = "main thread";
        if (!state.has_ended)
            marking_add_to_root(marking, scan->threads.items[i], root_named(marking, name));
    }
}

struct marking_result mark_heap(struct scan *scan, struct paths *paths)
{
    AUTO(marking_deinit) struct marking marking;
    marking_init(&marking, scan, paths);
    reach_static_roots(&marking);
    marking_drain(&marking);
    reach_threads(&marking);
    marking_drain(&marking);

    /*
     * What a thread waits for, or has in its STM log, is better explained by a frame that has it.
     */
    for (size_t i = 0; i < scan->threads.count; i++)
        marking_reach_rest_of_thread(&marking, scan->threads.items[i]);
    statics_reach_kept_cafs(&marking.statics);
    marking_drain(&marking);

    uint32_t root = root_named(&marking, "runtime's list of weak pointers");
    for (size_t i = 0; i < scan->weak_pointers.count; i++) {
        marking_add_to_root(&marking, scan->weak_pointers.items[i], root);
        marking_reach_rest_of_weak(&marking, scan->weak_pointers.items[i], root);
    }
    marking_drain(&marking);

    marking_find_shared(&marking);
    return marking.result;
}
