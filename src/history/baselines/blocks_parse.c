/*
 * Parses the Metric blocks of a commit message. A message must mean the same to us as to GHC's test
 * driver, so malformed text is treated as that treats it, and is never an error.
 */
#include <ctype.h>

#include "ghc-perf/history/baselines/blocks.h"

static bool is_space(char byte)
{
    return isspace((unsigned char)byte);
}

/* Takes white space off *REST, including newlines. Returns whether there was any. */
static bool skip_space(struct span *rest)
{
    size_t count = 0;
    while (count < rest->length && is_space(rest->data[count]))
        count++;
    *rest = span_skip(*rest, count);
    return count > 0;
}

/* Takes a 'quoted string' off *REST. A backslash escapes the next byte, but stays in *TEXT. */
static bool take_quoted(struct span *rest, struct span *text)
{
    if (!span_starts(*rest, "'"))
        return false;
    size_t end = 1;
    while (end < rest->length && rest->data[end] != '\'') {
        if (rest->data[end] == '\\')
            end++;
        end++;
    }
    if (end >= rest->length)
        return false;
    *text = (struct span){rest->data + 1, end - 1};
    *rest = span_skip(*rest, end + 1);
    return true;
}

/* Takes one quoted metric, and the white space around it. */
static bool take_metric(struct span *rest, struct strvec *metrics)
{
    struct span metric;
    skip_space(rest);
    if (!take_quoted(rest, &metric))
        return false;
    strvec_adopt(metrics, span_dup(metric));
    skip_space(rest);
    return true;
}

/* Takes what follows the opening bracket of a list such as ['a', 'b'], which may be empty. */
static bool take_metric_list(struct span *rest, struct strvec *metrics)
{
    skip_space(rest);
    if (span_eat(rest, "]"))
        return true;
    do {
        if (!take_metric(rest, metrics))
            return false;
    } while (span_eat(rest, ","));
    return span_eat(rest, "]");
}

/* Takes one metric or a list. Malformed text stays in *REST, and is later read as tests. */
static void take_metrics(struct span *rest, struct strvec *metrics)
{
    struct span ahead = *rest;
    bool is_list = span_eat(&ahead, "[");
    bool is_well_formed =
        is_list ? take_metric_list(&ahead, metrics) : take_metric(&ahead, metrics);
    if (is_well_formed)
        *rest = ahead;
    else
        strvec_deinit(metrics);
}

/* The letters, digits and underscores at the end of TEXT. */
static struct span last_word(struct span text)
{
    size_t start = text.length;
    while (start && (isalnum((unsigned char)text.data[start - 1]) || text.data[start - 1] == '_'))
        start--;
    return span_skip(text, start);
}

static void replace_text(char **field, struct span value)
{
    free(*field);
    *field = span_dup(value);
}

/* BEFORE is the text before the quoted VALUE. It is ignored unless it ends in a known "NAME =". */
static void set_option(struct block *block, struct span before, struct span value)
{
    before = span_trim(before);
    if (!span_ends(before, "="))
        return;
    before.length--;
    struct span name = last_word(span_trim(before));
    if (span_is(name, "test_env"))
        replace_text(&block->env, value);
    else if (span_is(name, "way"))
        replace_text(&block->way, value);
}

/* Takes options such as (way='normal'). If they are never closed, they stay in *REST and set
 * nothing. */
static void take_options(struct span *rest, struct block *block)
{
    struct span ahead = *rest;
    if (!span_eat(&ahead, "("))
        return;
    const char *option_start = ahead.data;
    while (ahead.length) {
        if (span_eat(&ahead, ")")) {
            *rest = ahead;
            return;
        }
        if (*ahead.data != '\'') {
            ahead = span_skip(ahead, 1);
            continue;
        }
        struct span before = span_between(option_start, ahead.data);
        struct span value;
        if (!take_quoted(&ahead, &value))
            break;
        set_option(block, before, value);
        option_start = ahead.data;
    }
    free(TAKE(block->env));
    free(TAKE(block->way));
}

/* The names of tests end before a line that is empty, or that is not indented. */
static size_t length_of_tests(struct span text)
{
    for (size_t i = 0; i + 1 < text.length; i++) {
        char next = text.data[i + 1];
        if (text.data[i] == '\n' && (next == '\n' || !is_space(next)))
            return i;
    }
    return text.length;
}

/* Takes the names of tests, which only white space separates. */
static void take_tests(struct span *rest, struct strvec *tests)
{
    struct span names = span_head(*rest, length_of_tests(*rest));
    *rest = span_skip(*rest, names.length);
    skip_space(&names);
    while (names.length) {
        size_t length = 0;
        while (length < names.length && !is_space(names.data[length]))
            length++;
        strvec_adopt(tests, xstrndup(names.data, length));
        names = span_skip(names, length);
        skip_space(&names);
    }
}

/* If a block starts *MESSAGE, takes it off and adds it to BLOCKS. */
static void take_block(struct span *message, struct blocks *blocks)
{
    struct span rest = *message;
    if (!span_eat(&rest, "Metric") || !skip_space(&rest))
        return;
    struct block block = {.increase = span_eat(&rest, "Increase")};
    if (!block.increase && !span_eat(&rest, "Decrease"))
        return;
    skip_space(&rest);
    take_metrics(&rest, &block.metrics);
    skip_space(&rest);
    take_options(&rest, &block);
    skip_space(&rest);
    span_eat(&rest, ":");
    skip_space(&rest);
    take_tests(&rest, &block.tests);
    ARRAY_PUSH(*blocks, block);
    *message = rest;
}

/* A block must be the first thing on its line. */
void blocks_parse(struct blocks *blocks, struct span message)
{
    while (message.length) {
        skip_space(&message);
        take_block(&message, blocks);
        struct span rest_of_line;
        span_split(&message, "\n", &rest_of_line);
    }
}

void blocks_deinit(struct blocks *blocks)
{
    for (size_t i = 0; i < blocks->count; i++) {
        strvec_deinit(&blocks->items[i].metrics);
        strvec_deinit(&blocks->items[i].tests);
        free(blocks->items[i].env);
        free(blocks->items[i].way);
    }
    free(blocks->items);
}
