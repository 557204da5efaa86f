#include "ghc-perf/suite/placeholders.h"

#include <fnmatch.h>
#include <glob.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/strbuf.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/words.h"

void placeholders_deinit(struct placeholders *placeholders)
{
    strvec_deinit(&placeholders->pairs);
}

void placeholders_set(struct placeholders *placeholders, const char *name, const char *value)
{
    strvec_adopt(&placeholders->pairs, xasprintf("{%s}", name));
    strvec_add(&placeholders->pairs, value);
}

/* Returns the first * that is a wildcard, and so is not in brackets or escaped; or else the end. */
static const char *next_star(const char *glob)
{
    for (; *glob && *glob != '*'; glob++) {
        const char *close = *glob == '[' && glob[1] ? strchr(glob + 2, ']') : NULL;
        if (close)
            glob = close;
        else if (*glob == '\\' && glob[1])
            glob++;
    }
    return glob;
}

/*
 * Returns the length of the shortest start of TEXT that PART matches, while REST matches the rest.
 */
static size_t take_part(struct span part, const char *rest, const char *text)
{
    AUTO_FREE char *pattern = span_dup(part);
    size_t length = 0;
    for (; text[length]; length++) {
        AUTO_FREE char *head = xstrndup(text, length);
        if (fnmatch(pattern, head, FNM_PATHNAME) == 0 &&
            fnmatch(rest, text + length, FNM_PATHNAME) == 0)
            break;
    }
    return length;
}

void placeholders_of_match(struct placeholders *placeholders, const char *glob, const char *path)
{
    AUTO_FREE char *folder = path_folder(path);
    const char *file = path_base(path);
    const char *dot = strrchr(file, '.');
    AUTO_FREE char *stem = dot && dot > file ? span_dup(span_between(file, dot)) : xstrdup(file);
    placeholders_set(placeholders, "path", path);
    placeholders_set(placeholders, "dir", folder);
    placeholders_set(placeholders, "file", file);
    placeholders_set(placeholders, "stem", stem);
    for (unsigned number = 1;; number++) {
        const char *star = next_star(glob);
        if (!*star)
            return;
        path += take_part(span_between(glob, star), star, path);
        AUTO_FREE char *name = xasprintf("%u", number);
        AUTO_FREE char *value = xstrndup(path, take_part(span_of("*"), star + 1, path));
        placeholders_set(placeholders, name, value);
        path += strlen(value);
        glob = star + 1;
    }
}

/* QUOTE is the quotation mark that is open at this place in the command, or 0. */
static void add_quoted(struct strbuf *out, char *value, char quote)
{
    AUTO_FREE char *quoted = words_quote((char *[]){value, NULL});
    /* The open quotation is closed around a value that has quotes of its own. */
    bool interrupts = quote && !equal(quoted, value);
    if (interrupts)
        strbuf_putc(out, quote);
    if (*value)
        strbuf_puts(out, quoted);
    if (interrupts)
        strbuf_putc(out, quote);
}

/* Returns the index of the name with which TEXT starts, or the count if there is none. */
static size_t find_name(const struct strvec *pairs, const char *text)
{
    size_t i = 0;
    while (i < pairs->count && !starts_with(text, pairs->items[i]))
        i += 2;
    return i;
}

char *placeholders_fill(const struct placeholders *placeholders, const char *text, bool command)
{
    const struct strvec *pairs = &placeholders->pairs;
    struct strbuf out = {0};
    char quote = 0;
    while (*text) {
        size_t i = find_name(pairs, text);
        bool is_shell_variable = command && span_ends(strbuf_span(&out), "$"); /* As in ${1}. */
        if (i < pairs->count && !is_shell_variable) {
            if (command)
                add_quoted(&out, pairs->items[i + 1], quote);
            else
                strbuf_puts(&out, pairs->items[i + 1]);
            text += strlen(pairs->items[i]);
            continue;
        }
        if (command && *text == '\\' && quote != '\'' && text[1])
            strbuf_putc(&out, *text++);
        else if (*text == quote)
            quote = 0;
        else if (!quote && (*text == '\'' || *text == '"'))
            quote = *text;
        strbuf_putc(&out, *text++);
    }
    return strbuf_take(&out);
}

void glob_list(const char *folder, const char *pattern, struct strvec *paths)
{
    AUTO_STRBUF(whole);
    size_t prefix_length = 0;
    if (*pattern != '/') {
        /* The folder's own name must match as it is, so its wildcards are escaped. */
        for (const char *at = folder; *at; at++) {
            if (strchr("*?[\\", *at))
                strbuf_putc(&whole, '\\');
            strbuf_putc(&whole, *at);
        }
        strbuf_putc(&whole, '/');
        prefix_length = strlen(folder) + 1;
    }
    strbuf_puts(&whole, pattern);
    glob_t found;
    if (glob(whole.data, 0, NULL, &found) != 0)
        return;
    for (size_t i = 0; i < found.gl_pathc; i++)
        strvec_add(paths, found.gl_pathv[i] + prefix_length);
    globfree(&found);
}
