#include "ghc-perf/ghc/rts/report_filter.h"

#include <ctype.h>
#include <math.h>

#include "ghc-perf/ghc/rts/report.h"

#define FIRST_LINE " bytes allocated in the heap\n"
#define REFUSAL ": Warning: Ignoring GHCRTS variable as RTS options are disabled.\n"

enum {
    NUMBER_WIDTH = 16, /* the first line's number is padded to this */
    WIDEST_NUMBER = 26,
    MOST_HELD = 1 << 16,
    TRANSCRIPT_SIZE = 1 << 18,
};

#define REPORT_PATIENCE 1.0
#define FRAGMENT_PATIENCE 0.05

static void pass(struct report_filter *filter, size_t count)
{
    strbuf_add(&filter->out, span_head(strbuf_span(&filter->held), count));
    strbuf_drop_front(&filter->held, count);
    if (count)
        filter->deadline = 0;
}

static void release_pending(struct report_filter *filter)
{
    strbuf_add(&filter->out, strbuf_span(&filter->pending));
    strbuf_resize(&filter->pending, 0);
}

static void transcribe(struct report_filter *filter, struct span text)
{
    if (filter->transcript.length > 2 * (size_t)TRANSCRIPT_SIZE)
        strbuf_drop_front(&filter->transcript, filter->transcript.length - TRANSCRIPT_SIZE);
    strbuf_add(&filter->transcript, text);
}

/* Where the padded number that ends at END may start. */
static size_t number_start(struct span text, size_t end)
{
    size_t start = end;
    while (start && end - start < WIDEST_NUMBER &&
           (isdigit((unsigned char)text.data[start - 1]) || text.data[start - 1] == ','))
        start--;
    while (start && end - start < NUMBER_WIDTH && text.data[start - 1] == ' ')
        start--;
    return start;
}

static bool is_report_line(struct span line)
{
    static const char *const marks[] = {" bytes copied during GC",
                                        " bytes maximum ",
                                        " total memory in use",
                                        "Tot time (elapsed)",
                                        "  Gen ",
                                        "  Generation ",
                                        "  Parallel GC work balance",
                                        "  TASKS: ",
                                        "  Task ",
                                        "  SPARKS: ",
                                        "s elapsed)",
                                        "% elapsed)",
                                        "time (elapsed)",
                                        "  Alloc rate ",
                                        "  Productivity "};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (span_find(line, marks[i]))
            return true;
    return line.length == 0;
}

/* How many of the first line's leading digits were the program's own. */
static size_t foreign_digits(struct span report)
{
    size_t width = (size_t)(span_find(report, FIRST_LINE) - report.data);
    if (width <= NUMBER_WIDTH)
        return 0;
    AUTO(rts_reports_deinit) struct rts_reports parsed;
    rts_reports_init(&parsed, report);
    double bytes = parsed.count ? rts_report_get(parsed.items, RTS_KEY_ALLOCATED, 1) : 1;
    size_t digits = (size_t)log10(fmax(bytes, 1)) + 1;
    size_t own = digits + (digits - 1) / 3;
    return own < width ? width - own : 0;
}

void report_filter_remove_pending(struct report_filter *filter)
{
    struct span rest = strbuf_span(&filter->pending);
    struct span line;
    if (!rest.length)
        return;
    strbuf_add(&filter->out, span_head(rest, foreign_digits(rest)));
    span_split(&rest, "\n", &line);
    /* Another thread or process may have written between the report's lines. */
    while (span_split(&rest, "\n", &line) && rest.data)
        if (!is_report_line(line))
            strbuf_add(&filter->out, (struct span){line.data, line.length + 1});
    strbuf_resize(&filter->pending, 0);
}

/* The length of the whole report that starts TEXT; 0 if it is unfinished; -1 if it is none. */
static ptrdiff_t report_length(struct span text)
{
    struct span rest = text;
    struct span line;
    size_t own = 0;
    size_t foreign = 0;
    span_split(&rest, "\n", &line);
    while (span_split(&rest, "\n", &line) && rest.data) {
        if (span_starts(line, "  Productivity ") && span_starts(rest, "\n"))
            return rest.data + 1 - text.data;
        if (span_starts(line, "  Productivity "))
            return rest.length ? rest.data - text.data : 0;
        if (span_find((struct span){line.data, line.length + 1}, FIRST_LINE))
            return -1;
        if (is_report_line(line))
            own++;
        else
            foreign++;
        if (foreign > 64 * own)
            return -1;
    }
    return text.length > MOST_HELD ? -1 : 0;
}

static void take_report(struct report_filter *filter, size_t length)
{
    struct span report = span_head(strbuf_span(&filter->held), length);
    transcribe(filter, report);
    filter->report_count++;
    strbuf_add(&filter->pending, report);
    strbuf_drop_front(&filter->held, length);
    filter->deadline = 0;
    if (filter->policy == REPORTS_REMOVE_ALL)
        report_filter_remove_pending(filter);
}

/* Deals with the next report in what is held. False if there is none, or it is unfinished. */
static bool next_report(struct report_filter *filter)
{
    struct span held = strbuf_span(&filter->held);
    const char *first = span_find(held, FIRST_LINE);
    filter->inside = first != NULL;
    if (!first)
        return false;
    size_t number_end = (size_t)(first - held.data);
    size_t start = number_start(held, number_end);
    release_pending(filter);
    pass(filter, start);
    ptrdiff_t length =
        number_end - start < NUMBER_WIDTH ? -1 : report_length(strbuf_span(&filter->held));
    if (length < 0)
        pass(filter, number_end - start + strlen(FIRST_LINE));
    if (length > 0)
        take_report(filter, (size_t)length);
    return length != 0;
}

static size_t line_start(struct span text, size_t at)
{
    const char *newline = memrchr(text.data, '\n', at);
    return newline ? (size_t)(newline + 1 - text.data) : 0;
}

/* Removes whole refusals, which take two lines. Returns where an unfinished one may start. */
static size_t remove_refusals(struct report_filter *filter)
{
    struct strbuf *held = &filter->held;
    for (const char *found; (found = span_find(strbuf_span(held), REFUSAL));) {
        size_t start = line_start(strbuf_span(held), (size_t)(found - held->data));
        const char *end =
            span_find(span_between(found + strlen(REFUSAL), held->data + held->length), "\n");
        if (!end)
            return start;
        size_t rest = held->length - (size_t)(end + 1 - held->data);
        memmove(held->data + start, end + 1, rest);
        strbuf_resize(held, start + rest);
        filter->refused = true;
    }
    size_t start = line_start(strbuf_span(held), held->length);
    struct span line = span_skip(strbuf_span(held), start);
    const char *colon = span_find(span_head(line, 256), ": ");
    line = colon ? span_between(colon, span_end(line)) : line;
    return colon && span_equal(line, span_head(span_of(REFUSAL), line.length)) ? start
                                                                               : held->length;
}

/* Where a first line that has not all arrived may start. A terminal can split it anywhere. */
static size_t fragment_start(struct span text)
{
    size_t length = strlen(FIRST_LINE) - 1;
    while (length > text.length || memcmp(span_end(text) - length, FIRST_LINE, length) != 0)
        length--;
    size_t with_words = number_start(text, text.length - length);
    size_t without = number_start(text, text.length);
    return with_words < without ? with_words : without;
}

void report_filter_feed(struct report_filter *filter, struct span bytes, double now)
{
    if (filter->policy == REPORTS_KEEP) {
        transcribe(filter, bytes);
        strbuf_add(&filter->out, bytes);
        return;
    }
    strbuf_add(&filter->held, bytes);
    if (filter->removes_refusals)
        remove_refusals(filter);
    while (next_report(filter))
        ;
    if (filter->held.length > MOST_HELD)
        release_pending(filter);
    bool patient = filter->inside || filter->pending.length;
    if (!patient) {
        size_t refusal = filter->removes_refusals ? remove_refusals(filter) : filter->held.length;
        size_t fragment = fragment_start(strbuf_span(&filter->held));
        pass(filter, refusal < fragment ? refusal : fragment);
    }
    if (patient && filter->deadline < now + FRAGMENT_PATIENCE && !filter->pending.length)
        filter->deadline = 0; /* a fragment has become a report */
    if (filter->deadline == 0 && (patient || filter->held.length))
        filter->deadline = now + (patient ? REPORT_PATIENCE : FRAGMENT_PATIENCE);
}

void report_filter_flush(struct report_filter *filter)
{
    release_pending(filter);
    pass(filter, filter->held.length);
    filter->inside = false;
    filter->deadline = 0;
}

void report_filter_reset(struct report_filter *filter)
{
    strbuf_deinit(&filter->out);
    strbuf_deinit(&filter->transcript);
    strbuf_deinit(&filter->pending);
    strbuf_deinit(&filter->held);
    *filter = (struct report_filter){.policy = filter->policy,
                                     .removes_refusals = filter->removes_refusals};
}
