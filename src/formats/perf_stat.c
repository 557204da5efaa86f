/* perf stat -x: value, unit, event, with -r a spread, then time counted and its share in percent.
 */
#include <ctype.h>

#include "ghc-perf/formats/format.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/metric.h"

struct count {
    struct span value, unit, event;
    bool averaged;
    double coverage;
};

/* Commas inside pmu/.../ do not split. */
static bool take_event(struct span *rest, const char *separator, struct span *event)
{
    size_t length = 0;
    for (bool inside = false; length < rest->length && (inside || rest->data[length] != *separator);
         length++)
        inside ^= rest->data[length] == '/';
    *event = span_head(*rest, length);
    *rest = span_skip(*rest, length);
    return length && isalpha((unsigned char)*event->data) && span_eat(rest, separator);
}

static bool parse_with(struct span line, const char *separator, struct count *count)
{
    struct span field;
    struct number number;
    uint64_t time;
    if (!span_split(&line, separator, &count->value) ||
        !span_split(&line, separator, &count->unit) || !line.data ||
        !(span_starts(count->value, "<not ") || number_parse(count->value, &number)) ||
        (count->unit.length && !isalpha((unsigned char)*count->unit.data)) ||
        !take_event(&line, separator, &count->event) || !span_split(&line, separator, &field))
        return false;
    count->averaged = span_ends(field, "%");
    if ((count->averaged && !span_split(&line, separator, &field)) ||
        !natural_parse(field, &time) || !span_split(&line, separator, &field) ||
        !number_parse(field, &number))
        return false;
    count->coverage = number_value(number) / 100;
    return true;
}

static bool parse_count(struct span line, struct count *count)
{
    return parse_with(line, ",", count) || parse_with(line, ";", count) ||
           parse_with(line, "\t", count) || parse_with(line, "|", count);
}

/* A further metric of the event above has no value, and so starts with separators. */
static bool is_remark(struct span line)
{
    bool valueless = line.length >= 3 && strchr(",;\t|", *line.data) &&
                     line.data[1] == *line.data && line.data[2] == *line.data;
    return !span_trim(line).length || span_starts(line, "# ") || valueless;
}

/* A label may hold anything, a line of perf's too. */
static bool is_tsv_row(struct span line)
{
    struct span label;
    struct number number;
    return span_split(&line, "\t", &label) && line.data && number_parse(line, &number);
}

bool perf_stat_recognise(struct span text)
{
    struct count count;
    struct span line = text;
    while (span_line(&text, &line) && is_remark(line))
        ;
    return parse_count(line, &count) && !is_tsv_row(line);
}

/* We keep clocks in milliseconds. With no unit, perf writes those with decimals, and nanoseconds
 * without. */
static struct error *convert_clock(const struct count *count, struct number *value)
{
    if (span_is(count->unit, "msec") || (!count->unit.length && span_find(count->value, ".")))
        return NULL;
    if (count->unit.length && !span_is(count->unit, "ns"))
        return error_new("%.*s is in '%.*s', and not in msec or ns", SPAN_ARG(count->event),
                         SPAN_ARG(count->unit));
    *value = number_real(number_value(*value) / 1e6);
    return NULL;
}

static struct error *add_count(const char *name, const struct count *count, struct results *results)
{
    AUTO_FREE char *event = span_dup(count->event);
    struct number value;
    bool counted = number_parse(count->value, &value);
    AUTO_FREE char *note = counted ? xasprintf("%s: scaled by perf", event)
                                   : xasprintf("%s: %.*s", event, SPAN_ARG(count->value));
    if (counted) {
        TRY(event_is_in_milliseconds(event) ? convert_clock(count, &value) : NULL);
        results_add(results, results_label_of(results, name, PATH_PERF, event), value);
    }
    if (counted && count->coverage < 1)
        results_add(results, results_label_of(results, name, PATH_COVERAGE, event),
                    number_real(count->coverage));
    if (!counted || count->coverage < 1)
        results_add_context(results, name, counted ? KEY_ESTIMATED : KEY_UNAVAILABLE, note);
    return NULL;
}

struct error *perf_stat_read(struct source *source, struct results *results)
{
    struct span rest = source->text;
    struct count count;
    bool averaged = false;
    source_open_batch(source, results, source->name);
    results_add_context(results, source->name, KEY_SOURCE_FILE, source->path);
    for (struct span line; span_line(&rest, &line);) {
        if (is_remark(line))
            continue;
        if (!parse_count(line, &count))
            return source_error(
                source, line.data,
                error_new(
                    "not a line of 'perf stat -x,'; run that with LC_ALL=C, and without -I or -A"));
        TRY(source_error(source, line.data, add_count(source->name, &count, results)));
        averaged = averaged || count.averaged;
    }
    if (averaged)
        warner_say(source->warner,
                   "%s holds means of 'perf stat -r', each of which counts here as one run",
                   source->path);
    return NULL;
}
