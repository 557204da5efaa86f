#include "ghc-perf/linux/unwind_table.h"

#include "ghc-perf/base/cursor.h"

/*
 * A record starts with four fields, for which compilers use four bytes each on both architectures:
 * its length; a field that is 0 if the record is a header that functions share; the function's
 * start, counted from that field itself; and the function's size.
 */
enum { START_FIELD = 8, SIZE_FIELD = 12 };

static int by_start(const void *a, const void *b)
{
    int32_t left = ((const struct unwind_entry *)a)->start;
    int32_t right = ((const struct unwind_entry *)b)->start;
    if (left == right)
        return 0;
    return left < right ? -1 : 1;
}

void unwind_table_init(struct unwind_table *table, const struct elf_file *file)
{
    *table = (struct unwind_table){
        .address = elf_file_section_address(file, ".eh_frame"),
        .records = span_head(elf_file_section(file, ".eh_frame"), INT32_MAX),
    };
    struct cursor cursor = {table->records};
    while (cursor.rest.length && !cursor.overrun) {
        int64_t offset = cursor.rest.data - table->records.data;
        struct cursor record = {cursor_bytes(&cursor, cursor_u32(&cursor))};
        bool is_function = cursor_u32(&record) != 0;
        int64_t start = offset + START_FIELD + (int32_t)cursor_u32(&record);
        uint32_t size = cursor_u32(&record);
        struct unwind_entry entry = {.start = (int32_t)start, .record = (int32_t)offset};
        if (is_function && size && entry.start == start)
            ARRAY_PUSH(table->entries, entry);
    }
    if (table->entries.count)
        qsort(table->entries.items, table->entries.count, sizeof(struct unwind_entry), by_start);
}

void unwind_table_deinit(struct unwind_table *table)
{
    free(table->entries.items);
}

struct function_bounds unwind_table_bounds(const struct unwind_table *table, uint64_t address)
{
    int64_t offset = (int64_t)(address - table->address);
    size_t low = 0;
    for (size_t high = table->entries.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (table->entries.items[middle].start <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    if (!low)
        return (struct function_bounds){0};
    struct unwind_entry entry = table->entries.items[low - 1];
    struct cursor size = {span_skip(table->records, (size_t)entry.record + SIZE_FIELD)};
    struct function_bounds bounds = {.start = table->address + (uint64_t)(int64_t)entry.start,
                                     .size = cursor_u32(&size)};
    return address - bounds.start < bounds.size ? bounds : (struct function_bounds){0};
}

bool unwind_table_find(const struct unwind_table *table, uint64_t address, uint64_t *start)
{
    struct function_bounds bounds = unwind_table_bounds(table, address);
    if (bounds.size)
        *start = bounds.start;
    return bounds.size != 0;
}
