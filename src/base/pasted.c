#include "ghc-perf/base/pasted.h"

#include <ctype.h>

/* Takes a sequence such as ESC [ 1;32 m off *REST. */
static bool take_colour(struct span *rest)
{
    struct span after = *rest;
    if (!span_eat(&after, "\033["))
        return false;
    while (after.length && (isdigit((unsigned char)*after.data) || *after.data == ';'))
        after = span_skip(after, 1);
    if (!span_eat(&after, "m"))
        return false;
    *rest = after;
    return true;
}

void pasted_plain(struct strbuf *out, struct span text)
{
    while (text.length) {
        if (span_eat(&text, "\u00a0")) {
            strbuf_putc(out, ' ');
        } else if (!take_colour(&text)) {
            size_t length = 1;
            while (length < text.length && text.data[length] != '\033' &&
                   text.data[length] != '\xc2')
                length++;
            strbuf_add(out, span_head(text, length));
            text = span_skip(text, length);
        }
    }
}

struct span pasted_line(struct span line)
{
    struct span rest = line;
    for (size_t i = 0; i < line.length; i++) {
        bool is_mark = line.data[i] == '>';
        if (!is_mark && !isblank((unsigned char)line.data[i]))
            break;
        /* The names of operators, such as >>=, are no marks. */
        if (is_mark && (i + 1 == line.length || isblank((unsigned char)line.data[i + 1])))
            rest = span_skip(line, i + 1);
        /* Marks stand at the margin, or one space from each other. */
        if (!is_mark && i > 0 && line.data[i - 1] != '>')
            break;
    }
    return rest;
}

struct span pasted_word(struct span *rest)
{
    *rest = span_trim(*rest);
    size_t length = 0;
    while (length < rest->length && !isspace((unsigned char)rest->data[length]))
        length++;
    struct span word = span_head(*rest, length);
    *rest = span_skip(*rest, length);
    return word;
}

static bool is_fence(struct span content)
{
    if (!span_eat(&content, "```") && !span_eat(&content, "~~~"))
        return false;
    /* Only the name of a language may follow. */
    for (size_t i = 0; i < content.length; i++)
        if (!isalnum((unsigned char)content.data[i]) && !strchr("`~ ", content.data[i]))
            return false;
    return true;
}

bool pasted_has_fence(struct span text)
{
    if (!span_find(text, "```") && !span_find(text, "~~~"))
        return false;
    for (struct span line; span_line(&text, &line);)
        if (is_fence(span_trim(pasted_line(line))))
            return true;
    return false;
}

/* How the document stands out from the text around it. Of two, the later is the surer. */
enum setting { SETTING_NONE, SETTING_BRACES, SETTING_QUOTED, SETTING_FENCED };

static enum setting setting_shown_by(struct span line)
{
    struct span unquoted = pasted_line(line);
    if (is_fence(span_trim(unquoted)))
        return SETTING_FENCED;
    if (unquoted.data != line.data)
        return SETTING_QUOTED;
    return span_starts(span_trim(line), "{") ? SETTING_BRACES : SETTING_NONE;
}

void pasted_document(struct strbuf *out, struct span text)
{
    enum setting setting = SETTING_NONE;
    struct span line;
    for (struct span rest = text; span_line(&rest, &line);)
        if (setting_shown_by(line) > setting)
            setting = setting_shown_by(line);

    const char *last_brace = memrchr(text.data, '}', text.length);
    bool is_inside = setting == SETTING_NONE;
    for (struct span rest = text; span_line(&rest, &line);) {
        bool has_sign = setting_shown_by(line) == setting;
        if (setting == SETTING_FENCED)
            is_inside = is_inside != has_sign;
        else if (setting == SETTING_QUOTED)
            is_inside = has_sign;
        else if (setting == SETTING_BRACES)
            is_inside = (is_inside || has_sign) && (!last_brace || line.data <= last_brace);
        struct span content = span_trim(pasted_line(line));
        if (is_inside && !is_fence(content))
            strbuf_add(out, content);
        strbuf_putc(out, '\n');
    }
}
