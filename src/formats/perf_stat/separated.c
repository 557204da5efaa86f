/*
 * Reads a line of perf stat -x. It has these fields: the interval (only with -I), the part (only
 * with -A and its like), the count, its unit, the event, the spread (only with -r), the time for
 * which it was counted, and that time's share in percent. Derived metrics follow.
 */
#include <ctype.h>

#include "formats/perf_stat/line.h"
#include "ghc-perf/base/cells.h"

/* The fields of a line that are still to be read. */
struct fields {
    struct span rest;
    char separator;
};

/*
 * Takes the next field, which is empty if there is none. perf quotes nothing, but a spreadsheet
 * does. An event's terms, as in cpu/event=1,umask=2/, have commas even so.
 */
static struct span take_text(struct fields *fields, bool is_event)
{
    struct span text = fields->rest;
    bool is_quoted = false;
    bool in_terms = false;
    size_t length = 0;
    for (; length < text.length; length++) {
        char byte = text.data[length];
        if (byte == fields->separator && !is_quoted && !in_terms)
            break;
        is_quoted = is_quoted != (byte == '"');
        in_terms = in_terms != (byte == '/' && is_event);
    }
    fields->rest = span_skip(text, length < text.length ? length + 1 : length);
    struct span field = span_trim(span_head(text, length));
    if (span_ends(field, "\"") && span_eat(&field, "\"") && field.length)
        field.length--;
    return field;
}

static struct span take_field(struct fields *fields)
{
    return take_text(fields, false);
}

/* Where the locale has decimal commas, -x, splits a number before its two decimals. */
static struct span take_decimal(struct fields *fields)
{
    struct span whole = take_field(fields);
    struct fields after = *fields;
    struct span decimals = take_field(&after);
    struct span digits = decimals;
    uint64_t unused;
    if (span_ends(digits, "%"))
        digits.length--;
    if (fields->separator != ',' || decimals.data != span_end(whole) + 1 || digits.length != 2 ||
        !natural_parse(whole, &unused) || !natural_parse(digits, &unused))
        return whole;
    *fields = after;
    return span_between(whole.data, span_end(decimals));
}

/* Takes the interval and the part off FIELDS, if it has them. */
static void take_place(struct fields *fields, struct perf_line *line)
{
    struct fields after = *fields;
    struct span first = take_field(&after);
    if (perf_interval_parse(first, &line->interval) || span_is(first, "summary"))
        *fields = after;
    after = *fields;
    struct span part = take_field(&after);
    bool is_group;
    if (!perf_is_part(part, &is_group))
        return;
    line->part = part;
    if (is_group)
        take_field(&after);
    *fields = after;
}

static bool is_name(struct span field)
{
    return field.length && isalpha((unsigned char)*field.data);
}

static bool read_notes(struct fields fields, struct perf_line *line)
{
    struct fields after = fields;
    struct span spread = take_decimal(&after);
    if (span_ends(spread, "%") && perf_percent_parse(spread, &line->error))
        fields = after;
    struct perf_number time_counted;
    return perf_number_parse(take_field(&fields), &time_counted) &&
           perf_percent_parse(take_decimal(&fields), &line->coverage);
}

static struct perf_line read_with(struct span text, char separator)
{
    struct perf_line line = perf_line_of(LINE_COUNT);
    line.is_sure = true;
    struct fields fields = {text, separator};
    take_place(&fields, &line);
    struct span count = take_decimal(&fields);
    line.unit = take_field(&fields);
    bool has_unit_field = fields.rest.length && (!line.unit.length || is_name(line.unit));
    line.event = take_text(&fields, true);
    bool has_count = perf_line_set_count(&line, count);
    /* Derived metrics, such as Topdown's, have neither count nor event. */
    if (!has_unit_field || !is_name(line.event))
        return perf_line_of(LINE_OTHER);
    bool has_notes = read_notes(fields, &line);
    if (has_count && has_notes)
        return line;
    return perf_line_of(has_count || has_notes ? LINE_BROKEN : LINE_OTHER);
}

struct perf_line perf_line_separated(struct span text)
{
    struct perf_line line = perf_line_of(LINE_OTHER);
    for (const char *each = CELL_SEPARATORS; *each && line.kind != LINE_COUNT; each++) {
        /* Prose has a space after its commas. */
        const char in_prose[] = {*each, ' ', '\0'};
        struct perf_line attempt = read_with(text, *each);
        if (attempt.kind == LINE_COUNT ||
            (attempt.kind == LINE_BROKEN && !span_find(text, in_prose)))
            line = attempt;
    }
    return line;
}
