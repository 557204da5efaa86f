/* Takes the lines and the headings of -ddump-timings out of a compiler's output. */
#include "ghc-perf/ghc/trace/timings.h"

#define HEADING_MARK "*** "

/* Anything longer is passed on without waiting for its end. */
enum { LONGEST_HELD = 4096 };

void timings_filter_reset(struct timings_filter *filter)
{
    timings_deinit(&filter->timings);
    strbuf_deinit(&filter->held_stdout);
    strbuf_deinit(&filter->held_stderr);
    *filter = (struct timings_filter){.keeps_lines = filter->keeps_lines,
                                      .keeps_headings = filter->keeps_headings};
}

/* Moves *BYTES to HELD up to the end of a line. Returns whether that end has been reached. */
static bool take_line(struct strbuf *held, struct span *bytes)
{
    const char *newline = memchr(bytes->data, '\n', bytes->length);
    struct span piece = newline ? span_between(bytes->data, newline + 1) : *bytes;
    strbuf_add(held, piece);
    *bytes = span_skip(*bytes, piece.length);
    return newline != NULL;
}

static void release(struct strbuf *held, bool is_kept, struct strbuf *out)
{
    if (is_kept)
        strbuf_add(out, strbuf_span(held));
    strbuf_resize(held, 0);
}

void timings_filter_stdout(struct timings_filter *filter, struct span bytes, struct strbuf *out)
{
    struct strbuf *held = &filter->held_stdout;
    while (bytes.length) {
        if (take_line(held, &bytes)) {
            struct span line = strbuf_span(held);
            struct span foreign = timing_foreign_text(line);
            bool is_timing = timings_add_line(&filter->timings, span_skip(line, foreign.length));
            bool is_kept = !is_timing || filter->keeps_lines;
            strbuf_add(out, is_kept ? line : foreign);
            strbuf_resize(held, 0);
        } else if (held->length > LONGEST_HELD) {
            release(held, true, out);
        }
    }
}

void timings_filter_stderr(struct timings_filter *filter, struct span bytes, struct strbuf *out)
{
    struct strbuf *held = &filter->held_stderr;
    while (bytes.length) {
        bool has_line = take_line(held, &bytes);
        struct span text = strbuf_span(held);
        bool has_mark = span_starts(text, HEADING_MARK);
        /* A long heading is broken after a comma. */
        bool goes_on = !has_line || (has_mark && span_ends(text, ",\n"));
        if (goes_on && text.length <= LONGEST_HELD)
            continue;
        bool is_heading = has_mark && span_ends(text, ":\n");
        if (is_heading && span_ends(text, "]:\n"))
            filter->module_headings++;
        release(held, !is_heading || filter->keeps_headings, out);
    }
}

bool timings_filter_is_whole(const struct timings_filter *filter)
{
    return filter->timings.module_lines >= filter->module_headings;
}
