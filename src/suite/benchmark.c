#include "ghc-perf/suite/benchmark.h"

#include <ctype.h>

#include "ghc-perf/base/number.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/text.h"
#include "ghc-perf/base/words.h"
#include "ghc-perf/results/declared.h"

struct builder {
    struct benchmark *benchmark;
    const struct benchmark_source *source;
    const char *arguments;
};

bool key_is(const struct node *key, const char *name)
{
    const char *at = key->text;
    for (; *at && (*at == '_' ? '-' : tolower((unsigned char)*at)) == *name; at++)
        name++;
    return !*at && !*name;
}

const struct node *map_find(const struct node *map, const char *name)
{
    for (size_t i = 0; map && map->kind == NODE_MAP && i < map->items.count; i += 2)
        if (key_is(map->items.items[i], name))
            return map->items.items[i + 1];
    return NULL;
}

static const char *keep(struct builder *builder, char *text)
{
    strvec_adopt(&builder->benchmark->texts, text);
    return text;
}

static struct error *text_of(struct builder *builder, const struct node *node, const char **text)
{
    *text = keep(builder, placeholders_fill(builder->source->placeholders, node->text, false));
    return node->kind == NODE_TEXT
               ? NULL
               : error_new("expected text, and not a %s",
                           node->kind == NODE_LIST
                               ? "list"
                               : "mapping; text that starts with { needs quotes");
}

static struct error *truth_of(const struct node *node, bool *truth)
{
    *truth = key_is(node, "true") || key_is(node, "yes") || key_is(node, "on");
    return *truth || key_is(node, "false") || key_is(node, "no") || key_is(node, "off")
               ? NULL
               : error_new("expected true or false");
}

/* A command is a 'CMD', or a list of its words. */
static struct error *command_of(struct builder *builder, const struct node *node,
                                const char **command)
{
    AUTO_STRVEC(words);
    if (node->kind == NODE_MAP)
        return text_of(builder, node, command);
    for (size_t i = 0; i < node->items.count; i++) {
        TRY(text_of(builder, node->items.items[i], command));
        strvec_add(&words, *command);
    }
    AUTO_FREE char *trimmed = span_dup(span_trim(span_of(node->text)));
    *command = keep(builder, words.count
                                 ? words_quote(words.items)
                                 : placeholders_fill(builder->source->placeholders, trimmed, true));
    return NULL;
}

/* Adds KEY=VALUE in the place of any entry with that key. */
static void assign(struct strvec *list, const char *key, const char *value)
{
    char *entry = xasprintf("%s=%s", key, value);
    for (size_t i = 0; i < list->count; i++) {
        if (strncmp(list->items[i], entry, strlen(key) + 1) == 0) {
            free(list->items[i]);
            list->items[i] = entry;
            return;
        }
    }
    strvec_adopt(list, entry);
}

static struct error *set_variable(struct builder *builder, const struct node *key,
                                  const struct node *node)
{
    const char *value;
    TRY(text_of(builder, node, &value));
    if (!*key->text || strchr(key->text, '='))
        return error_new("'%s' cannot be the name of a variable", key->text);
    assign(&builder->benchmark->environment, key->text, value);
    return NULL;
}

static struct error *apply_option(struct builder *builder, const struct option_spec *spec,
                                  const struct node *node)
{
    const char *value = NULL;
    bool wanted = true;
    if (!spec->metavar)
        TRY(truth_of(node, &wanted));
    else if (spec->metavar[0] != '[' || failed(truth_of(node, &wanted)))
        TRY((wanted = true, text_of(builder, node, &value)));
    return wanted ? spec->set(spec, value, (char *)&builder->benchmark->plan + spec->offset) : NULL;
}

static struct error *set_parameter(struct builder *builder, const struct node *key,
                                   const struct node *node)
{
    const char *value;
    AUTO(plan_deinit) struct plan trial = {0};
    TRY(text_of(builder, node, &value));
    AUTO_FREE char *entry = xasprintf("%s=%s", key->text, value);
    TRY(option_apply(option_named(plan_options, "param"), entry, &trial));
    assign(&builder->benchmark->plan.params, key->text, value);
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
    ARRAY_PUSH(builder->benchmark->declarations,
               (struct declaration){keep(builder, xstrdup(metric->text)), property,
                                    keep(builder, xstrdup(value)), metric->line});
    return NULL;
}

static struct error *set_tolerance(struct builder *builder, const struct node *metric,
                                   const struct node *node)
{
    struct span digits = span_of(node->text);
    struct number percent;
    digits.length -= span_ends(digits, "%");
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
        bool steady;
        if (key_is(key, "unit") && *value->text)
            TRY(declare(builder, metric, KEY_DECLARED_UNIT, value->text));
        else if (key_is(key, "better") && one_of(value->text, directions))
            TRY(declare(builder, metric, KEY_DECLARED_DIRECTION, value->text));
        else if (key_is(key, "steady") && !failed(truth_of(value, &steady)))
            TRY(declare(builder, metric, KEY_DECLARED_STEADINESS, steady ? "true" : "false"));
        else
            return error_new("'%s: %s' is not one of unit: TEXT, better: lower|higher|neither, "
                             "steady: true|false",
                             key->text, value->text);
    }
    return NULL;
}

/* Settings that are mappings; the layers' entries add up. */
static const struct mapping_setting {
    const char *name;
    struct error *(*set)(struct builder *builder, const struct node *key, const struct node *value);
} mappings[] = {{"env", set_variable},
                {"param", set_parameter},
                {"sizes", add_size},
                {"tolerances", set_tolerance},
                {"user-metrics", describe_metric}};

static struct error *apply_mapping(struct builder *builder, const struct mapping_setting *setting,
                                   const struct node *node)
{
    const struct document *document = builder->source->document;
    bool paired = node->kind == NODE_MAP;
    if (!paired && setting->set != add_size)
        return document_error(document, node,
                              error_new("%s: expected lines of NAME: VALUE", setting->name));
    if (node->kind == NODE_TEXT)
        return document_error(document, node, add_size(builder, node, node));
    for (size_t i = 0; i < node->items.count; i += 1U + paired)
        TRY(document_error(
            document, node->items.items[i],
            error_at(setting->set(builder, node->items.items[i], node->items.items[i + paired]),
                     "%s", setting->name)));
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

static struct error *apply_plain(struct builder *builder, const struct node *key,
                                 const struct node *node)
{
    static const char *const own[] = {"command", "args", "directory", "glob", "variants", NULL};
    struct suggestion suggestion = {.word = key->text};
    if (key_is(key, "command"))
        return command_of(builder, node, &builder->benchmark->command);
    if (key_is(key, "args"))
        return add_arguments(builder, node);
    if (key_is(key, "directory"))
        return text_of(builder, node, &builder->benchmark->directory);
    for (const struct option_spec *spec = plan_options; spec->name; spec++) {
        bool several = node->kind == NODE_LIST && spec->takes_word;
        for (size_t i = 0; key_is(key, spec->name) && i < (several ? node->items.count : 1); i++)
            TRY(apply_option(builder, spec, several ? node->items.items[i] : node));
        if (key_is(key, spec->name))
            return NULL;
        suggestion_offer(&suggestion, spec->name);
    }
    for (size_t i = 0; own[i]; i++)
        suggestion_offer(&suggestion, own[i]);
    for (size_t i = 0; i < COUNT_OF(mappings); i++)
        suggestion_offer(&suggestion, mappings[i].name);
    return suggestion.best ? error_new("no such setting here; did you mean '%s'?", suggestion.best)
                           : error_new("no such setting; a benchmark takes 'command', and the long "
                                       "options of 'ghc-perf run'");
}

static bool is_overridden(const struct benchmark_source *source, size_t layer,
                          const struct node *key)
{
    AUTO_FREE char *name = xstrdup(key->text);
    for (char *at = name; *at; at++)
        *at = (char)(*at == '_' ? '-' : tolower((unsigned char)*at));
    while (++layer < source->layer_count)
        if (map_find(source->layers[layer], name))
            return true;
    return false;
}

static struct error *apply_layer(struct builder *builder, size_t layer)
{
    const struct benchmark_source *source = builder->source;
    const struct node *map = source->layers[layer];
    for (size_t i = 0; map && i < map->items.count; i += 2) {
        const struct node *key = map->items.items[i];
        size_t kind = 0;
        while (kind < COUNT_OF(mappings) && !key_is(key, mappings[kind].name))
            kind++;
        if (kind < COUNT_OF(mappings))
            TRY(apply_mapping(builder, &mappings[kind], map->items.items[i + 1]));
        else if (!key_is(key, "glob") && !key_is(key, "variants") &&
                 (key_is(key, "args") || !is_overridden(source, layer, key)))
            TRY(document_error(
                source->document, key,
                error_at(apply_plain(builder, key, map->items.items[i + 1]), "%s", key->text)));
    }
    return NULL;
}

static struct error *complete(struct builder *builder)
{
    struct benchmark *benchmark = builder->benchmark;
    AUTO_STRVEC(words);
    char special = 0;
    if (!benchmark->command || !*benchmark->command)
        return error_new("this benchmark has no 'command'");
    if (builder->arguments && *builder->arguments)
        benchmark->command =
            keep(builder, xasprintf("%s %s", benchmark->command, builder->arguments));
    if (!benchmark->plan.shell)
        TRY(words_split(benchmark->command, &words, &special));
    if (special || (!benchmark->plan.shell && strchr(benchmark->command, '\n') &&
                    !strpbrk(benchmark->command, "'\"\\")))
        return error_new(
            "no shell runs this command, and it has %s; add 'shell: true', or quote it",
            special ? (char[]){special, 0} : "several lines");
    const char *name = benchmark->plan.name            ? benchmark->plan.name
                       : builder->source->default_name ? builder->source->default_name
                       : words.count                   ? path_base(words.items[0])
                                                       : "";
    if (!*name)
        return error_new("this benchmark has no 'name'");
    benchmark->name = benchmark->plan.name =
        keep(builder, xasprintf("%s%s", name, builder->source->name_suffix));
    return NULL;
}

struct error *benchmark_init(struct benchmark *benchmark, const struct benchmark_source *source)
{
    *benchmark = (struct benchmark){0};
    struct builder builder = {benchmark, source};
    const struct node *last = NULL;
    for (size_t layer = 0; layer < source->layer_count; layer++) {
        TRY(apply_layer(&builder, layer));
        last = source->layers[layer] ? source->layers[layer] : last;
    }
    benchmark->line = last ? last->line : 1;
    return error_at(complete(&builder), "%s:%zu", source->document->path, benchmark->line);
}

void benchmark_deinit(struct benchmark *benchmark)
{
    plan_deinit(&benchmark->plan);
    strvec_deinit(&benchmark->environment);
    strvec_deinit(&benchmark->sizes);
    free(benchmark->declarations.items);
    strvec_deinit(&benchmark->texts);
}

char *benchmark_variables(const struct benchmark *benchmark)
{
    return benchmark->environment.count ? words_quote(benchmark->environment.items) : NULL;
}
