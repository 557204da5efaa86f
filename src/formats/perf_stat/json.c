/*
 * Reads a count of perf stat -j, which is an object with no others inside. It is not always JSON,
 * since perf writes decimal commas where the locale has them, so the values are picked out by key.
 */
#include <ctype.h>

#include "formats/perf_stat/line.h"
#include "ghc-perf/base/memory.h"

enum { LONGEST_OBJECT = 2048 };

/* The text of the value under KEY, without its quotes. Its data is NULL if there is none. */
static struct span value_at(struct span object, const char *key)
{
    AUTO_FREE char *quoted = xasprintf("\"%s\"", key);
    const char *start = span_find(object, quoted);
    if (!start)
        return (struct span){0};
    struct span rest = span_trim(span_between(start + strlen(quoted), span_end(object)));
    if (!span_eat(&rest, ":"))
        return (struct span){0};
    rest = span_trim(rest);
    struct span value = {0};
    if (span_eat(&rest, "\""))
        return span_split(&rest, "\"", &value) && rest.data ? value : (struct span){0};
    size_t length = 0;
    while (length < rest.length && (isdigit((unsigned char)rest.data[length]) ||
                                    rest.data[length] == '.' || rest.data[length] == ','))
        length++;
    value = span_head(rest, length);
    if (span_ends(value, ","))
        value.length--;
    return value;
}

static void read_place(struct span object, struct perf_line *line)
{
    static const char *const parts[] = {"cpu", "core",   "cache", "cluster",
                                        "die", "socket", "node",  "thread"};
    struct perf_number seconds;
    if (perf_number_parse(value_at(object, "interval"), &seconds))
        line->interval = number_value(seconds.value);
    for (size_t i = 0; i < COUNT_OF(parts) && !line->part.length; i++)
        line->part = value_at(object, parts[i]);
}

struct perf_line perf_line_json(struct span text)
{
    struct span rest = span_head(text, LONGEST_OBJECT);
    struct span object = {0};
    if (!span_eat(&rest, "{"))
        return perf_line_of(LINE_OTHER);
    /* Some versions leave out the closing brace, so the next opening one ends the object. */
    span_split(&rest, "{", &object);
    if (!span_find(object, "\"counter-value\""))
        return perf_line_of(LINE_OTHER);

    struct perf_line line = perf_line_of(LINE_COUNT);
    line.is_sure = true;
    read_place(object, &line);
    line.unit = value_at(object, "unit");
    line.event = value_at(object, "event");
    /* Despite its name, this is the same percentage as in the other layouts. */
    struct span spread = value_at(object, "variance");
    struct span coverage = value_at(object, "pcnt-running");
    if (!line.event.length || !perf_line_set_count(&line, value_at(object, "counter-value")) ||
        !coverage.data || !perf_percent_parse(coverage, &line.coverage) ||
        (spread.data && !perf_percent_parse(spread, &line.error)))
        return perf_line_of(LINE_BROKEN);
    /* Every count has six decimals here, so they do not show that a clock is in milliseconds. */
    line.count.value = number_real(number_value(line.count.value));
    line.count.has_fraction = line.count.value.kind == NUMBER_REAL;
    return line;
}
