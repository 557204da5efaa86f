/*
 * Reads a line of perf stat's default output. Only the count and the event are always there:
 *
 *   1.000107005 CPU0   74,973.30 msec task-clock   #  0.998 CPUs utilized  ( +- 0.10% )  (83.33%)
 */
#include <ctype.h>

#include "formats/import.h"
#include "formats/perf_stat/line.h"
#include "ghc-perf/base/pasted.h"

enum { DIGITS_IN_GROUP = 3, LONGEST_THREAD_NAME = 15 };

static size_t count_digits(struct span text)
{
    size_t count = 0;
    while (count < text.length && isdigit((unsigned char)text.data[count]))
        count++;
    return count;
}

/* Takes a mark off *REST that only ever groups digits, as in French or Swiss locales. */
static bool take_grouping_mark(struct span *rest)
{
    static const char *const marks[] = {"'", "\u2019", "\u202f", "\u2009", " "};
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        struct span after = *rest;
        if (span_eat(&after, marks[i]) && count_digits(after) == DIGITS_IN_GROUP) {
            *rest = after;
            return true;
        }
    }
    return false;
}

/*
 * Takes a count off *REST. perf prints it with no decimals, or with two, or long ago with six. So
 * in any locale, a last point or comma groups the digits if three follow it, and otherwise starts
 * the fraction. Before that, groups have three digits, or two in India.
 */
static bool take_count(struct span *rest, struct perf_number *count)
{
    AUTO_STRBUF(plain);
    for (;;) {
        struct span digits = span_head(*rest, count_digits(*rest));
        if (!digits.length)
            return false;
        strbuf_add(&plain, digits);
        *rest = span_skip(*rest, digits.length);
        if (take_grouping_mark(rest))
            continue;
        if (!span_eat(rest, ",") && !span_eat(rest, "."))
            break;
        size_t following = count_digits(*rest);
        struct span after = span_skip(*rest, following);
        bool is_last = !span_starts(after, ",") && !span_starts(after, ".");
        bool is_fraction = is_last && following != DIGITS_IN_GROUP;
        bool ends_in_short_group = plain.length > digits.length && digits.length != DIGITS_IN_GROUP;
        if (is_fraction ? ends_in_short_group : following != DIGITS_IN_GROUP && following != 2)
            return false;
        if (is_fraction)
            strbuf_putc(&plain, '.');
    }
    return perf_number_parse(strbuf_span(&plain), count);
}

/* Takes "( +- 0.10% )" and "(83.33%)" off the end of *TEXT. Before 2015 the second had brackets. */
static void take_notes(struct span *text, struct perf_line *line)
{
    while (span_ends(*text, ")") || span_ends(*text, "]")) {
        const char *start = memrchr(text->data, span_ends(*text, ")") ? '(' : '[', text->length);
        if (!start)
            return;
        struct span note = span_trim(span_between(start + 1, span_end(*text) - 1));
        double *field = span_eat(&note, "+-") ? &line->error : &line->coverage;
        span_eat(&note, "scaled from");
        if (!span_ends(note, "%") || !perf_percent_parse(note, field))
            return;
        *text = span_trim(span_between(text->data, start));
    }
}

/* TEXT is like "'./Main 5' (3 runs):", or "process id '42':". */
static struct perf_line read_title(struct span text)
{
    struct perf_line line = perf_line_of(LINE_TITLE);
    const char *last_quote = memrchr(text.data, '\'', text.length);
    if (span_starts(text, "'") && last_quote > text.data)
        line.command = span_between(text.data + 1, last_quote);
    struct span rest = last_quote ? span_between(last_quote + 1, span_end(text)) : text;
    if (span_eat(&rest, " ("))
        natural_parse(pasted_word(&rest), &line.runs);
    return line;
}

/* Reads "0.17 seconds user", or with -r, "0.1738 +- 0.0361 seconds time elapsed". */
static bool read_time(struct span text, struct perf_line *line)
{
    static const struct {
        const char *ending, *metric;
    } times[] = {{"seconds time elapsed", METRIC_WALL},
                 {"seconds user", METRIC_USER_TIME},
                 {"seconds sys", METRIC_SYSTEM_TIME}};
    if (!perf_number_parse(pasted_word(&text), &line->count))
        return false;
    text = span_trim(text);
    struct perf_number error;
    double seconds = number_value(line->count.value);
    if (span_eat(&text, "+-") && perf_number_parse(pasted_word(&text), &error) && seconds > 0)
        line->error = number_value(error.value) / seconds;
    for (size_t i = 0; i < COUNT_OF(times); i++)
        if (span_is(span_trim(text), times[i].ending))
            line->metric = times[i].metric;
    return line->metric != NULL;
}

/* Takes the interval and the part off *TEXT, if it has them. */
static void take_place(struct span *text, struct perf_line *line)
{
    struct span rest = *text;
    if (perf_interval_parse(pasted_word(&rest), &line->interval))
        *text = span_trim(rest);
    rest = *text;
    struct span part = pasted_word(&rest);
    bool is_group;
    /* The name of a thread may hold spaces. */
    while (!perf_is_part(part, &is_group)) {
        if (!rest.length || part.length > LONGEST_THREAD_NAME)
            return;
        part = span_between(part.data, span_end(pasted_word(&rest)));
    }
    line->part = part;
    if (is_group)
        pasted_word(&rest);
    *text = span_trim(rest);
}

static bool take_value(struct span *text, struct perf_line *line)
{
    const char *end = span_starts(*text, "<") ? span_find(*text, ">") : NULL;
    if (!end)
        return take_count(text, &line->count);
    struct span absence = span_between(text->data, end + 1);
    *text = span_skip(*text, absence.length);
    return perf_line_set_count(line, absence);
}

/* TEXT is the event, after any unit. Old versions add "(msec)", and --no-merge adds "[PMU]". */
static bool read_event(struct span text, bool lacks_unit, struct perf_line *line)
{
    text = span_trim(text);
    if (span_ends(text, " (msec)")) {
        line->unit = span_of("msec");
        text.length -= strlen(" (msec)");
    }
    struct span rest = text;
    struct span first = pasted_word(&rest);
    rest = span_trim(rest);
    if (rest.length && !lacks_unit && !span_starts(rest, "[")) {
        line->unit = first;
        text = rest;
        first = pasted_word(&rest);
        rest = span_trim(rest);
    }
    line->event = span_trim(text);
    bool names_pmu = span_starts(rest, "[") && span_ends(rest, "]");
    return first.length && isalpha((unsigned char)*first.data) && (!rest.length || names_pmu);
}

/* Whether the comment after a count is a metric, as perf's are, which start with a number. */
static bool is_metric(struct span comment)
{
    struct perf_number number;
    return comment.data && perf_number_parse(pasted_word(&comment), &number);
}

struct perf_line perf_line_for_people(struct span text)
{
    if (span_ends(text, ":") && span_eat(&text, PERF_TITLE))
        return read_title(text);
    struct perf_line line = perf_line_of(LINE_TIME);
    take_notes(&text, &line);
    if (read_time(text, &line))
        return line;

    line.kind = LINE_DERIVED;
    take_place(&text, &line);
    struct span comment = text;
    if (!span_split(&comment, "#", &text) || !span_trim(text).length)
        return line;
    /* A Topdown row has a name here, and so no count. */
    if (!span_starts(text, "<not ") && !count_digits(text))
        return perf_line_of(LINE_OTHER);

    bool has_value = take_value(&text, &line) && text.length && isblank((unsigned char)*text.data);
    /* The unit's column is blank, and so there is a wide gap, unless a unit is in it. */
    bool has_gap = span_starts(text, "  ");
    bool is_read = has_value && read_event(text, has_gap, &line);
    bool is_surely_perfs = is_metric(comment) || line.absence.length || line.interval > 0;
    if (!is_read)
        return perf_line_of(is_surely_perfs ? LINE_BROKEN : LINE_OTHER);
    line.kind = LINE_COUNT;
    line.is_sure = is_surely_perfs;
    line.is_in_columns = has_gap;
    return line;
}
