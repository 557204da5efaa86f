#include "memory.h"

#include <string.h>

#include "ghc-perf/ghc/trace/eventlog.h"
#include "ghc-perf/ghc/trace/heap_samples.h"
#include "ghc-perf/render/heap.h"
#include "heap/census.h"
#include "heap/main_paths.h"
#include "heap/mark.h"
#include "heap/roots.h"

bool report_heap(const struct results *results, const struct batch *batch)
{
    AUTO(heap_profile_deinit) struct heap_profile profile;
    AUTO_STRBUF(out);
    if (failed(heap_profile_load(&profile, results, batch)))
        return false;
    heap_render(&out, &(struct style){REPORT_TEXT, false}, true, "T", &profile);
    json_decref(heap_json(&profile));
    return true;
}

/* Whatever profile is made must be read back once it is saved. */
static void check_profile(const struct heap_profile *profile)
{
    AUTO_RESULTS(results);
    AUTO(batches_deinit) struct batches batches;
    heap_profile_save(profile, "T", &results);
    batches_init(&batches, &results);
    if (!report_heap(&results, batches.items))
        abort();
}

void fuzz_hp(struct span input)
{
    AUTO(hp_file_deinit) struct hp_file file;
    if (!failed(hp_file_init(&file, input)) && file.profile.censuses.count)
        check_profile(&file.profile);
}

void fuzz_eventlog(struct span input)
{
    AUTO(collections_deinit) struct collections listed = {0};
    AUTO_RESULTS(results);
    collections_read_listing(&listed, input);
    collections_save(&listed, "T", &results);
    AUTO(eventlog_deinit) struct eventlog log;
    if (failed(eventlog_init(&log, input)))
        return;
    collections_save(&log.collections, "T", &results);
    if (log.profile.censuses.count)
        check_profile(&log.profile);
}

/*
 * The input is the process's code and static data, at the addresses of its own bytes. It starts
 * with a short form of the descriptors of a few blocks, and its later parts are also those blocks.
 */
enum { HEAP = STG_MEGABLOCK_SIZE, BLOCKS = 4, FIRST_PART = 2048, PART = 512, STATIC_DATA = 1024 };

struct short_descriptor {
    uint8_t words, blocks;
    uint16_t flags;
};

struct process_image {
    char low[FIRST_PART + BLOCKS * PART];
    union {
        struct stg_block descriptors[STG_MEGABLOCK_BLOCKS];
        char bytes[(STG_FIRST_BLOCK + BLOCKS + 1) * STG_BLOCK_SIZE];
    } heap;
};

static bool read_image(void *data, uint64_t address, void *bytes, size_t size)
{
    const struct process_image *image = data;
    struct span area = {image->low, sizeof image->low};
    if (address >= HEAP) {
        area = (struct span){image->heap.bytes, sizeof image->heap.bytes};
        address -= HEAP;
    }
    bool is_within = address <= area.length && size <= area.length - address;
    if (is_within)
        memcpy(bytes, area.data + address, size);
    return is_within;
}

static void lay_out(struct process_image *image, struct span input)
{
    memcpy(image->low, input.data, span_head(input, sizeof image->low).length);
    for (size_t i = 0; i < BLOCKS; i++) {
        struct short_descriptor given;
        memcpy(&given, image->low + i * sizeof given, sizeof given);
        size_t offset = (STG_FIRST_BLOCK + i) * STG_BLOCK_SIZE;
        image->heap.descriptors[STG_FIRST_BLOCK + i] =
            (struct stg_block){.start = HEAP + offset,
                               .free = HEAP + offset + (uint64_t)given.words * STG_WORD,
                               .flags = given.flags,
                               .blocks = given.blocks};
        memcpy(image->heap.bytes + offset, image->low + FIRST_PART + i * PART, PART);
    }
}

static struct frame describe(void *data, uint64_t address)
{
    if (address % 16)
        return (struct frame){.kind = FRAME_RUNTIME, .name = (char *)"stg_ap_2_upd_info"};
    return (struct frame){.kind = FRAME_HASKELL, .module = (char *)"Main", .address = address};
}

static bool take_snapshot(struct heap_snapshot *snapshot, const struct stg_memory *memory)
{
    struct address_range data = {0, STG_BLOCK_SIZE};
    struct process_areas areas = {
        .heap = {HEAP, 2 * (uint64_t)HEAP}, .data = {&data, 1}, .others = {&data, 1}};
    if (heap_snapshot_take(snapshot, memory, areas.heap.start, areas.heap.end))
        return false;
    uint64_t variable = stg_word(memory, STATIC_DATA);
    copy_static_data(snapshot, memory, 0, &areas);
    copy_stable_pointers(snapshot, memory, &areas, &variable);
    return true;
}

static bool anywhere(void *data, uint64_t address)
{
    return true;
}

/* A damaged heap is never marked in earnest, so here it is marked before it is checked too. */
void fuzz_heap(struct span input)
{
    AUTO_FREE struct process_image *image = xcalloc(1, sizeof *image);
    AUTO_FREE struct stg_cache *cache = xcalloc(1, sizeof *cache);
    struct program_code code = {{stg_layout_of("9.6", false), read_image, anywhere, image, cache},
                                describe};
    AUTO(heap_snapshot_deinit) struct heap_snapshot snapshot = {0};
    AUTO(census_taker_deinit) struct census_taker taker;
    lay_out(image, input);
    census_taker_init(&taker, &code, input.length % 2);
    if (!take_snapshot(&snapshot, &code.memory))
        return;
    AUTO(scan_deinit) struct scan scan;
    AUTO(paths_deinit) struct paths paths;
    scan_init(&scan, &snapshot, &taker.tables);
    paths_init(&paths, tables_class(&taker.tables, "...", HEAP_OTHER));
    if (mark_heap(&scan, &paths).traced_words > scan.live_words)
        abort();
    main_paths_export(&paths, scan.live_words, &taker.profile);

    take_snapshot(&snapshot, &code.memory);
    census_take(&taker, &snapshot, (struct heap_census){0}, 0);
    if (census_finish(&taker))
        check_profile(&taker.profile);
}
