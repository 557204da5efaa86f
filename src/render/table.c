#include "render/table.h"

#include <stdint.h>

#include "ghc-perf/base/text.h"

enum { GAP = 2, NARROWEST_FIRST_COLUMN = 12 };

void table_deinit(struct table *table)
{
    for (size_t i = 0; i < table->cells.count; i++)
        free(table->cells.items[i].text);
    free(table->cells.items);
}

void table_adopt(struct table *table, enum tone tone, char *text)
{
    ARRAY_PUSH(table->cells, (struct table_cell){text, tone});
}

void table_add(struct table *table, const char *text)
{
    table_adopt(table, TONE_PLAIN, xstrdup(text));
}

void table_printf(struct table *table, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    table_adopt(table, TONE_PLAIN, xvasprintf(format, args));
    va_end(args);
}

void table_header(struct table *table, const char *titles)
{
    struct span rest = span_of(titles);
    struct span title;
    while (span_split(&rest, "|", &title))
        table_adopt(table, TONE_FAINT, span_dup(title));
}

void table_end_row(struct table *table)
{
    while (table->cells.count % strlen(table->alignment))
        table_add(table, "");
}

size_t table_rows(const struct table *table)
{
    return table->cells.count / strlen(table->alignment);
}

static size_t cell_width(const struct table_cell *cell)
{
    AUTO_STRBUF(safe);
    text_printable(&safe, span_of(cell->text));
    return text_width(strbuf_span(&safe));
}

static size_t widest_cell(const struct table *table, size_t column, size_t most)
{
    size_t widest = 0;
    for (size_t i = column; i < table->cells.count; i += strlen(table->alignment)) {
        size_t width = cell_width(&table->cells.items[i]);
        if (width > widest && width <= most)
            widest = width;
    }
    return widest;
}

/* The first column gets only the room that the others leave on the screen. */
static size_t *column_widths(const struct table *table)
{
    size_t columns = strlen(table->alignment);
    size_t *widths = xcalloc(columns, sizeof *widths);
    size_t others = 0;
    for (size_t column = 1; column < columns; column++) {
        widths[column] = widest_cell(table, column, SIZE_MAX);
        others += widths[column] + GAP;
    }
    bool has_room = others + NARROWEST_FIRST_COLUMN < SCREEN_WIDTH;
    widths[0] = widest_cell(table, 0, has_room ? SCREEN_WIDTH - others : NARROWEST_FIRST_COLUMN);
    return widths;
}

static void render_text_row(struct strbuf *out, const struct style *style,
                            const struct table *table, const struct table_cell *row,
                            const size_t *widths)
{
    size_t pending_spaces = 0; /* They are written only if text follows them. */
    for (size_t column = 0; table->alignment[column]; column++) {
        size_t width = cell_width(&row[column]);
        size_t spare = width > widths[column] ? 0 : widths[column] - width;
        bool right = table->alignment[column] == 'r';
        pending_spaces += right ? spare : 0;
        if (width) {
            strbuf_repeat(out, ' ', pending_spaces);
            style_text(out, style, row[column].tone, row[column].text);
            pending_spaces = 0;
        }
        if (width > widths[column]) {
            strbuf_putc(out, '\n');
            pending_spaces = widths[column];
        }
        pending_spaces += GAP + (right ? 0 : spare);
    }
    strbuf_putc(out, '\n');
}

static void add_markdown_alignment(struct strbuf *out, const struct table *table)
{
    for (const char *alignment = table->alignment; *alignment; alignment++)
        strbuf_puts(out, *alignment == 'r' ? "|---:" : "|:---");
    strbuf_puts(out, "|\n");
}

static void render_markdown(struct strbuf *out, const struct style *style,
                            const struct table *table)
{
    size_t columns = strlen(table->alignment);
    for (size_t i = 0; i < table->cells.count; i++) {
        strbuf_puts(out, "| ");
        style_text(out, style, table->cells.items[i].tone, table->cells.items[i].text);
        strbuf_puts(out, (i + 1) % columns ? " " : " |\n");
        if (i + 1 == columns)
            add_markdown_alignment(out, table);
    }
}

static void render_latex(struct strbuf *out, const struct style *style, const struct table *table)
{
    size_t columns = strlen(table->alignment);
    strbuf_printf(out, "\\noindent\\begin{tabular}{%s}\n", table->alignment);
    for (size_t i = 0; i < table->cells.count; i++) {
        style_text(out, style, table->cells.items[i].tone, table->cells.items[i].text);
        if ((i + 1) % columns)
            strbuf_puts(out, " & ");
        else if (i + 1 == columns)
            strbuf_puts(out, " \\\\ \\hline\n");
        else
            strbuf_puts(out, " \\\\\n");
    }
    strbuf_puts(out, "\\end{tabular}\n");
}

void table_render(struct strbuf *out, const struct style *style, const struct table *table)
{
    if (out->length && !span_ends(strbuf_span(out), "\n\n"))
        strbuf_putc(out, '\n');
    if (style->format == REPORT_MARKDOWN) {
        render_markdown(out, style, table);
    } else if (style->format == REPORT_LATEX) {
        render_latex(out, style, table);
    } else {
        AUTO_FREE size_t *widths = column_widths(table);
        for (size_t i = 0; i < table->cells.count; i += strlen(table->alignment))
            render_text_row(out, style, table, &table->cells.items[i], widths);
    }
    strbuf_putc(out, '\n');
}
