#include "ghc-perf/suite/document.h"

#include <ctype.h>

#include "ghc-perf/base/interner.h"

struct error *document_error(const struct document *document, const struct node *node,
                             struct error *error)
{
    return error_at(error, "%s:%zu", document->path, node->line);
}

void document_deinit(struct document *document)
{
    for (size_t i = 0; i < document->nodes.count; i++) {
        free(document->nodes.items[i]->text);
        free(document->nodes.items[i]->items.items);
        free(document->nodes.items[i]);
    }
    free(document->nodes.items);
    *document = (struct document){0};
}

static int fold(char letter)
{
    return letter == '_' ? '-' : tolower((unsigned char)letter);
}

bool key_is(const struct node *key, const char *name)
{
    size_t i = 0;
    while (name[i] && fold(key->text[i]) == fold(name[i]))
        i++;
    return !name[i] && !key->text[i];
}

const struct node *map_find(const struct node *map, const char *name)
{
    if (!map || map->kind != NODE_MAP)
        return NULL;
    for (size_t i = 0; i < map->items.count; i += 2)
        if (key_is(map->items.items[i], name))
            return map->items.items[i + 1];
    return NULL;
}

#ifdef HAVE_YAML
#include <yaml.h>

/* These limits bound the time and the memory that any file can cost. */
enum {
    DEEPEST = 32,
    MOST_ITEMS = 2000000,
    MOST_KEYS = 1000,
    COMPARISONS_PER_ITEM = 32, /* So many comparisons of keys count as one item. */
};

struct reader {
    struct document *document;
    struct node *open[DEEPEST]; /* The lists and mappings that have begun but not yet ended. */
    /* The anchor of each. It is bound only at the node's end, so that no node can hold itself. */
    char *anchor_of[DEEPEST];
    size_t depth, items;
    struct interner anchors;
    ARRAY(const struct node *) anchored; /* The node of each anchor. */
};

/* Whether KEY occurs among the first BEFORE items of MAP. */
static bool has_key(const struct node *map, size_t before, const char *key)
{
    for (size_t i = 0; i < before; i += 2)
        if (equal(map->items.items[i]->text, key))
            return true;
    return false;
}

/* Adds the keys of FROM that MAP lacks. */
static struct error *merge_into(struct reader *reader, struct node *map, const struct node *from)
{
    if (from->kind != NODE_MAP)
        return error_new("<< needs a mapping, or a list of them");
    reader->items += from->items.count * (1 + map->items.count / COMPARISONS_PER_ITEM);
    if (reader->items > MOST_ITEMS || map->items.count > 2 * (size_t)MOST_KEYS)
        return error_new("too much is merged with <<");
    for (size_t i = 0; i < from->items.count; i += 2) {
        if (has_key(map, map->items.count, from->items.items[i]->text))
            continue;
        ARRAY_PUSH(map->items, from->items.items[i]);
        ARRAY_PUSH(map->items, from->items.items[i + 1]);
    }
    return NULL;
}

/* Checks a mapping's keys, and replaces its << key by the mappings that this names. */
static struct error *finish_map(struct reader *reader, struct node *map)
{
    const struct node *merged = NULL;
    size_t kept = 0;
    if (map->items.count > 2 * (size_t)MOST_KEYS)
        return document_error(reader->document, map,
                              error_new("a mapping may have at most %d keys", MOST_KEYS));
    for (size_t i = 0; i < map->items.count; i += 2) {
        const struct node *key = map->items.items[i];
        if (key->kind != NODE_TEXT)
            return document_error(
                reader->document, key,
                error_new("a key must be text; a value that starts with { needs quotes"));
        if (has_key(map, kept, key->text) || (merged && equal(key->text, "<<")))
            return document_error(reader->document, key,
                                  error_new("'%s' is given twice", key->text));
        const struct node *value = map->items.items[i + 1];
        if (equal(key->text, "<<")) {
            merged = value;
            continue;
        }
        map->items.items[kept++] = key;
        map->items.items[kept++] = value;
    }
    map->items.count = kept;
    if (!merged)
        return NULL;
    if (merged->kind != NODE_LIST)
        return document_error(reader->document, map, merge_into(reader, map, merged));
    for (size_t i = 0; i < merged->items.count; i++)
        TRY(document_error(reader->document, map, merge_into(reader, map, merged->items.items[i])));
    return NULL;
}

/* An anchor's name may be used again, and then stands for the later node. */
static void bind_anchor(struct reader *reader, const char *anchor, const struct node *node)
{
    uint32_t id = interner_add(&reader->anchors, span_of(anchor));
    if (id < reader->anchored.count)
        reader->anchored.items[id] = node;
    else
        ARRAY_PUSH(reader->anchored, node);
}

/* Adds a finished node to the one that is open, or makes it the root. ANCHOR may be NULL. */
static struct error *attach(struct reader *reader, const struct node *node, const char *anchor)
{
    struct document *document = reader->document;
    if (anchor)
        bind_anchor(reader, anchor, node);
    reader->items++;
    if (!reader->depth && document->root)
        return document_error(document, node,
                              error_new("a suite is one YAML document, and a second starts here"));
    if (reader->items > MOST_ITEMS)
        return document_error(document, node, error_new("the file has too many values"));
    struct node *parent = reader->depth ? reader->open[reader->depth - 1] : NULL;
    if (parent)
        ARRAY_PUSH(parent->items, node);
    else
        document->root = node;
    return NULL;
}

static struct node *create(struct reader *reader, enum node_kind kind, const yaml_event_t *event,
                           struct span text)
{
    struct node *node = xcalloc(1, sizeof *node);
    *node = (struct node){.kind = kind, .line = event->start_mark.line + 1, .text = span_dup(text)};
    ARRAY_PUSH(reader->document->nodes, node);
    return node;
}

static struct error *open_node(struct reader *reader, enum node_kind kind,
                               const yaml_event_t *event, const yaml_char_t *anchor)
{
    struct node *node = create(reader, kind, event, span_of(""));
    if (reader->depth == DEEPEST)
        return document_error(reader->document, node,
                              error_new("nesting is limited to %d levels", DEEPEST));
    reader->anchor_of[reader->depth] = anchor ? xstrdup((const char *)anchor) : NULL;
    reader->open[reader->depth++] = node;
    return NULL;
}

static struct error *close_node(struct reader *reader)
{
    struct node *node = reader->open[--reader->depth];
    AUTO_FREE char *anchor = reader->anchor_of[reader->depth];
    if (node->kind == NODE_MAP)
        TRY(finish_map(reader, node));
    return attach(reader, node, anchor);
}

static struct error *take_scalar(struct reader *reader, const yaml_event_t *event)
{
    struct span text = {(const char *)event->data.scalar.value, event->data.scalar.length};
    struct node *node = create(reader, NODE_TEXT, event, text);
    if (strlen(node->text) < text.length)
        return document_error(reader->document, node, error_new("text cannot hold a NUL"));
    return attach(reader, node, (const char *)event->data.scalar.anchor);
}

static struct error *take_alias(struct reader *reader, const yaml_event_t *event)
{
    const char *anchor = (const char *)event->data.alias.anchor;
    uint32_t id = interner_find(&reader->anchors, span_of(anchor));
    if (id >= reader->anchored.count)
        return error_new("%s:%zu: no anchor is named '%s'; a glob that starts with * needs quotes",
                         reader->document->path, event->start_mark.line + 1, anchor);
    return attach(reader, reader->anchored.items[id], NULL);
}

static struct error *take_event(struct reader *reader, const yaml_event_t *event)
{
    switch (event->type) {
    case YAML_SEQUENCE_START_EVENT:
        return open_node(reader, NODE_LIST, event, event->data.sequence_start.anchor);
    case YAML_MAPPING_START_EVENT:
        return open_node(reader, NODE_MAP, event, event->data.mapping_start.anchor);
    case YAML_SEQUENCE_END_EVENT:
    case YAML_MAPPING_END_EVENT:
        return close_node(reader);
    case YAML_SCALAR_EVENT:
        return take_scalar(reader, event);
    case YAML_ALIAS_EVENT:
        return take_alias(reader, event);
    default:
        return NULL;
    }
}

static struct error *syntax_error(const struct document *document, const yaml_parser_t *parser,
                                  struct span text)
{
    size_t line = parser->problem_mark.line + 1;
    /* For bytes that are not valid text, libyaml gives only an offset. */
    if (parser->error == YAML_READER_ERROR)
        line = span_line_number(text, span_end(span_head(text, parser->problem_offset)));
    struct error *error = error_new("%s:%zu: not YAML: %s", document->path, line,
                                    parser->problem ? parser->problem : "it cannot be read");
    if (!parser->context)
        return error;
    if (strstr(parser->context, "alias"))
        return error_hint(error, "a glob that starts with * needs quotes");
    return error_hint(error, "%s from line %zu", parser->context, parser->context_mark.line + 1);
}

struct error *document_parse(struct document *document, const char *path, struct span text)
{
    *document = (struct document){.path = path};
    struct reader reader = {.document = document};
    struct error *error = NULL;
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser))
        out_of_memory();
    yaml_parser_set_input_string(&parser, (const unsigned char *)text.data, text.length);
    for (bool ended = false; !ended && !error;) {
        yaml_event_t event;
        if (yaml_parser_parse(&parser, &event))
            error = take_event(&reader, &event);
        else
            error = syntax_error(document, &parser, text);
        ended = event.type == YAML_STREAM_END_EVENT;
        yaml_event_delete(&event);
    }
    yaml_parser_delete(&parser);
    while (reader.depth)
        free(reader.anchor_of[--reader.depth]);
    interner_deinit(&reader.anchors);
    free(reader.anchored.items);
    if (error)
        document_deinit(document);
    return error;
}
#else
struct error *document_parse(struct document *document, const char *path, struct span text)
{
    *document = (struct document){0};
    return error_new("this ghc-perf was built without libyaml, so it reads no suite; install "
                     "libyaml-dev, and build it again");
}
#endif
