#include "ghc-perf/results/spreadsheet.h"

#include "ghc-perf/base/compiler.h"

/* A leading space is here because some spreadsheets trim it, and then see what follows. */
static const struct {
    const char *plain, *escape;
} openers[] = {{"=", "%3D"}, {"+", "%2B"}, {"-", "%2D"}, {"@", "%40"}, {" ", "%20"}};

bool spreadsheet_is_control(const char *start, const char *at)
{
    const unsigned char *byte = (const unsigned char *)at;
    const unsigned char *lead = at > start && byte[-1] == 0xc2 ? byte - 1 : byte;
    return *byte < ' ' || *byte == 0x7f || (*lead == 0xc2 && lead[1] >= 0x80 && lead[1] <= 0x9f);
}

void spreadsheet_write_cell(struct strbuf *out, struct span text)
{
    const char *quote =
        span_find(text, ",") || span_find(text, ";") || span_ends(text, " ") ? "\"" : "";
    strbuf_puts(out, quote);
    for (size_t i = 0; i < COUNT_OF(openers); i++) {
        if (span_eat(&text, openers[i].plain)) {
            strbuf_puts(out, openers[i].escape);
            break;
        }
    }
    for (const char *at = text.data; at < span_end(text); at++)
        if (spreadsheet_is_control(text.data, at))
            strbuf_printf(out, "%%%02X", (unsigned char)*at);
        else
            strbuf_putc(out, *at);
    strbuf_puts(out, quote);
}

void spreadsheet_read_cell(struct strbuf *out, struct span cell)
{
    for (size_t i = 0; i < COUNT_OF(openers) && span_starts(cell, "%"); i++) {
        if (span_eat(&cell, openers[i].escape)) {
            strbuf_puts(out, openers[i].plain);
            break;
        }
    }
    strbuf_add(out, cell);
}
