#include "ghc-perf/results/encodings/safe_cell.h"

#include <utf8proc.h>

#include "ghc-perf/base/compiler.h"
#include "ghc-perf/base/text.h"

/* A space is among these because some spreadsheets trim it, and then see what follows. */
static const struct {
    const char *plain, *escape;
} formula_starts[] = {{"=", "%3D"}, {"+", "%2B"}, {"-", "%2D"}, {"@", "%40"}, {" ", "%20"}};

void safe_cell_escape(struct strbuf *out, struct span text, const char *also)
{
    struct utf8_character next;
    while (utf8_next(&text, &next)) {
        bool is_control = utf8proc_category((utf8proc_int32_t)next.code) == UTF8PROC_CATEGORY_CC;
        if (!is_control && !strchr(also, next.bytes.data[0])) {
            strbuf_add(out, next.bytes);
            continue;
        }
        for (size_t i = 0; i < next.bytes.length; i++)
            strbuf_printf(out, "%%%02X", (unsigned char)next.bytes.data[i]);
    }
}

void safe_cell_write(struct strbuf *out, struct span text)
{
    bool needs_quotes = span_find(text, ",") || span_find(text, ";") || span_ends(text, " ");
    const char *quote = needs_quotes ? "\"" : "";
    strbuf_puts(out, quote);
    for (size_t i = 0; i < COUNT_OF(formula_starts); i++) {
        if (span_eat(&text, formula_starts[i].plain)) {
            strbuf_puts(out, formula_starts[i].escape);
            break;
        }
    }
    safe_cell_escape(out, text, "");
    strbuf_puts(out, quote);
}

void safe_cell_read(struct strbuf *out, struct span cell)
{
    for (size_t i = 0; i < COUNT_OF(formula_starts) && span_starts(cell, "%"); i++) {
        if (span_eat(&cell, formula_starts[i].escape)) {
            strbuf_puts(out, formula_starts[i].plain);
            break;
        }
    }
    strbuf_add(out, cell);
}
