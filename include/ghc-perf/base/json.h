/* JSON documents, built with jansson. */
#pragma once

#include <jansson.h>

#include "ghc-perf/base/error.h"
#include "ghc-perf/base/strbuf.h"
#include "ghc-perf/base/strvec.h"

/* A string; bytes that are not UTF-8 become U+FFFD. NULL gives null. */
json_t *json_text(const char *text);
json_t *json_texts(const struct strvec *texts);
/* An integer where VALUE is whole; null where it is not finite. */
json_t *json_figure(double value);
/* The string under KEY; "" if there is none. */
const char *json_text_at(json_t *object, const char *key);
/* Parses another tool's file. Every number is read as a real. */
MUST_USE struct error *json_parse(const char *path, struct span text, json_t **root);
/* Adds the document, and a newline, to OUT. Takes ROOT over. */
void json_render(struct strbuf *out, json_t *root);
