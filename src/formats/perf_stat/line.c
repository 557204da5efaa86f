/* The fields that all of perf stat's layouts have. */
#include "formats/perf_stat/line.h"

#include <ctype.h>
#include <math.h>

#include "ghc-perf/base/decimal.h"

enum { DECIMALS_OF_INTERVAL = 9 };
/* perf's counts have 64 bits. */
#define LARGEST_COUNT 0x1p64

struct perf_line perf_line_of(enum line_kind kind)
{
    return (struct perf_line){.kind = kind, .error = NAN, .coverage = 1};
}

bool perf_number_parse(struct span text, struct perf_number *number)
{
    enum decimal_mark mark = span_find(text, ",") ? DECIMAL_COMMA : DECIMAL_POINT;
    number->has_fraction = mark == DECIMAL_COMMA || span_find(text, ".");
    return text.length && isdigit((unsigned char)*text.data) &&
           !failed(decimal_parse(text, false, &mark, &number->value)) &&
           number_value(number->value) <= LARGEST_COUNT;
}

bool perf_line_set_count(struct perf_line *line, struct span text)
{
    if (!span_is(text, "<not counted>") && !span_is(text, "<not supported>"))
        return perf_number_parse(text, &line->count);
    line->absence = text;
    return true;
}

bool perf_percent_parse(struct span text, double *fraction)
{
    struct perf_number percent;
    text = span_trim(text);
    if (span_ends(text, "%"))
        text.length--;
    if (!perf_number_parse(text, &percent))
        return false;
    *fraction = number_value(percent.value) / 100;
    return true;
}

bool perf_interval_parse(struct span text, double *seconds)
{
    const char *point = span_find(text, ".");
    uint64_t decimals;
    struct perf_number number;
    if (!point || span_end(text) - point != 1 + DECIMALS_OF_INTERVAL ||
        !natural_parse(span_between(point + 1, span_end(text)), &decimals) ||
        !perf_number_parse(text, &number))
        return false;
    *seconds = number_value(number.value);
    return true;
}

static bool is_numbered(struct span text, const char *prefix)
{
    return span_eat(&text, prefix) && text.length && isdigit((unsigned char)*text.data);
}

/* A group is a socket, die, cache or core such as S0-D0-C1, or a node. A thread is NAME-ID. */
bool perf_is_part(struct span text, bool *is_group)
{
    *is_group = is_numbered(text, "S") || is_numbered(text, "N");
    const char *dash = memrchr(text.data, '-', text.length);
    uint64_t id;
    bool is_thread = dash && dash > text.data && isalpha((unsigned char)*text.data) &&
                     natural_parse(span_between(dash + 1, span_end(text)), &id);
    return *is_group || is_thread || is_numbered(text, "CPU");
}
