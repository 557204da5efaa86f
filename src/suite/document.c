#include "ghc-perf/suite/document.h"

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
}

#ifdef HAVE_YAML
#include <yaml.h>

enum { DEEPEST = 32, MOST_ITEMS = 2000000, MOST_KEYS = 1000 };

struct reader {
    struct document *document;
    struct node *open[DEEPEST];
    char *anchor_of[DEEPEST]; /* bound only at the node's end, so that none can hold itself */
    size_t depth, items;
    struct interner anchors;
    ARRAY(const struct node *) anchored;
};

static bool has_key(const struct node *map, size_t before, const char *key)
{
    for (size_t i = 0; i < before; i += 2)
        if (equal(map->items.items[i]->text, key))
            return true;
    return false;
}

static struct error *merge_into(struct reader *reader, struct node *map, const struct node *from)
{
    if (from->kind != NODE_MAP)
        return error_new("<< needs a mapping, or a list of them");
    reader->items += from->items.count * (1 + map->items.count / 32);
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
        merged = equal(key->text, "<<") ? map->items.items[i + 1] : merged;
        map->items.items[kept] = key;
        map->items.items[kept + 1] = map->items.items[i + 1];
        kept += equal(key->text, "<<") ? 0 : 2;
    }
    map->items.count = kept;
    bool several = merged && merged->kind == NODE_LIST;
    for (size_t i = 0; merged && i < (several ? merged->items.count : 1); i++)
        TRY(document_error(reader->document, map,
                           merge_into(reader, map, several ? merged->items.items[i] : merged)));
    return NULL;
}

static struct error *attach(struct reader *reader, const struct node *node, const char *anchor)
{
    uint32_t id = anchor ? interner_add(&reader->anchors, span_of(anchor)) : NOT_INTERNED;
    if (anchor && id >= reader->anchored.count)
        ARRAY_PUSH(reader->anchored, node);
    else if (anchor)
        reader->anchored.items[id] = node;
    if (++reader->items > MOST_ITEMS || (!reader->depth && reader->document->root))
        return document_error(
            reader->document, node,
            error_new(reader->depth ? "the file has too many values"
                                    : "a suite is one YAML document, and a second starts here"));
    struct node *parent = reader->depth ? reader->open[reader->depth - 1] : NULL;
    if (parent)
        ARRAY_PUSH(parent->items, node);
    else
        reader->document->root = node;
    return NULL;
}

static struct node *create(struct reader *reader, enum node_kind kind, const yaml_event_t *event,
                           struct span text)
{
    struct node *node = xcalloc(1, sizeof *node);
    *node = (struct node){kind, event->start_mark.line + 1, span_dup(text)};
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

static struct error *take_event(struct reader *reader, const yaml_event_t *event)
{
    if (event->type == YAML_SEQUENCE_START_EVENT)
        return open_node(reader, NODE_LIST, event, event->data.sequence_start.anchor);
    if (event->type == YAML_MAPPING_START_EVENT)
        return open_node(reader, NODE_MAP, event, event->data.mapping_start.anchor);
    if (event->type == YAML_SEQUENCE_END_EVENT || event->type == YAML_MAPPING_END_EVENT)
        return close_node(reader);
    if (event->type == YAML_SCALAR_EVENT) {
        struct node *node = create(
            reader, NODE_TEXT, event,
            (struct span){(const char *)event->data.scalar.value, event->data.scalar.length});
        return strlen(node->text) < event->data.scalar.length
                   ? document_error(reader->document, node, error_new("text cannot hold a NUL"))
                   : attach(reader, node, (const char *)event->data.scalar.anchor);
    }
    if (event->type != YAML_ALIAS_EVENT)
        return NULL;
    uint32_t id = interner_find(&reader->anchors, span_of((const char *)event->data.alias.anchor));
    return id < reader->anchored.count
               ? attach(reader, reader->anchored.items[id], NULL)
               : error_new(
                     "%s:%zu: no anchor is named '%s'; a glob that starts with * needs quotes",
                     reader->document->path, event->start_mark.line + 1, event->data.alias.anchor);
}

static struct error *syntax_error(const struct document *document, const yaml_parser_t *parser,
                                  struct span text)
{
    size_t line = parser->error == YAML_READER_ERROR
                      ? span_line_number(text, span_end(span_head(text, parser->problem_offset)))
                      : parser->problem_mark.line + 1;
    struct error *error = error_new("%s:%zu: not YAML: %s", document->path, line,
                                    parser->problem ? parser->problem : "it cannot be read");
    if (parser->context && strstr(parser->context, "alias"))
        return error_hint(error, "a glob that starts with * needs quotes");
    return parser->context ? error_hint(error, "%s from line %zu", parser->context,
                                        parser->context_mark.line + 1)
                           : error;
}

struct error *document_parse(struct document *document, const char *path, struct span text)
{
    *document = (struct document){path};
    struct reader reader = {document};
    struct error *error = NULL;
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser))
        out_of_memory();
    yaml_parser_set_input_string(&parser, (const unsigned char *)text.data, text.length);
    for (bool ended = false; !ended && !error;) {
        yaml_event_t event;
        error = yaml_parser_parse(&parser, &event) ? take_event(&reader, &event)
                                                   : syntax_error(document, &parser, text);
        ended = event.type == YAML_STREAM_END_EVENT;
        yaml_event_delete(&event);
    }
    yaml_parser_delete(&parser);
    while (reader.depth)
        free(reader.anchor_of[--reader.depth]);
    interner_deinit(&reader.anchors);
    free(reader.anchored.items);
    return error;
}
#else
struct error *document_parse(struct document *document, const char *path, struct span text)
{
    *document = (struct document){path};
    return error_new("this ghc-perf was built without libyaml, so it reads no suite; install "
                     "libyaml-dev, and build it again");
}
#endif
