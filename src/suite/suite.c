#include "ghc-perf/suite/suite.h"

#include <errno.h>

#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/text.h"
#include "suite/nofib/program.h"

/* These limits keep a small file of nested aliases from taking all our time or memory. */
enum {
    LARGEST_FILE = 1 << 24,
    MOST_BENCHMARKS = 100000,
    LARGEST_EXPANDED_SIZE = 1 << 27,
    SIZE_OF_NODE = 64,
    DEEPEST_SETTING = 3, /* As in user-metrics: {NAME: {unit: TEXT}}. */
};

/* Whether the item at INDEX holds other benchmarks, which are counted when they are made. */
static bool holds_benchmarks(const struct node *node, size_t index)
{
    if (node->kind != NODE_MAP || index % 2 == 0)
        return false;
    const struct node *key = node->items.items[index - 1];
    return key_is(key, "variants") || key_is(key, "benchmarks");
}

/*
 * Returns a node's size with its aliases expanded, to DEPTH levels. It stops once that passes MOST.
 */
static size_t expanded_size_of(const struct node *node, size_t depth, size_t most)
{
    size_t size = SIZE_OF_NODE + strlen(node->text);
    for (size_t i = 0; depth && i < node->items.count && size <= most; i++)
        if (!holds_benchmarks(node, i))
            size += expanded_size_of(node->items.items[i], depth - 1, most - size);
    return size;
}

static struct error *make_benchmark(struct suite *suite, const struct benchmark_settings *settings,
                                    struct benchmark *benchmark)
{
    for (size_t i = 0; i < settings->layer_count; i++) {
        const struct node *layer = settings->layers[i];
        if (!layer)
            continue;
        suite->expanded_size += expanded_size_of(layer, DEEPEST_SETTING + 1, LARGEST_EXPANDED_SIZE);
        if (suite->expanded_size > LARGEST_EXPANDED_SIZE ||
            suite->benchmarks.count > MOST_BENCHMARKS)
            return document_error(&suite->document, layer,
                                  error_new("a suite may have at most %d benchmarks, and %d MB of "
                                            "settings once its aliases and defaults are spelt out",
                                            MOST_BENCHMARKS, LARGEST_EXPANDED_SIZE >> 20));
    }
    return benchmark_init(benchmark, settings);
}

static struct error *add_benchmark(struct suite *suite, const struct benchmark_settings *settings)
{
    ARRAY_PUSH(suite->benchmarks, (struct benchmark){0});
    struct benchmark *benchmark = &suite->benchmarks.items[suite->benchmarks.count - 1];
    TRY(make_benchmark(suite, settings, benchmark));
    const struct benchmark *namesake = suite_find(suite, benchmark->name);
    if (namesake)
        return error_new("%s:%zu: the name '%s' is taken, by line %zu; give each benchmark its own",
                         suite->document.path, benchmark->line, benchmark->name, namesake->line);
    interner_add(&suite->names, span_of(benchmark->name));
    return NULL;
}

/* A node that is absent or empty counts as an empty mapping. */
static struct error *expect_map(const struct suite *suite, const struct node *node,
                                const char *what)
{
    if (!node || node->kind == NODE_MAP || (node->kind == NODE_TEXT && !*node->text))
        return NULL;
    return document_error(&suite->document, node,
                          error_new("%s must be a mapping, with lines of KEY: VALUE", what));
}

static struct error *refuse_key(const struct suite *suite, const struct node *map, const char *key)
{
    const struct node *found = map_find(map, key);
    if (!found)
        return NULL;
    return document_error(&suite->document, found, error_new("'%s' has no meaning here", key));
}

/* These settings choose benchmarks, so only an entry of the list of benchmarks can have them. */
static struct error *refuse_nofib_keys(const struct suite *suite, const struct node *map)
{
    TRY(refuse_key(suite, map, "nofib"));
    TRY(refuse_key(suite, map, "sets"));
    TRY(refuse_key(suite, map, "skip"));
    return refuse_key(suite, map, "mode");
}

/* An entry of the list of benchmarks, with one match of its glob or one benchmark of its tree. */
struct entry {
    const struct node *shared; /* The top-level settings that apply to everything. */
    const struct node *node;
    const char *match; /* The path that the glob found, the name of nofib's benchmark, or NULL. */
    const char *tree;  /* The absolute path of its nofib tree, or NULL. */
    enum nofib_mode mode;
    size_t family;
};

/* VARIANT holds the variant's own settings, and may be NULL. */
static struct error *add_variant(struct suite *suite, const struct entry *entry, const char *name,
                                 const struct node *variant)
{
    TRY(expect_map(suite, variant, "a variant"));
    TRY(refuse_key(suite, variant, "glob"));
    TRY(refuse_key(suite, variant, "variants"));
    AUTO(placeholders_deinit) struct placeholders placeholders = {0};
    placeholders_set(&placeholders, "variant", name);
    TRY(refuse_nofib_keys(suite, variant));
    struct nofib_program *program = NULL;
    if (entry->tree)
        TRY(nofib_program_create(entry->tree, entry->match, entry->mode, &program));
    AUTO_FREE char *command = program ? nofib_program_command(program) : NULL;
    if (entry->match && !program)
        placeholders_of_match(&placeholders, map_find(entry->node, "glob")->text, entry->match);
    AUTO_FREE char *suffix = equal(name, "default") ? xstrdup("") : xasprintf("-%s", name);
    const struct node *defaults = map_find(suite->document.root, "defaults");
    const struct node *layers[] = {entry->shared, defaults, entry->node, variant};
    struct benchmark_settings settings = {.document = &suite->document,
                                          .layers = layers,
                                          .layer_count = COUNT_OF(layers),
                                          .placeholders = &placeholders,
                                          .default_name = entry->match,
                                          .name_suffix = suffix,
                                          .command = command};
    struct error *error = add_benchmark(suite, &settings);
    struct benchmark *benchmark = &suite->benchmarks.items[suite->benchmarks.count - 1];
    benchmark->family = entry->family;
    benchmark->nofib = program;
    if (error || !program)
        return error;
    return document_error(&suite->document, entry->node, nofib_program_adopt(suite, benchmark));
}

static struct error *add_variants(struct suite *suite, struct entry *entry)
{
    entry->family = suite->benchmarks.count;
    const struct node *root = suite->document.root;
    const struct node *variants = map_find(entry->node, "variants");
    if (!variants)
        variants = map_find(map_find(root, "defaults"), "variants");
    if (!variants)
        variants = map_find(root, "variants");
    TRY(expect_map(suite, variants, "'variants'"));
    if (!variants || !variants->items.count)
        return add_variant(suite, entry, "default", NULL);
    for (size_t i = 0; i < variants->items.count; i += 2)
        TRY(add_variant(suite, entry, variants->items.items[i]->text,
                        variants->items.items[i + 1]));
    return NULL;
}

/* Adds the NAMES that an entry's setting KEY has, which is one name or a list of them. */
static struct error *read_names(const struct suite *suite, const struct node *entry,
                                const char *key, struct strvec *names)
{
    const struct node *node = map_find(entry, key);
    if (!node)
        return NULL;
    if (node->kind == NODE_MAP)
        return document_error(&suite->document, node,
                              error_new("%s: expected a list of names", key));
    if (*node->text)
        strvec_add(names, node->text);
    for (size_t i = 0; i < node->items.count; i++)
        strvec_add(names, node->items.items[i]->text);
    return NULL;
}

/* The tree may be missing until the build has run, as a glob's matches may. */
static struct error *add_nofib_entry(struct suite *suite, struct entry *entry)
{
    static const struct option_spec mode_option = {.name = "mode", .metavar = NOFIB_MODES};
    const struct document *document = &suite->document;
    const struct node *folder = map_find(entry->node, "nofib");
    const struct node *mode = map_find(entry->node, "mode");
    TRY(refuse_key(suite, entry->node, "glob"));
    if (!*folder->text)
        return document_error(document, folder, error_new("nofib: expected the folder of a tree"));
    if (mode)
        TRY(document_error(
            document, mode,
            error_at(option_choice(&mode_option, mode->text, &entry->mode), "mode")));
    AUTO_STRVEC(wanted);
    AUTO_STRVEC(unwanted);
    TRY(read_names(suite, entry->node, "sets", &wanted));
    TRY(read_names(suite, entry->node, "skip", &unwanted));

    AUTO_FREE char *path = path_in(suite->folder, folder->text);
    AUTO_FREE char *tree = path_absolute(path);
    AUTO_STRVEC(names);
    const struct nofib_choice choice = {.names = wanted.items,
                                        .skipped = unwanted.items,
                                        .may_skip_unknown = true,
                                        .mode = entry->mode};
    struct error *error = tree_list(tree, &choice, &names, &suite->skipped);
    suite_note_missing(suite, document_error(document, folder, error), *folder->text == '/');
    entry->tree = tree;
    for (size_t i = 0; i < names.count; i++) {
        entry->match = names.items[i];
        TRY(add_variants(suite, entry));
    }
    return NULL;
}

static struct error *add_entry(struct suite *suite, const struct node *shared,
                               const struct node *node)
{
    struct entry entry = {.shared = shared, .node = node};
    TRY(expect_map(suite, node, "a benchmark"));
    if (map_find(node, "nofib"))
        return add_nofib_entry(suite, &entry);
    const struct node *glob = map_find(node, "glob");
    if (!glob)
        return add_variants(suite, &entry);
    if (!*glob->text)
        return document_error(&suite->document, glob,
                              error_new("glob: expected a pattern, such as \"*/response*.txt\""));
    AUTO_STRVEC(paths);
    glob_list(suite->folder, glob->text, &paths);
    if (!paths.count && !suite->missing)
        suite->missing = document_error(
            &suite->document, glob,
            error_new("glob: nothing matches '%s' in %s", glob->text, suite->folder));
    for (size_t i = 0; i < paths.count; i++) {
        entry.match = paths.items[i];
        TRY(add_variants(suite, &entry));
    }
    return NULL;
}

/* A mapping of one key, for settings that are not in the file. */
struct single_setting {
    struct node key, map;
    const struct node *items[2];
};

/* Returns the mapping {KEY: VALUE}, which lives in SETTING. */
static const struct node *single_setting(struct single_setting *setting, char *key,
                                         const struct node *value)
{
    *setting = (struct single_setting){
        .key = {.kind = NODE_TEXT, .line = value->line, .text = key},
        .map = {.kind = NODE_MAP, .line = value->line, .text = ""},
        .items = {&setting->key, value},
    };
    setting->map.items.items = setting->items;
    setting->map.items.count = COUNT_OF(setting->items);
    return &setting->map;
}

static struct error *add_build(struct suite *suite, const struct node *shared)
{
    const struct node *build = map_find(suite->document.root, "build");
    if (!build)
        return NULL;
    TRY(refuse_key(suite, build, "glob"));
    TRY(refuse_key(suite, build, "variants"));
    /* A build that is not a mapping is only a command. */
    struct single_setting command;
    if (build->kind != NODE_MAP)
        build = single_setting(&command, "command", build);
    /*
     * GHC's allocation varies a little with paths, and with how long it waits for the linker. So
     * the build's lowest layer of settings is {tolerances: {bytes allocated: 2}}.
     */
    struct node percent = {.kind = NODE_TEXT, .line = build->line, .text = "2"};
    struct single_setting allocation, tolerances;
    const struct node *built_in = single_setting(
        &tolerances, "tolerances", single_setting(&allocation, "bytes allocated", &percent));
    const struct node *layers[] = {built_in, shared, build};
    struct placeholders no_placeholders = {0};
    struct benchmark_settings settings = {.document = &suite->document,
                                          .layers = layers,
                                          .layer_count = COUNT_OF(layers),
                                          .placeholders = &no_placeholders,
                                          .default_name = "build",
                                          .name_suffix = ""};
    return make_benchmark(suite, &settings, &suite->build);
}

static struct error *check_section(const struct node *root, const struct node *key,
                                   const struct node *value)
{
    static const char *const sections[] = {"tolerances", "user-metrics", "build",
                                           "defaults",   "variants",     "benchmarks"};
    struct suggestion suggestion = {.word = key->text};
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        if (!key_is(key, sections[i])) {
            suggestion_offer(&suggestion, sections[i]);
            continue;
        }
        /* Two spellings, such as "Build" and "build", are different keys to YAML. */
        if (map_find(root, sections[i]) != value)
            return error_new("'%s' is given twice", key->text);
        return NULL;
    }
    if (starts_with(key->text, "x-"))
        return NULL;
    if (suggestion.best)
        return error_new("no section is called '%s'; did you mean '%s'?", key->text,
                         suggestion.best);
    return error_new("no section is called '%s'; there are build, defaults, variants, tolerances, "
                     "user-metrics and benchmarks",
                     key->text);
}

/* Checks the top-level sections, and gathers in SHARED those that apply to the build too. */
static struct error *read_sections(const struct suite *suite, struct node *shared)
{
    const struct node *root = suite->document.root;
    for (size_t i = 0; i < root->items.count; i += 2) {
        const struct node *key = root->items.items[i];
        const struct node *value = root->items.items[i + 1];
        TRY(document_error(&suite->document, key, check_section(root, key, value)));
        if (key_is(key, "tolerances") || key_is(key, "user-metrics")) {
            ARRAY_PUSH(shared->items, key);
            ARRAY_PUSH(shared->items, value);
        }
    }
    const struct node *defaults = map_find(root, "defaults");
    TRY(refuse_key(suite, defaults, "glob"));
    TRY(refuse_key(suite, defaults, "name"));
    TRY(refuse_nofib_keys(suite, defaults));
    return expect_map(suite, defaults, "'defaults'");
}

static void forget_benchmarks(struct suite *suite)
{
    while (suite->benchmarks.count)
        benchmark_deinit(&suite->benchmarks.items[--suite->benchmarks.count]);
    benchmark_deinit(&suite->build);
    interner_deinit(&suite->names);
    error_destroy(TAKE(suite->missing));
    suite->machine_lacks_it = false;
    interner_deinit(&suite->compilers);
    while (suite->compiler_identities.count) {
        AUTO_FREE struct compiler_identity *identity =
            suite->compiler_identities.items[--suite->compiler_identities.count];
        compiler_identity_deinit(identity);
    }
    strvec_deinit(&suite->skipped);
    suite->expanded_size = 0;
}

static struct error *add_all(struct suite *suite, struct node *shared)
{
    const struct node *root = suite->document.root;
    TRY(read_sections(suite, shared));
    TRY(add_build(suite, shared));
    const struct node *list = map_find(root, "benchmarks");
    if (!list && suite->build.command)
        return NULL;
    if (!list || list->kind != NODE_LIST || !list->items.count)
        return document_error(
            &suite->document, list ? list : root,
            error_new("'benchmarks' must be a list, with a - before each benchmark"));
    for (size_t i = 0; i < list->items.count; i++)
        TRY(add_entry(suite, shared, list->items.items[i]));
    return NULL;
}

/* Makes the build and the benchmarks from the suite's document. */
static struct error *scan(struct suite *suite)
{
    const struct node *root = suite->document.root;
    if (!root || root->kind != NODE_MAP)
        return error_new("%s:%zu: a suite is a mapping with a list of 'benchmarks'",
                         suite->document.path, root ? root->line : 1);
    struct node shared = {.kind = NODE_MAP, .line = root->line, .text = ""};
    struct error *error = add_all(suite, &shared);
    free(shared.items.items);
    return error;
}

struct error *suite_parse(struct suite *suite, const char *path, struct span text,
                          const char *folder)
{
    *suite = (struct suite){0};
    if (text.length > LARGEST_FILE)
        return error_new("%s is over %d MB, the most for a suite", path, LARGEST_FILE >> 20);
    TRY(document_parse(&suite->document, path, text));
    suite->folder = xstrdup(folder);
    struct error *error = scan(suite);
    if (error)
        suite_deinit(suite);
    return error;
}

struct error *suite_load(struct suite *suite, const char *path, struct strbuf *text)
{
    *suite = (struct suite){0};
    struct error *error = file_read_text(path, text);
    if (error_has_errno(error, ENOENT))
        return error_hint(error, "write one, as 'ghc-perf suite --help' shows");
    TRY(error);
    TRY(error_at(text_decode(text), "%s", path));
    AUTO_FREE char *parent = path_folder(path);
    AUTO_FREE char *folder = path_absolute(parent);
    return suite_parse(suite, path, strbuf_span(text), folder);
}

struct error *suite_rescan(struct suite *suite)
{
    /* A suite that has no file has no build either. */
    if (suite->document.root) {
        forget_benchmarks(suite);
        TRY(scan(suite));
    }
    return TAKE(suite->missing);
}

void suite_deinit(struct suite *suite)
{
    forget_benchmarks(suite);
    free(suite->compiler_identities.items);
    free(suite->benchmarks.items);
    document_deinit(&suite->document);
    free(suite->folder);
    *suite = (struct suite){0};
}

struct benchmark *suite_find(const struct suite *suite, const char *name)
{
    uint32_t index = interner_find(&suite->names, span_of(name));
    if (index < suite->benchmarks.count)
        return &suite->benchmarks.items[index];
    if (suite->build.name && equal(name, suite->build.name))
        return (struct benchmark *)&suite->build;
    return NULL;
}

unsigned suite_repeat_of(const struct suite *suite, const struct benchmark *benchmark,
                         unsigned repeat)
{
    if (repeat && benchmark != &suite->build)
        return repeat;
    return benchmark->plan.repeat ? benchmark->plan.repeat : 1;
}

static char *folder_of(const struct suite *suite, const struct benchmark *benchmark)
{
    if (!benchmark->directory || !*benchmark->directory)
        return xstrdup(suite->folder);
    return path_in(suite->folder, benchmark->directory);
}

void suite_init_launch(const struct suite *suite, const struct benchmark *benchmark,
                       struct launch *launch)
{
    AUTO_FREE char *folder = folder_of(suite, benchmark);
    launch_init(launch, folder);
    for (size_t i = 0; i < benchmark->environment.count; i++)
        variables_set(&launch->env.variables, xstrdup(benchmark->environment.items[i]));
}

char *suite_path_of(const struct suite *suite, const struct benchmark *benchmark, const char *path)
{
    AUTO_FREE char *folder = folder_of(suite, benchmark);
    return path_in(folder, path);
}

void suite_list_outputs(const struct suite *suite, const struct benchmark *benchmark,
                        struct strvec *paths)
{
    const char *files[] = {plan_stdout_file(&benchmark->plan), benchmark->plan.metrics_path};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (files[i])
            strvec_adopt(paths, suite_path_of(suite, benchmark, files[i]));
    for (size_t i = 1; i < benchmark->sizes.count; i += 2)
        strvec_adopt(paths, suite_path_of(suite, benchmark, benchmark->sizes.items[i]));
}
