/*
 * Labels. In memory a label is the text that TSV holds: its parts, percent-encoded, joined by
 * "//". Each list of strings has exactly one such canonical text.
 */
#pragma once

#include "ghc-perf/base/strbuf.h"

#define LABEL_SEPARATOR "//"

/* Adds PART in encoded form, with no separator. */
void label_encode_part(struct strbuf *label, struct span part);
/* Adds a separator and the encoded PART. */
void label_add_part(struct strbuf *label, const char *part);
/* Adds the bytes that an encoded PART stands for. */
void label_decode_part(struct strbuf *out, struct span part);
/* The same, as a new string. */
char *label_decoded(struct span part);
/* Adds the canonical text of a label as another program wrote it. */
void label_canonical(struct strbuf *out, struct span text);
/* The last part, still encoded. */
const char *label_last_part(const char *label);
