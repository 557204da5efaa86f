/*
 * How CSV holds the text of a label. A spreadsheet would run a cell that starts with =, +, - or @
 * as a formula, so such a first character is percent-encoded, as label.h encodes others.
 */
#pragma once

#include "ghc-perf/base/strbuf.h"

/* Adds the encoded label TEXT as one cell, in quotes if it needs them. */
void safe_cell_write(struct strbuf *out, struct span text);
/* Adds the encoded label text that CELL holds. Any quotes must have been removed already. */
void safe_cell_read(struct strbuf *out, struct span cell);
/* Adds TEXT with each control character, and each of the characters in ALSO, percent-encoded. */
void safe_cell_escape(struct strbuf *out, struct span text, const char *also);
