#include "ghc-perf/suite/benchmark.h"

#include "ghc-perf/base/number.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/process_env.h"
#include "ghc-perf/base/text.h"
#include "ghc-perf/base/words.h"
#include "ghc-perf/ghc/build/source.h"
#include "ghc-perf/results/declared.h"
#include "suite/nofib/program.h"

struct builder {
    struct benchmark *benchmark;
    const struct benchmark_settings *settings;
    const char *arguments; /* The `args` of all layers so far, or NULL. */
};

/* Makes the benchmark the owner of TEXT, and returns TEXT. */
static const char *keep(struct builder *builder, char *text)
{
    strvec_adopt(&builder->benchmark->texts, text);
    return text;
}

/* Gives the node's text, with its placeholders filled in. */
static struct error *text_of(struct builder *builder, const struct node *node, const char **text)
{
    *text = keep(builder, placeholders_fill(builder->settings->placeholders, node->text, false));
    if (node->kind == NODE_LIST)
        return error_new("expected text, and not a list");
    if (node->kind == NODE_MAP)
        return error_new("expected text, and not a mapping; text that starts with { needs quotes");
    return NULL;
}

static bool is_true(const struct node *node)
{
    return key_is(node, "true") || key_is(node, "yes") || key_is(node, "on");
}

static bool is_boolean(const struct node *node)
{
    return is_true(node) || key_is(node, "false") || key_is(node, "no") || key_is(node, "off");
}

/* A command is given as one text, or as a list of its words. */
static struct error *command_of(struct builder *builder, const struct node *node,
                                const char **command)
{
    if (node->kind == NODE_MAP)
        return text_of(builder, node, command);
    if (!node->items.count) {
        AUTO_FREE char *trimmed = span_dup(span_trim(span_of(node->text)));
        *command = keep(builder, placeholders_fill(builder->settings->placeholders, trimmed, true));
        return NULL;
    }
    AUTO_STRVEC(words);
    for (size_t i = 0; i < node->items.count; i++) {
        const char *word;
        TRY(text_of(builder, node->items.items[i], &word));
        strvec_add(&words, word);
    }
    *command = keep(builder, words_quote(words.items));
    return NULL;
}

static struct error *set_variable(struct builder *builder, const struct node *key,
                                  const struct node *node)
{
    const char *value;
    TRY(text_of(builder, node, &value));
    if (!*key->text || strchr(key->text, '='))
        return error_new("'%s' cannot be the name of a variable", key->text);
    variables_set(&builder->benchmark->environment, xasprintf("%s=%s", key->text, value));
    return NULL;
}

/* A flag takes true or false. An option whose value is optional takes those too, or a value. */
static struct error *apply_option(struct builder *builder, const struct option_spec *spec,
                                  const struct node *node)
{
    void *field = (char *)&builder->benchmark->plan + spec->offset;
    bool is_flag = !spec->metavar;
    if ((is_flag || spec->metavar[0] == '[') && is_boolean(node))
        return is_true(node) ? spec->set(spec, NULL, field) : NULL;
    if (is_flag)
        return error_new("expected true or false");
    const char *value;
    TRY(text_of(builder, node, &value));
    return spec->set(spec, value, field);
}

static struct error *set_parameter(struct builder *builder, const struct node *key,
                                   const struct node *node)
{
    const char *value;
    TRY(text_of(builder, node, &value));
    AUTO_FREE char *entry = xasprintf("%s=%s", key->text, value);
    /*
     * It is checked on an empty plan, as --param refuses a key twice but a later layer may repeat
     * it.
     */
    AUTO(plan_deinit) struct plan empty = {0};
    TRY(option_apply(option_named(plan_options, "param"), entry, &empty));
    variables_set(&builder->benchmark->plan.params, TAKE(entry));
    return NULL;
}

static struct error *add_size(struct builder *builder, const struct node *key,
                              const struct node *node)
{
    const char *name;
    const char *path;
    TRY(text_of(builder, key, &name));
    TRY(text_of(builder, node, &path));
    strvec_add(&builder->benchmark->sizes, name);
    strvec_add(&builder->benchmark->sizes, path);
    return *name && *path ? NULL : error_new("expected the path of a file");
}

static struct error *declare(struct builder *builder, const struct node *metric,
                             enum context_key property, const char *value)
{
    struct declaration declaration = {.metric = keep(builder, xstrdup(metric->text)),
                                      .property = property,
                                      .value = keep(builder, xstrdup(value)),
                                      .line = metric->line};
    ARRAY_PUSH(builder->benchmark->declarations, declaration);
    return NULL;
}

static struct error *set_tolerance(struct builder *builder, const struct node *metric,
                                   const struct node *node)
{
    struct span digits = span_of(node->text);
    struct number percent;
    if (span_ends(digits, "%"))
        digits.length--;
    if (node->kind == NODE_TEXT && !*node->text)
        return error_new(
            "'%s' has no percentage; a decimal takes a point, as a comma starts the next entry",
            metric->text);
    if (!number_parse(span_trim(digits), &percent) || number_value(percent) < 0)
        return error_new("'%s' is not a percentage, such as 5 or 0.5", node->text);
    return declare(builder, metric, KEY_DECLARED_TOLERANCE,
                   keep(builder, span_dup(span_trim(digits))));
}

static struct error *describe_metric(struct builder *builder, const struct node *metric,
                                     const struct node *node)
{
    static const char *const directions[] = {"lower", "higher", "neither", NULL};
    if (node->kind != NODE_MAP)
        return error_new("expected a mapping, such as {unit: tests, better: higher}");
    for (size_t i = 0; i < node->items.count; i += 2) {
        const struct node *key = node->items.items[i];
        const struct node *value = node->items.items[i + 1];
        if (key_is(key, "unit") && *value->text)
            TRY(declare(builder, metric, KEY_DECLARED_UNIT, value->text));
        else if (key_is(key, "better") && one_of(value->text, directions))
            TRY(declare(builder, metric, KEY_DECLARED_DIRECTION, value->text));
        else if (key_is(key, "steady") && is_boolean(value))
            TRY(declare(builder, metric, KEY_DECLARED_STEADINESS,
                        is_true(value) ? "true" : "false"));
        else
            return error_new("'%s: %s' is not one of unit: TEXT, better: lower|higher|neither, "
                             "steady: true|false",
                             key->text, value->text);
    }
    return NULL;
}

/* These settings are mappings. A later layer adds its entries to those of the earlier ones. */
static const struct mapping_setting {
    const char *name;
    struct error *(*set)(struct builder *builder, const struct node *key, const struct node *value);
} mappings[] = {{"env", set_variable},
                {"param", set_parameter},
                {"sizes", add_size},
                {"tolerances", set_tolerance},
                {"user-metrics", describe_metric}};

static const struct mapping_setting *find_mapping(const struct node *key)
{
    for (size_t i = 0; i < COUNT_OF(mappings); i++)
        if (key_is(key, mappings[i].name))
            return &mappings[i];
    return NULL;
}

static struct error *apply_entry(struct builder *builder, const struct mapping_setting *setting,
                                 const struct node *key, const struct node *value)
{
    struct error *error = error_at(setting->set(builder, key, value), "%s", setting->name);
    return document_error(builder->settings->document, key, error);
}

static struct error *apply_mapping(struct builder *builder, const struct mapping_setting *setting,
                                   const struct node *node)
{
    const struct document *document = builder->settings->document;
    if (node->kind == NODE_MAP) {
        for (size_t i = 0; i < node->items.count; i += 2)
            TRY(apply_entry(builder, setting, node->items.items[i], node->items.items[i + 1]));
        return NULL;
    }
    if (setting->set != add_size)
        return document_error(document, node,
                              error_new("%s: expected lines of NAME: VALUE", setting->name));
    /* `sizes` may also be one path or a list of paths, each of which is its own name. */
    if (node->kind == NODE_TEXT)
        return document_error(document, node, add_size(builder, node, node));
    for (size_t i = 0; i < node->items.count; i++)
        TRY(apply_entry(builder, setting, node->items.items[i], node->items.items[i]));
    return NULL;
}

static struct error *add_arguments(struct builder *builder, const struct node *node)
{
    const char *more = "";
    TRY(command_of(builder, node, &more));
    builder->arguments =
        builder->arguments ? keep(builder, xasprintf("%s %s", builder->arguments, more)) : more;
    return NULL;
}

static struct error *unknown_setting(const struct node *key)
{
    static const char *const others[] = {"command", "args",     "directory",
                                         "glob",    "variants", "nofib"};
    struct suggestion suggestion = {.word = key->text};
    for (const struct option_spec *spec = plan_options; spec->name; spec++)
        suggestion_offer(&suggestion, spec->name);
    for (size_t i = 0; i < COUNT_OF(others); i++)
        suggestion_offer(&suggestion, others[i]);
    for (size_t i = 0; i < COUNT_OF(mappings); i++)
        suggestion_offer(&suggestion, mappings[i].name);
    if (suggestion.best)
        return error_new("no such setting here; did you mean '%s'?", suggestion.best);
    return error_new(
        "no such setting; a benchmark takes 'command', and the long options of 'ghc-perf run'");
}

/* Applies any setting that is not a mapping. */
static struct error *apply_plain(struct builder *builder, const struct node *key,
                                 const struct node *node)
{
    if (builder->settings->command && (key_is(key, "command") || key_is(key, "name")))
        return error_new("a benchmark of nofib has that from its tree");
    if (key_is(key, "command"))
        return command_of(builder, node, &builder->benchmark->command);
    if (key_is(key, "args"))
        return add_arguments(builder, node);
    if (key_is(key, "directory"))
        return text_of(builder, node, &builder->benchmark->directory);
    const struct option_spec *spec = plan_options;
    while (spec->name && !key_is(key, spec->name))
        spec++;
    if (!spec->name)
        return unknown_setting(key);
    if (node->kind != NODE_LIST || !spec->takes_word)
        return apply_option(builder, spec, node);
    for (size_t i = 0; i < node->items.count; i++)
        TRY(apply_option(builder, spec, node->items.items[i]));
    return NULL;
}

/* Whether a later layer replaces this setting. The `args` of all layers add up instead. */
static bool is_overridden(const struct benchmark_settings *settings, size_t layer,
                          const struct node *key)
{
    if (key_is(key, "args"))
        return false;
    for (size_t later = layer + 1; later < settings->layer_count; later++)
        if (map_find(settings->layers[later], key->text))
            return true;
    return false;
}

static struct error *apply_layer(struct builder *builder, size_t layer)
{
    const struct benchmark_settings *settings = builder->settings;
    const struct node *map = settings->layers[layer];
    for (size_t i = 0; i < map->items.count; i += 2) {
        const struct node *key = map->items.items[i];
        const struct node *value = map->items.items[i + 1];
        /* The suite has dealt with these, in making the layers. */
        bool chooses_nofib = key_is(key, "nofib") || key_is(key, "sets") || key_is(key, "skip") ||
                             key_is(key, "mode");
        if (key_is(key, "glob") || key_is(key, "variants") || (chooses_nofib && settings->command))
            continue;
        const struct mapping_setting *mapping = find_mapping(key);
        if (mapping)
            TRY(apply_mapping(builder, mapping, value));
        else if (!is_overridden(settings, layer, key))
            TRY(document_error(settings->document, key,
                               error_at(apply_plain(builder, key, value), "%s", key->text)));
    }
    return NULL;
}

/*
 * Splits a command that no shell will run into WORDS, and refuses one that seems to need a shell.
 */
static struct error *split_without_shell(const char *command, struct strvec *words)
{
    char special[2] = "";
    TRY(words_split(command, words, &special[0]));
    bool has_several_lines = strchr(command, '\n') && !strpbrk(command, "'\"\\");
    if (!*special && !has_several_lines)
        return NULL;
    return error_new("no shell runs this command, and it has %s; add 'shell: true', or quote it",
                     *special ? special : "several lines");
}

/* With `cabal`, the target is the program, and any `command` holds its arguments. */
static struct error *put_target_first(struct builder *builder)
{
    struct benchmark *benchmark = builder->benchmark;
    AUTO_FREE char *arguments = xstrdup_or_null(benchmark->command);
    AUTO_STRVEC(commands);
    TRY(plan_commands(&benchmark->plan, (char *[]){arguments, NULL}, &commands));
    benchmark->command = keep(builder, xstrdup(commands.items[0]));
    return NULL;
}

/* Settles the command and the name, once every layer has been applied. */
static struct error *complete(struct builder *builder)
{
    struct benchmark *benchmark = builder->benchmark;
    if (benchmark->plan.cabal.count)
        TRY(put_target_first(builder));
    if (!benchmark->command || !*benchmark->command)
        return error_new("this benchmark has no 'command'");
    if (builder->arguments && *builder->arguments)
        benchmark->command =
            keep(builder, xasprintf("%s %s", benchmark->command, builder->arguments));
    AUTO_STRVEC(words);
    if (!benchmark->plan.shell)
        TRY(split_without_shell(benchmark->command, &words));
    const char *name = benchmark->plan.name;
    if (!name)
        name = builder->settings->default_name;
    if (!name && words.count)
        name = program_name_of(words.items[0]);
    if (!name || !*name)
        return error_new("this benchmark has no 'name'");
    benchmark->name = keep(builder, xasprintf("%s%s", name, builder->settings->name_suffix));
    benchmark->plan.name = benchmark->name;
    return NULL;
}

static struct error *apply_layers(struct builder *builder)
{
    const struct benchmark_settings *settings = builder->settings;
    for (size_t layer = 0; layer < settings->layer_count; layer++) {
        if (!settings->layers[layer])
            continue;
        TRY(apply_layer(builder, layer));
        builder->benchmark->line = settings->layers[layer]->line;
    }
    return error_at(complete(builder), "%s:%zu", settings->document->path,
                    builder->benchmark->line);
}

struct error *benchmark_init(struct benchmark *benchmark, const struct benchmark_settings *settings)
{
    *benchmark = (struct benchmark){.line = 1};
    struct builder builder = {.benchmark = benchmark, .settings = settings};
    if (settings->command)
        benchmark->command = keep(&builder, xstrdup(settings->command));
    struct error *error = apply_layers(&builder);
    if (error)
        benchmark_deinit(benchmark);
    return error;
}

void benchmark_deinit(struct benchmark *benchmark)
{
    nofib_program_destroy(benchmark->nofib);
    plan_deinit(&benchmark->plan);
    strvec_deinit(&benchmark->environment);
    strvec_deinit(&benchmark->sizes);
    free(benchmark->declarations.items);
    strvec_deinit(&benchmark->texts);
    *benchmark = (struct benchmark){0};
}

char *benchmark_variables(const struct benchmark *benchmark)
{
    return benchmark->environment.count ? words_quote(benchmark->environment.items) : NULL;
}
