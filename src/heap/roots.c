#include "heap/roots.h"

#include <fcntl.h>
#include <unistd.h>

#include "ghc-perf/base/sorted.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/linux/proc_maps.h"

enum {
    PAGE = 1 << 12,
    LARGEST_ZEROED_DATA = 1 << 22, /* Any more memory beside a file's data belongs to others. */
    FIRST_TABLE_SIZE = 64,         /* The table of stable pointers starts so, and then doubles. */
    MOST_STABLE_POINTERS = 1 << 27,
    BUILT_IN_STABLE_POINTERS = 8, /* The runtime begins it with at least this many closures. */
};

static bool contains(struct address_range range, uint64_t address)
{
    return address >= range.start && address < range.end;
}

static bool any_contains(const struct address_ranges *ranges, uint64_t address)
{
    size_t count = count_up_to(ranges->items, ranges->count, sizeof *ranges->items, address);
    return count && contains(ranges->items[count - 1], address);
}

/* The heap is the anonymous mappings that lie side by side around IN_HEAP. */
static void add_anonymous(struct process_areas *areas, struct address_range range, uint64_t in_heap)
{
    if (range.start == areas->heap.end)
        areas->heap.end = range.end;
    else if (!contains(areas->heap, in_heap) && range.start % STG_MEGABLOCK_SIZE == 0)
        areas->heap = range;
    if (!contains(areas->heap, in_heap) || !contains(areas->heap, range.start))
        ARRAY_PUSH(areas->others, range);
}

void process_areas_init(struct process_areas *areas, pid_t tid, uint64_t in_heap)
{
    *areas = (struct process_areas){0};
    AUTO_STRBUF(lines);
    proc_maps_read(tid, "rw-p", &lines);
    struct span rest = strbuf_span(&lines);
    struct span line;
    uint64_t end_of_file = 0;
    while (span_line(&rest, &line)) {
        AUTO_FREE char *text = span_dup(line);
        struct proc_mapping mapping;
        if (!proc_maps_parse(text, &mapping))
            continue;
        struct address_range range = {mapping.start, mapping.end};
        if (mapping.inode) {
            ARRAY_PUSH(areas->data, range);
            end_of_file = range.end;
            continue;
        }
        add_anonymous(areas, range, in_heap);
        if (range.end - range.start > LARGEST_ZEROED_DATA)
            range.end = range.start + LARGEST_ZEROED_DATA;
        if (range.start == end_of_file)
            ARRAY_PUSH(areas->data, range);
    }
    if (!contains(areas->heap, in_heap))
        areas->heap = (struct address_range){0};
}

void process_areas_deinit(struct process_areas *areas)
{
    free(areas->data.items);
    free(areas->others.items);
}

static void copy_range(struct heap_snapshot *snapshot, const struct stg_memory *memory,
                       struct address_range range)
{
    struct static_range copy = {.address = range.start,
                                .words = (range.end - range.start) / STG_WORD,
                                .index = snapshot->static_words.count};
    snapshot->static_words.items =
        array_reserve(snapshot->static_words.items, &snapshot->static_words.capacity,
                      copy.index + copy.words, STG_WORD);
    if (!memory->read(memory->data, range.start, snapshot->static_words.items + copy.index,
                      range.end - range.start))
        return;
    snapshot->static_words.count += copy.words;
    ARRAY_PUSH(snapshot->static_ranges, copy);
}

/* ENTRY is the page's word in /proc/PID/pagemap. */
static bool has_been_written(uint64_t entry)
{
    enum { IS_FILE = 61, IS_SWAPPED = 62, IS_PRESENT = 63 };
    return (entry >> IS_SWAPPED & 1) || ((entry >> IS_PRESENT & 1) && !(entry >> IS_FILE & 1));
}

/*
 * A major collection writes to every static closure that can lead to a live CAF. So we need only
 * the pages that have been written to, and the page after each, into which a closure may reach.
 */
static void copy_written_pages(struct heap_snapshot *snapshot, const struct stg_memory *memory,
                               int page_map, struct address_range range)
{
    size_t count = (range.end - range.start) / PAGE;
    AUTO_FREE uint64_t *entries = xcalloc(count, sizeof *entries);
    size_t size = count * sizeof *entries;
    if (pread(page_map, entries, size, (off_t)(range.start / PAGE * sizeof *entries)) !=
        (ssize_t)size) {
        copy_range(snapshot, memory, range);
        return;
    }
    for (size_t first = 0; first < count; first++) {
        if (!has_been_written(entries[first]))
            continue;
        size_t last = first;
        while (last + 1 < count &&
               (has_been_written(entries[last]) || has_been_written(entries[last + 1])))
            last++;
        copy_range(
            snapshot, memory,
            (struct address_range){range.start + first * PAGE, range.start + (last + 1) * PAGE});
        first = last;
    }
}

void copy_static_data(struct heap_snapshot *snapshot, const struct stg_memory *memory, pid_t tid,
                      const struct process_areas *areas)
{
    AUTO_FREE char *path = xasprintf("/proc/%d/pagemap", tid);
    AUTO_CLOSE int page_map = open(path, O_RDONLY | O_CLOEXEC);
    snapshot->static_ranges.count = 0;
    snapshot->static_words.count = 0;
    for (size_t i = 0; i < areas->data.count; i++)
        copy_written_pages(snapshot, memory, page_map, areas->data.items[i]);
}

static bool starts_like_table(const struct stg_memory *memory, const struct process_areas *areas,
                              uint64_t table)
{
    uint64_t entries[BUILT_IN_STABLE_POINTERS];
    if (table % STG_WORD || !any_contains(&areas->others, table) ||
        !memory->read(memory->data, table, entries, sizeof entries))
        return false;
    for (size_t i = 0; i < COUNT_OF(entries); i++) {
        uint64_t closure;
        if (!any_contains(&areas->data, entries[i]) ||
            !stg_object(memory, entries[i], &closure).type)
            return false;
    }
    return true;
}

/*
 * Reads the table into the snapshot. Its size is kept elsewhere, so it is taken to have doubled for
 * as long as the new half holds only closures and free entries, which point into the table itself.
 */
static void read_table(struct heap_snapshot *snapshot, const struct stg_memory *memory,
                       const struct process_areas *areas, uint64_t table)
{
    snapshot->stable_pointers.count = 0;
    for (size_t size = FIRST_TABLE_SIZE;; size *= 2) {
        size_t known = snapshot->stable_pointers.count;
        uint64_t *entries = array_reserve(snapshot->stable_pointers.items,
                                          &snapshot->stable_pointers.capacity, size, STG_WORD);
        snapshot->stable_pointers.items = entries;
        if (!memory->read(memory->data, table + known * STG_WORD, entries + known,
                          (size - known) * STG_WORD))
            return;
        for (size_t i = known; i < size; i++) {
            bool is_free = !entries[i] || (entries[i] - table) / STG_WORD < MOST_STABLE_POINTERS;
            if (!is_free && !contains(areas->heap, entries[i]) &&
                !any_contains(&areas->data, entries[i]))
                return;
        }
        snapshot->stable_pointers.count = size;
        if (size == MOST_STABLE_POINTERS)
            return;
    }
}

/* The runtime may still point at tables that it has outgrown, so the largest is taken. */
static uint64_t find_table_variable(struct heap_snapshot *snapshot, const struct stg_memory *memory,
                                    const struct process_areas *areas)
{
    uint64_t variable = 0;
    size_t largest = 0;
    for (size_t i = 0; i < snapshot->static_ranges.count; i++) {
        const struct static_range *range = &snapshot->static_ranges.items[i];
        const uint64_t *words = snapshot->static_words.items + range->index;
        for (size_t at = 0; at < range->words; at++) {
            if (!starts_like_table(memory, areas, words[at]))
                continue;
            read_table(snapshot, memory, areas, words[at]);
            if (snapshot->stable_pointers.count > largest) {
                largest = snapshot->stable_pointers.count;
                variable = range->address + at * STG_WORD;
            }
        }
    }
    return variable;
}

void copy_stable_pointers(struct heap_snapshot *snapshot, const struct stg_memory *memory,
                          const struct process_areas *areas, uint64_t *variable)
{
    if (!*variable)
        *variable = find_table_variable(snapshot, memory, areas);
    snapshot->stable_pointers.count = 0;
    if (*variable)
        read_table(snapshot, memory, areas, stg_word(memory, *variable));
}
