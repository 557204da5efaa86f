/* Label text in a CSV cell, kept from being run as a formula. */
#pragma once

#include "ghc-perf/base/strbuf.h"

/* Adds encoded label TEXT as a cell. A leading =, +, - or @ is percent-encoded too. */
void spreadsheet_write_cell(struct strbuf *out, struct span text);
/* Adds the label text that an unquoted CELL holds. */
void spreadsheet_read_cell(struct strbuf *out, struct span cell);
/* Whether the byte AT, in the string from START, is part of a character that a terminal obeys. */
bool spreadsheet_is_control(const char *start, const char *at);
