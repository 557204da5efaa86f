#include "ghc-perf/base/words.h"

#include <ctype.h>

#include "ghc-perf/base/strbuf.h"

#define LINE_CONTINUATION "\\\n"

/* Reads from an opening quote; returns what follows the closing one, or NULL if there is none. */
static const char *read_quoted(const char *at, struct strbuf *word)
{
    char quote = *at++;
    for (; *at && *at != quote; at++) {
        if (quote == '"' && at[0] == '\\' && at[1] && strchr("\"\\$`", at[1]))
            at++;
        strbuf_putc(word, *at);
    }
    return *at ? at + 1 : NULL;
}

/* Reads one word; returns what follows it, or NULL if a quote in it is not closed. */
static const char *read_word(const char *at, struct strbuf *word, char *special)
{
    while (at && *at && !isspace((unsigned char)*at)) {
        if (*at == '\'' || *at == '"') {
            at = read_quoted(at, word);
            continue;
        }
        if (at[0] == '\\' && at[1])
            at++;
        else if (!*special && strchr("|&;<>$`*", *at))
            *special = *at;
        strbuf_putc(word, *at++);
    }
    return at;
}

struct error *words_split(const char *text, struct strvec *words, char *special)
{
    *special = '\0';
    for (const char *at = text; *at;) {
        if (isspace((unsigned char)*at)) {
            at++;
            continue;
        }
        if (starts_with(at, LINE_CONTINUATION)) {
            at += strlen(LINE_CONTINUATION);
            continue;
        }
        AUTO_STRBUF(word);
        at = read_word(at, &word, special);
        if (!at)
            return error_new("a quote is not closed in: %s", text);
        strvec_adopt(words, strbuf_take(&word));
    }
    return NULL;
}

static bool needs_quotes(const char *word)
{
    for (const char *at = word; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("%+,-./:=@_", *at) && isascii(*at))
            return true;
    return !*word;
}

char *words_quote(char *const *words)
{
    struct strbuf line = {0};
    for (; *words; words++) {
        const char *quote = needs_quotes(*words) ? "'" : "";
        strbuf_list(&line, " ", quote);
        for (const char *at = *words; *at; at++) {
            if (*at == '\'')
                strbuf_puts(&line, "'\\''");
            else
                strbuf_putc(&line, *at);
        }
        strbuf_puts(&line, quote);
    }
    return strbuf_take(&line);
}
