#include "analysis/explain/finder.h"

/* A sentence gives the ratio of two figures only if it is larger than this. */
#define LEAST_RATIO_SHOWN 1.05

enum { MOST_FUNCTIONS_NAMED = 3 };

double take_all(double *group)
{
    return take_up_to(group, INFINITY);
}

double take_up_to(double *group, double most)
{
    double seconds = fmin(fmax(*group, 0), most);
    *group -= seconds;
    return seconds;
}

/* A count is a mean over runs, so it is rounded to a whole number. */
static char *figure_text(double value, enum unit unit)
{
    return human_value(unit == UNIT_COUNT ? round(value) : value, unit);
}

void draft_add_figure(struct finding_draft *draft, const char *lead, double slow, double fast,
                      enum unit unit)
{
    if (isnan(slow))
        return;
    AUTO_FREE char *slow_text = figure_text(slow, unit);
    strbuf_printf(&draft->text, "%s %s", lead, slow_text);
    if (!isnan(fast)) {
        AUTO_FREE char *fast_text = figure_text(fast, unit);
        strbuf_printf(&draft->text, " against %s", fast_text);
    }
    if (unit != UNIT_SECONDS && fast > 0 && slow > LEAST_RATIO_SHOWN * fast) {
        AUTO_FREE char *ratio = human_ratio(slow, fast);
        strbuf_printf(&draft->text, " (%s)", ratio);
    }
    strbuf_puts(&draft->text, ". ");
}

void draft_add_activity(struct finding_draft *draft, const char *lead, enum activity activity)
{
    draft_add_figure(draft, lead, draft->slow->costs[activity], draft->fast->costs[activity],
                     UNIT_SECONDS);
}

void draft_add_gc_time(struct finding_draft *draft)
{
    draft_add_figure(draft, "GC takes", draft->slow->gc, draft->fast->gc, UNIT_SECONDS);
}

void draft_add_allocation(struct finding_draft *draft)
{
    draft_add_figure(draft, "Allocation is", draft->slow->allocated, draft->fast->allocated,
                     UNIT_BYTES);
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
    for (size_t i = 0; i < explanation->functions.count && named < MOST_FUNCTIONS_NAMED; i++) {
        const struct growth *function = &explanation->functions.items[i];
        if (tally_get(among, function->name) <= fmax(function->base, function->new) / 2)
            continue;
        double percent = 100 * fabs(function->new - function->base) / explanation->extra_seconds;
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
