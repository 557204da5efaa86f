#include "results/table_rows.h"

#include <ctype.h>

#include "ghc-perf/base/text.h"
#include "ghc-perf/results/label.h"
#include "ghc-perf/results/metric.h"

#define AS_IF_SORTED                                                                               \
    "this figure comes twice under one meta//run row, as if the table had been sorted; restore "   \
    "the order, or remove all meta rows"

struct table_rows table_rows_of(struct source *source, struct results *results)
{
    return (struct table_rows){source, results,
                               .has_metrics = span_find(source->text, LABEL_SEPARATOR)};
}

void table_rows_deinit(struct table_rows *rows)
{
    free(rows->benchmarks.items);
    free(rows->last_rounds.items);
}

static void warn(struct table_rows *rows, struct span line, const char *text)
{
    const struct source *source = rows->source;
    if (!rows->warned)
        warner_say(source->warner, "%s:%zu: %s", source->path,
                   span_line_number(source->text, line.data), text);
    rows->warned = true;
}

static bool is_utf8(struct span text)
{
    uint32_t character;
    for (size_t length = 1; text.length && length; text = span_skip(text, length))
        length = utf8_decode(text, &character);
    return !text.length;
}

static bool is_miscased(const char *metric)
{
    bool marker = span_is_nocase(span_head(span_of(metric), strlen("meta//")), "meta//");
    return marker ? !starts_with(metric, "meta//") : metric_is_miscased(metric);
}

static struct error *check_label(struct table_rows *rows, struct span line, struct span text,
                                 const struct label_info *label)
{
    if (is_miscased(label->metric))
        return error_new("'%s' is one of ghc-perf's labels in another letter case; restore that",
                         label->metric);
    if (!*label->metric && (rows->has_metrics || span_is_nocase(text, "total")))
        warn(rows, line,
             "this row is read as a figure, but names no metric; if it is a title or a total, "
             "remove it");
    if (!is_utf8(text))
        warn(rows, line,
             "this name is not UTF-8, and will not match itself in other files; save the file as "
             "UTF-8");
    return NULL;
}

/* Sorting by label brings the marks of all rounds together, and so puts all figures in the last. */
static struct error *check_round(struct table_rows *rows, struct span line, uint32_t id)
{
    const struct label_info *label = &rows->results->labels.items[id];
    while (rows->benchmarks.count <= label->benchmark)
        ARRAY_PUSH(rows->benchmarks, (struct round_state){0});
    struct round_state *state = &rows->benchmarks.items[label->benchmark];
    if (label->role == ROLE_BATCH)
        *state = (struct round_state){0};
    if (label->role == ROLE_ROUND)
        *state = (struct round_state){++rows->rounds, true, state->empty || state->had_empty};
    else
        state->empty = false;
    bool again = label->role == ROLE_FIGURE && rows->last_rounds.items[id] == state->round;
    rows->last_rounds.items[id] = state->round;
    if (again && state->had_empty)
        return error_new(AS_IF_SORTED);
    if (again && state->round && starts_with(label->metric, PATH_PROCESS))
        warn(rows, line, AS_IF_SORTED);
    return NULL;
}

struct error *table_rows_add(struct table_rows *rows, struct span line, struct span label,
                             struct number value, uint32_t *id)
{
    *id = results_foreign_label(rows->results, label);
    results_add(rows->results, *id, value);
    if (rows->source->untouched)
        return NULL;
    if (rows->last_rounds.count <= *id)
        TRY(check_label(rows, line, label, &rows->results->labels.items[*id]));
    while (rows->last_rounds.count <= *id)
        ARRAY_PUSH(rows->last_rounds, 0);
    /* We end every line, so in a file of ours this one may be cut short. */
    if (rows->rounds && span_end(line) == span_end(rows->source->text) &&
        isdigit((unsigned char)span_end(line)[-1]))
        warn(rows, line,
             "this line has no end; if the file was cut short, its last figure is wrong");
    return check_round(rows, line, *id);
}
