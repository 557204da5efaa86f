/*
 * Reads the output of perf stat -x. Each line has these fields: the value, its unit, the event, the
 * spread (only with -r), the time for which it was counted, and that time's share in percent.
 */
#include <ctype.h>

#include "formats/import.h"
#include "ghc-perf/formats/format.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/metric.h"

#define SEPARATORS ",;\t|"
#define NANOSECONDS_PER_MILLISECOND 1e6

/* One line. */
struct count {
    struct span value; /* A number, or "<not counted>" or "<not supported>". */
    struct span unit, event;
    bool averaged;   /* It is a mean of several runs. */
    double coverage; /* The share of the run in which the event was counted, from 0 to 1. */
};

/* Takes the event and its separator off *REST. A separator inside pmu/.../ does not end it. */
static bool take_event(struct span *rest, const char *separator, struct span *event)
{
    size_t length = 0;
    bool between_slashes = false;
    for (; length < rest->length; length++) {
        if (rest->data[length] == *separator && !between_slashes)
            break;
        if (rest->data[length] == '/')
            between_slashes = !between_slashes;
    }
    *event = span_head(*rest, length);
    *rest = span_skip(*rest, length);
    return length && isalpha((unsigned char)*event->data) && span_eat(rest, separator);
}

static bool parse_with(struct span line, const char *separator, struct count *count)
{
    struct number number;
    if (!span_split(&line, separator, &count->value))
        return false;
    if (!span_starts(count->value, "<not ") && !number_parse(count->value, &number))
        return false;

    if (!span_split(&line, separator, &count->unit) || !line.data)
        return false;
    if (count->unit.length && !isalpha((unsigned char)*count->unit.data))
        return false;

    struct span field;
    if (!take_event(&line, separator, &count->event) || !span_split(&line, separator, &field))
        return false;
    count->averaged = span_ends(field, "%");
    if (count->averaged && !span_split(&line, separator, &field))
        return false;

    uint64_t time_counted;
    if (!natural_parse(field, &time_counted))
        return false;
    if (!span_split(&line, separator, &field) || !number_parse(field, &number))
        return false;
    count->coverage = number_value(number) / 100;
    return true;
}

static bool parse_count(struct span line, struct count *count)
{
    for (const char *each = SEPARATORS; *each; each++) {
        const char separator[] = {*each, '\0'};
        if (parse_with(line, separator, count))
            return true;
    }
    return false;
}

/* Whether LINE is blank, a comment, or a further derived metric of the event above it. */
static bool is_remark(struct span line)
{
    /* A derived metric has no value, unit or event, so it starts with three separators. */
    bool is_derived = line.length >= 3 && strchr(SEPARATORS, line.data[0]) &&
                      line.data[1] == line.data[0] && line.data[2] == line.data[0];
    return !span_trim(line).length || span_starts(line, "# ") || is_derived;
}

/* A label may hold any text, even a line of perf's, so a row of TSV can look like one. */
static bool is_tsv_row(struct span line)
{
    struct span label;
    struct number number;
    return span_split(&line, "\t", &label) && line.data && number_parse(line, &number);
}

static bool recognise(struct span text)
{
    struct count count;
    struct span line;
    while (span_line(&text, &line))
        if (!is_remark(line))
            return parse_count(line, &count) && !is_tsv_row(line);
    return false;
}

/*
 * We keep clocks in milliseconds. Where perf gives no unit, it writes milliseconds with decimals
 * and nanoseconds without.
 */
static struct error *convert_clock(const struct count *count, struct number *value)
{
    if (span_is(count->unit, "msec") || (!count->unit.length && span_find(count->value, ".")))
        return NULL;
    if (count->unit.length && !span_is(count->unit, "ns"))
        return error_new("%.*s is in '%.*s', and not in msec or ns", SPAN_ARG(count->event),
                         SPAN_ARG(count->unit));
    *value = number_real(number_value(*value) / NANOSECONDS_PER_MILLISECOND);
    return NULL;
}

static struct error *add_count(const char *name, const struct count *count, struct results *results)
{
    AUTO_FREE char *event = span_dup(count->event);
    struct number value;
    if (!number_parse(count->value, &value)) {
        AUTO_FREE char *caveat = xasprintf("%s: %.*s", event, SPAN_ARG(count->value));
        results_add_context(results, name, KEY_UNAVAILABLE, caveat);
        return NULL;
    }
    if (event_is_in_milliseconds(event))
        TRY(convert_clock(count, &value));
    results_add(results, results_label_of(results, name, PATH_PERF, event), value);
    if (count->coverage < 1) {
        AUTO_FREE char *caveat = xasprintf("%s: scaled by perf", event);
        results_add(results, results_label_of(results, name, PATH_COVERAGE, event),
                    number_real(count->coverage));
        results_add_context(results, name, KEY_ESTIMATED, caveat);
    }
    return NULL;
}

static struct error *read_counts(struct source_file *source, struct results *results)
{
    import_open_batch(source, results, source->name);
    results_add_context(results, source->name, KEY_SOURCE_FILE, source->path);
    bool averaged = false;
    struct span rest = source->text;
    struct span line;
    while (span_line(&rest, &line)) {
        if (is_remark(line))
            continue;
        struct count count;
        if (!parse_count(line, &count)) {
            struct error *error = error_new(
                "not a line of 'perf stat -x,'; run that with LC_ALL=C, and without -I or -A");
            return source_file_error(source, line.data, error);
        }
        TRY(source_file_error(source, line.data, add_count(source->name, &count, results)));
        averaged = averaged || count.averaged;
    }
    if (averaged)
        warner_say(source->warner,
                   "%s holds means of 'perf stat -r', each of which counts here as one run",
                   source->path);
    return NULL;
}

const struct format perf_stat_format = {
    .name = "perf stat",
    .description = "the output of perf stat -x",
    .recognise = recognise,
    .read = read_counts,
};
