#include <math.h>

#include "analysis/explain/finding.h"

#define LEAST_SHARE 0.05

/* A finder claims its seconds before later ones see them, so the deeper causes come first. */
static const struct {
    const char *id;
    finder *find;
    bool is_warning; /* told however small its share */
} finders[] = {
    {"profiling-changed-code", find_changed_code, true},
    {"sanity-checks", find_sanity_checks, true},
    {"debug-runtime", find_debug_runtime, true},
    {"profiling-overhead", find_profiling_overhead, true},
    {"parallel-gc", find_parallel_gc},
    {"gc-frequency", find_gc_frequency},
    {"gc-copying", find_gc_copying},
    {"allocation", find_allocation},
    {"mutator", find_mutator},
    {"foreign", find_foreign},
    {"kernel", find_kernel},
    {"waiting", find_waiting},
};

double claim(double *left)
{
    double seconds = fmax(*left, 0);
    *left -= seconds;
    return seconds;
}

static double figure_of(const struct evidence *evidence, size_t figure)
{
    return evidence ? *(const double *)((const char *)evidence + figure) : NAN;
}

double inquiry_ratio(const struct inquiry *inquiry, size_t figure)
{
    return figure_of(inquiry->slow, figure) / figure_of(inquiry->fast, figure);
}

void say_figure(struct inquiry *inquiry, const char *lead, size_t figure, enum unit unit)
{
    double slow = figure_of(inquiry->slow, figure);
    double fast = figure_of(inquiry->fast, figure);
    if (isnan(slow))
        return;
    AUTO_FREE char *first = human_value(unit == UNIT_COUNT ? round(slow) : slow, unit);
    AUTO_FREE char *second =
        isnan(fast) ? NULL : human_value(unit == UNIT_COUNT ? round(fast) : fast, unit);
    AUTO_FREE char *ratio =
        fast > 0 && slow > 1.05 * fast && unit != UNIT_SECONDS ? human_ratio(slow, fast) : NULL;
    strbuf_printf(&inquiry->text, "%s %s%s%s", lead, first, second ? " against " : "",
                  second ? second : "");
    strbuf_printf(&inquiry->text, "%s%s%s. ", ratio ? " (" : "", ratio ? ratio : "",
                  ratio ? ")" : "");
}

/* Names the caller that accounts for most of a function's time, or of its extra time. */
static void say_caller(struct inquiry *inquiry, const struct growth *function)
{
    const struct tally *calls = &inquiry->slow->calls;
    AUTO_FREE char *prefix = xasprintf("%s\n", function->name);
    const char *best = NULL;
    double most = fabs(function->new - function->base) / 2;
    for (uint32_t i = 0; i < calls->weights.count; i++) {
        const char *key = interner_text(&calls->names, i);
        double more =
            calls->weights.items[i] - (inquiry->fast ? tally_get(&inquiry->fast->calls, key) : 0);
        if (starts_with(key, prefix) && more > most) {
            best = key + strlen(prefix);
            most = more;
        }
    }
    if (best)
        strbuf_printf(&inquiry->text, ", mostly under %s", best);
}

void say_where(struct inquiry *inquiry, const struct tally *among)
{
    enum { MOST_NAMED = 3 };
    const struct explanation *explanation = inquiry->explanation;
    const char *lead = inquiry->fast ? "Its extra time is in " : "Its time is in ";
    size_t named = 0;
    for (size_t i = 0; i < explanation->functions.count && named < MOST_NAMED; i++) {
        const struct growth *function = &explanation->functions.items[i];
        if (tally_get(among, function->name) <= fmax(function->base, function->new) / 2)
            continue;
        strbuf_printf(&inquiry->text, "%s%s (%.0f%%", named++ ? ", " : lead, function->name,
                      fmin(100 * fabs(function->new - function->base) / explanation->whole, 100));
        say_caller(inquiry, function);
        strbuf_putc(&inquiry->text, ')');
    }
    strbuf_puts(&inquiry->text, named ? ". " : "");
}

static struct excess excess_of(const struct explanation *explanation)
{
    double more[COSTS];
    for (size_t i = 0; i < COSTS; i++)
        more[i] =
            explanation->slow->costs[i] - (explanation->fast ? explanation->fast->costs[i] : 0);
    return (struct excess){
        .mutator = more[ACTIVITY_MUTATOR] + more[ACTIVITY_ALLOCATION] + more[ACTIVITY_STM] +
                   more[ACTIVITY_SCHEDULER] + more[ACTIVITY_EVENTLOG] + more[ACTIVITY_STARTUP],
        .gc = more[ACTIVITY_GC] + more[ACTIVITY_RUNTIME],
        .gc_wait = more[ACTIVITY_GC_WAIT],
        .sanity = more[ACTIVITY_SANITY],
        .profiling = more[ACTIVITY_PROFILING],
        .foreign = more[ACTIVITY_FOREIGN],
        .kernel = more[ACTIVITY_KERNEL],
        .waiting = more[COST_WAITING],
        .unknown = more[ACTIVITY_UNKNOWN],
    };
}

/* After those with at least its share. */
static void insert(struct explanation *explanation, const char *id, double share,
                   struct inquiry *inquiry)
{
    struct finding finding = {id, share, span_dup(span_trim(strbuf_span(&inquiry->text))),
                              xstrdup(inquiry->next)};
    ARRAY_PUSH(explanation->findings, finding);
    struct finding *at = &explanation->findings.items[explanation->findings.count - 1];
    for (; at > explanation->findings.items && at[-1].share < share; at--)
        at[0] = at[-1];
    *at = finding;
}

static void add_no_difference(struct explanation *explanation, struct inquiry *inquiry)
{
    const struct judgement *time = &explanation->time;
    if (isfinite(time->low) && isfinite(time->high))
        strbuf_printf(&inquiry->text,
                      "The change in wall time is %+.1f%%, with a 95%% interval from %+.1f%% to "
                      "%+.1f%%: %s. ",
                      100 * time->change, 100 * time->low, 100 * time->high,
                      explanation->same_program ? "the program, command and allocation are the "
                                                  "same, so any change is probably the machine's"
                                                : "too small or too unsure to have a cause");
    else
        say_figure(inquiry, "Single runs vary by about as much: wall time is", FIGURE(wall),
                   UNIT_SECONDS);
    say_figure(inquiry, "Allocation is", FIGURE(allocated), UNIT_BYTES);
    inquiry->next = "If a small change matters, compare steadier figures: ghc-perf ab -r 100 -e "
                    "instructions, or --cachegrind.";
    insert(explanation, "no-difference", 0, inquiry);
}

void explanation_add_findings(struct explanation *explanation)
{
    struct inquiry inquiry = {explanation, explanation->slow, explanation->fast,
                              excess_of(explanation)};
    if (!explanation->differs)
        add_no_difference(explanation, &inquiry);
    for (size_t i = 0; explanation->differs && i < COUNT_OF(finders); i++) {
        strbuf_resize(&inquiry.text, 0);
        double seconds = finders[i].find(&inquiry);
        double share = explanation->whole > 0 ? fmin(seconds / explanation->whole, 1) : 0;
        if (!isnan(seconds) && (finders[i].is_warning || share >= LEAST_SHARE))
            insert(explanation, finders[i].id, share, &inquiry);
    }
    strbuf_deinit(&inquiry.text);
}
