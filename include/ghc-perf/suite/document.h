/*
 * A YAML file as a tree of nodes. An alias shares the node of its anchor, so aliases are never
 * expanded. Every scalar is kept as text.
 */
#pragma once

#include "ghc-perf/base/error.h"
#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/span.h"

enum node_kind { NODE_TEXT, NODE_LIST, NODE_MAP };

struct node {
    enum node_kind kind;
    size_t line;
    char *text; /* It is "" for a list or a mapping. */
    /* A mapping's items are a key, its value, the next key, and so on. Merges (<<) are resolved. */
    ARRAY(const struct node *) items;
};

struct document {
    const char *path;           /* It is borrowed, and is only for messages. */
    const struct node *root;    /* It is NULL if the file is empty. */
    ARRAY(struct node *) nodes; /* It owns every node. */
};

MUST_USE struct error *document_parse(struct document *document, const char *path,
                                      struct span text);
void document_deinit(struct document *document);
/* Puts the file and the node's line before ERROR, which may be NULL. */
MUST_USE struct error *document_error(const struct document *document, const struct node *node,
                                      struct error *error);

/* Whether KEY is NAME. Letter case does not matter, and _ is the same as -. */
bool key_is(const struct node *key, const char *name);
/* Returns the value of that key, or NULL. MAP may be NULL, or another kind of node. */
const struct node *map_find(const struct node *map, const char *name);
