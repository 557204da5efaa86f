#include "ghc-perf/ghc/binary/wrapper.h"

#include <ctype.h>
#include <fcntl.h>
#include <unistd.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/system/file.h"

enum { LONGEST_WRAPPER = 1 << 14, LONGEST_WORD = 1 << 16 };

/* The characters for which the shell does more than this file follows. */
#define SPECIAL_IN_DOUBLE_QUOTES "`\\"
#define SPECIAL_UNQUOTED "`\\;&|<>()*?[~#"
/* The shell splits or globs an unquoted variable whose value holds one of these. */
#define SPECIAL_IN_VALUE " \t\n*?["

/* Returns the length of the variable's name that starts TEXT. */
static size_t name_length(struct span text)
{
    size_t length = 0;
    while (length < text.length &&
           (isalnum((unsigned char)text.data[length]) || text.data[length] == '_'))
        length++;
    return length;
}

/* Takes NAME or {NAME}, which followed a $, and adds its value to WORD. */
static bool expand_variable(struct span *rest, const struct process_env *env, bool quoted,
                            struct strbuf *word)
{
    bool braces = span_eat(rest, "{");
    struct span name = span_head(*rest, name_length(*rest));
    *rest = span_skip(*rest, name.length);
    if (braces && !span_eat(rest, "}"))
        return false;
    AUTO_FREE char *key = span_dup(name);
    const char *value = process_env_get(env, key);
    if (!value || (!quoted && strpbrk(value, SPECIAL_IN_VALUE)))
        return false;
    strbuf_puts(word, value);
    return word->length < LONGEST_WORD;
}

/* Takes one word, and the spaces after it. Fails if it uses more than quotes and plain variables.
 */
static bool take_word(struct span *rest, const struct process_env *env, struct strbuf *word)
{
    char quote = '\0'; /* The quote mark that is open, if any. */
    strbuf_resize(word, 0);
    while (rest->length && (quote || !isspace((unsigned char)rest->data[0]))) {
        char byte = rest->data[0];
        *rest = span_skip(*rest, 1);
        const char *special = quote ? SPECIAL_IN_DOUBLE_QUOTES : SPECIAL_UNQUOTED;
        bool literal = quote == '\'';
        if (quote && byte == quote) {
            quote = '\0';
        } else if (!quote && (byte == '"' || byte == '\'')) {
            quote = byte;
        } else if (!literal && byte == '$') {
            if (!expand_variable(rest, env, quote == '"', word))
                return false;
        } else if (!literal && strchr(special, byte)) {
            return false;
        } else {
            strbuf_putc(word, byte);
        }
    }
    *rest = span_trim(*rest);
    return !quote;
}

/* Reads a LINE that only sets or exports a variable. Returns false for any other. */
static bool read_assignment(struct span line, struct process_env *env)
{
    bool exported = span_eat(&line, "export ");
    struct span name = span_head(line, name_length(line));
    line = span_skip(line, name.length);
    /* These two would change which RTS flags are in force, or which program is found. */
    if (span_is(name, "GHCRTS") || span_is(name, "PATH"))
        return false;
    if (exported && !line.length)
        return true;
    if (!name.length || !span_eat(&line, "="))
        return false;
    AUTO_STRBUF(value);
    if (!take_word(&line, env, &value) || line.length)
        return false;
    variables_set(&env->variables, xasprintf("%.*s=%s", SPAN_ARG(name), strbuf_text(&value)));
    return true;
}

/*
 * Returns the program that the command LINE runs, for the caller to free. Returns NULL unless the
 * script's arguments come last, and no earlier word changes how the runtime reads them.
 */
static char *read_exec(struct span line, const struct process_env *env)
{
    static const char *const rts_words[] = {"--", "+RTS", "--RTS", NULL};
    const char *all_arguments = span_ends(line, " \"$@\"") ? " \"$@\"" : " ${1+\"$@\"}";
    if (!span_ends(line, all_arguments))
        return NULL;
    line = span_trim(span_head(line, line.length - strlen(all_arguments)));
    span_eat(&line, "-a \"$0\" ");
    AUTO_STRBUF(program);
    AUTO_STRBUF(word);
    if (!take_word(&line, env, &program) || !program.length)
        return NULL;
    while (line.length)
        if (!take_word(&line, env, &word) || one_of(strbuf_text(&word), rts_words))
            return NULL;
    return strbuf_take(&program);
}

static bool names_a_shell(struct span line)
{
    static const char *const shells[] = {"sh", "bash", "dash", NULL};
    struct span word;
    while (span_split(&line, " ", &word)) {
        AUTO_FREE char *path = span_dup(word);
        if (one_of(path_base(path), shells))
            return true;
    }
    return false;
}

/* Does the work of wrapper_target. *COMMAND gets the place in SCRIPT where the program is named. */
static char *read_wrapper(struct span script, const struct process_env *initial,
                          const char **command)
{
    AUTO(process_env_deinit) struct process_env env;
    process_env_init_copy(&env, initial);
    struct span line;
    bool has_interpreter = span_starts(script, "#!");
    if (has_interpreter && (!span_line(&script, &line) || !names_a_shell(line)))
        return NULL;
    while (span_line(&script, &line)) {
        line = span_trim(line);
        bool is_last = !span_trim(script).length;
        if (span_eat(&line, "exec ") || (!has_interpreter && is_last)) {
            *command = line.data;
            return read_exec(line, &env);
        }
        bool harmless = !line.length || line.data[0] == '#' || span_is(line, "set -e") ||
                        span_is(line, "set -eu");
        if (!harmless && !read_assignment(line, &env))
            return NULL;
    }
    return NULL;
}

char *wrapper_target(struct span script, const struct process_env *env)
{
    const char *command;
    return read_wrapper(script, env, &command);
}

bool wrapper_read(const char *path, struct strbuf *text)
{
    char bytes[LONGEST_WRAPPER];
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    ssize_t length = read(fd, bytes, sizeof bytes);
    if (length <= 0)
        return false;
    strbuf_add(text, (struct span){bytes, (size_t)length});
    return length < LONGEST_WRAPPER;
}

char *wrapper_shell_command(const char *path, const struct process_env *env)
{
    AUTO_FREE char *file = path_in(env->folder, path);
    AUTO_STRBUF(text);
    const char *command;
    if (!wrapper_read(file, &text) || starts_with(text.data, "#!"))
        return NULL;
    AUTO_FREE char *target = read_wrapper(strbuf_span(&text), env, &command);
    if (!target)
        return NULL;
    /* With exec the shell does not stay on as the program's parent, to be measured with it. */
    struct span before = span_between(text.data, command);
    const char *exec = span_ends(before, "exec ") ? "" : "exec ";
    return xasprintf("%.*s%s%s", SPAN_ARG(before), exec, command);
}
