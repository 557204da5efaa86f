#include "ghc-perf/suite/suite.h"

#include <errno.h>

#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/text.h"

/* The bulk is what the benchmarks' settings come to, with every alias and default spelt out. */
enum {
    LARGEST_FILE = 1 << 24,
    MOST_BENCHMARKS = 100000,
    MOST_BULK = 1 << 27,
    BULK_OF_NODE = 64,
    DEEPEST_SETTING = 3
};

/* A node's bulk, or anything above MOST. */
static size_t bulk_of(const struct node *node, size_t depth, size_t most)
{
    size_t bulk = node ? BULK_OF_NODE + strlen(node->text) : 0;
    for (size_t i = 0; node && depth && i < node->items.count && bulk <= most; i++)
        if (!(node->kind == NODE_MAP && i % 2 &&
              (key_is(node->items.items[i - 1], "variants") ||
               key_is(node->items.items[i - 1], "benchmarks"))))
            bulk += bulk_of(node->items.items[i], depth - 1, most - bulk);
    return bulk;
}

static struct error *make(struct suite *suite, const struct benchmark_source *source,
                          struct benchmark *benchmark)
{
    for (size_t i = 0; i < source->layer_count; i++) {
        suite->bulk += bulk_of(source->layers[i], DEEPEST_SETTING + 1, MOST_BULK);
        if (source->layers[i] &&
            (suite->bulk > MOST_BULK || suite->benchmarks.count > MOST_BENCHMARKS))
            return document_error(&suite->document, source->layers[i],
                                  error_new("a suite may have at most %d benchmarks, and %d MB of "
                                            "settings once its aliases and defaults are spelt out",
                                            MOST_BENCHMARKS, MOST_BULK >> 20));
    }
    return benchmark_init(benchmark, source);
}

static struct error *add_benchmark(struct suite *suite, const struct benchmark_source *source)
{
    ARRAY_PUSH(suite->benchmarks, (struct benchmark){0});
    struct benchmark *benchmark = &suite->benchmarks.items[suite->benchmarks.count - 1];
    TRY(make(suite, source, benchmark));
    uint32_t id = interner_add(&suite->names, span_of(benchmark->name));
    if (id + 1 < suite->benchmarks.count ||
        (suite->build.name && equal(benchmark->name, suite->build.name)))
        return error_new("%s:%zu: the name '%s' is taken, by line %zu; give each benchmark its own",
                         suite->document.path, benchmark->line, benchmark->name,
                         id + 1 < suite->benchmarks.count ? suite->benchmarks.items[id].line
                                                          : suite->build.line);
    return NULL;
}

static struct error *expect_map(const struct suite *suite, const struct node *node,
                                const char *what)
{
    return !node || node->kind == NODE_MAP || (node->kind == NODE_TEXT && !*node->text)
               ? NULL
               : document_error(&suite->document, node,
                                error_new("%s must be a mapping, with lines of KEY: VALUE", what));
}

static struct error *refuse_keys(const struct suite *suite, const struct node *map,
                                 const char *first, const char *second)
{
    const struct node *found = map_find(map, first) ? map_find(map, first) : map_find(map, second);
    return found ? document_error(
                       &suite->document, found,
                       error_new("'%s' has no meaning here", map_find(map, first) ? first : second))
                 : NULL;
}

/* MATCH is the path that the entry's glob found, or NULL. */
static struct error *add_variants(struct suite *suite, const struct node *shared,
                                  const struct node *entry, const char *match)
{
    const struct node *defaults = map_find(suite->document.root, "defaults");
    const struct node *variants = map_find(entry, "variants");
    variants = variants                         ? variants
               : map_find(defaults, "variants") ? map_find(defaults, "variants")
                                                : map_find(suite->document.root, "variants");
    TRY(expect_map(suite, variants, "'variants'"));
    size_t count = variants ? variants->items.count : 0;
    for (size_t i = 0; i < count || !i; i += 2) {
        const char *name = count ? variants->items.items[i]->text : "default";
        const struct node *layers[] = {shared, defaults, entry,
                                       count ? variants->items.items[i + 1] : NULL};
        AUTO(placeholders_deinit) struct placeholders placeholders = {0};
        AUTO_FREE char *suffix = equal(name, "default") ? xstrdup("") : xasprintf("-%s", name);
        TRY(expect_map(suite, layers[3], "a variant"));
        TRY(refuse_keys(suite, layers[3], "glob", "variants"));
        placeholders_set(&placeholders, "variant", name);
        if (match)
            placeholders_of_match(&placeholders, map_find(entry, "glob")->text, match);
        TRY(add_benchmark(suite,
                          &(struct benchmark_source){&suite->document, layers, COUNT_OF(layers),
                                                     &placeholders, match, suffix}));
    }
    return NULL;
}

static struct error *add_entry(struct suite *suite, const struct node *shared,
                               const struct node *entry)
{
    const struct node *glob = map_find(entry, "glob");
    AUTO_STRVEC(paths);
    TRY(expect_map(suite, entry, "a benchmark"));
    if (!glob)
        return add_variants(suite, shared, entry, NULL);
    if (!*glob->text)
        return document_error(&suite->document, glob,
                              error_new("glob: expected a pattern, such as \"*/response*.txt\""));
    glob_list(suite->folder, glob->text, &paths);
    if (!paths.count && !suite->unmatched_glob)
        suite->unmatched_glob = glob;
    for (size_t i = 0; i < paths.count; i++)
        TRY(add_variants(suite, shared, entry, paths.items[i]));
    return NULL;
}

static struct error *add_build(struct suite *suite, const struct node *shared)
{
    const struct node *build = map_find(suite->document.root, "build");
    if (!build)
        return NULL;
    TRY(refuse_keys(suite, build, "glob", "variants"));
    struct node key = {NODE_TEXT, build->line, "command"};
    const struct node *pair[] = {&key, build};
    struct node alone = {NODE_MAP, build->line, "", {pair, 2}};
    /* GHC's allocation as it builds varies a little with paths, and with how long it waits for the
     * linker. */
    struct node texts[] = {{NODE_TEXT, build->line, "bytes allocated"},
                           {NODE_TEXT, build->line, "2"},
                           {NODE_TEXT, build->line, "tolerances"}};
    const struct node *entry[] = {&texts[0], &texts[1]};
    struct node tolerances = {NODE_MAP, build->line, "", {entry, 2}};
    const struct node *section[] = {&texts[2], &tolerances};
    struct node usual = {NODE_MAP, build->line, "", {section, 2}};
    const struct node *layers[] = {&usual, shared, build->kind == NODE_MAP ? build : &alone};
    return make(suite,
                &(struct benchmark_source){&suite->document, layers, COUNT_OF(layers),
                                           &(struct placeholders){{0}}, "build", ""},
                &suite->build);
}

/* Checks the top-level keys, and gathers in SHARED those that apply to the build too. */
static struct error *read_top(const struct suite *suite, struct node *shared)
{
    static const char *const known[] = {"tolerances", "user-metrics", "build",
                                        "defaults",   "variants",     "benchmarks"};
    const struct node *root = suite->document.root;
    for (size_t i = 0; i < root->items.count; i += 2) {
        const struct node *key = root->items.items[i];
        struct suggestion suggestion = {.word = key->text};
        size_t kind = 0;
        for (; kind < COUNT_OF(known) && !key_is(key, known[kind]); kind++)
            suggestion_offer(&suggestion, known[kind]);
        if (kind < COUNT_OF(known) && map_find(root, known[kind]) != root->items.items[i + 1])
            return document_error(&suite->document, key,
                                  error_new("'%s' is given twice", key->text));
        for (size_t half = 0; kind < 2 && half < 2; half++)
            ARRAY_PUSH(shared->items, root->items.items[i + half]);
        if (kind == COUNT_OF(known) && !starts_with(key->text, "x-"))
            return document_error(
                &suite->document, key,
                suggestion.best ? error_new("no section is called '%s'; did you mean '%s'?",
                                            key->text, suggestion.best)
                                : error_new("no section is called '%s'; there are build, defaults, "
                                            "variants, tolerances, user-metrics and benchmarks",
                                            key->text));
    }
    TRY(refuse_keys(suite, map_find(root, "defaults"), "glob", "name"));
    return expect_map(suite, map_find(root, "defaults"), "'defaults'");
}

static void forget_benchmarks(struct suite *suite)
{
    while (suite->benchmarks.count)
        benchmark_deinit(&suite->benchmarks.items[--suite->benchmarks.count]);
    benchmark_deinit(&suite->build);
    interner_deinit(&suite->names);
    suite->build = (struct benchmark){0};
    suite->unmatched_glob = NULL;
    suite->bulk = 0;
}

static struct error *scan(struct suite *suite)
{
    const struct node *root = suite->document.root;
    if (!root || root->kind != NODE_MAP)
        return error_new("%s:%zu: a suite is a mapping with a list of 'benchmarks'",
                         suite->document.path, root ? root->line : 1);
    struct node shared = {NODE_MAP, root->line, ""};
    const struct node *list = map_find(root, "benchmarks");
    struct error *error = read_top(suite, &shared);
    error = error ? error : add_build(suite, &shared);
    if (!error && (list ? list->kind != NODE_LIST || !list->items.count : !suite->build.command))
        error = document_error(
            &suite->document, list ? list : root,
            error_new("'benchmarks' must be a list, with a - before each benchmark"));
    for (size_t i = 0; !error && list && i < list->items.count; i++)
        error = add_entry(suite, &shared, list->items.items[i]);
    free(shared.items.items);
    return error;
}

struct error *suite_parse(struct suite *suite, const char *path, struct span text,
                          const char *folder)
{
    *suite = (struct suite){.folder = xstrdup(folder)};
    if (text.length > LARGEST_FILE)
        return error_new("%s is over %d MB, the most for a suite", path, LARGEST_FILE >> 20);
    TRY(document_parse(&suite->document, path, text));
    return scan(suite);
}

struct error *suite_load(struct suite *suite, const char *path, struct strbuf *text)
{
    *suite = (struct suite){0};
    struct error *error = file_read_text(path, text);
    TRY(error_has_errno(error, ENOENT)
            ? error_hint(error, "write one, as 'ghc-perf suite --help' shows")
            : error);
    TRY(error_at(text_decode(text), "%s", path));
    AUTO_FREE char *parent = path_folder(path);
    AUTO_FREE char *folder = path_absolute(parent);
    return suite_parse(suite, path, strbuf_span(text), folder);
}

struct error *suite_rescan(struct suite *suite)
{
    forget_benchmarks(suite);
    TRY(scan(suite));
    return suite->unmatched_glob
               ? document_error(&suite->document, suite->unmatched_glob,
                                error_new("glob: nothing matches '%s' in %s",
                                          suite->unmatched_glob->text, suite->folder))
               : NULL;
}

void suite_deinit(struct suite *suite)
{
    forget_benchmarks(suite);
    free(suite->benchmarks.items);
    document_deinit(&suite->document);
    free(suite->folder);
}

struct benchmark *suite_find(const struct suite *suite, const char *name)
{
    uint32_t id = interner_find(&suite->names, span_of(name));
    return id < suite->benchmarks.count                          ? &suite->benchmarks.items[id]
           : suite->build.name && equal(name, suite->build.name) ? (struct benchmark *)&suite->build
                                                                 : NULL;
}

char *suite_folder_of(const struct suite *suite, const struct benchmark *benchmark)
{
    const char *directory = benchmark->directory ? benchmark->directory : "";
    return *directory == '/' ? xstrdup(directory)
                             : xasprintf("%s%s%s", suite->folder, *directory ? "/" : "", directory);
}
