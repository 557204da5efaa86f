#include "ghc-perf/render/tune/runtime.h"

#include <math.h>

#include "ghc-perf/analysis/tune/variant.h"
#include "ghc-perf/base/json.h"
#include "ghc-perf/base/text.h"
#include "ghc-perf/base/words.h"
#include "ghc-perf/results/units.h"
#include "render/table.h"
#include "render/tune/wording.h"

static bool has_answer(const struct rts_tuning *tuning)
{
    return tuning->outcome == TUNING_FLAGS_HELP;
}

/* Whether the fresh runs show that FIGURE grew by enough to warn of it. */
static bool is_costly(const struct rts_tuning_figure *figure)
{
    return figure->low > 0 && is_notable_cost(figure->change);
}

static char *headline(const struct rts_tuning *tuning)
{
    AUTO_FREE char *flags = strvec_join(&tuning->candidate, " ");
    AUTO_FREE char *metric = human_metric(or_empty(tuning->metric));
    switch (tuning->outcome) {
    case TUNING_FLAGS_HELP:
        return xasprintf("%s improves %s%s.", flags, metric,
                         but_costs(is_costly(&tuning->wall), is_costly(&tuning->memory)));
    case TUNING_DEFAULTS_ARE_BEST:
        return xasprintf("The defaults are best: no flags were found that improve %s.", metric);
    case TUNING_TOO_NOISY:
        return xasprintf("No flags could be shown to improve %s, but the runs are too noisy, or "
                         "too few, to rule that out.",
                         metric);
    case TUNING_OVER_LIMIT:
        return xasprintf(
            "The program is over the limit of memory, and no flags within it improve %s.", metric);
    case TUNING_ALL_DROPPED:
        return xstrdup("No flags were found with which the program runs as it should, within the "
                       "limits.");
    default:
        return xstrdup("The time ran out before any gain was confirmed; raise --max-time, or give "
                       "the program less work.");
    }
}

/* Double quotes around the whole argument suit both a shell and a .cabal file. */
static char *quoted_argument(char *argument)
{
    if (strpbrk(argument, "\"\\$`!"))
        return words_quote((char *[]){argument, NULL});
    return xasprintf("\"%s\"", argument);
}

static json_t *figure_json(const struct rts_tuning_figure *figure)
{
    return json_pack("{so so so so so}", "base", json_figure(figure->before), "new",
                     json_figure(figure->after), "change", json_figure(figure->change), "low",
                     json_figure(figure->low), "high", json_figure(figure->high));
}

static json_t *trial_json(const struct rts_trial *trial)
{
    return json_pack("{so so so so so so}", "flags", json_texts(&trial->flags), "runs",
                     json_figure((double)trial->runs), "value", json_figure(trial->value), "change",
                     json_figure(trial->change), "max_rss_bytes", json_figure(trial->peak_bytes),
                     "failed", json_text(trial->failure));
}

static json_t *tuning_json(const struct rts_tuning *tuning)
{
    static const char *const outputs[] = {[TUNED_OUTPUT_SAME] = "same",
                                          [TUNED_OUTPUT_EMPTY] = "empty",
                                          [TUNED_OUTPUT_VARIES] = "varies"};
    AUTO_FREE char *summary = headline(tuning);
    json_t *trials = json_array();
    for (size_t i = 0; i < tuning->trials.count; i++)
        json_array_append_new(trials, trial_json(&tuning->trials.items[i]));
    json_t *root = figure_json(&tuning->goal);
    json_object_set_new(root, "summary", json_text(summary));
    json_object_set_new(root, "verdict", json_text(verdict_name(rts_tuning_verdict(tuning))));
    json_object_set_new(root, "metric", json_text(tuning->metric));
    json_object_set_new(root, "flags",
                        has_answer(tuning) ? json_texts(&tuning->candidate) : json_array());
    json_object_set_new(root, "candidate", json_texts(&tuning->candidate));
    json_object_set_new(root, "with_rtsopts", json_text(tuning->with_rtsopts));
    json_object_set_new(root, "command", json_text(tuning->command));
    json_object_set_new(root, "own_flags", json_text(tuning->own_flags));
    json_object_set_new(root, "wall_seconds", figure_json(&tuning->wall));
    json_object_set_new(root, "max_rss_bytes", figure_json(&tuning->memory));
    json_object_set_new(root, "output", json_text(outputs[tuning->output]));
    json_object_set_new(root, "fits_in_nursery", json_boolean(tuning->fits_in_nursery));
    json_object_set_new(root, "may_defer_pauses", json_boolean(tuning->may_defer_pauses));
    json_object_set_new(root, "rounds", json_figure((double)tuning->rounds));
    json_object_set_new(root, "runs", json_figure(tuning->runs));
    json_object_set_new(root, "seconds", json_figure(tuning->seconds));
    json_object_set_new(root, "memory_limit", json_figure(tuning->memory_limit));
    json_object_set_new(
        root, "out_of_time",
        json_boolean(tuning->search_was_short || tuning->outcome == TUNING_OUT_OF_TIME));
    json_object_set_new(root, "trials", trials);
    return root;
}

static char *change_or_nothing(double change)
{
    return isfinite(change) ? human_change(change) : xstrdup("");
}

static char *figure_or_nothing(double value, const char *metric)
{
    return isnan(value) ? xstrdup("") : human_figure(value, metric_info(metric));
}

static void add_figure(struct table *table, const char *metric,
                       const struct rts_tuning_figure *figure, enum tone tone)
{
    table_adopt(table, TONE_PLAIN, human_metric(metric));
    table_adopt(table, TONE_PLAIN, figure_or_nothing(figure->before, metric));
    table_adopt(table, TONE_PLAIN, figure_or_nothing(figure->after, metric));
    table_adopt(table, tone, change_or_nothing(figure->change));
    if (isfinite(figure->low) && isfinite(figure->high))
        table_adopt(table, TONE_FAINT, human_interval(figure->low, figure->high));
    table_end_row(table);
}

static void add_figures(struct strbuf *out, const struct style *style,
                        const struct rts_tuning *tuning)
{
    AUTO_FREE char *flags = strvec_join(&tuning->candidate, " ");
    if (!has_answer(tuning))
        style_note(out, style, "The closest was %s, whose gain is not confirmed:", flags);
    AUTO_TABLE(table, "lrrrr");
    table_printf(&table, "%zu fresh pairs", tuning->rounds);
    table_header(&table, "as it is|with flags|change|95% interval");
    add_figure(&table, tuning->metric, &tuning->goal, has_answer(tuning) ? TONE_GOOD : TONE_PLAIN);
    if (!equal(tuning->metric, METRIC_WALL))
        add_figure(&table, METRIC_WALL, &tuning->wall, TONE_PLAIN);
    if (!equal(tuning->metric, METRIC_RESIDENT))
        add_figure(&table, METRIC_RESIDENT, &tuning->memory, TONE_PLAIN);
    table_render(out, style, &table);
}

/* The line is never wrapped, so that it can be copied. */
static void add_code(struct strbuf *out, const struct style *style, const char *line)
{
    bool is_markdown = style->format == REPORT_MARKDOWN;
    strbuf_puts(out, is_markdown ? "\n```\n" : "\n    ");
    text_printable(out, span_of(line));
    strbuf_puts(out, is_markdown ? "\n```\n\n" : "\n\n");
}

static void add_advice(struct strbuf *out, const struct style *style,
                       const struct rts_tuning *tuning)
{
    style_note(out, style, "To run the program with that now:");
    add_code(out, style, tuning->command);
    AUTO_FREE char *argument = quoted_argument(tuning->with_rtsopts);
    style_note(out, style, "To build that in, give ghc this, or add it to ghc-options%s:",
               *tuning->own_flags ? ", in the place of any other -with-rtsopts" : "");
    add_code(out, style, argument);
    if (tuning->has_outer_flags)
        style_note(out, style,
                   "It holds or replaces the flags that you gave by +RTS or GHCRTS. Stop giving "
                   "them, as they would overrule it.");
    if (!tuning->knows_built_in)
        style_note(out, style,
                   "This runtime does not tell which flags it has built in. Put those in front.");
}

static void add_caveats(struct strbuf *out, const struct style *style,
                        const struct rts_tuning *tuning)
{
    static const char *const outputs[] = {
        [TUNED_OUTPUT_UNCHECKED] = "The output could not be checked.",
        [TUNED_OUTPUT_SAME] = "The output on stdout is the same.",
        [TUNED_OUTPUT_EMPTY] =
            "The program prints nothing, and files that it writes are not checked.",
        [TUNED_OUTPUT_VARIES] =
            "The output could not be checked, as it differs from run to run without the flags too.",
    };
    if (has_answer(tuning))
        style_note(out, style, "%s", outputs[tuning->output]);
    else if (*tuning->own_flags)
        style_note(out, style, "The program's own flags are %s.", tuning->own_flags);
    if (tuning->outcome == TUNING_DEFAULTS_ARE_BEST && tuning->hardly_collects)
        style_note(out, style, "The program spends under 2%% of its time collecting garbage.");
    if (tuning->outcome == TUNING_TOO_NOISY)
        style_note(out, style, "Use a quieter machine, or ask for more fresh pairs with -r.");
    if (tuning->fits_in_nursery)
        style_note(
            out, style,
            "The program ends before it fills that nursery, so a longer run may not gain as much.");
    if (tuning->may_defer_pauses)
        style_note(
            out, style,
            "These flags make fewer major collections, so they may only put a long pause off until "
            "after this run's end. Check them on a longer run.");
    if (has_answer(tuning) && tuning->search_was_short)
        style_note(out, style,
                   "The time cut the search short, so other flags may be better, and "
                   "some of these may not be needed; raise --max-time.");
    if (tuning->rounding > 0) {
        AUTO_FREE char *step = human_value(tuning->rounding, UNIT_SECONDS);
        style_note(out, style, "This runtime rounds the figure to steps of %s.", step);
    }
    if (tuning->trials.count && tuning->trials.items[0].peak_bytes > tuning->memory_limit) {
        AUTO_FREE char *peak = human_value(tuning->trials.items[0].peak_bytes, UNIT_BYTES);
        AUTO_FREE char *limit = human_value(tuning->memory_limit, UNIT_BYTES);
        bool suggests = !has_answer(tuning) && !equal(tuning->metric, METRIC_RESIDENT);
        style_note(out, style, "As it is, the program takes %s, which is over the limit of %s%s.",
                   peak, limit, suggests ? "; try --metric memory" : "");
    }
}

static void add_trials(struct strbuf *out, const struct style *style,
                       const struct rts_tuning *tuning)
{
    AUTO_TABLE(table, "lrrrr");
    table_header(&table, "tried|runs|median|change|peak memory");
    for (size_t i = 0; i < tuning->trials.count; i++) {
        const struct rts_trial *trial = &tuning->trials.items[i];
        table_adopt(&table, TONE_PLAIN, i ? strvec_join(&trial->flags, " ") : xstrdup("as it is"));
        table_printf(&table, "%zu", trial->runs);
        table_adopt(&table, TONE_PLAIN, figure_or_nothing(trial->value, tuning->metric));
        table_adopt(&table, TONE_PLAIN, change_or_nothing(i ? trial->change : NAN));
        table_adopt(&table, TONE_PLAIN, figure_or_nothing(trial->peak_bytes, METRIC_RESIDENT));
    }
    table_render(out, style, &table);
    style_note(out, style, "These few runs were made at different times, and only led the search.");
}

void rts_tuning_render(struct strbuf *out, const struct style *style,
                       const struct rts_tuning *tuning, bool all)
{
    if (style->format == REPORT_JSON) {
        json_render(out, tuning_json(tuning));
        return;
    }
    AUTO_FREE char *summary = headline(tuning);
    style_heading(out, style, summary);
    if (tuning->rounds > 1)
        add_figures(out, style, tuning);
    if (has_answer(tuning))
        add_advice(out, style, tuning);
    add_caveats(out, style, tuning);
    for (size_t i = 0; i < tuning->trials.count; i++) {
        const struct rts_trial *trial = &tuning->trials.items[i];
        AUTO_FREE char *flags = strvec_join(&trial->flags, " ");
        if (trial->failure)
            style_note(out, style, "Dropped %s: %s.", flags, trial->failure);
    }
    size_t tried = tuning->trials.count ? tuning->trials.count - 1 : 0;
    AUTO_FREE char *time = human_value(tuning->seconds, UNIT_SECONDS);
    style_note(out, style, "Tried %zu set%s of flags in %u run%s and %s.", tried, plural(tried),
               tuning->runs, plural(tuning->runs), time);
    if (all && tuning->trials.count)
        add_trials(out, style, tuning);
}
