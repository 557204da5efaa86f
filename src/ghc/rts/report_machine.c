#include "ghc/rts/report_machine.h"

#include "ghc-perf/results/context_key.h"
#include "ghc/rts/report_builder.h"

/* The parser looks no more than this many bytes ahead, so damaged text cannot make it slow. */
enum { LONGEST_PAIR = 256 };

static bool take_string(struct span *rest, struct span *contents)
{
    *rest = span_trim(*rest);
    return span_eat(rest, "\"") && span_split(rest, "\"", contents) && rest->data;
}

static bool take_mark(struct span *rest, const char *mark)
{
    *rest = span_trim(*rest);
    return span_eat(rest, mark);
}

/* Reads the pair that starts TEXT. Returns its end, or NULL if no whole pair is there. */
static const char *read_pair(struct span text, struct span *key, struct span *value)
{
    struct span rest = span_head(text, LONGEST_PAIR);
    bool whole = take_mark(&rest, "(") && take_string(&rest, key) && take_mark(&rest, ",") &&
                 take_string(&rest, value) && take_mark(&rest, ")");
    return whole ? rest.data : NULL;
}

static void add_pair(struct rts_report *report, struct span key, struct span text)
{
    AUTO_FREE char *name = span_dup(key);
    struct number value;
    bool is_number = rts_decimal_parse(text, 0, &value);
    rts_report_add(report, name, is_number ? &value : NULL);
}

/*
 * Whether the list's closing bracket comes before the next pair. Other text may lie between, such
 * as the "> " of a quoted email.
 */
static bool list_ends(struct span rest)
{
    rest = span_head(rest, LONGEST_PAIR);
    const char *bracket = span_find(rest, "]");
    const char *pair = span_find(rest, ",(\"");
    if (!bracket || (pair && pair < bracket))
        return false;
    return !span_find(span_between(rest.data, bracket), "[");
}

void rts_parse_machine(struct span text, struct rts_reports *reports)
{
    struct rts_report *unfinished = NULL;
    for (;;) {
        const char *start = span_find(text, "(\"");
        if (!start)
            return;
        struct span key;
        struct span value;
        const char *end = read_pair(span_between(start, span_end(text)), &key, &value);
        text = span_between(end ? end : start + 1, span_end(text));
        if (!end)
            continue;
        /* Every report starts with the allocation. */
        if (span_is(key, RTS_KEY_ALLOCATED)) {
            ARRAY_PUSH(*reports,
                       (struct rts_report){.form = RTS_SOURCE_MACHINE_READABLE, .start = start});
            unfinished = &reports->items[reports->count - 1];
        }
        if (!unfinished)
            continue;
        add_pair(unfinished, key, value);
        unfinished->length = (size_t)(end - unfinished->start);
        unfinished->complete = list_ends(text);
        if (unfinished->complete)
            unfinished = NULL;
    }
}
