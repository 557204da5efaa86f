/*
 * Reads the report of +RTS -p, -P or -pa, which GHC's rts/ProfilerReport.c writes. It has a title,
 * the command, two totals, a table of the dearest cost centres, and then the tree of all stacks:
 *
 *   COST CENTRE MODULE SRC           no. entries  %time %alloc   %time %alloc  ticks bytes
 *   MAIN        MAIN   <built-in>    130       0    2.8    0.0   100.0  100.0     12 23752
 *    fib        Main   Fib.hs:4:1-50 262 1028457   97.2  100.0    97.2  100.0    413 82276
 *
 * A stack's depth is its indentation. SRC came with GHC 8.0, and only -P and -pa give the last two
 * columns. The first table is used only if a paste has too little of the tree.
 */
#include <ctype.h>
#include <math.h>

#include "ghc-perf/base/decimal.h"
#include "ghc-perf/base/pasted.h"
#include "ghc-perf/base/text.h"
#include "ghc/trace/prof_report.h"

#define TITLE "Time and Allocation Profiling Report"
#define FIRST_COLUMN "COST CENTRE"

/* What the header of a table says about its rows. */
struct layout {
    bool is_tree;
    size_t module_column; /* In characters, from the start of the line. */
};

/* A stack that later rows may be the children of. */
struct ancestor {
    size_t indent, index;
};

struct reader {
    struct prof_report *report;
    bool has_title, has_time, has_bytes, has_table;
    struct span quoting; /* The marks before the total time, if it was quoted. */
    struct layout layout;
    ARRAY(struct ancestor) ancestors;
    ARRAY(struct centre_stack) first_table; /* Its rows are moved here when the tree starts. */
};

static void reader_deinit(struct reader *reader)
{
    free(reader->ancestors.items);
    free(reader->first_table.items);
}

/* Takes the last word off *REST, which has no space at its end, and reads it as a number. */
static bool take_last_number(struct span *rest, double *value)
{
    static const double largest = 0x1p64;
    size_t start = rest->length;
    while (start && !isspace((unsigned char)rest->data[start - 1]))
        start--;
    struct number number;
    if (!number_parse(span_skip(*rest, start), &number))
        return false;
    while (start && isspace((unsigned char)rest->data[start - 1]))
        start--;
    rest->length = start;
    *value = number_value(number);
    return *value >= 0 && *value <= largest;
}

/* Whether LINE is "total NAME = ...". If so, *REST is what follows the sign. */
static bool is_total(struct span line, const char *name, struct span *rest)
{
    *rest = line;
    return span_is(pasted_word(rest), "total") && span_is(pasted_word(rest), name) &&
           span_is(pasted_word(rest), "=");
}

bool is_prof_text(struct span text)
{
    if (!span_find(text, "ticks") || !span_find(text, "secs"))
        return false;
    AUTO_STRBUF(plain);
    pasted_plain(&plain, text);
    text = strbuf_span(&plain);
    struct span line;
    struct span rest;
    while (span_line(&text, &line)) {
        line = span_trim(pasted_line(line));
        if (is_total(line, "time", &rest) && span_ends(line, ")"))
            return true;
    }
    return false;
}

/* REST is like "0.42 secs (425 ticks @ 1000 us, 1 processor)", or before GHC 7.4, "@ 20 ms)". */
static struct error *read_total_time(struct prof_report *report, struct span rest)
{
    struct span before;
    uint64_t ticks;
    uint64_t interval;
    uint64_t capabilities = 1;
    span_split(&rest, "(", &before);
    if (!rest.data || !natural_parse(pasted_word(&rest), &ticks) ||
        !span_is(pasted_word(&rest), "ticks") || !span_is(pasted_word(&rest), "@") ||
        !natural_parse(pasted_word(&rest), &interval))
        return error_new("expected a total time with '(425 ticks @ 1000 us, 1 processor)'");
    struct span unit = pasted_word(&rest);
    if (!span_starts(unit, "us") && !span_starts(unit, "ms"))
        return error_new("the length of a tick is not in us or ms");
    natural_parse(pasted_word(&rest), &capabilities);
    report->totals[CENTRE_TICKS] = (double)ticks;
    report->tick_seconds = (double)interval / (span_starts(unit, "us") ? 1e6 : 1e3);
    report->capabilities = (double)capabilities;
    return NULL;
}

static struct error *read_total_bytes(struct prof_report *report, struct span rest)
{
    enum decimal_mark mark = DECIMAL_POINT;
    struct number bytes;
    TRY(decimal_parse(pasted_word(&rest), false, &mark, &bytes));
    if (bytes.kind != NUMBER_NATURAL || !span_is(pasted_word(&rest), "bytes"))
        return error_new("expected a total such as 'total alloc = 393,038,288 bytes'");
    report->totals[CENTRE_BYTES] = number_value(bytes);
    return NULL;
}

/* LINE is "PROGRAM +RTS FLAGS -RTS ARGUMENTS", with no quotes. */
static void read_command(struct prof_report *report, struct span line)
{
    bool in_flags = false;
    for (struct span word; (word = pasted_word(&line)).length;) {
        if (span_is(word, "+RTS") || span_is(word, "-RTS"))
            in_flags = span_is(word, "+RTS");
        else if (in_flags)
            prof_report_add_rts_flag(report, word);
        else
            strvec_adopt(&report->command, span_dup(word));
    }
}

static size_t indent_of(struct span line)
{
    return (size_t)(span_trim(line).data - line.data);
}

static struct error *read_header(struct reader *reader, struct span line)
{
    const char *module = span_find(line, "MODULE");
    if (!module || !span_find(line, "%alloc"))
        return error_new("this header lacks MODULE or %%alloc; were long lines wrapped or cut?");
    if (reader->layout.is_tree)
        return error_new("a second profile starts here; give each in a file of its own");
    reader->has_table = true;
    reader->layout = (struct layout){
        .is_tree = span_find(line, "entries") != NULL,
        .module_column = utf8_count(span_between(line.data, module)),
    };
    reader->report->is_rounded = !span_find(line, "ticks");
    reader->first_table.count = 0;
    for (size_t i = 0; i < reader->report->stacks.count; i++)
        ARRAY_PUSH(reader->first_table, reader->report->stacks.items[i]);
    reader->report->stacks.count = 0;
    return NULL;
}

/*
 * Splits the part of a row that comes before its numbers. A label may hold spaces, so it runs to
 * the column of the module. Old runtimes misalign labels that are not ASCII, and then it is a word.
 */
static struct centre_name split_names(struct span names, const struct layout *layout)
{
    struct span rest = names;
    struct utf8_character next = {0};
    for (size_t column = 0; column < layout->module_column; column++)
        utf8_next(&rest, &next);
    struct centre_name name = {.label = span_trim(span_between(names.data, rest.data))};
    bool is_at_word = next.code == ' ' && rest.length && rest.data[0] != ' ';
    if (!is_at_word || !name.label.length || span_find(name.label, "  ")) {
        rest = names;
        name.label = pasted_word(&rest);
    }
    name.module = pasted_word(&rest);
    name.source = span_trim(rest);
    return name;
}

/* Takes a %time and a %alloc off the end of *LINE, as the nearest whole ticks and bytes. */
static bool take_percentages(struct span *line, const double *totals, double *costs)
{
    for (size_t cost = CENTRE_COSTS; cost-- > 0;) {
        double percent;
        bool has_one_decimal = line->length >= 2 && span_end(*line)[-2] == '.';
        if (!has_one_decimal || !take_last_number(line, &percent) || percent > 100)
            return false;
        costs[cost] = round(percent * totals[cost] / 100);
    }
    return true;
}

/* Takes the numbers off the end of *LINE. */
static bool take_costs(const struct reader *reader, struct span *line, struct centre_stack *stack)
{
    const struct prof_report *report = reader->report;
    double exact[CENTRE_COSTS];
    double unused;
    line->length = (size_t)(span_end(span_trim(*line)) - line->data);
    for (size_t cost = CENTRE_COSTS; !report->is_rounded && cost-- > 0;)
        if (!take_last_number(line, &exact[cost]))
            return false;
    if (!take_percentages(line, report->totals, stack->inherited))
        return false;
    memcpy(stack->own, stack->inherited, sizeof stack->own);
    if (reader->layout.is_tree) {
        if (!take_percentages(line, report->totals, stack->own))
            return false;
        /* These are the entries, and the stack's number. */
        for (int column = 0; column < 2; column++)
            if (!take_last_number(line, &unused) || unused != trunc(unused))
                return false;
    }
    if (!report->is_rounded)
        memcpy(stack->own, exact, sizeof stack->own);
    return true;
}

static struct error *place_in_tree(struct reader *reader, size_t indent, struct centre_stack *stack)
{
    size_t index = reader->report->stacks.count;
    size_t depth = reader->ancestors.count;
    while (depth && reader->ancestors.items[depth - 1].indent >= indent)
        depth--;
    if (depth)
        stack->parent = reader->ancestors.items[depth - 1].index;
    else if (index)
        return error_new("this row is not indented under the first, so its callers are lost; give "
                         "the file with its spaces");
    if (depth == DEEPEST_CENTRE_STACK)
        return error_new("this stack is over %d cost centres deep", DEEPEST_CENTRE_STACK);
    reader->ancestors.count = depth;
    ARRAY_PUSH(reader->ancestors, (struct ancestor){indent, index});
    return NULL;
}

/* Other text may surround the rows, such as the "..." that stands for those left out of a paste. */
static struct error *read_row(struct reader *reader, struct span line)
{
    struct centre_stack stack = {.parent = NO_PARENT};
    struct span names = line;
    if (!take_costs(reader, &names, &stack))
        return NULL;
    struct centre_name name = split_names(names, &reader->layout);
    if (!name.label.length || !name.module.length)
        return error_new("this row lacks its cost centre or its module; were long lines wrapped?");
    if (reader->layout.is_tree)
        TRY(place_in_tree(reader, indent_of(line), &stack));
    stack.centre = prof_report_add_centre(reader->report, name);
    ARRAY_PUSH(reader->report->stacks, stack);
    return NULL;
}

static struct error *read_line(struct reader *reader, struct span line)
{
    struct span rest;
    if (is_total(pasted_line(line), "time", &rest)) {
        if (reader->has_time)
            return error_new("a second profile starts here; give each in a file of its own");
        reader->has_time = true;
        return read_total_time(reader->report, rest);
    }
    if (!reader->has_time) {
        if (reader->has_title && span_find(line, " +RTS") && !reader->report->command.count)
            read_command(reader->report, line);
        reader->has_title = reader->has_title || span_find(line, TITLE);
        return NULL;
    }
    if (!reader->has_bytes) {
        reader->has_bytes = is_total(line, "alloc", &rest);
        return reader->has_bytes ? read_total_bytes(reader->report, rest) : NULL;
    }
    if (span_starts(span_trim(line), FIRST_COLUMN))
        return read_header(reader, line);
    return reader->has_table ? read_row(reader, line) : NULL;
}

/* A cost centre may be called > or >>, so a row loses only such marks as the totals have. */
static struct span unquoted(struct reader *reader, struct span line)
{
    if (!reader->has_time)
        reader->quoting = span_between(line.data, pasted_line(line).data);
    if (span_equal(span_head(line, reader->quoting.length), reader->quoting))
        return span_skip(line, reader->quoting.length);
    return pasted_line(line);
}

/* The sum of the shares of all ticks and of all bytes that the COUNT STACKS have as their own. */
static double share_listed(const struct prof_report *report, const struct centre_stack *stacks,
                           size_t count)
{
    double share = 0;
    for (size_t i = 0; i < count; i++)
        for (size_t cost = 0; cost < CENTRE_COSTS; cost++)
            share += stacks[i].own[cost] / fmax(report->totals[cost], 1);
    return share;
}

/* A whole tree has every cost centre of the first table. */
static bool tree_is_cut(const struct reader *reader)
{
    const struct prof_report *report = reader->report;
    AUTO_FREE bool *is_in_tree = xcalloc(report->centres.count, sizeof *is_in_tree);
    for (size_t i = 0; i < report->stacks.count; i++)
        is_in_tree[report->stacks.items[i].centre] = true;
    for (size_t i = 0; i < reader->first_table.count; i++)
        if (!is_in_tree[reader->first_table.items[i].centre])
            return true;
    return false;
}

/* People often paste only the top of the file, and the first rows of its tree have few costs. */
static void choose_table(const struct reader *reader)
{
    struct prof_report *report = reader->report;
    double in_tree = share_listed(report, report->stacks.items, report->stacks.count);
    double in_table = share_listed(report, reader->first_table.items, reader->first_table.count);
    if (!tree_is_cut(reader) || in_tree >= in_table)
        return;
    report->lacks_callers = true;
    report->stacks.count = 0;
    for (size_t i = 0; i < reader->first_table.count; i++)
        ARRAY_PUSH(report->stacks, reader->first_table.items[i]);
}

struct error *prof_report_read_text(struct prof_report *report, struct span text)
{
    AUTO(reader_deinit) struct reader reader = {.report = report};
    for (struct span line; span_line(&text, &line);) {
        report->fault = line.data;
        TRY(read_line(&reader, unquoted(&reader, line)));
    }
    if (!reader.has_bytes)
        return error_new("the profile ends before its line of 'total alloc'");
    choose_table(&reader);
    return NULL;
}
