#include "heap/marking.h"

static struct path_node *node_of(const struct marking *marking, uint32_t path)
{
    return &marking->paths->nodes.items[path];
}

static uint32_t path_in(uint64_t header)
{
    return (uint32_t)(header >> HEADER_PATH_SHIFT);
}

static void add_words(struct marking *marking, uint32_t path, uint64_t words)
{
    struct path_node *node = node_of(marking, path);
    node->words += words;
    node_of(marking, node->holder)->words_held_alone += words;
    marking->result.traced_words += words;
}

/* The holder of PATH is not alone in keeping these words alive. */
static void share_words(struct marking *marking, uint32_t path, uint64_t words)
{
    uint64_t *held = &node_of(marking, node_of(marking, path)->holder)->words_held_alone;
    *held -= words < *held ? words : *held;
}

static bool have_one_holder(const struct marking *marking, uint32_t one, uint32_t other)
{
    return node_of(marking, one)->holder == node_of(marking, other)->holder;
}

/* Counts the byte array at WITHIN words into a pinned group. Returns false if there is none. */
static bool count_pinned(struct marking *marking, const struct group *group, uint64_t within)
{
    struct scan *scan = marking->scan;
    uint64_t place = group->place + within;
    if (within + 1 >= group->copied_words || within >= group->words)
        return false;
    if (scan_starts_object(scan, place))
        return true;
    uint32_t index = tables_find(scan->tables, scan->snapshot->words[place]);
    const struct table_entry *entry = &scan->tables->entries.items[index];
    if (entry->table.type->shape != SHAPE_BYTES)
        return false;
    uint64_t words = scan_parts(scan, entry, group, within).words;
    if (!words)
        return false;
    scan_add_object(scan, place, index);
    if (group->kind == GROUP_PINNED) {
        marking->result.pinned_words_in_use += words;
        scan_count(scan, marking->pinned_class, 0, 1);
    }
    return true;
}

static void reach_whole_group(struct marking *marking, const struct group *group, uint32_t from)
{
    struct whole_group *whole = &marking->wholes[group - marking->scan->snapshot->groups.items];
    if (!whole->path) {
        uint32_t class = group->kind == GROUP_PINNED ? marking->pinned_class
                                                     : scan_class_of_group(marking->scan, group);
        whole->path = paths_step(marking->paths, from, class);
        add_words(marking, whole->path, group->words);
    } else if (!whole->is_shared &&
               (marking->is_sharing || !have_one_holder(marking, whole->path, from))) {
        whole->is_shared = true;
        share_words(marking, whole->path, group->words);
    }
}

/* A thread is a root until it ends, whoever knows its ThreadId. After that it is just an object. */
static bool is_live_thread(const struct marking *marking, const uint64_t *object)
{
    const struct tables *tables = marking->scan->tables;
    return tables->entries.items[header_entry(*object)].table.type->shape == SHAPE_THREAD &&
           !stg_thread_state_of(tables->runtime.layout, object).has_ended;
}

static inline void reach_object(struct marking *marking, struct object_at object, uint32_t from)
{
    uint64_t *header = &marking->scan->snapshot->words[object.place];
    const struct table_entry *entry = &marking->scan->tables->entries.items[header_entry(*header)];
    if ((*header & HEADER_IS_SHARED) || is_live_thread(marking, header))
        return;
    if (!path_in(*header)) {
        *header |= (uint64_t)paths_step(marking->paths, from, entry->class) << HEADER_PATH_SHIFT;
        ARRAY_PUSH(marking->queue, object);
    } else if (marking->is_sharing) {
        *header |= HEADER_IS_SHARED;
        ARRAY_PUSH(marking->queue, object);
    } else if (!have_one_holder(marking, path_in(*header), from)) {
        *header |= HEADER_IS_SHARED;
        ARRAY_PUSH(marking->contested, object);
    }
}

static void note_stray(struct marking *marking, enum pointer_kind kind)
{
    if (kind == CERTAIN && !marking->is_sharing)
        marking->result.strays++;
}

static void follow_oldest_edge(struct marking *marking)
{
    struct edge edge = marking->edges[marking->first_edge];
    marking->first_edge = (marking->first_edge + 1) % LOOK_AHEAD;
    marking->edge_count--;
    if (scan_starts_object(marking->scan, edge.to.place))
        reach_object(marking, edge.to, edge.from);
    else
        note_stray(marking, edge.kind);
}

static void add_edge(struct marking *marking, struct edge edge)
{
    __builtin_prefetch(marking->scan->snapshot->words + edge.to.place);
    __builtin_prefetch(marking->scan->starts + edge.to.place / 64);
    if (marking->edge_count == LOOK_AHEAD)
        follow_oldest_edge(marking);
    marking->edges[(marking->first_edge + marking->edge_count++) % LOOK_AHEAD] = edge;
}

static void follow_edges(struct marking *marking)
{
    while (marking->edge_count)
        follow_oldest_edge(marking);
}

/* Follows POINTER from an object whose path is FROM. With NO_PATH, only static closures count. */
static inline void reach(struct marking *marking, uint64_t pointer, uint32_t from,
                         enum pointer_kind kind)
{
    const struct heap_snapshot *snapshot = marking->scan->snapshot;
    uint64_t address = pointer & ~(uint64_t)STG_TAG_MASK;
    if (!heap_snapshot_covers(snapshot, address)) {
        if (!marking->is_sharing)
            statics_reach(&marking->statics, address);
        return;
    }
    if (!from)
        return;
    const struct group *group = heap_snapshot_group(snapshot, address);
    uint64_t within = group ? (address - group->address) / STG_WORD : 0;
    bool is_scanned = group && (group->kind == GROUP_OBJECTS || group->kind == GROUP_LARGE);
    if (is_scanned && within < group->words) {
        struct object_at object = {group->place + (uint32_t)within,
                                   (uint32_t)(group - snapshot->groups.items)};
        add_edge(marking, (struct edge){object, from, kind});
    } else if (group && !is_scanned &&
               (group->kind == GROUP_COMPACT || count_pinned(marking, group, within))) {
        reach_whole_group(marking, group, from);
    } else {
        note_stray(marking, kind);
    }
}

static void reach_range(struct marking *marking, const uint64_t *object, struct stg_range range,
                        uint32_t from, enum pointer_kind kind)
{
    for (uint64_t i = range.first; i < range.end; i++)
        reach(marking, object[i], from, kind);
}

/* Returns the size of a frame of bytecode, from the bytecode object at POINTER; or 0. */
static uint64_t bytecode_frame_words(const struct marking *marking, uint64_t pointer)
{
    const struct scan *scan = marking->scan;
    const struct group *group = heap_snapshot_group(scan->snapshot, pointer);
    uint64_t within = group ? (pointer - group->address) / STG_WORD : 0;
    if (!group || within >= group->copied_words || !scan_starts_object(scan, group->place + within))
        return 0;
    const uint64_t *object = scan->snapshot->words + group->place + within;
    bool is_bytecode =
        scan->tables->entries.items[header_entry(*object)].table.type->shape == SHAPE_BYTECODE;
    return is_bytecode ? stg_bytecode_frame_words(object) : 0;
}

/*
 * A function that was stopped before it had a frame is named by its closure. A frame of the runtime
 * only saves values for the NEXT one, which is NULL at the end of a chunk.
 */
static uint32_t class_of_frame(struct marking *marking, const struct table_entry *entry,
                               const uint64_t *frame, const uint64_t *next)
{
    struct tables *tables = marking->scan->tables;
    uint32_t named = NO_ENTRY;
    if (entry->table.type->shape == SHAPE_FUNCTION_FRAME) {
        uint32_t function = scan_entry_at(marking->scan, frame[2]);
        if (function != NO_ENTRY)
            named = tables_applying(tables, tables_find(tables, entry->code), function);
    } else if (entry->is_of_runtime && next) {
        named = tables_find(tables, *next);
        named = tables->entries.items[named].table.type->has_code ? named : NO_ENTRY;
    }
    return named == NO_ENTRY ? entry->class : tables->entries.items[named].class;
}

/* The frames of one object, and how what they hold is counted. */
struct frames {
    const uint64_t *words;
    struct stg_range range;
    uint32_t from;  /* The path of what holds them. */
    uint32_t chunk; /* If they are a chunk of a stack, its path. Each frame is then a step. */
};

/* Moves the frame's WORDS from the chunk's path to one that passes through the frame. */
static uint32_t step_to_frame(struct marking *marking, const struct frames *frames, uint32_t class,
                              uint64_t words)
{
    uint32_t frame = paths_step_to_frame(marking->paths, frames->from, class);
    uint32_t own = paths_step(marking->paths, frame, node_of(marking, frames->chunk)->class);
    node_of(marking, frames->chunk)->words -= words;
    marking->result.traced_words -= words;
    share_words(marking, frames->chunk, words);
    add_words(marking, own, words);
    return frame;
}

static void look_into_frames(struct marking *marking, const struct frames *frames)
{
    struct tables *tables = marking->scan->tables;
    const struct stg_memory *code = &tables->code->memory;
    for (uint64_t at = frames->range.first; at < frames->range.end;) {
        const uint64_t *words = frames->words + at;
        uint64_t room = frames->range.end - at;
        uint32_t index = tables_find(tables, *words);
        struct table_entry entry = tables->entries.items[index];
        bool is_bytecode = entry.table.type->shape == SHAPE_BYTECODE_FRAME && room > 1;
        struct stg_frame frame =
            stg_frame_of(code, &entry.table, entry.code, words, room,
                         is_bytecode ? bytecode_frame_words(marking, words[1]) : 0);
        if (!frame.words) {
            note_stray(marking, frames->from ? CERTAIN : POSSIBLE);
            return;
        }
        uint32_t from = frames->from;
        bool links_chunks = entry.table.type_number == code->layout.types.underflow;
        if (frames->chunk && !links_chunks)
            from = step_to_frame(marking, frames,
                                 class_of_frame(marking, &entry, words,
                                                frame.words < room ? words + frame.words : NULL),
                                 frame.words);
        if (entry.table.references)
            reach(marking, entry.table.references, NO_PATH, POSSIBLE);
        for (uint64_t i = 1; i < frame.words; i++)
            if (frame.is_mixed || stg_frame_has_pointer(code, &frame, i))
                reach(marking, words[i], from, frame.is_mixed ? POSSIBLE : CERTAIN);
        at += frame.words;
    }
}

static inline struct stg_parts parts_of(const struct marking *marking, struct object_at object)
{
    const struct scan *scan = marking->scan;
    const struct group *group = &scan->snapshot->groups.items[object.group];
    uint32_t index = header_entry(scan->snapshot->words[object.place]);
    return scan_parts(scan, &scan->tables->entries.items[index], group,
                      object.place - group->place);
}

static void look_into(struct marking *marking, struct object_at object)
{
    const struct scan *scan = marking->scan;
    const struct group *group = &scan->snapshot->groups.items[object.group];
    const uint64_t *words = scan->snapshot->words + object.place;
    struct stg_parts parts = parts_of(marking, object);
    uint32_t path = path_in(*words);
    uint64_t size = group->kind == GROUP_LARGE ? group->words : parts.words;
    if (marking->is_sharing)
        share_words(marking, path, size);
    else
        add_words(marking, path, size);

    enum stg_shape shape = scan->tables->entries.items[header_entry(*words)].table.type->shape;
    uint32_t from = is_live_thread(marking, words) ? node_of(marking, path)->parent : path;
    reach_range(marking, words, parts.pointers, from, CERTAIN);
    if (shape != SHAPE_THREAD && shape != SHAPE_WEAK)
        reach_range(marking, words, parts.mixed, from, POSSIBLE);
    if (parts.frames.first == parts.frames.end)
        return;
    struct frames frames = {.words = words, .range = parts.frames, .from = path};
    if (shape == SHAPE_STACK && !marking->is_sharing && node_of(marking, path)->depth == 2) {
        frames.from = node_of(marking, path)->parent;
        frames.chunk = path;
    }
    look_into_frames(marking, &frames);
}

static void reach_new_cafs(struct marking *marking)
{
    struct live_caf caf;
    while (statics_next_caf(&marking->statics, &caf)) {
        uint32_t class = tables_holder(marking->scan->tables, "CAF", caf.code);
        reach(marking, caf.value, paths_step(marking->paths, NO_PATH, class), CERTAIN);
    }
}

/* Completes the next level of the queue. Returns whether it has any objects. */
static bool fill_queue(struct marking *marking)
{
    reach_new_cafs(marking);
    follow_edges(marking);
    return marking->queue.count > 0;
}

/* It goes a level at a time. */
void marking_drain(struct marking *marking)
{
    struct objects_at level = {0};
    while (fill_queue(marking)) {
        struct objects_at next = {.items = level.items, .capacity = level.capacity};
        level = marking->queue;
        marking->queue = next;
        for (size_t i = 0; i < level.count; i++) {
            if (i + LOOK_AHEAD < level.count)
                __builtin_prefetch(marking->scan->snapshot->words +
                                   level.items[i + LOOK_AHEAD].place);
            look_into(marking, level.items[i]);
        }
    }
    free(level.items);
}

void marking_add_to_root(struct marking *marking, struct object_at object, uint32_t root)
{
    uint64_t *header = &marking->scan->snapshot->words[object.place];
    if (path_in(*header)) {
        reach_object(marking, object, root);
        return;
    }
    uint32_t class = marking->scan->tables->entries.items[header_entry(*header)].class;
    *header |= (uint64_t)paths_step(marking->paths, root, class) << HEADER_PATH_SHIFT;
    ARRAY_PUSH(marking->queue, object);
}

void marking_reach(struct marking *marking, uint64_t word, uint32_t root)
{
    reach(marking, word, root, POSSIBLE);
}

void marking_reach_statics_of(struct marking *marking, struct object_at stack)
{
    struct frames frames = {.words = marking->scan->snapshot->words + stack.place,
                            .range = parts_of(marking, stack).frames};
    look_into_frames(marking, &frames);
}

void marking_reach_rest_of_thread(struct marking *marking, struct object_at thread)
{
    const uint64_t *words = marking->scan->snapshot->words + thread.place;
    if (is_live_thread(marking, words))
        reach_range(marking, words, parts_of(marking, thread).mixed,
                    node_of(marking, path_in(*words))->parent, POSSIBLE);
}

void marking_reach_rest_of_weak(struct marking *marking, struct object_at weak, uint32_t root)
{
    const uint64_t *words = marking->scan->snapshot->words + weak.place;
    uint32_t class = marking->scan->tables->entries.items[header_entry(*words)].class;
    uint32_t from = paths_step(marking->paths, root, class);
    struct stg_range rest = parts_of(marking, weak).mixed;
    for (uint64_t i = rest.first; i < rest.end; i++)
        if ((words[i] ^ words[STG_WEAK_KEY]) & ~(uint64_t)STG_TAG_MASK)
            reach(marking, words[i], from, POSSIBLE);
}

void marking_find_shared(struct marking *marking)
{
    free(marking->queue.items);
    marking->queue = marking->contested;
    marking->contested = (struct objects_at){0};
    marking->is_sharing = true;
    marking_drain(marking);
}

void marking_init(struct marking *marking, struct scan *scan, struct paths *paths)
{
    *marking = (struct marking){
        .scan = scan,
        .paths = paths,
        .wholes = xcalloc(scan->snapshot->groups.count, sizeof *marking->wholes),
        .pinned_class = scan_class_of_group(scan, &(struct group){.kind = GROUP_PINNED}),
    };
    statics_init(&marking->statics, scan->snapshot, &scan->tables->code->memory);
}

void marking_deinit(struct marking *marking)
{
    free(marking->wholes);
    free(marking->queue.items);
    free(marking->contested.items);
    statics_deinit(&marking->statics);
}
