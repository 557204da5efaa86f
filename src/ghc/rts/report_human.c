/* The reports of +RTS -s, -S and -t, from GHC 7.0 on. */
#include <ctype.h>
#include <math.h>
#include <stdio.h>

#include "ghc-perf/base/strbuf.h"
#include "ghc-perf/ghc/rts/report.h"
#include "ghc/rts/report_tokens.h"

enum { MOST_SLOTS = 12, MOST_GENERATIONS = 64 };
enum { OPENS = 1, CLOSES = 2 };

/*
 * A line, as tokens. Slots take the keys in turn: # a count, $ seconds, ~ a pause (seconds with
 * four decimals), . a bare decimal, % a percentage. @ is the generation, and stands for it in the
 * keys. A word that ends in * is a prefix. The line may be cut off at any |. A key "a=b" is two
 * keys for one figure, and "" is a figure that --machine-readable does not have.
 */
static const struct line {
    const char *pattern;
    const char *keys[MOST_SLOTS];
    unsigned role;
} lines[] = {
    {"# bytes allocated in", {"bytes allocated=allocated_bytes"}, OPENS},
    {"# bytes copied during", {"copied_bytes"}, 0},
    {"# bytes maximum resid* | # sample*",
     {"max_bytes_used=max_live_bytes", "num_byte_usage_samples=major_gcs"},
     0},
    {"# bytes maximum slop", {"max_slop_bytes"}, 0},
    {"# Mi B total memory", {"peak_megabytes_allocated"}, 0},
    {"# M* total memory", {"peak_megabytes_allocated"}, 0},
    {"Gen @ # colls # par | $ | $ | ~ | ~",
     {"gen_@_collections", "gen_@_par_collections", "gen_@_cpu_seconds", "gen_@_wall_seconds",
      "gen_@_avg_pause_seconds", "gen_@_max_pause_seconds"},
     0},
    {"Gen @ # colls | $ | $", {"gen_@_collections", "gen_@_cpu_seconds", "gen_@_wall_seconds"}, 0},
    {"Generation @ : # collections | # parallel | $ | $ el*",
     {"gen_@_collections", "gen_@_par_collections", "gen_@_cpu_seconds", "gen_@_wall_seconds"},
     0},
    {"Gen @ # syncs | $ | ~ | ~",
     {"", "nonmoving_sync_wall_seconds", "nonmoving_sync_avg_pause_seconds",
      "nonmoving_sync_max_pause_seconds"},
     0},
    {"Gen @ concurrent $ | $ | ~ | ~",
     {"nonmoving_concurrent_cpu_seconds", "nonmoving_concurrent_wall_seconds",
      "nonmoving_concurrent_avg_pause_seconds", "nonmoving_concurrent_max_pause_seconds"},
     0},
    {"Parallel GC work balance : % serial", {"work_balance"}, 0},
    {"TASKS : # # bound | # peak workers | # total | using N #",
     {"task_count", "bound_task_count", "peak_worker_count", "worker_count", "n_capabilities"},
     0},
    {"SPARKS : # # converted | # overflowed | # dud | # GC d | # fizzled",
     {"sparks_count", "sparks_converted", "sparks_overflowed", "sparks_dud ", "sparks_gcd",
      "sparks_fizzled"},
     0},
    {"INIT time $ | $ el*", {"init_cpu_seconds", "init_wall_seconds"}, 0},
    {"MUT time $ | $ el*", {"mut_cpu_seconds", "mut_wall_seconds"}, 0},
    {"CONC GC time $ | $ el*",
     {"nonmoving_concurrent_cpu_seconds", "nonmoving_concurrent_wall_seconds"},
     0},
    {"GC time $ | $ el*", {"GC_cpu_seconds", "GC_wall_seconds"}, 0},
    {"RP time $ | $ el*", {"rp_cpu_seconds", "rp_wall_seconds"}, 0},
    {"PROF time $ | $ el*", {"hc_cpu_seconds", "hc_wall_seconds"}, 0},
    {"EXIT time $ | $ el*", {"exit_cpu_seconds", "exit_wall_seconds"}, 0},
    {"Total time $ | $ el*", {"total_cpu_seconds", "total_wall_seconds"}, 0},
    {"Alloc rate # bytes per", {"alloc_rate"}, 0},
    {"Productivity % of total user | % of total el*",
     {"productivity_cpu_percent", "productivity_wall_percent"},
     CLOSES},
    {"ghc : # bytes # GCs | # # avg max bytes residency # samples | # M in use | . INIT . elapsed "
     "| . MUT . elapsed | . GC . elapsed",
     {"bytes allocated=allocated_bytes", "num_GCs", "average_bytes_used",
      "max_bytes_used=max_live_bytes", "num_byte_usage_samples=major_gcs",
      "peak_megabytes_allocated", "init_cpu_seconds", "init_wall_seconds", "mut_cpu_seconds",
      "mut_wall_seconds", "GC_cpu_seconds", "GC_wall_seconds"},
     OPENS | CLOSES},
};

struct match {
    const char *start;
    size_t end; /* the next token */
    size_t slots;
    uint64_t generation;
    struct number values[MOST_SLOTS];
};

/* Digits, in groups of three after the first comma. */
static bool parse_count(struct span token, struct number *value)
{
    AUTO_STRBUF(digits);
    struct span group;
    span_eat(&token, "-"); /* a diff's marker; counts are printed unsigned */
    while (span_split(&token, ",", &group)) {
        if ((digits.length && group.length != 3) || span_find(group, "."))
            return false;
        strbuf_add(&digits, group);
    }
    return number_parse(strbuf_span(&digits), value);
}

/* Whether the token at INDEX is only the last digits of a count whose commas were changed or cut.
 */
static bool is_stump(const struct tokens *tokens, size_t index)
{
    struct span token = tokens->items[index];
    if (token.length > 1 && token.data[0] == '0')
        return true;
    struct span before = index ? tokens->items[index - 1] : span_of("");
    struct span gap = span_between(span_end(before), token.data);
    return token.length == 3 && token_is_number(before) && before.length <= 3 && gap.length <= 3 &&
           !span_find(gap, "\n") && !span_find(gap, "(") && !span_find(gap, "  ");
}

static size_t decimals_of(struct span token)
{
    size_t count = 0;
    while (count < token.length && isdigit((unsigned char)token.data[token.length - 1 - count]))
        count++;
    return count < token.length ? count : 0;
}

static bool match_slot(char slot, const struct tokens *tokens, struct match *match)
{
    struct span token = tokens->items[match->end - 1];
    if (!token_is_number(token))
        return false;
    if (slot == '@')
        return natural_parse(token, &match->generation) && match->generation < MOST_GENERATIONS;
    struct number *value = &match->values[match->slots++];
    if (slot == '#')
        return (match->slots > 1 || token.data != match->start ||
                !is_stump(tokens, match->end - 1)) &&
               parse_count(token, value);
    if (slot == '$' || slot == '~') {
        if (match->end == tokens->count || !span_is(tokens->items[match->end++], "s") ||
            (decimals_of(token) == 4) != (slot == '~'))
            return false;
    }
    return rts_decimal_parse(token, slot == '%' ? -2 : 0, value);
}

static bool match_element(struct span element, const struct tokens *tokens, struct match *match)
{
    if (match->end == tokens->count)
        return false;
    struct span token = tokens->items[match->end++];
    if (strchr("#$~.%@", element.data[0]))
        return match_slot(element.data[0], tokens, match);
    if (span_ends(element, "*"))
        token = span_head(token, --element.length);
    return span_equal(token, element);
}

static bool match_line(const struct line *line, const struct tokens *tokens, size_t start,
                       struct match *best)
{
    struct span first = tokens->items[start];
    if (line->pattern[0] == '#' ? !token_is_number(first) : line->pattern[0] != first.data[0])
        return false;
    struct match match = {.start = first.data, .end = start};
    struct span rest = span_of(line->pattern);
    struct span element;
    bool matched = false;
    while (span_split(&rest, " ", &element)) {
        bool may_stop = span_is(element, "|");
        if (!may_stop && !match_element(element, tokens, &match))
            break;
        if (may_stop || !rest.data) {
            *best = match;
            matched = true;
        }
    }
    return matched;
}

struct parser {
    struct rts_reports *reports;
    struct rts_report report;
    size_t line_count;
    uint64_t seen[COUNT_OF(lines)]; /* a bit for each generation */
};

static void add_figures(struct rts_report *report, const struct line *line,
                        const struct match *match)
{
    for (size_t slot = 0; slot < match->slots; slot++) {
        struct span names = span_of(line->keys[slot]);
        struct span name;
        while (span_split(&names, "=", &name) && name.length) {
            AUTO_STRBUF(key);
            if (span_eat(&name, "gen_@"))
                strbuf_printf(&key, "gen_%u", (unsigned)match->generation);
            strbuf_add(&key, name);
            rts_report_add(report, key.data, &match->values[slot]);
        }
    }
}

/* The oldest generation's collections are the residency samples, which shows that none is missing.
 */
static void count_collections(struct rts_report *report)
{
    double total = 0;
    double oldest = -1;
    for (unsigned generation = 0; generation < MOST_GENERATIONS; generation++) {
        char key[32];
        snprintf(key, sizeof key, "gen_%u_collections", generation);
        if (!rts_report_find(report, key))
            break;
        oldest = rts_report_get(report, key, 0);
        total += oldest;
    }
    struct number value = number_real(total);
    if (oldest >= 0 && oldest == rts_report_get(report, "major_gcs", -1))
        rts_report_add(report, "num_GCs", &value);
}

/*
 * Digits that came just before the first line can join its number: from 10^12 on it has no
 * padding, nor has it in a paste. The allocation rate tells which digits belong.
 */
static void check_allocation(struct rts_report *report)
{
    struct number *bytes = rts_report_find(report, RTS_KEY_ALLOCATED);
    double rate = rts_report_get(report, "alloc_rate", 0);
    double seconds = rts_report_get(report, "mut_cpu_seconds", 0);
    if (!bytes || bytes->kind != NUMBER_NATURAL || rate <= 0 || seconds < 0.02)
        return;
    double tolerance = rate * (0.006 + seconds / 100);
    report->inconsistent =
        fabs(number_value(*bytes) - rate * seconds) > fmax(tolerance, rate * seconds / 2);
    for (uint64_t limit = 10000000000000000000U; report->inconsistent && limit > 1000;
         limit /= 10) {
        if (fabs((double)(bytes->as.natural % limit) - rate * seconds) <= tolerance) {
            *bytes = *rts_report_find(report, "allocated_bytes") =
                number_natural(bytes->as.natural % limit);
            report->inconsistent = false;
        }
    }
}

/* One line alone is more likely prose that quotes a figure than a report. */
static void close_report(struct parser *parser)
{
    struct rts_report *report = &parser->report;
    if (parser->line_count > 1 ||
        (report->complete && rts_report_find(report, RTS_KEY_ALLOCATED))) {
        report->form = parser->line_count > 1 ? "+RTS -s" : "+RTS -t";
        count_collections(report);
        check_allocation(report);
        ARRAY_PUSH(*parser->reports, *report);
    } else {
        rts_report_deinit(report);
    }
    *parser = (struct parser){.reports = parser->reports};
}

static void add_line(struct parser *parser, size_t index, const struct match *match,
                     struct span text)
{
    const struct line *line = &lines[index];
    uint64_t bit = UINT64_C(1) << match->generation;
    if ((line->role & OPENS) || (parser->seen[index] & bit))
        close_report(parser);
    if (!parser->line_count++)
        parser->report.start = text.data;
    parser->seen[index] |= bit;
    parser->report.length = (size_t)(span_end(text) - parser->report.start);
    add_figures(&parser->report, line, match);
    if (line->role & CLOSES) {
        parser->report.complete = true;
        close_report(parser);
    }
}

void rts_parse_human(struct span text, struct rts_reports *reports)
{
    AUTO(tokens_deinit) struct tokens tokens;
    tokens_init(&tokens, text);
    struct parser parser = {.reports = reports};
    for (size_t at = 0; at < tokens.count; at++) {
        struct match match;
        for (size_t i = 0; i < COUNT_OF(lines); i++) {
            if (match_line(&lines[i], &tokens, at, &match)) {
                add_line(
                    &parser, i, &match,
                    span_between(tokens.items[at].data, span_end(tokens.items[match.end - 1])));
                at = match.end - 1;
                break;
            }
        }
    }
    close_report(&parser);
}
