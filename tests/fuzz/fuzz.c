/* A libFuzzer target for each parser of ours. FUZZ_TARGET names one; contrib/fuzz.sh runs them. */
#include <stdio.h>

#include "ghc-perf/analysis/centre_changes.h"
#include "ghc-perf/base/words.h"
#include "ghc-perf/formats/load.h"
#include "ghc-perf/ghc/binary/binary.h"
#include "ghc-perf/ghc/binary/zcode.h"
#include "ghc-perf/ghc/rts/report.h"
#include "ghc-perf/ghc/rts/report_filter.h"
#include "ghc-perf/ghc/stg/stack.h"
#include "ghc-perf/ghc/trace/timings.h"
#include "ghc-perf/history/baselines/blocks.h"
#include "ghc-perf/history/notes/records.h"
#include "ghc-perf/suite/suite.h"
#include "memory.h"
#include "sampling/perf/records.h"
#include "suite/nofib/makefile.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static char *encoded(const struct format *format, const struct results *results)
{
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    format->write(results, stream);
    fclose(stream);
    return text;
}

/* Whatever is read must come back the same from each of the three encodings. */
static void fuzz_results(struct span input)
{
    static const char *const paths[] = {"a.json", "a.tsv", "a.csv"};
    AUTO_STRBUF(bytes);
    AUTO(side_deinit) struct side side = {0};
    struct loaded loaded;
    strbuf_add(&bytes, input);
    struct source_file file = {.path = "fuzz", .name = "T"};
    if (failed(results_parse(&file, &bytes, &side.results, &loaded)))
        return;
    side_arrange(&side);
    for (size_t i = 0; i < side.pools.batches.count; i++)
        report_heap(&side.results, &side.pools.batches.items[i]);
    AUTO(centre_tables_deinit) struct centre_tables centres;
    failed(centre_tables_init(&centres, (const struct side[]){side, side}, 2));
    AUTO_FREE char *expected = encoded(format_of_path(paths[0]), &side.results);
    for (size_t i = 0; i < COUNT_OF(paths) && side.results.samples.count; i++) {
        AUTO_FREE char *text = encoded(format_of_path(paths[i]), &side.results);
        AUTO_RESULTS(again);
        strbuf_resize(&bytes, 0);
        strbuf_puts(&bytes, text);
        file = (struct source_file){.path = paths[i], .name = "T"};
        struct error *error = results_parse(&file, &bytes, &again, &loaded);
        AUTO_FREE char *actual = encoded(format_of_path(paths[0]), &again);
        if (error || !equal(actual, expected)) {
            fprintf(stderr, "%s\n%s\n%s\n%s\n", error ? error->message : paths[i], text, expected,
                    actual);
            abort();
        }
    }
}

/* When the filter is told to keep reports, it must pass every byte on. */
static void fuzz_reports(struct span input)
{
    struct rts_reports reports;
    rts_reports_init(&reports, input);
    rts_reports_deinit(&reports);
    for (enum report_policy policy = REPORTS_KEEP; policy <= REPORTS_REMOVE_ALL; policy++) {
        struct report_filter filter = {policy};
        report_filter_feed(&filter, span_head(input, input.length / 3), 1);
        report_filter_feed(&filter, span_skip(input, input.length / 3), 1);
        report_filter_flush(&filter);
        if (policy == REPORTS_KEEP && !span_equal(strbuf_span(&filter.out), input))
            abort();
        report_filter_reset(&filter);
    }
}

static void fuzz_elf(struct span input)
{
    struct ghc_binary binary = {0};
    AUTO_FREE char *image = xcalloc(input.length + 1, 1);
    memcpy(image, input.data, input.length);
    ghc_binary_read_link_info(&binary, input);
    ghc_binary_deinit(&binary);
    ghc_binary_init_library(&binary, image);
    ghc_binary_deinit(&binary);
    elf_version(EV_CURRENT);
    struct elf_file file = {-1, elf_memory(image, input.length)};
    if (elf_kind(file.elf) == ELF_K_ELF) {
        struct unwind_table table;
        ghc_binary_init(&binary, &file, "ghc");
        ghc_binary_deinit(&binary);
        free(elf_file_build_id(&file));
        unwind_table_init(&table, &file);
        unwind_table_deinit(&table);
    }
    elf_end(file.elf);
}

static void fuzz_zcode(struct span input)
{
    AUTO_FREE char *text = span_dup(input);
    AUTO(haskell_name_deinit) struct haskell_name name = {0};
    AUTO_STRBUF(out);
    zcode_decode(&out, input);
    haskell_name_init(&name, text);
}

/* Each record is a byte for its type, one for its length in words, and those words. */
static void fuzz_ring(struct span input)
{
    AUTO(recorder_deinit) struct recorder recorder = {0};
    struct record_reader reader = {&recorder, 1};
    while (input.length >= 2) {
        struct span body = span_head(span_skip(input, 2), (size_t)(unsigned char)input.data[1] * 8);
        AUTO_FREE char *exact = xcalloc(body.length, 1);
        memcpy(exact, body.data, body.length);
        record_read(&reader, (struct ring_record){(uint32_t)input.data[0] & 15,
                                                  (uint16_t)((input.data[0] & 0x30) >> 4 |
                                                             (input.data[0] & 0x40) << 7),
                                                  {exact, body.length}});
        input = span_skip(input, 2 + body.length);
    }
}

static bool read_input(void *input, uint64_t address, void *bytes, size_t size)
{
    const struct span *memory = input;
    bool within = address <= memory->length && size <= memory->length - address;
    if (within)
        memcpy(bytes, memory->data + address, size);
    return within;
}

static bool anywhere(void *input, uint64_t address)
{
    return true;
}

/* The input is the whole address space, and starts with the registers. */
static void fuzz_stg(struct span input)
{
    AUTO_FREE struct stg_cache *cache = xcalloc(1, sizeof *cache);
    struct stg_memory memory = {stg_layout_of("9.14", input.length % 2), read_input, anywhere,
                                &input, cache};
    struct stg_registers registers = {stg_word(&memory, 0), stg_word(&memory, 8),
                                      stg_word(&memory, 16)};
    struct stg_stack stack;
    stg_walk(&memory, registers, stg_word(&memory, 24), true, &stack);
    stg_walk_trigger(&memory, &registers.base, 1, false, &stack);
}

static void fuzz_notes(struct span input)
{
    AUTO_STORED_RESULTS(stored);
    AUTO_STRBUF(lines);
    struct note_scope scope = {"local", "normal"};
    failed(records_parse(input, scope, NULL, &stored));
    note_lines_read(input, scope, false, &stored.side.results);
    side_arrange(&stored.side);
    failed(note_lines_write(&lines, scope, &stored.side, &(struct interner){0}));
    struct span rest = strbuf_span(&lines);
    struct note_line parsed;
    for (struct span line; span_line(&rest, &line);)
        if (!note_line_parse(line, &parsed))
            abort();
}

/* Whatever a benchmark's name, the block that we print for its change must accept that change. */
static void fuzz_blocks(struct span input)
{
    AUTO(blocks_deinit) struct blocks blocks = {0};
    AUTO(blocks_deinit) struct blocks ours = {0};
    AUTO_FREE char *name = span_dup(input);
    AUTO_STRBUF(text);
    struct metric_change change = {name, METRIC_ALLOCATED, STAGE_RUNNING, true};
    blocks_parse(&blocks, input);
    blocks_accept(&blocks, (struct note_scope){"local", "normal"}, change);
    blocks_write(&text, &change, 1);
    blocks_parse(&ours, strbuf_span(&text));
    if (*name && !blocks_accept(&ours, (struct note_scope){"local", "normal"}, change))
        abort();
}

static void fuzz_suite(struct span input)
{
    AUTO(suite_deinit) struct suite suite = {0};
    AUTO(placeholders_deinit) struct placeholders placeholders = {0};
    AUTO_FREE char *text = span_dup(span_head(input, 40));
    /* Inputs with a path are left out, so that no glob walks the disk. */
    if (!span_find(input, "/") && !span_find(input, "\\"))
        failed(suite_parse(&suite, "fuzz", input, "/nonexistent"));
    placeholders_of_match(&placeholders, text, "a/b-c.d");
    free(placeholders_fill(&placeholders, text, true));
}

static void fuzz_makefile(struct span input)
{
    AUTO(makefile_deinit) struct makefile makefile;
    makefile_init(&makefile, input, "fast");
}

/* When the filter is told to keep the timings, it must lose no byte of either stream. */
static void fuzz_timings(struct span input)
{
    AUTO(timings_filter_reset)
    struct timings_filter filter = {.keeps_lines = true, .keeps_headings = true};
    AUTO_STRBUF(out);
    AUTO_STRBUF(errors);
    struct span pieces[] = {span_head(input, input.length / 3), span_skip(input, input.length / 3)};
    for (size_t i = 0; i < COUNT_OF(pieces); i++) {
        timings_filter_stdout(&filter, pieces[i], &out);
        timings_filter_stderr(&filter, pieces[i], &errors);
    }
    strbuf_add(&out, strbuf_span(&filter.held_stdout));
    strbuf_add(&errors, strbuf_span(&filter.held_stderr));
    if (!span_equal(strbuf_span(&out), input) || !span_equal(strbuf_span(&errors), input))
        abort();
}

static const struct {
    const char *name;
    void (*run)(struct span input);
} targets[] = {{"results", fuzz_results},
               {"reports", fuzz_reports},
               {"elf", fuzz_elf},
               {"zcode", fuzz_zcode},
               {"ring", fuzz_ring},
               {"stg", fuzz_stg},
               {"makefile", fuzz_makefile},
               {"timings", fuzz_timings},
               {"notes", fuzz_notes},
               {"blocks", fuzz_blocks},
               {"suite", fuzz_suite},
               {"heap", fuzz_heap},
               {"hp", fuzz_hp},
               {"eventlog", fuzz_eventlog}};

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const char *name = getenv("FUZZ_TARGET");
    for (size_t i = 0; name && i < COUNT_OF(targets); i++) {
        if (equal(name, targets[i].name)) {
            targets[i].run((struct span){(const char *)bytes, size});
            return 0;
        }
    }
    abort();
}
