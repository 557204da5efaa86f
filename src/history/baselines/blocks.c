/* Matches changes in figures with Metric blocks, and writes the blocks that would match them. */
#include "ghc-perf/history/baselines/blocks.h"

#include "ghc-perf/results/label.h"

/* Returns TEXT with each of the SPECIAL bytes written as %XX, for the caller to free. */
static char *percent_encoded(const char *text, const char *special)
{
    struct strbuf encoded = {0};
    for (size_t i = 0; text[i]; i++) {
        if (strchr(special, text[i]))
            strbuf_printf(&encoded, "%%%02X", text[i]);
        else
            strbuf_putc(&encoded, text[i]);
    }
    return strbuf_take(&encoded);
}

/* In a block, a test is encoded as in a label, and so is a space, which would end its name. */
static char *spell_test(const char *test)
{
    AUTO_STRBUF(as_in_label);
    label_encode_part(&as_in_label, span_of(test));
    return percent_encoded(strbuf_text(&as_in_label), " ");
}

/* In a block, a metric stands between quotes, so its own quotes and backslashes are encoded. */
static char *spell_metric(const char *metric)
{
    return percent_encoded(metric, "'\\");
}

/* A block may name a metric as the notes do, or by our label. */
static bool is_name_of_metric(const char *name, struct metric_change change)
{
    struct note_metric named = note_metric_parse(span_of(name));
    AUTO_FREE char *label = named.label;
    bool stage_matches = named.stage == STAGE_EITHER || named.stage == change.stage;
    if (stage_matches && equal(label, change.metric))
        return true;
    AUTO_FREE char *spelt = spell_metric(change.metric);
    return equal(name, spelt);
}

static bool covers_metric(const struct block *block, struct metric_change change)
{
    if (!block->metrics.count)
        return true;
    for (size_t i = 0; i < block->metrics.count; i++)
        if (is_name_of_metric(block->metrics.items[i], change))
            return true;
    return false;
}

static bool covers_test(const struct block *block, const char *test)
{
    AUTO_FREE char *spelt = spell_test(test);
    return strvec_contains(&block->tests, test) || strvec_contains(&block->tests, spelt);
}

static bool covers_scope(const struct block *block, struct note_scope scope)
{
    if (block->env && !equal(block->env, scope.env))
        return false;
    return !block->way || equal(block->way, scope.way);
}

bool blocks_accept(const struct blocks *blocks, struct note_scope scope,
                   struct metric_change change)
{
    for (size_t i = 0; i < blocks->count; i++) {
        const struct block *block = &blocks->items[i];
        if (block->increase == change.increase && covers_scope(block, scope) &&
            covers_test(block, change.test) && covers_metric(block, change))
            return true;
    }
    return false;
}

/* Writes the block for the changes in one direction. It names a metric only if all share it. */
static void write_block(struct strbuf *out, const struct metric_change *changes, size_t count,
                        bool increase)
{
    AUTO(interner_deinit) struct interner metrics = {0};
    AUTO(interner_deinit) struct interner tests = {0};
    for (size_t i = 0; i < count; i++) {
        if (changes[i].increase != increase)
            continue;
        AUTO_FREE char *name = note_metric_name(changes[i].metric, changes[i].stage, false);
        interner_add(&metrics, span_of(name));
        interner_add(&tests, span_of(changes[i].test));
    }
    if (!tests.entries.count)
        return;

    strbuf_puts(out, increase ? "Metric Increase" : "Metric Decrease");
    if (metrics.entries.count == 1) {
        AUTO_FREE char *metric = spell_metric(interner_text(&metrics, 0));
        strbuf_printf(out, " '%s'", metric);
    }
    strbuf_puts(out, ":\n");
    for (uint32_t i = 0; i < tests.entries.count; i++) {
        AUTO_FREE char *test = spell_test(interner_text(&tests, i));
        strbuf_printf(out, "    %s\n", test);
    }
}

void blocks_write(struct strbuf *out, const struct metric_change *changes, size_t count)
{
    write_block(out, changes, count, true);
    write_block(out, changes, count, false);
}
