/* A YAML file as a tree. An alias shares its anchor's node, so nothing is ever expanded. */
#pragma once

#include "ghc-perf/base/error.h"
#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/span.h"

enum node_kind { NODE_TEXT, NODE_LIST, NODE_MAP };

struct node {
    enum node_kind kind;
    size_t line;
    char *text;                       /* "" for a list or a map */
    ARRAY(const struct node *) items; /* of a map: key, value, key, ...; merge keys are resolved */
};

struct document {
    const char *path;
    const struct node *root; /* NULL if the file is empty */
    ARRAY(struct node *) nodes;
};

/* DOCUMENT must be deinitialised even if this fails. */
MUST_USE struct error *document_parse(struct document *document, const char *path,
                                      struct span text);
void document_deinit(struct document *document);
/* Puts the file and the node's line before ERROR, which may be NULL. */
MUST_USE struct error *document_error(const struct document *document, const struct node *node,
                                      struct error *error);
