#include "ghc-perf/ghc/rts/report_filter.h"

#include <ctype.h>
#include <math.h>

#include "ghc-perf/ghc/rts/report.h"

/* What follows the number in a report's first line, and how its last line starts. */
#define FIRST_LINE " bytes allocated in the heap\n"
#define LAST_LINE "  Productivity "
/* What follows the program's name in a refusal's first line. */
#define REFUSAL ": Warning: Ignoring GHCRTS variable as RTS options are disabled.\n"

enum {
    NUMBER_WIDTH = 16,  /* The runtime pads the first line's number to this width. */
    WIDEST_NUMBER = 26, /* The width of 2^64 with its commas. */
    LONGEST_PROGRAM_NAME = 256,
    /* Text that has more other lines than this for each line of a report is no report. */
    MOST_OTHER_LINES = 64,
    MOST_HELD = 1 << 16,
    TRANSCRIPT_SIZE = 1 << 18,
};

/* For how long a report is held back, and for how long text that may only be the start of one. */
#define REPORT_HOLD_SECONDS 1.0
#define FRAGMENT_HOLD_SECONDS 0.05

/* Passes on the first COUNT bytes that are held. */
static void release_held(struct report_filter *filter, size_t count)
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

/* Adds TEXT to the transcript, which always keeps at least its last TRANSCRIPT_SIZE bytes. */
static void transcribe(struct report_filter *filter, struct span text)
{
    if (filter->transcript.length > 2 * (size_t)TRANSCRIPT_SIZE)
        strbuf_drop_front(&filter->transcript, filter->transcript.length - TRANSCRIPT_SIZE);
    strbuf_add(&filter->transcript, text);
}

/* Returns the earliest offset in TEXT at which a padded number that ends at END may start. */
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

/* Takes a line off *REST, without its newline. Returns false if no whole line is left. */
static bool take_whole_line(struct span *rest, struct span *line)
{
    return span_split(rest, "\n", line) && rest->data;
}

static struct span with_newline(struct span whole_line)
{
    return (struct span){whole_line.data, whole_line.length + 1};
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
                                        LAST_LINE};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (span_find(line, marks[i]))
            return true;
    return line.length == 0;
}

/*
 * A wide number has no padding, so digits that the program wrote just before REPORT look like part
 * of it. Returns how many bytes at the start of REPORT are the program's.
 */
static size_t program_digits(struct span report)
{
    size_t width = (size_t)(span_find(report, FIRST_LINE) - report.data);
    if (width <= NUMBER_WIDTH)
        return 0;
    AUTO(rts_reports_deinit) struct rts_reports parsed;
    rts_reports_init(&parsed, report);
    double bytes = parsed.count ? rts_report_get(parsed.items, RTS_KEY_ALLOCATED, 1) : 1;
    size_t digits = (size_t)log10(fmax(bytes, 1)) + 1;
    size_t commas = (digits - 1) / 3;
    size_t true_width = digits + commas;
    return true_width < width ? width - true_width : 0;
}

void report_filter_remove_pending(struct report_filter *filter)
{
    struct span rest = strbuf_span(&filter->pending);
    struct span line;
    if (!rest.length)
        return;
    strbuf_add(&filter->out, span_head(rest, program_digits(rest)));
    span_split(&rest, "\n", &line);
    /* Another thread or process may have written between the report's lines. */
    while (take_whole_line(&rest, &line))
        if (!is_report_line(line))
            strbuf_add(&filter->out, with_newline(line));
    strbuf_resize(&filter->pending, 0);
}

enum report_state { REPORT_WHOLE, REPORT_UNFINISHED, NOT_A_REPORT };

/* Judges TEXT, which starts with a report's first line. *LENGTH gets that of a whole report. */
static enum report_state measure_report(struct span text, size_t *length)
{
    struct span rest = text;
    struct span line;
    size_t report_lines = 0;
    size_t other_lines = 0;
    span_split(&rest, "\n", &line);
    while (take_whole_line(&rest, &line)) {
        if (span_starts(line, LAST_LINE)) {
            /* An empty line may yet follow, and it would belong to the report. */
            if (!rest.length)
                return REPORT_UNFINISHED;
            span_eat(&rest, "\n");
            *length = text.length - rest.length;
            return REPORT_WHOLE;
        }
        if (span_find(with_newline(line), FIRST_LINE))
            return NOT_A_REPORT;
        if (is_report_line(line))
            report_lines++;
        else
            other_lines++;
        if (other_lines > MOST_OTHER_LINES * report_lines)
            return NOT_A_REPORT;
    }
    return text.length > MOST_HELD ? NOT_A_REPORT : REPORT_UNFINISHED;
}

/* Makes the first LENGTH bytes that are held the pending report. */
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

/*
 * Finds the next first line of a report in the held text, and takes the report, or passes the line
 * on if it starts none. Returns false if there is no such line, or if its report is unfinished.
 */
static bool handle_next_report(struct report_filter *filter)
{
    struct span held = strbuf_span(&filter->held);
    const char *first_line = span_find(held, FIRST_LINE);
    filter->inside = first_line != NULL;
    if (!first_line)
        return false;
    size_t number_end = (size_t)(first_line - held.data);
    size_t start = number_start(held, number_end);
    size_t number_width = number_end - start;
    release_pending(filter);
    release_held(filter, start);

    size_t length = 0;
    enum report_state state = NOT_A_REPORT;
    if (number_width >= NUMBER_WIDTH)
        state = measure_report(strbuf_span(&filter->held), &length);
    if (state == NOT_A_REPORT)
        release_held(filter, number_width + strlen(FIRST_LINE));
    else if (state == REPORT_WHOLE)
        take_report(filter, length);
    return state != REPORT_UNFINISHED;
}

/* Returns the offset of the start of the line that holds the offset AT. */
static size_t line_start(struct span text, size_t at)
{
    const char *newline = memrchr(text.data, '\n', at);
    return newline ? (size_t)(newline + 1 - text.data) : 0;
}

/* Whether LINE is a program's name and as much of a refusal as has arrived. */
static bool may_become_refusal(struct span line)
{
    const char *colon = span_find(span_head(line, LONGEST_PROGRAM_NAME), ": ");
    if (!colon)
        return false;
    struct span message = span_between(colon, span_end(line));
    return span_equal(message, span_head(span_of(REFUSAL), message.length));
}

/*
 * Removes the whole refusals from the held text. Returns the offset at which an unfinished refusal
 * may start, or else the length of the text.
 */
static size_t remove_refusals(struct report_filter *filter)
{
    for (;;) {
        struct span held = strbuf_span(&filter->held);
        const char *found = span_find(held, REFUSAL);
        if (!found) {
            size_t last_line = line_start(held, held.length);
            return may_become_refusal(span_skip(held, last_line)) ? last_line : held.length;
        }
        size_t start = line_start(held, (size_t)(found - held.data));
        struct span rest = span_between(found + strlen(REFUSAL), span_end(held));
        struct span second_line;
        if (!take_whole_line(&rest, &second_line))
            return start;
        memmove(filter->held.data + start, rest.data, rest.length);
        strbuf_resize(&filter->held, start + rest.length);
        filter->refused = true;
    }
}

/*
 * Returns the offset of the end of TEXT that may be the start of a report's first line. A terminal
 * can split that line anywhere, in its number or in its words.
 */
static size_t fragment_start(struct span text)
{
    size_t words = strlen(FIRST_LINE) - 1;
    while (words > text.length || memcmp(span_end(text) - words, FIRST_LINE, words) != 0)
        words--;
    size_t if_split_in_words = number_start(text, text.length - words);
    size_t if_split_in_number = number_start(text, text.length);
    return if_split_in_words < if_split_in_number ? if_split_in_words : if_split_in_number;
}

/* Passes on all of the held text but an end that may start a report or a refusal. */
static void hold_fragment(struct report_filter *filter, double now)
{
    size_t refusal = filter->removes_refusals ? remove_refusals(filter) : filter->held.length;
    size_t fragment = fragment_start(strbuf_span(&filter->held));
    release_held(filter, refusal < fragment ? refusal : fragment);
    if (filter->deadline == 0 && filter->held.length)
        filter->deadline = now + FRAGMENT_HOLD_SECONDS;
}

/* Sets the deadline for a report that is pending or unfinished. */
static void hold_report(struct report_filter *filter, double now)
{
    /* When a fragment has become a report, its short deadline gives way to the long one. */
    bool was_fragment = !filter->pending.length && filter->deadline < now + FRAGMENT_HOLD_SECONDS;
    if (filter->deadline == 0 || was_fragment)
        filter->deadline = now + REPORT_HOLD_SECONDS;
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
    while (handle_next_report(filter))
        continue;
    if (filter->held.length > MOST_HELD)
        release_pending(filter);
    if (filter->inside || filter->pending.length)
        hold_report(filter, now);
    else
        hold_fragment(filter, now);
}

void report_filter_flush(struct report_filter *filter)
{
    release_pending(filter);
    release_held(filter, filter->held.length);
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
