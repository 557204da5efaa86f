#include "formats/perf_stat/entries.h"

#include <math.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/pasted.h"

void entries_deinit(struct entries *entries)
{
    free(entries->items);
}

bool is_tsv_row(struct span line)
{
    struct span label;
    struct number number;
    return span_split(&line, "\t", &label) && line.data && number_parse(line, &number);
}

static struct perf_line parse_line(struct span line, const char *end_of_file)
{
    if (is_tsv_row(line))
        return perf_line_of(LINE_OTHER);
    line = span_trim(pasted_line(line));
    if (!line.length)
        return perf_line_of(LINE_OTHER);
    if (span_starts(line, "# started on "))
        return perf_line_of(LINE_START);
    if (span_starts(line, "{"))
        return perf_line_json(span_between(line.data, end_of_file));
    struct perf_line separated = perf_line_separated(line);
    if (separated.kind == LINE_COUNT)
        return separated;
    struct perf_line for_people = perf_line_for_people(line);
    return for_people.kind == LINE_OTHER ? separated : for_people;
}

/* If COUNT has notes of its own, then those of a DERIVED metric below it are another event's. */
static void adopt_notes(struct perf_line *count, const struct perf_line *derived)
{
    if (!isnan(count->error) || count->coverage < 1)
        return;
    count->error = derived->error;
    count->coverage = derived->coverage;
}

void entries_init(struct entries *entries, struct span text)
{
    *entries = (struct entries){0};
    const char *end = span_end(text);
    bool has_title = span_find(text, PERF_TITLE) != NULL;
    bool is_below_title = false;
    bool is_below_count = false;
    for (struct span text_line; span_line(&text, &text_line);) {
        struct perf_line line = parse_line(text_line, end);
        if (line.kind == LINE_DERIVED && is_below_count)
            adopt_notes(&entries->items[entries->count - 1].line, &line);
        if (line.kind == LINE_DERIVED)
            continue;
        /* The program's own output may look like a count, so a plain one needs its place too. */
        bool is_in_place = is_below_title || is_below_count || (line.is_in_columns && !has_title);
        if (line.kind == LINE_COUNT && !line.is_sure && !is_in_place)
            line.kind = LINE_OTHER;
        is_below_count = line.kind == LINE_COUNT;
        if (line.kind == LINE_TITLE || line.kind == LINE_TIME)
            is_below_title = line.kind == LINE_TITLE;
        if (line.kind != LINE_OTHER)
            ARRAY_PUSH(*entries, (struct entry){line, text_line.data});
    }
}
