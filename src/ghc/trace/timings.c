#include "ghc-perf/ghc/trace/timings.h"

#include <ctype.h>
#include <math.h>

#include "ghc-perf/results/label.h"
#include "ghc-perf/results/metric.h"

#define BYTES_MARK ": alloc="
#define TIME_MARK " time="

void timings_deinit(struct timings *timings)
{
    tally_deinit(&timings->figures);
    *timings = (struct timings){0};
}

/* The brackets may also hold the path of an interface file, or a word such as "expr". */
static bool is_module_name(struct span name)
{
    for (struct span part; span_split(&name, ".", &part);) {
        unsigned char initial = part.length ? (unsigned char)part.data[0] : 0;
        if ((isascii(initial) && !isupper(initial)) || span_find(part, "/") || span_find(part, " "))
            return false;
    }
    return true;
}

/* Takes " [TEXT]" off the end of *NAME, and returns TEXT; or else an empty span. */
static struct span take_brackets(struct span *name)
{
    const char *opening = span_ends(*name, "]") ? span_find(*name, " [") : NULL;
    if (!opening)
        return span_of("");
    struct span text = span_between(opening + strlen(" ["), span_end(*name) - strlen("]"));
    *name = span_between(name->data, opening);
    return text;
}

/* A log may start each line with a time, or as stack does, with "PACKAGE> ". */
static struct span without_prefix(struct span name)
{
    struct span prefix;
    while (span_find(name, "> "))
        span_split(&name, "> ", &prefix);
    name = span_trim(name);
    while (span_find(name, " ") && !isalpha((unsigned char)name.data[0])) {
        span_split(&name, " ", &prefix);
        name = span_trim(name);
    }
    return name;
}

/* The metric is PATH, then MODULE unless that is empty, then PHASE and FIGURE. */
static void add_figure(struct timings *timings, const char *path, struct span module,
                       struct span phase, const char *figure, double amount)
{
    AUTO_STRBUF(metric);
    strbuf_printf(&metric, "%s" LABEL_SEPARATOR, path);
    if (module.length) {
        label_encode_part(&metric, module);
        strbuf_puts(&metric, LABEL_SEPARATOR);
    }
    label_encode_part(&metric, phase);
    label_add_part(&metric, figure);
    tally_add(&timings->figures, strbuf_span(&metric), amount);
}

bool timings_add_line(struct timings *timings, struct span line)
{
    /* No real phase comes near this, and sums of smaller figures stay finite. */
    static const double largest = 1e18;
    struct span foreign = timing_foreign_text(line);
    if (!timings->module_lines)
        timings->has_prefixes = foreign.length > 0;
    /* The prefix of a log must be treated alike for all phases, whether we know them or not. */
    bool is_prefix = timings->has_prefixes && span_ends(foreign, " ");
    struct span rest = span_trim(span_skip(line, is_prefix ? 0 : foreign.length));
    struct span phase, bytes_text;
    uint64_t bytes;
    struct number milliseconds;
    if (!span_split(&rest, BYTES_MARK, &phase) || !span_split(&rest, TIME_MARK, &bytes_text) ||
        !rest.data || !natural_parse(bytes_text, &bytes) || !number_parse(rest, &milliseconds))
        return false;
    double seconds = number_value(milliseconds) / 1000;
    phase = without_prefix(phase);
    struct span module = take_brackets(&phase);
    if (!phase.length || seconds < 0 || seconds > largest)
        return false;

    add_figure(timings, PATH_PHASES, span_of(""), phase, PHASE_BYTES, (double)bytes);
    add_figure(timings, PATH_PHASES, span_of(""), phase, PHASE_SECONDS, seconds);
    if (module.length)
        timings->module_lines++;
    if (module.length && is_module_name(module)) {
        add_figure(timings, PATH_MODULE_PHASES, module, phase, MODULE_PHASE_BYTES, (double)bytes);
        add_figure(timings, PATH_MODULE_PHASES, module, phase, MODULE_PHASE_SECONDS, seconds);
    }
    return true;
}

struct span timing_foreign_text(struct span line)
{
    /* These are the phases that end next after the compiler has run the user's code. */
    static const char *const phases[] = {"Simplify [", "Renamer/typechecker [", "Parser ["};
    if (!timing_is_begun(line))
        return span_head(line, 0);
    const char *start = line.data;
    for (size_t i = 0; i < COUNT_OF(phases); i++) {
        const char *found = span_find(line, phases[i]);
        if (found && found > start)
            start = found;
    }
    return span_between(line.data, start);
}

bool timing_is_begun(struct span line)
{
    struct span name, bytes_text;
    uint64_t bytes;
    line = span_trim(line);
    return span_split(&line, BYTES_MARK, &name) && span_split(&line, " t", &bytes_text) &&
           natural_parse(bytes_text, &bytes);
}

void timings_add_text(struct timings *timings, struct span text)
{
    if (!span_find(text, BYTES_MARK))
        return;
    for (struct span line; span_line(&text, &line);)
        timings_add_line(timings, line);
}

void timings_save(const struct timings *timings, const char *benchmark, struct results *results)
{
    const struct tally *figures = &timings->figures;
    for (uint32_t i = 0; i < figures->weights.count; i++) {
        const char *metric = interner_text(&figures->names, i);
        /* The lines have whole microseconds, so any further digits come from adding them up. */
        double value = round(figures->weights.items[i] * 1e6) / 1e6;
        if (metric_info(metric)->unit == UNIT_BYTES)
            value = figures->weights.items[i];
        results_add(results, results_label_of(results, benchmark, metric, NULL),
                    number_real(value));
    }
}
