#include "ghc-perf/history/notes/lines.h"

#include <ctype.h>
#include <math.h>

#include "ghc-perf/base/system/file.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/declared.h"
#include "ghc-perf/results/label.h"

#define NANOSECONDS "_ns"

/* Values are integers, so a fraction is counted in the largest of these that keeps enough of it. */
static const struct fraction {
    const char *suffix;
    double parts;
} fractions[] = {{"_millionths", 1e6}, {"_trillionths", 1e12}, {"_quintillionths", 1e18}};

static const char *const prefixes[] = {"", "runtime/", "compile_time/"};

/* The metrics that GHC has names for: the last part of ours. */
static const struct {
    const char *metric;
    bool compiler_only;
} ghc_metrics[] = {{METRIC_ALLOCATED},
                   {PATH_RTS "//max_bytes_used"},
                   {PATH_RTS "//peak_megabytes_allocated"},
                   {PATH_PERF "//instructions:u", true}};

static bool take_field(struct span *rest, struct span *field)
{
    const char *tab = memchr(rest->data, '\t', rest->length);
    if (tab) {
        *field = span_between(rest->data, tab);
        *rest = span_skip(*rest, field->length + 1);
    }
    return tab != NULL;
}

bool note_line_parse(struct span line, struct note_line *parsed)
{
    const char *start = line.data;
    struct number number;
    if (!take_field(&line, &parsed->env) || !take_field(&line, &parsed->test) ||
        !take_field(&line, &parsed->way) || !take_field(&line, &parsed->metric) ||
        !number_parse(span_trim(line), &number))
        return false;
    if (parsed->env.length >= 2 && span_ends(parsed->env, "\"") && span_eat(&parsed->env, "\""))
        parsed->env.length--;
    parsed->key = span_between(start, span_end(parsed->metric));
    parsed->value = number_value(number);
    return parsed->test.length && parsed->metric.length && !memchr(start, 0, parsed->key.length) &&
           !span_starts(parsed->test, "%00");
}

static bool eat_suffix(struct span *text, const char *suffix)
{
    bool found = text->length > strlen(suffix) && span_ends(*text, suffix);
    text->length -= found ? strlen(suffix) : 0;
    return found;
}

struct note_metric note_metric_parse(struct span name)
{
    struct note_metric metric = {.parts = 1};
    struct strbuf label = {0};
    metric.stage = span_eat(&name, prefixes[STAGE_RUNNING])     ? STAGE_RUNNING
                   : span_eat(&name, prefixes[STAGE_COMPILING]) ? STAGE_COMPILING
                                                                : STAGE_EITHER;
    for (size_t i = 0; metric.stage && i < COUNT_OF(ghc_metrics); i++)
        if (span_is(name, label_last_part(ghc_metrics[i].metric)))
            name = span_of(ghc_metrics[i].metric);
    metric.timed = eat_suffix(&name, NANOSECONDS);
    for (size_t i = 0; i < COUNT_OF(fractions) && !metric.timed && metric.parts == 1; i++)
        if (eat_suffix(&name, fractions[i].suffix))
            metric.parts = fractions[i].parts;
    label_canonical(&label, name);
    metric.label = strbuf_take(&label);
    if (metric.timed)
        metric.parts = metric_info(metric.label)->unit == UNIT_MILLISECONDS ? 1e6 : 1e9;
    return metric;
}

char *note_metric_name(const char *metric, enum stage stage, bool always_prefixed)
{
    for (size_t i = 0; i < COUNT_OF(ghc_metrics); i++)
        if (equal(metric, ghc_metrics[i].metric) &&
            (stage == STAGE_COMPILING || !ghc_metrics[i].compiler_only))
            return xasprintf("%s%s", prefixes[stage ? stage : STAGE_RUNNING],
                             label_last_part(metric));
    return xasprintf("%s%s", always_prefixed ? prefixes[stage] : "", metric);
}

enum stage stage_of_batch(const struct batch *batch)
{
    return batch_is_of_compiler(batch) ? STAGE_COMPILING : STAGE_RUNNING;
}

static bool keeps_enough(const struct column *column, double parts, double least)
{
    for (size_t i = 0; i < column->values.count; i++) {
        double value = column->values.items[i];
        if (round(value * parts) / parts != value && !(fabs(value) * parts >= least))
            return false;
    }
    return true;
}

/* A name that ends like a suffix needs a true one after it. */
static struct fraction choose_fraction(const struct column *column, enum unit unit,
                                       const char *name)
{
    enum { FOUR_DIGITS = 1000 };
    if (unit == UNIT_SECONDS || unit == UNIT_MILLISECONDS)
        return (struct fraction){NANOSECONDS, unit == UNIT_SECONDS ? 1e9 : 1e6};
    struct note_metric as_read = note_metric_parse(span_of(name));
    free(as_read.label);
    if (unit != UNIT_FRACTION && as_read.parts == 1 && keeps_enough(column, 1, INFINITY))
        return (struct fraction){"", 1};
    size_t i = 0;
    while (i + 1 < COUNT_OF(fractions) && !keeps_enough(column, fractions[i].parts, FOUR_DIGITS))
        i++;
    return fractions[i];
}

static void write_column(struct strbuf *out, const char *head, const struct pool *pool,
                         const struct column *column, bool prefixed)
{
    const struct batch *batch = pool->batches.items[0];
    const struct metric_info *info = batch_metric_info(batch, column->metric);
    AUTO_FREE char *name = note_metric_name(column->metric, stage_of_batch(batch), prefixed);
    struct fraction fraction = choose_fraction(column, info->unit, name);
    for (size_t i = 0; i < column->values.count && !(info->flags & METRIC_HIDDEN); i++)
        if (isfinite(column->values.items[i] * fraction.parts))
            strbuf_printf(out, "%s%s%s\t%.0f\n", head, name, fraction.suffix,
                          round(column->values.items[i] * fraction.parts) + 0.0);
}

static char *stage_key(struct note_scope scope, const char *benchmark, enum stage stage)
{
    return xasprintf("%s\t%s\t%d\t%s", scope.env, scope.way, stage, benchmark);
}

void note_stages_add(struct interner *stages, struct note_scope scope, const struct side *side)
{
    for (size_t i = 0; i < side->pools.count; i++) {
        const struct batch *batch = side->pools.items[i].batches.items[0];
        AUTO_FREE char *key = stage_key(scope, batch->benchmark, stage_of_batch(batch));
        interner_add(stages, span_of(key));
    }
}

static bool has_other_stage(const struct interner *stages, struct note_scope scope,
                            const struct batch *batch)
{
    enum stage other = stage_of_batch(batch) == STAGE_RUNNING ? STAGE_COMPILING : STAGE_RUNNING;
    AUTO_FREE char *key = stage_key(scope, batch->benchmark, other);
    return interner_find(stages, span_of(key)) != NOT_INTERNED;
}

struct error *note_lines_write(struct strbuf *out, struct note_scope scope, const struct side *side,
                               const struct interner *earlier)
{
    AUTO(interner_deinit) struct interner own = {0};
    note_stages_add(&own, scope, side);
    AUTO_FREE unsigned *written = xcalloc(side->results.benchmarks.entries.count, sizeof *written);
    for (const struct side_entry *entry = side->entries.items;
         entry < side->entries.items + side->entries.count; entry++) {
        const struct batch *batch = entry->pools.items[0]->batches.items[0];
        unsigned stage = 1U << stage_of_batch(batch);
        if (!*batch->benchmark)
            return error_new("a benchmark with no name cannot be stored");
        if (written[batch->benchmark_id] & stage)
            return error_new("'%s' names several commands, whose figures would be averaged; give "
                             "each its own --name",
                             batch->benchmark);
        written[batch->benchmark_id] |= stage;
        /* Where a test has both stages, our own labels would collide, so one side's get a prefix.
         */
        bool prefixed = has_other_stage(&own, scope, batch)
                            ? stage_of_batch(batch) == STAGE_COMPILING
                            : has_other_stage(earlier, scope, batch);
        AUTO_FREE char *head =
            xasprintf("%s\t%s\t%s\t", scope.env,
                      interner_text(&side->results.benchmarks, batch->benchmark_id), scope.way);
        for (size_t i = 0; i < entry->pools.count; i++) {
            const struct pool *pool = entry->pools.items[i];
            if (!pool_has_figures(pool))
                continue;
            for (size_t j = 0; j < pool->columns.count; j++)
                if (*pool->columns.items[j].metric &&
                    side_entry_pool(entry, pool->columns.items[j].metric) == pool)
                    write_column(out, head, pool, &pool->columns.items[j], prefixed);
        }
    }
    return NULL;
}

static bool next_on_shelf(struct span *rest, struct note_scope scope, struct note_line *parsed)
{
    for (struct span line; span_line(rest, &line);)
        if (note_line_parse(line, parsed) && span_is(parsed->env, scope.env) &&
            span_is(parsed->way, scope.way))
            return true;
    return false;
}

/* A metric with no prefix is the compiler's if its test has only the compiler's besides. */
static void read_stage(struct span note, struct note_scope scope, bool of_ci, enum stage stage,
                       struct results *results)
{
    struct interner seen[3] = {0}; /* the tests begun here, and those of each stage */
    struct note_line line;
    for (struct span rest = note; next_on_shelf(&rest, scope, &line);)
        for (enum stage each = STAGE_RUNNING; each <= STAGE_COMPILING; each++)
            if (span_starts(line.metric, prefixes[each]))
                interner_add(&seen[each], line.test);
    for (struct span rest = note; next_on_shelf(&rest, scope, &line);) {
        struct note_metric metric = note_metric_parse(line.metric);
        AUTO_FREE char *label = metric.label;
        bool compiler = interner_find(&seen[STAGE_COMPILING], line.test) != NOT_INTERNED &&
                        interner_find(&seen[STAGE_RUNNING], line.test) == NOT_INTERNED;
        if ((metric.stage ? metric.stage
             : compiler   ? STAGE_COMPILING
                          : STAGE_RUNNING) != stage ||
            (of_ci && !(metric_info(label)->flags & METRIC_STEADY)))
            continue;
        AUTO_FREE char *test = label_decoded(line.test);
        size_t opened = seen[0].entries.count;
        if (interner_add(&seen[0], line.test) == opened) {
            results_open_batch(results, test, NULL);
            results_add_context(results, test, KEY_FIGURES_ONLY,
                                of_ci ? FIGURES_OF_CI : "perf notes");
            results_add_context(results, test, KEY_PROGRAM_KIND,
                                stage == STAGE_COMPILING ? KIND_COMPILER : NULL);
        }
        results_add(results, results_label_of(results, test, label, NULL),
                    number_real(line.value / metric.parts));
    }
    for (size_t i = 0; i < COUNT_OF(seen); i++)
        interner_deinit(&seen[i]);
}

void note_lines_read(struct span note, struct note_scope scope, bool of_ci, struct results *results)
{
    read_stage(note, scope, of_ci, STAGE_RUNNING, results);
    read_stage(note, scope, of_ci, STAGE_COMPILING, results);
}
