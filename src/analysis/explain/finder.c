#include "analysis/explain/finder.h"

/* A sentence gives the ratio of two figures only if it is larger than this. */
#define LEAST_RATIO_SHOWN 1.05

double sum_of(const double costs[COSTS], unsigned set)
{
    double sum = 0;
    for (unsigned cost = 0; cost < COSTS; cost++)
        if (set & 1U << cost)
            sum += costs[cost];
    return sum;
}

double take_part(struct finding_draft *draft, unsigned set, double fraction)
{
    fraction = fmin(fmax(fraction, 0), 1);
    double seconds = fraction * sum_of(draft->unexplained, set);
    for (unsigned cost = 0; cost < COSTS; cost++)
        if (set & 1U << cost)
            draft->unexplained[cost] *= 1 - fraction;
    return seconds;
}

double take_all(struct finding_draft *draft, unsigned set)
{
    return take_part(draft, set, 1);
}

double take_up_to(struct finding_draft *draft, unsigned set, double most)
{
    return take_part(draft, set, most / sum_of(draft->unexplained, set));
}

const char *shown(struct finding_draft *draft, double value, enum unit unit)
{
    /* A count is a mean over runs, so it is rounded to a whole number. */
    bool is_whole = unit == UNIT_COUNT || unit == UNIT_BYTES;
    char *text = unit == UNIT_FRACTION ? human_percent(value)
                                       : human_value(is_whole ? round(value) : value, unit);
    strvec_adopt(&draft->values, text);
    return text;
}

void draft_say(struct finding_draft *draft, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    AUTO_FREE char *sentences = xvasprintf(format, args);
    va_end(args);
    strbuf_puts(&draft->text, sentences);
}

void draft_add_figure(struct finding_draft *draft, const char *lead, double slow, double fast,
                      enum unit unit)
{
    if (isnan(slow))
        return;
    draft_say(draft, "%s %s", lead, shown(draft, slow, unit));
    if (!isnan(fast))
        draft_say(draft, " against %s", shown(draft, fast, unit));
    bool has_ratio = unit != UNIT_SECONDS && unit != UNIT_FRACTION;
    if (has_ratio && fast > 0 && slow > LEAST_RATIO_SHOWN * fast) {
        AUTO_FREE char *ratio = human_ratio(slow, fast);
        draft_say(draft, " (%s)", ratio);
    }
    draft_say(draft, ". ");
}

/* A side without CPU time has no account. */
static double seconds_of(const struct evidence *side, unsigned set)
{
    return isnan(side->figures.cpu) ? NAN : sum_of(side->costs, set);
}

void draft_add_costs(struct finding_draft *draft, const char *lead, unsigned set)
{
    draft_add_figure(draft, lead, seconds_of(draft->slow, set), seconds_of(draft->fast, set),
                     UNIT_SECONDS);
}

void draft_add_gc_time(struct finding_draft *draft)
{
    const struct figures *slow = &draft->slow->figures;
    double of_wall = machine_was_busy(draft->slow) ? NAN : slow->gc_wall / slow->wall;
    /* A profile's share is a sample, and counts some of the runtime's other work too. */
    if (draft->slow->by_profile && !isnan(slow->gc_share))
        draft_say(draft, "By the runtime's own count, ");
    if (isnan(slow->gc_share)) {
        DRAFT_ADD(draft, "GC takes", gc, UNIT_SECONDS);
        if (isnan(slow->gc) && draft->slow->by_profile)
            draft_add_costs(draft, "GC takes", GC_COSTS | COST(GC_WAIT));
    } else if (draft->alone && fabs(of_wall - slow->gc_share) > 0.05) {
        draft_say(draft, "GC is %s of wall time, and %s of CPU time. ",
                  shown(draft, of_wall, UNIT_FRACTION),
                  shown(draft, slow->gc_share, UNIT_FRACTION));
    } else if (isnan(draft->fast->figures.gc_share)) {
        draft_say(draft, "GC is %s of CPU time. ", shown(draft, slow->gc_share, UNIT_FRACTION));
    } else {
        draft_say(draft, "GC is %.1f%% of CPU time, against %.1f%%. ", 100 * slow->gc_share,
                  100 * draft->fast->figures.gc_share);
    }
}

/* Returns the caller that accounts for over half of a function's extra time, or NULL. */
static const char *main_caller(const struct finding_draft *draft, const struct growth *function)
{
    const struct tally *calls = &draft->slow->calls;
    AUTO_FREE char *prefix = xasprintf("%s\n", function->name);
    const char *caller = NULL;
    double most = fabs(function->new - function->base) / 2;
    for (uint32_t i = 0; i < calls->weights.count; i++) {
        const char *call = interner_text(&calls->names, i);
        double extra = calls->weights.items[i] - tally_get(&draft->fast->calls, call);
        if (starts_with(call, prefix) && extra > most) {
            caller = call + strlen(prefix);
            most = extra;
        }
    }
    return caller;
}

void draft_add_functions(struct finding_draft *draft, const struct tally *among)
{
    const struct explanation *explanation = draft->explanation;
    const char *lead = draft->alone ? "Its time is in " : "Its extra time is in ";
    size_t named = 0;
    for (size_t i = 0; i < explanation->functions.count && named < MOST_NAMED; i++) {
        const struct growth *function = &explanation->functions.items[i];
        if (tally_get(among, function->name) <= fmax(function->base, function->new) / 2)
            continue;
        double percent =
            100 * fabs(function->new - function->base) / explanation->extra_seconds[CLOCK_OF_CPU];
        strbuf_puts(&draft->text, named ? ", " : lead);
        strbuf_printf(&draft->text, "%s (%.0f%%", function->name, fmin(percent, 100));
        const char *caller = main_caller(draft, function);
        if (caller)
            strbuf_printf(&draft->text, ", mostly under %s", caller);
        strbuf_putc(&draft->text, ')');
        named++;
    }
    if (named)
        strbuf_puts(&draft->text, ". ");
}

void draft_add_names(struct finding_draft *draft, const char *lead, const struct tally *names,
                     double whole)
{
    AUTO_FREE uint32_t *order = tally_order(names);
    size_t named = 0;
    for (; named < names->weights.count && named < MOST_NAMED; named++) {
        double share = names->weights.items[order[named]] / whole;
        if (!(share >= LEAST_SHARE_NAMED) || isinf(share))
            break;
        draft_say(draft, "%s %s (%.0f%%)", named ? "," : lead,
                  interner_text(&names->names, order[named]), 100 * fmin(share, 1));
    }
    if (named)
        draft_say(draft, ". ");
}

void draft_add_owners(struct finding_draft *draft, const char *lead, unsigned set)
{
    AUTO(tally_deinit) struct tally extra = {0};
    double whole = 0;
    for (unsigned cost = 0; cost < COSTS; cost++) {
        const struct tally *owners = &draft->slow->owners[cost];
        if (!(set & 1U << cost))
            continue;
        whole += fmax(draft->slow->costs[cost] - draft->fast->costs[cost], 0);
        for (uint32_t i = 0; i < owners->weights.count; i++) {
            double before = tally_get(&draft->fast->owners[cost], interner_text(&owners->names, i));
            tally_add(&extra, interner_span(&owners->names, i),
                      fmax(owners->weights.items[i] - before, 0));
        }
    }
    draft_add_names(draft, lead, &extra, fmax(whole, tally_sum(&extra)));
}
