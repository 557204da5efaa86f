/*
 * Text that was pasted into a ticket or a mail. It may be indented, quoted with "> ", in a code
 * fence, or amid other text, and its runs of spaces may have changed.
 */
#pragma once

#include "ghc-perf/base/strbuf.h"

/* Adds TEXT to OUT without a terminal's colours, and with its no-break spaces made plain. */
void pasted_plain(struct strbuf *out, struct span text);
/* LINE without the marks that quote it. The spaces after the last mark are kept. */
struct span pasted_line(struct span line);
/* Takes the first word off *REST. It is empty if there is none. */
struct span pasted_word(struct span *rest);
bool pasted_has_fence(struct span text);
/*
 * Adds the document that TEXT quotes to OUT: its fenced blocks, or else its quoted lines, or else
 * its JSON object, or else all of it. Each line loses its marks and indentation. Other lines are
 * left empty, so that line numbers stay right.
 */
void pasted_document(struct strbuf *out, struct span text);
