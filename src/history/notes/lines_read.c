/* Parses the lines of notes, and turns them into results. */
#include "ghc-perf/history/notes/lines.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/label.h"
#include "history/notes/metric_names.h"

/* Takes a field and the tab that ends it off *REST. Returns false if there is no tab. */
static bool take_field(struct span *rest, struct span *field)
{
    const char *tab = memchr(rest->data, '\t', rest->length);
    if (!tab)
        return false;
    *field = span_between(rest->data, tab);
    *rest = span_skip(*rest, field->length + 1);
    return true;
}

static struct span without_quotes(struct span text)
{
    if (text.length < 2 || !span_starts(text, "\"") || !span_ends(text, "\""))
        return text;
    return (struct span){text.data + 1, text.length - 2};
}

bool note_line_parse(struct span line, struct note_line *parsed)
{
    struct span rest = line;
    if (!take_field(&rest, &parsed->env) || !take_field(&rest, &parsed->test) ||
        !take_field(&rest, &parsed->way) || !take_field(&rest, &parsed->metric))
        return false;
    struct number number;
    if (!number_parse(span_trim(rest), &number))
        return false;
    parsed->env = without_quotes(parsed->env);
    parsed->key = span_between(line.data, span_end(parsed->metric));
    parsed->value = number_value(number);

    /* Names become C strings, so none may hold a NUL, and the test's may not decode to "". */
    if (memchr(parsed->key.data, '\0', parsed->key.length) || span_starts(parsed->test, "%00"))
        return false;
    return parsed->test.length && parsed->metric.length;
}

bool note_line_next(struct span *note, struct note_scope scope, struct note_line *parsed)
{
    for (struct span line; span_line(note, &line);)
        if (note_line_parse(line, parsed) && span_is(parsed->env, scope.env) &&
            span_is(parsed->way, scope.way))
            return true;
    return false;
}

/* For each stage, the tests that have a metric with that stage's prefix. */
struct prefixed_tests {
    struct interner running, compiling;
};

static void prefixed_tests_init(struct prefixed_tests *tests, struct span note,
                                struct note_scope scope)
{
    *tests = (struct prefixed_tests){0};
    for (struct note_line line; note_line_next(&note, scope, &line);) {
        if (span_starts(line.metric, note_stage_prefix(STAGE_RUNNING)))
            interner_add(&tests->running, line.test);
        if (span_starts(line.metric, note_stage_prefix(STAGE_COMPILING)))
            interner_add(&tests->compiling, line.test);
    }
}

static void prefixed_tests_deinit(struct prefixed_tests *tests)
{
    interner_deinit(&tests->running);
    interner_deinit(&tests->compiling);
}

/* A metric with no prefix is the compiler's if all the prefixed metrics of its test are. */
static enum stage stage_of_line(const struct prefixed_tests *tests, struct span test,
                                const struct note_metric *metric)
{
    if (metric->stage != STAGE_EITHER)
        return metric->stage;
    bool compiles = interner_find(&tests->compiling, test) != NOT_INTERNED;
    bool runs = interner_find(&tests->running, test) != NOT_INTERNED;
    return compiles && !runs ? STAGE_COMPILING : STAGE_RUNNING;
}

static void open_batch(struct results *results, const char *test, enum stage stage, bool of_ci)
{
    results_open_batch(results, test, NULL);
    results_add_context(results, test, KEY_FIGURES_ONLY, of_ci ? FIGURES_OF_CI : "perf notes");
    if (stage == STAGE_COMPILING)
        results_add_context(results, test, KEY_PROGRAM_KIND, KIND_COMPILER);
}

/* Adds one batch for each test that has lines of STAGE. */
static void read_stage(struct span note, struct note_scope scope, bool of_ci,
                       const struct prefixed_tests *prefixed, enum stage stage,
                       struct results *results)
{
    AUTO(interner_deinit) struct interner opened = {0};
    for (struct note_line line; note_line_next(&note, scope, &line);) {
        struct note_metric metric = note_metric_parse(line.metric);
        AUTO_FREE char *label = metric.label;
        if (stage_of_line(prefixed, line.test, &metric) != stage)
            continue;
        if (of_ci && !(metric_info(label)->flags & METRIC_STEADY))
            continue;
        AUTO_FREE char *test = label_decoded(line.test);
        if (interner_find(&opened, line.test) == NOT_INTERNED) {
            interner_add(&opened, line.test);
            open_batch(results, test, stage, of_ci);
        }
        results_add(results, results_label_of(results, test, label, NULL),
                    number_real(line.value / metric.parts));
    }
}

void note_lines_read(struct span note, struct note_scope scope, bool of_ci, struct results *results)
{
    struct prefixed_tests prefixed;
    prefixed_tests_init(&prefixed, note, scope);
    read_stage(note, scope, of_ci, &prefixed, STAGE_RUNNING, results);
    read_stage(note, scope, of_ci, &prefixed, STAGE_COMPILING, results);
    prefixed_tests_deinit(&prefixed);
}
