#include "ghc-perf/render/style.h"

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/text.h"

static void add_markdown(struct strbuf *out, struct span text)
{
    for (size_t i = 0; i < text.length; i++) {
        /* GitHub and GitLab also act on @name, #1, !1 and $x$. */
        if (strchr("\\`*_[]<>|&~#@!$", text.data[i]))
            strbuf_putc(out, '\\');
        strbuf_putc(out, text.data[i]);
    }
}

void style_text(struct strbuf *out, const struct style *style, enum tone tone, const char *text)
{
    static const char *const codes[] = {[TONE_STRONG] = "1",
                                        [TONE_FAINT] = "2",
                                        [TONE_GOOD] = "32",
                                        [TONE_BAD] = "1;31",
                                        [TONE_WARNING] = "1;33"};
    AUTO_STRBUF(safe);
    text_printable(&safe, span_of(text));
    if (style->format == REPORT_MARKDOWN) {
        const char *mark = safe.length && (tone == TONE_GOOD || tone == TONE_BAD) ? "**" : "";
        strbuf_puts(out, mark);
        add_markdown(out, strbuf_span(&safe));
        strbuf_puts(out, mark);
    } else if (style->colour && codes[tone] && safe.length) {
        strbuf_printf(out, "\033[%sm%s\033[0m", codes[tone], safe.data);
    } else {
        strbuf_add(out, strbuf_span(&safe));
    }
}

void style_heading(struct strbuf *out, const struct style *style, const char *text)
{
    bool markdown = style->format == REPORT_MARKDOWN;
    if (out->length && !span_ends(strbuf_span(out), "\n\n"))
        strbuf_putc(out, '\n');
    if (markdown) {
        strbuf_puts(out, "### ");
        style_text(out, style, TONE_PLAIN, text);
        strbuf_puts(out, "\n\n");
        return;
    }
    strbuf_puts(out, style->colour ? "\033[1m" : "");
    text_wrap(out, text, 0, 2);
    strbuf_puts(out, style->colour ? "\033[0m" : "");
}

void style_note(struct strbuf *out, const struct style *style, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    AUTO_FREE char *text = xvasprintf(format, args);
    va_end(args);
    if (style->format != REPORT_MARKDOWN) {
        text_wrap(out, text, 0, 2);
        return;
    }
    strbuf_puts(out, "- ");
    style_text(out, style, TONE_PLAIN, text);
    strbuf_putc(out, '\n');
}
