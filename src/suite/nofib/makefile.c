#include "suite/nofib/makefile.h"

#include <ctype.h>

#include "ghc-perf/base/strbuf.h"

/* The state of a conditional that has begun and not ended. */
enum branch {
    BRANCH_TAKEN,   /* We are in the branch that counts. */
    BRANCH_AWAITED, /* No branch has counted so far. */
    BRANCH_PASSED,  /* None of the remaining branches can count. */
};

struct reader {
    struct makefile *makefile;
    const char *mode;
    ARRAY(enum branch) conditionals; /* The innermost is the last. */
};

char *const *makefile_words(const struct makefile *makefile, const char *name)
{
    static char *const none[] = {NULL};
    uint32_t id = interner_find(&makefile->names, span_of(name));
    bool has_words = id < makefile->values.count && makefile->values.items[id].count;
    return has_words ? makefile->values.items[id].items : none;
}

/* Takes the characters that PASS off the front of *TEXT, and the white space after them. */
static struct span take_while(struct span *text, bool (*passes)(unsigned char))
{
    size_t length = 0;
    while (length < text->length && passes((unsigned char)text->data[length]))
        length++;
    struct span taken = span_head(*text, length);
    *text = span_trim(span_skip(*text, length));
    return taken;
}

static bool is_in_name(unsigned char character)
{
    return isalnum(character) || character == '_';
}

static bool is_in_word(unsigned char character)
{
    return !isspace(character);
}

static void assign(struct makefile *makefile, struct span name, struct span value)
{
    uint32_t id = interner_add(&makefile->names, name);
    if (id == makefile->values.count)
        ARRAY_PUSH(makefile->values, (struct strvec){0});
    for (value = span_trim(value); value.length;)
        strvec_adopt(&makefile->values.items[id], span_dup(take_while(&value, is_in_word)));
}

/* Returns the value of one side of a condition, for the caller to free. */
static char *operand_of(const struct reader *reader, struct span text)
{
    text = span_trim(text);
    if (text.length >= 2 && strchr("\"'", text.data[0]))
        text = span_between(text.data + 1, span_end(text) - 1);
    if (!span_ends(text, ")") || !span_eat(&text, "$("))
        return span_dup(text);
    AUTO_FREE char *name = xstrndup(text.data, text.length - strlen(")"));
    AUTO_STRVEC(words);
    strvec_extend(&words, makefile_words(reader->makefile, name));
    return equal(name, "mode") ? xstrdup(reader->mode) : strvec_join(&words, " ");
}

/* The OPERANDS are either "A" "B" or (A,B). */
static bool are_equal(const struct reader *reader, struct span operands)
{
    struct span first;
    if (span_ends(operands, ")") && span_eat(&operands, "(")) {
        operands.length--;
        span_split(&operands, ",", &first);
    } else {
        first = take_while(&operands, is_in_word);
    }
    AUTO_FREE char *left = operand_of(reader, first);
    AUTO_FREE char *right = operand_of(reader, operands.data ? operands : span_of(""));
    return equal(left, right);
}

/* Returns false if KEYWORD starts no condition. */
static bool test(const struct reader *reader, struct span keyword, struct span rest, bool *holds)
{
    AUTO_FREE char *name = span_dup(rest);
    if (span_is(keyword, "ifeq") || span_is(keyword, "ifneq"))
        *holds = are_equal(reader, rest) == span_is(keyword, "ifeq");
    else if (span_is(keyword, "ifdef") || span_is(keyword, "ifndef"))
        *holds = (*makefile_words(reader->makefile, name) != NULL) == span_is(keyword, "ifdef");
    else
        return false;
    return true;
}

/* REST is what follows the word `else`, which may be a further condition. */
static void enter_next_branch(const struct reader *reader, struct span rest, enum branch *branch)
{
    bool holds = true;
    struct span keyword = take_while(&rest, is_in_name);
    test(reader, keyword, rest, &holds);
    if (*branch != BRANCH_AWAITED)
        *branch = BRANCH_PASSED;
    else if (holds)
        *branch = BRANCH_TAKEN;
}

static void read_line(struct reader *reader, struct span line)
{
    size_t depth = reader->conditionals.count;
    bool counts = !depth || reader->conditionals.items[depth - 1] == BRANCH_TAKEN;
    struct span rest;
    span_split(&line, "#", &rest);
    rest = span_trim(rest);
    struct span word = take_while(&rest, is_in_name);
    bool holds;
    if (test(reader, word, rest, &holds)) {
        enum branch first = holds ? BRANCH_TAKEN : BRANCH_AWAITED;
        ARRAY_PUSH(reader->conditionals, counts ? first : BRANCH_PASSED);
    } else if (depth && span_is(word, "else")) {
        enter_next_branch(reader, rest, &reader->conditionals.items[depth - 1]);
    } else if (depth && span_is(word, "endif")) {
        reader->conditionals.count--;
    } else if (counts && (span_eat(&rest, "=") || span_eat(&rest, "+=") || span_eat(&rest, ":=") ||
                          span_eat(&rest, "?="))) {
        assign(reader->makefile, word, rest);
    }
}

void makefile_init(struct makefile *makefile, struct span text, const char *mode)
{
    *makefile = (struct makefile){0};
    struct reader reader = {.makefile = makefile, .mode = mode};
    AUTO_STRBUF(joined);
    for (struct span line; span_line(&text, &line);) {
        /* make takes no space after the backslash, but editors leave it, and it means nothing. */
        line = span_trim(line);
        bool goes_on = span_ends(line, "\\");
        strbuf_add(&joined, span_head(line, line.length - (goes_on ? 1 : 0)));
        strbuf_putc(&joined, ' ');
        if (goes_on && text.length)
            continue;
        read_line(&reader, strbuf_span(&joined));
        strbuf_resize(&joined, 0);
    }
    free(reader.conditionals.items);
}

void makefile_deinit(struct makefile *makefile)
{
    for (size_t i = 0; i < makefile->values.count; i++)
        strvec_deinit(&makefile->values.items[i]);
    free(makefile->values.items);
    interner_deinit(&makefile->names);
    *makefile = (struct makefile){0};
}
