#include "ghc-perf/history/baselines/blocks.h"

#include <ctype.h>

#include "ghc-perf/results/label.h"

static bool skip_space(struct span *rest)
{
    size_t count = 0;
    while (count < rest->length && isspace((unsigned char)rest->data[count]))
        count++;
    *rest = span_skip(*rest, count);
    return count > 0;
}

/* Takes a 'quoted string', whose backslashes stay as they are. */
static bool take_quoted(struct span *rest, struct span *text)
{
    size_t end = 1;
    if (!span_starts(*rest, "'"))
        return false;
    while (end < rest->length && rest->data[end] != '\'')
        end += rest->data[end] == '\\' ? 2 : 1;
    if (end >= rest->length)
        return false;
    *text = (struct span){rest->data + 1, end - 1};
    *rest = span_skip(*rest, end + 1);
    return true;
}

/* A list that is not well formed is left where it is, and so becomes names. */
static void take_metrics(struct span *rest, struct strvec *metrics)
{
    struct span ahead = *rest;
    struct span text;
    bool listed = span_eat(&ahead, "[");
    bool whole = true;
    skip_space(&ahead);
    for (bool more = !listed || !span_starts(ahead, "]");
         more && (whole = take_quoted(&ahead, &text)); skip_space(&ahead)) {
        strvec_adopt(metrics, span_dup(text));
        skip_space(&ahead);
        more = listed && span_eat(&ahead, ",");
    }
    if (whole && (!listed || span_eat(&ahead, "]")))
        *rest = ahead;
    else
        strvec_deinit(metrics);
}

/* BEFORE is what precedes an option's quoted value. */
static void set_option(struct block *block, struct span before, struct span value)
{
    before = span_trim(before);
    if (!span_ends(before, "="))
        return;
    before = span_trim(span_head(before, before.length - 1));
    size_t start = before.length;
    while (start &&
           (isalnum((unsigned char)before.data[start - 1]) || before.data[start - 1] == '_'))
        start--;
    char **option = span_is(span_skip(before, start), "test_env") ? &block->env
                    : span_is(span_skip(before, start), "way")    ? &block->way
                                                                  : NULL;
    if (option) {
        free(*option);
        *option = span_dup(value);
    }
}

static void take_options(struct span *rest, struct block *block)
{
    struct span ahead = *rest;
    if (!span_eat(&ahead, "("))
        return;
    for (const char *start = ahead.data; ahead.length;) {
        struct span before = span_between(start, ahead.data);
        struct span value;
        if (span_eat(&ahead, ")")) {
            *rest = ahead;
            return;
        }
        if (*ahead.data != '\'') {
            ahead = span_skip(ahead, 1);
            continue;
        }
        if (!take_quoted(&ahead, &value))
            break;
        set_option(block, before, value);
        start = ahead.data;
    }
    free(TAKE(block->env));
    free(TAKE(block->way));
}

/* The names end at an empty line, or one that is not indented. */
static void take_tests(struct span *rest, struct strvec *tests)
{
    size_t start = 0;
    for (size_t at = 0;; at++) {
        bool last = at == rest->length ||
                    (rest->data[at] == '\n' && at + 1 < rest->length &&
                     (rest->data[at + 1] == '\n' || !isspace((unsigned char)rest->data[at + 1])));
        if (!last && !isspace((unsigned char)rest->data[at]))
            continue;
        if (at > start)
            strvec_adopt(tests, xstrndup(rest->data + start, at - start));
        start = at + 1;
        if (last) {
            *rest = span_skip(*rest, at);
            return;
        }
    }
}

void blocks_parse(struct blocks *blocks, struct span message)
{
    for (struct span skipped; message.data && message.length;
         span_split(&message, "\n", &skipped)) {
        skip_space(&message);
        struct span rest = message;
        struct block block = {0};
        if (!span_eat(&rest, "Metric") || !skip_space(&rest) ||
            !((block.increase = span_eat(&rest, "Increase")) || span_eat(&rest, "Decrease")))
            continue;
        skip_space(&rest);
        take_metrics(&rest, &block.metrics);
        skip_space(&rest);
        take_options(&rest, &block);
        skip_space(&rest);
        span_eat(&rest, ":");
        skip_space(&rest);
        take_tests(&rest, &block.tests);
        ARRAY_PUSH(*blocks, block);
        message = rest;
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

/* As in a label, but white space and quotes would end a block's name, so they are encoded too. */
static char *block_word(const char *text, bool encode, const char *special)
{
    AUTO_STRBUF(encoded);
    struct strbuf word = {0};
    if (encode)
        label_encode_part(&encoded, span_of(text));
    for (const char *at = encode ? strbuf_text(&encoded) : text; *at; at++)
        strbuf_printf(&word, strchr(special, *at) ? "%%%02X" : "%c", *at);
    return strbuf_take(&word);
}

static bool names_metric(const struct block *block, struct metric_change change)
{
    AUTO_FREE char *wanted = block_word(change.metric, false, "'\\");
    bool named = !block->metrics.count;
    for (size_t i = 0; i < block->metrics.count; i++) {
        struct note_metric metric = note_metric_parse(span_of(block->metrics.items[i]));
        named = named ||
                ((!metric.stage || metric.stage == change.stage) &&
                 equal(metric.label, change.metric)) ||
                equal(block->metrics.items[i], wanted);
        free(metric.label);
    }
    return named;
}

static bool names_test(const struct block *block, const char *test)
{
    AUTO_FREE char *word = block_word(test, true, " ");
    return strvec_contains(&block->tests, test) || strvec_contains(&block->tests, word);
}

bool blocks_accept(const struct blocks *blocks, struct note_scope scope,
                   struct metric_change change)
{
    for (const struct block *block = blocks->items; block && block < blocks->items + blocks->count;
         block++)
        if (block->increase == change.increase && (!block->env || equal(block->env, scope.env)) &&
            (!block->way || equal(block->way, scope.way)) && names_test(block, change.test) &&
            names_metric(block, change))
            return true;
    return false;
}

/* The header of the block for the changes in one direction. It names a metric if all share one. */
static void write_header(struct strbuf *out, const struct metric_change *changes, size_t count,
                         bool increase)
{
    AUTO(interner_deinit) struct interner metrics = {0};
    for (size_t i = 0; i < count; i++) {
        AUTO_FREE char *name = note_metric_name(changes[i].metric, changes[i].stage, false);
        if (changes[i].increase == increase)
            interner_add(&metrics, span_of(name));
    }
    if (!metrics.entries.count)
        return;
    strbuf_puts(out, increase ? "Metric Increase" : "Metric Decrease");
    if (metrics.entries.count == 1) {
        AUTO_FREE char *quotable = block_word(interner_text(&metrics, 0), false, "'\\");
        strbuf_printf(out, " '%s'", quotable);
    }
    strbuf_puts(out, ":\n");
}

static void write_block(struct strbuf *out, const struct metric_change *changes, size_t count,
                        bool increase)
{
    AUTO(interner_deinit) struct interner written = {0};
    write_header(out, changes, count, increase);
    for (size_t i = 0; i < count; i++) {
        if (changes[i].increase != increase || interner_has(&written, changes[i].test))
            continue;
        AUTO_FREE char *word = block_word(changes[i].test, true, " ");
        interner_add(&written, span_of(changes[i].test));
        strbuf_printf(out, "    %s\n", word);
    }
}

void blocks_write(struct strbuf *out, const struct metric_change *changes, size_t count)
{
    write_block(out, changes, count, true);
    write_block(out, changes, count, false);
}
