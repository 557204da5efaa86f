/*
 * Labels. A label names a sample, and is a list of strings, which are called its parts. In memory
 * it is the text that TSV holds: the parts are percent-encoded and joined by "//". Each list of
 * strings has exactly one such text, its canonical text. docs/files.md says which bytes are
 * encoded.
 */
#pragma once

#include "ghc-perf/base/strbuf.h"

#define LABEL_SEPARATOR "//"

struct results;

/* Adds PART in encoded form, with no separator. */
void label_encode_part(struct strbuf *label, struct span part);
/* Adds a separator and the encoded PART. */
void label_add_part(struct strbuf *label, const char *part);
/* Adds the bytes that an encoded PART stands for. */
void label_decode_part(struct strbuf *out, struct span part);
/* Returns the bytes that an encoded PART stands for, as a string for the caller to free. */
char *label_decoded(struct span part);
/* Adds the canonical text of a label that another program wrote as TEXT. */
void label_canonical(struct strbuf *out, struct span text);
/* Returns the last part of LABEL, still encoded. */
const char *label_last_part(const char *label);

/*
 * Macs and word processors leave detached accents and no-break spaces in names, which then look
 * like other names but differ in their bytes. This looks for such a figure's label in ONE that is
 * spelt in another way in OTHER, which may be the same results. It returns a warning about the
 * first, or NULL. With a warning, *NAME gets the part at fault, unless NAME is NULL. The caller
 * frees both.
 */
char *label_spelling_warning(const struct results *one, const struct results *other, char **name);
