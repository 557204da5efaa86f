/* JSON documents, built with jansson. */
#pragma once

#include <jansson.h>

#include "ghc-perf/base/strbuf.h"
#include "ghc-perf/base/strvec.h"

/* A string; bytes that are not UTF-8 become U+FFFD. NULL gives null. */
json_t *json_text(const char *text);
json_t *json_texts(const struct strvec *texts);
/* An integer where VALUE is whole; null where it is not finite. */
json_t *json_figure(double value);
/* Adds the document, and a newline, to OUT. Takes ROOT over. */
void json_render(struct strbuf *out, json_t *root);
