/* The layouts of -finfo-table-map, laid out by the C compiler and read back from this program. */
#include "ghc-perf/ghc/names/info_table_map.h"

#include "unit.h"

static const struct strings {
    char name[16], label[12], module[8], file[8], span[16], both[24], unit[8];
} strings = {"$wf_r2nm_info", "f.go", "A.B", "A/B.hs", "(12,3)-(13,9)", "A/B.hs:12:3-9", "pkg-1"};

#define AT(field) offsetof(struct strings, field)

/* Its address stands for that of some Haskell code. */
static void code(void)
{
}

typedef void (*address)(void);
static address addresses[] = {code};

static struct {
    address code;
    const char *name, *closure_type, *type, *label, *module, *place;
} entry_9_2 __attribute__((used)) = {code,          strings.name,   "",          "",
                                     strings.label, strings.module, strings.both};

static struct {
    void *next;
    const void *strings;
    uint64_t count;
    address code;
    uint32_t name, closure_type, type, label, module, file, span, padding;
} node_9_6 __attribute__((used)) = {NULL, &strings,  1,          code,     AT(name), 0,
                                    0,    AT(label), AT(module), AT(file), AT(span), 0};

struct node_with_blocks {
    uint64_t compressed, count;
    address *addresses;
    const void *entries;
    uint64_t entries_size;
    const void *strings;
    uint64_t strings_size;
    uint32_t unit, module;
};

static const uint32_t entry_9_8[] = {AT(name), 0, 0, AT(label), AT(module), AT(file), AT(span), 0};
static const uint32_t entry_9_10[] = {AT(name), 14, 0, AT(label), AT(file), AT(span)};

static struct {
    void *next;
    struct node_with_blocks rest;
} node_9_8 __attribute__((used)) = {NULL, {0, 1, addresses, entry_9_8, 0, &strings, 0, ~0U, ~0U}},
           node_9_10 __attribute__((used)) = {
               NULL, {0, 1, addresses, entry_9_10, 0, &strings, 0, AT(unit), AT(module)}};

static void expect_entry(const struct info_table_map *map, const char *package)
{
    for (size_t i = 0; i < map->count; i++) {
        const struct info_table *table = &map->items[i];
        if (span_is(table->name, "$wf_r2nm") && span_is(table->label, "f.go") &&
            span_is(table->file, "A/B.hs") && equal(table->module, "A.B") &&
            equal(table->package, package) && table->line == 12 && table->column == 3)
            return;
    }
    fail_msg("the entry is not among the %zu that were read", map->count);
}

static void reads_each_layout(void **state)
{
    static const char *const cases[][2] = {
        {"9.2.8", ""}, {"9.6.6", ""}, {"9.8.4", ""}, {"9.10.1", "pkg-1"}, {"9.12.2", "pkg-1"}};
    AUTO(elf_file_close) struct elf_file file = {0};
    assert_true(elf_file_open("/proc/self/exe", &file));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(info_table_map_deinit) struct info_table_map map;
        info_table_map_init(&map, &file, cases[i][0]);
        expect_entry(&map, cases[i][1]);
    }
    AUTO(info_table_map_deinit) struct info_table_map before_the_flag;
    info_table_map_init(&before_the_flag, &file, "9.0.2");
    assert_int_equal(before_the_flag.count, 0);
}

UNIT_GROUP(info_table_map)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(reads_each_layout)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
