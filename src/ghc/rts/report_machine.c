/* The report of +RTS -t --machine-readable: a Haskell list of ("key", "value") pairs. */
#include "ghc-perf/ghc/rts/report.h"
#include "ghc-perf/results/context_key.h"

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

/* Reads the pair that starts TEXT, and returns its end; or NULL. */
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
    rts_report_add(report, name, rts_decimal_parse(text, 0, &value) ? &value : NULL);
}

/* Whether the list's closing bracket comes before the next pair, perhaps after quote marks. */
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
    struct rts_report *open = NULL;
    for (const char *at; (at = span_find(text, "(\""));) {
        struct span key;
        struct span value;
        const char *end = read_pair(span_between(at, span_end(text)), &key, &value);
        text = span_between(end ? end : at + 1, span_end(text));
        if (end && span_is(key, RTS_KEY_ALLOCATED)) {
            ARRAY_PUSH(*reports,
                       (struct rts_report){.form = RTS_SOURCE_MACHINE_READABLE, .start = at});
            open = &reports->items[reports->count - 1];
        }
        if (!end || !open)
            continue;
        add_pair(open, key, value);
        open->length = (size_t)(end - open->start);
        open->complete = list_ends(text);
        if (open->complete)
            open = NULL;
    }
}
