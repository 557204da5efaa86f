/* Helpers for building and reading JSON with jansson. Whoever gets a json_t from here owns it. */
#pragma once

#include <jansson.h>

#include "ghc-perf/base/error.h"
#include "ghc-perf/base/strbuf.h"
#include "ghc-perf/base/strvec.h"

/* Makes a string, in which bytes that are not UTF-8 become U+FFFD. NULL gives JSON's null. */
json_t *json_text(const char *text);
/* Makes an array of such strings. */
json_t *json_texts(const struct strvec *texts);
/* Makes a number, which is an integer if VALUE is whole. A value that is not finite gives null. */
json_t *json_figure(double value);
/* Borrows the string under KEY. It is "" if there is none, or if OBJECT is NULL. */
const char *json_text_at(json_t *object, const char *key);
/* Parses another tool's file. Every number is read as a real. */
MUST_USE struct error *json_parse(const char *path, struct span text, json_t **root);
/* Adds the document, and a newline, to OUT. It releases ROOT. */
void json_render(struct strbuf *out, json_t *root);
