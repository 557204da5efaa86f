#include "ghc-perf/ghc/names/info_table_map.h"

#include <ctype.h>

#include "ghc-perf/base/cursor.h"
#include "ghc-perf/base/sorted.h"
#include "ghc-perf/ghc/binary/release.h"
#include "ghc-perf/ghc/stg/layout.h"

enum { WORD = 8, ABSENT = -1, MOST_ENTRIES = 1 << 24 };

/*
 * A module has one node, which leads to its entries. Each entry refers to strings by their offsets
 * in the node's table of strings. The numbers here are offsets in bytes, from GHC's rts/IPE.h.
 */
static const struct map_layout {
    unsigned first, last; /* The releases that may have this layout. */
    struct {
        int compressed, count, strings, package, module;
        int entries; /* A pointer to them, or the entries themselves if there are no `addresses`. */
        int addresses; /* A pointer to the addresses of the entries' code. */
    } node;
    struct {
        int size, name, label, module, file, span;
    } entry;
    int magic_size; /* What comes before the entries, and before the strings. */
} layouts[] = {
    /* Here every entry is a node by itself, and refers to its strings by their addresses. */
    {902, 904, {ABSENT, ABSENT, ABSENT, ABSENT, ABSENT, 0, ABSENT}, {56, 8, 32, 40, 48, 48}, 0},
    {904, 904, {ABSENT, 16, 8, ABSENT, ABSENT, 24, ABSENT}, {32, 8, 20, 24, 28, 28}, 0},
    {905, 907, {ABSENT, 16, 8, ABSENT, ABSENT, 24, ABSENT}, {40, 8, 20, 24, 28, 32}, 0},
    {906, 909, {8, 16, 48, ABSENT, ABSENT, 32, 24}, {32, 0, 12, 16, 20, 24}, 0},
    {909, 915, {8, 16, 48, 64, 68, 32, 24}, {24, 0, 12, ABSENT, 16, 20}, 0},
    {913, 1000, {16, 24, 56, 72, 76, 40, 32}, {24, 0, 12, ABSENT, 16, 20}, 8},
};

struct reader {
    const struct elf_file *file;
    struct stg_types types;
    struct span data, text; /* The pointers in DATA have been relocated. */
    uint64_t data_address, text_address;
};

/* A candidate for a node. */
struct node {
    const struct map_layout *layout;
    struct span bytes, entries, addresses, strings;
    uint64_t count;
};

/* Returns the number of SIZE bytes at OFFSET in BYTES, or 0 if it is not there. */
static uint64_t number_at(struct span bytes, int64_t offset, size_t size)
{
    struct cursor cursor = {bytes};
    cursor_bytes(&cursor, (uint64_t)offset);
    return cursor_number(&cursor, size);
}

static struct span bytes_at(const struct reader *reader, uint64_t address)
{
    if (address - reader->data_address < reader->data.length)
        return span_skip(reader->data, address - reader->data_address);
    return elf_file_bytes_at(reader->file, address);
}

/* Returns the string that the field at OFFSET in RECORD refers to, or "". */
static const char *string_at(const struct reader *reader, const struct node *node,
                             struct span record, int offset)
{
    struct span bytes = span_of("");
    if (offset == ABSENT)
        return "";
    if (node->layout->node.strings == ABSENT)
        bytes = elf_file_bytes_at(reader->file, number_at(record, offset, WORD));
    else if (number_at(record, offset, sizeof(uint32_t)) < node->strings.length)
        bytes = span_skip(node->strings, number_at(record, offset, sizeof(uint32_t)));
    return memchr(bytes.data, '\0', bytes.length) ? bytes.data : "";
}

/* A span is such as "29:38-39" or "(261,1)-(262,49)". Before GHC 9.6, "FILE:" comes first. */
static void read_place(struct info_table *table, const char *file, const char *span)
{
    table->file = span_of(file);
    if (file == span && strchr(file, ':')) {
        table->file = span_between(file, strchr(file, ':'));
        span = span_end(table->file) + 1;
    }
    char *rest;
    table->line = (unsigned)strtoul(span + strspn(span, "("), &rest, 10);
    table->column = *rest ? (unsigned)strtoul(rest + 1, NULL, 10) : 0;
}

/* The closure type lies in the info table, one word before the code. */
static void read_kind(const struct reader *reader, struct info_table *table)
{
    int64_t offset = (int64_t)(table->address - reader->text_address) - WORD;
    uint64_t type = number_at(reader->text, offset, sizeof(uint32_t));
    const struct stg_types *types = &reader->types;
    table->kind = TABLE_TOP_LEVEL;
    if (type == types->ret_small || type == types->ret_big)
        table->kind = TABLE_RETURN_POINT;
    else if (type >= types->function_first && type < types->static_thunk &&
             type != types->static_function)
        table->kind = TABLE_NESTED;
}

/* Returns false if the entry is not valid. */
static bool read_entry(const struct reader *reader, const struct node *node, uint64_t index,
                       struct info_table *table)
{
    const struct map_layout *layout = node->layout;
    struct span entry = span_skip(node->entries, index * (uint64_t)layout->entry.size);
    *table = (struct info_table){.address = number_at(entry, 0, WORD)};
    if (layout->node.addresses != ABSENT)
        table->address = number_at(node->addresses, (int64_t)index * WORD, WORD);
    if (table->address - reader->text_address >= reader->text.length)
        return false;
    table->name = span_of(string_at(reader, node, entry, layout->entry.name));
    table->label = span_of(string_at(reader, node, entry, layout->entry.label));
    table->package = string_at(reader, node, node->bytes, layout->node.package);
    table->module = layout->entry.module == ABSENT
                        ? string_at(reader, node, node->bytes, layout->node.module)
                        : string_at(reader, node, entry, layout->entry.module);
    if (!span_ends(table->name, "_info") || !isupper((unsigned char)table->module[0]))
        return false;
    table->name.length -= strlen("_info");
    read_place(table, string_at(reader, node, entry, layout->entry.file),
               string_at(reader, node, entry, layout->entry.span));
    read_kind(reader, table);
    return true;
}

/* Follows the pointer at OFFSET in the node to a block of entries or of strings. */
static struct span block_at(const struct reader *reader, const struct node *node, int offset)
{
    uint64_t address = number_at(node->bytes, offset, WORD) + (uint64_t)node->layout->magic_size;
    return elf_file_bytes_at(reader->file, address);
}

/* Fills in the rest of a node that has its layout and bytes. Returns false if it cannot be one. */
static bool open_node(const struct reader *reader, struct node *node)
{
    const struct map_layout *layout = node->layout;
    node->count = 1;
    node->entries = node->bytes;
    if (layout->node.count == ABSENT)
        return node->bytes.length >= (size_t)layout->entry.size;
    node->count = number_at(node->bytes, layout->node.count, WORD);
    bool is_linked = number_at(node->bytes, 0, WORD) != 0;
    if (is_linked || !node->count || node->count > MOST_ENTRIES ||
        number_at(node->bytes, layout->node.compressed, WORD))
        return false;
    node->strings = block_at(reader, node, layout->node.strings);
    if (layout->node.addresses == ABSENT) {
        node->entries = span_skip(node->bytes, (size_t)layout->node.entries);
    } else {
        node->entries = block_at(reader, node, layout->node.entries);
        node->addresses = bytes_at(reader, number_at(node->bytes, layout->node.addresses, WORD));
    }
    return node->entries.length / (size_t)layout->entry.size >= node->count;
}

static void read_nodes(struct info_table_map *map, const struct reader *reader,
                       const struct map_layout *layout)
{
    for (size_t at = 0; at < reader->data.length; at += WORD) {
        struct node node = {.layout = layout, .bytes = span_skip(reader->data, at)};
        struct info_table table;
        if (!open_node(reader, &node) || !read_entry(reader, &node, 0, &table))
            continue;
        for (uint64_t index = 0; index < node.count; index++)
            if (read_entry(reader, &node, index, &table))
                ARRAY_PUSH(*map, table);
    }
}

void info_table_map_init(struct info_table_map *map, const struct elf_file *file,
                         const char *version)
{
    *map = (struct info_table_map){0};
    unsigned release = ghc_release_of(version);
    struct stg_layout heap = stg_layout_of(version, false);
    if (release < layouts[0].first || !heap.header)
        return;
    AUTO_STRBUF(data);
    elf_file_relocated_section(file, ".data", &data);
    struct reader reader = {
        .file = file,
        .types = heap.types,
        .data = strbuf_span(&data),
        .data_address = elf_file_section_address(file, ".data"),
        .text = elf_file_section(file, ".text"),
        .text_address = elf_file_section_address(file, ".text"),
    };
    for (size_t i = 0; i < COUNT_OF(layouts) && !map->count; i++)
        if (release >= layouts[i].first && release <= layouts[i].last)
            read_nodes(map, &reader, &layouts[i]);
    sort_by_first_field(map->items, map->count, sizeof *map->items);
}

void info_table_map_deinit(struct info_table_map *map)
{
    free(map->items);
}

size_t info_table_map_before(const struct info_table_map *map, uint64_t address)
{
    return count_up_to(map->items, map->count, sizeof *map->items, address);
}
