/* The report of `tune ghc` as text or Markdown. */
#include "ghc-perf/render/tune/compiler.h"

#include <math.h>

#include "ghc-perf/base/text.h"
#include "ghc-perf/base/words.h"
#include "ghc-perf/ghc/build/optimisations.h"
#include "ghc-perf/ghc/build/pragmas.h"
#include "ghc-perf/ghc/build/source.h"
#include "ghc-perf/results/units.h"
#include "render/table.h"
#include "render/tune/wording.h"

enum { MOST_FUNCTIONS = 3, MOST_DIFF_LINES = 40, LINES_BEFORE_KEY = 5 };

/* A function counts as one that allocates if it has this part of the allocation. */
#define LEAST_SHARE 0.1

static const char *const cost_names[COSTS] = {
    [COST_ALLOCATION] = "allocation", [COST_LIVE_DATA] = "live data", [COST_TIME] = "CPU time"};

static char *cost_text(double value, enum cost cost)
{
    if (isnan(value))
        return xstrdup("");
    return human_value(value, cost == COST_TIME ? UNIT_SECONDS : UNIT_BYTES);
}

/* Adds a line that is meant to be copied, and so is neither wrapped nor escaped for Markdown. */
static void add_code(struct strbuf *out, const char *line)
{
    strbuf_puts(out, "\n    ");
    text_printable(out, span_of(line));
    strbuf_puts(out, "\n\n");
}

/* Starts a paragraph. In Markdown it is no item of a list, so code may follow it. */
static void add_paragraph(struct strbuf *out, const struct style *style, const char *text)
{
    if (!span_ends(strbuf_span(out), "\n\n"))
        strbuf_putc(out, '\n');
    if (style->format != REPORT_MARKDOWN) {
        text_wrap(out, text, 0, 0);
        return;
    }
    style_text(out, style, TONE_PLAIN, text);
    strbuf_putc(out, '\n');
}

static void add_confirmation(struct strbuf *out, const struct style *style,
                             const struct compiler_tuning *tuning)
{
    AUTO_TABLE(table, "lrrrr");
    table_header(&table, "|baseline|with the flags|change|95% interval");
    for (enum cost cost = 0; cost < COSTS; cost++) {
        const struct judgement *judgement = &tuning->judgements[cost];
        if (!tuning->is_judged[cost])
            continue;
        table_add(&table, cost_names[cost]);
        table_adopt(&table, TONE_PLAIN, cost_text(judgement->base, cost));
        table_adopt(&table, TONE_PLAIN, cost_text(judgement->new, cost));
        enum tone tone = cost == tuning->cost ? TONE_GOOD : TONE_PLAIN;
        if (cost == COST_TIME && compiler_tuning_costs_time(tuning))
            tone = TONE_BAD;
        table_adopt(&table, tone, tuned_change_text(judgement->change));
        if (cost == COST_TIME && isfinite(judgement->low) && isfinite(judgement->high))
            table_adopt(&table, TONE_FAINT, tuned_interval_text(judgement->low, judgement->high));
        table_end_row(&table);
    }
    if (tuning->memory.new_runs) {
        table_add(&table, "resident memory");
        table_adopt(&table, TONE_PLAIN, human_value(tuning->memory.base, UNIT_BYTES));
        table_adopt(&table, TONE_PLAIN, human_value(tuning->memory.new, UNIT_BYTES));
        table_adopt(&table, compiler_tuning_costs_memory(tuning) ? TONE_BAD : TONE_PLAIN,
                    tuned_change_text(tuning->memory.change));
        table_end_row(&table);
    }
    table_render(out, style, &table);
    size_t runs = tuning->judgements[tuning->cost].new_runs;
    style_note(out, style, "These are from %zu fresh run%s of each, interleaved.", runs,
               plural(runs));
}

/* Modules differ in how the pragma must be written, and where. */
struct placement {
    bool is_literate, has_level;
};

/* Tells where to put the pragma in those of the cure's modules that have this PLACEMENT. */
static void add_placement(struct strbuf *out, const struct style *style,
                          const struct compiler_tuning *tuning, struct placement placement)
{
    AUTO_STRVEC(files);
    for (size_t i = 0; i < tuning->modules.count; i++) {
        const char *file = tuning->modules.items[i].file;
        if (is_literate_file_name(file) == placement.is_literate &&
            strvec_contains(&tuning->files_with_level, file) == placement.has_level)
            strvec_add(&files, file);
    }
    if (!files.count)
        return;
    AUTO_FREE char *list = strvec_join(&files, ", ");
    AUTO_STRBUF(text);
    strbuf_printf(&text, "Put this %s %s",
                  placement.has_level ? "below the pragma that sets optimisation flags in"
                                      : "at the top of",
                  list);
    if (tuning->modules.count < tuning->module_count)
        strbuf_printf(&text, " (%zu of %zu modules)", files.count, tuning->module_count);
    if (placement.is_literate && placement.has_level)
        strbuf_puts(&text, ", without the > if that pragma has none");
    else if (placement.is_literate)
        strbuf_puts(&text, ", with an empty line after it");
    strbuf_putc(&text, ':');
    add_paragraph(out, style, text.data);
    AUTO_FREE char *line = pragma_line_for(files.items[0], &tuning->flags);
    add_code(out, line);
}

static void add_pragma(struct strbuf *out, const struct style *style,
                       const struct compiler_tuning *tuning)
{
    if (tuning->pragma == PRAGMA_FAILS) {
        AUTO_FREE char *flags = strvec_join(&tuning->flags, " ");
        add_paragraph(out, style,
                      "An OPTIONS_GHC pragma did not give this gain. Add the flags to GHC's "
                      "command line, or to the end of ghc-options, and build from scratch:");
        add_code(out, flags);
        return;
    }
    if (tuning->pragma == PRAGMA_UNTRIED) {
        AUTO_FREE char *pragma = pragma_text(&tuning->flags);
        add_paragraph(out, style,
                      "The flags were tried on GHC's command line only. As a pragma they are:");
        add_code(out, pragma);
        return;
    }
    static const struct placement placements[] = {
        {0}, {.has_level = true}, {.is_literate = true}, {.is_literate = true, .has_level = true}};
    for (size_t i = 0; i < COUNT_OF(placements); i++)
        add_placement(out, style, tuning, placements[i]);
    for (size_t i = 0; i < tuning->flags.count && tuning->module_count > 1; i++)
        if (optimisation_is_global(tuning->flags.items[i]))
            style_note(out, style,
                       "Then build from scratch. GHC takes %s from the module that it reads last "
                       "and applies it to all, but does not recompile the others for it. So the "
                       "fault may be in another module, as the Core shows, and new imports may "
                       "undo the pragma. The flag is surer on the command line or in ghc-options.",
                       tuning->flags.items[i]);
}

static void add_cure(struct strbuf *out, const struct style *style,
                     const struct compiler_tuning *tuning)
{
    AUTO_FREE char *flags = strvec_join(&tuning->flags, " ");
    AUTO_FREE char *change = tuned_change_text(compiler_tuning_change(tuning));
    const char *costs =
        but_costs(compiler_tuning_costs_time(tuning), compiler_tuning_costs_memory(tuning));
    AUTO_FREE char *heading = xasprintf("%s with %s: %s %s%s", tuning->name, flags, change,
                                        cost_names[tuning->cost], costs);
    style_heading(out, style, heading);
    add_confirmation(out, style, tuning);
    for (size_t i = 0; i < tuning->flags.count; i++) {
        const char *meaning = optimisation_meaning(tuning->flags.items[i]);
        if (meaning)
            style_note(out, style, "%s %s.", tuning->flags.items[i], meaning);
    }
}

static void add_no_cure(struct strbuf *out, const struct style *style,
                        const struct compiler_tuning *tuning)
{
    AUTO_FREE char *heading = xasprintf("%s: no flag helps", tuning->name);
    style_heading(out, style, heading);
    const char *costs =
        tuning->has_tried_time ? "allocation, live data or CPU time" : "allocation or live data";
    style_note(out, style, "None of the flags that were tried gave a gain in %s worth advising.",
               tuning->cost == COST_TIME ? "CPU time" : costs);
    if (!tuning->has_tried_time)
        style_note(out, style, "A run is too short to time. Give the program more work.");
    if (tuning->unseen_saving > 0) {
        AUTO_FREE char *saving = human_percent(tuning->unseen_saving);
        style_note(out, style,
                   "The times varied so much that a saving of up to %s may have been missed. A "
                   "quieter machine would tell.",
                   saving);
    }
    if (tuning->may_ignore_flags)
        style_note(out, style,
                   "-O0 and -O2 allocate the very same, so the flags may not have reached the code "
                   "that does the work. It may be in a library, or a later -O may reset them.");
    size_t skipped = 0;
    for (size_t i = 0; i < tuning->builds.count; i++)
        skipped += tuning->builds.items[i]->failure != NULL;
    if (skipped)
        style_note(out, style, "Nothing is known of the %zu build%s that had to be skipped.",
                   skipped, plural(skipped));
}

static void add_caveats(struct strbuf *out, const struct style *style,
                        const struct compiler_tuning *tuning)
{
    if (tuning->baseline->flags.count)
        style_note(out, style,
                   "The command of --build does not optimise, and %s makes it worse. "
                   "So the baseline is the build with that.",
                   tuning->baseline->flags.items[0]);
    if (tuning->files_with_level.count) {
        AUTO_FREE char *files = strvec_join(&tuning->files_with_level, ", ");
        style_note(
            out, style,
            "A module's own optimisation flags overrule the command line. So each build also "
            "had its flags in a pragma below those, in %s.",
            files);
    }
    for (size_t i = 0; i < tuning->refusals.count; i++) {
        AUTO_FREE char *flags = strvec_join(&tuning->refusals.items[i].flags, " ");
        style_note(out, style, "Not advised: %s, as %s.", flags, tuning->refusals.items[i].reason);
    }
    if (tuning->is_output_unknown)
        style_note(out, style,
                   "The program's output varies between runs, so it was not checked that the "
                   "flags leave it alone.");
    if (tuning->is_output_empty)
        style_note(out, style,
                   "The program prints nothing, so no output could be compared. Files that it "
                   "writes are not checked, and the flags may change them.");
    if (tuning->is_cut_short)
        style_note(out, style,
                   "Bisection was cut short, so fewer flags or modules may do. "
                   "Raise --max-builds to go on.");
}

/* A label that leaves something out ends in the number of a footnote. The caller frees it. */
static char *row_label(const struct compiler_tuning *tuning, size_t row)
{
    AUTO_FREE char *label = tuned_build_label(tuning->builds.items[row]);
    if (!tuned_build_label_is_partial(tuning->builds.items[row]))
        return TAKE(label);
    size_t number = 0;
    for (size_t i = 0; i <= row; i++)
        number += tuned_build_label_is_partial(tuning->builds.items[i]);
    return xasprintf("%s [%zu]", label, number);
}

static void add_footnotes(struct strbuf *out, const struct style *style,
                          const struct compiler_tuning *tuning)
{
    size_t number = 0;
    for (size_t i = 0; i < tuning->builds.count; i++) {
        const struct tuned_build *build = tuning->builds.items[i];
        if (!tuned_build_label_is_partial(build))
            continue;
        AUTO_FREE char *all = strvec_join(build->files.count ? &build->files : &build->flags, " ");
        style_note(out, style, "[%zu] %s", ++number, all);
    }
}

static void add_builds(struct strbuf *out, const struct style *style,
                       const struct compiler_tuning *tuning)
{
    AUTO_FREE char *heading = xasprintf("%zu builds, and the change in %s", tuning->builds.count,
                                        cost_names[tuning->cost]);
    style_heading(out, style, heading);
    AUTO_TABLE(table, "lrrrr");
    table_header(&table, "build|allocation|live data|CPU time|change");
    for (size_t i = 0; i < tuning->builds.count; i++) {
        const struct tuned_build *build = tuning->builds.items[i];
        table_adopt(&table, TONE_PLAIN, row_label(tuning, i));
        for (enum cost cost = 0; cost < COSTS; cost++)
            table_adopt(&table, TONE_PLAIN, cost_text(build->costs[cost], cost));
        double change = tuned_build_change(tuning, build);
        if (build->failure)
            table_adopt(&table, TONE_WARNING, xstrdup("skipped"));
        else if (build == tuning->baseline)
            table_add(&table, "baseline");
        else if (isfinite(change))
            table_adopt(&table, TONE_PLAIN, tuned_change_text(change));
        table_end_row(&table);
    }
    table_render(out, style, &table);
    add_footnotes(out, style, tuning);
    style_note(out, style, "These times are of single runs, and so are rough.");
    if (tuning->cost == COST_TIME)
        style_note(out, style,
                   "The changes are from further runs, interleaved with the baseline's.");
    for (size_t i = 0; i < tuning->builds.count; i++) {
        const struct tuned_build *build = tuning->builds.items[i];
        AUTO_FREE char *label = row_label(tuning, i);
        if (build->failure)
            style_note(out, style, "Skipped %s: %s", label, build->failure);
    }
}

/* A diff that is too long is shown from just before its key line, unless that comes early. */
static size_t lines_to_skip(const struct core_change *change)
{
    size_t lines = 0;
    for (const char *at = change->diff; *at; at++)
        lines += *at == '\n';
    if (lines <= MOST_DIFF_LINES || change->key_line < MOST_DIFF_LINES / 2)
        return 0;
    size_t skipped = change->key_line - LINES_BEFORE_KEY;
    return skipped + MOST_DIFF_LINES > lines ? lines - MOST_DIFF_LINES : skipped;
}

static void add_diff(struct strbuf *out, const struct style *style,
                     const struct core_change *change)
{
    bool is_markdown = style->format == REPORT_MARKDOWN;
    struct style plain = {.colour = style->colour && !is_markdown};
    strbuf_puts(out, is_markdown ? "\n````diff\n" : "");
    struct span rest = span_of(change->diff);
    struct span line;
    size_t skipped = lines_to_skip(change);
    for (size_t count = 0; count < skipped; count++)
        span_line(&rest, &line);
    strbuf_puts(out, skipped ? "...\n" : "");
    for (size_t count = 0; count < MOST_DIFF_LINES && span_line(&rest, &line); count++) {
        AUTO_FREE char *whole = span_dup(line);
        AUTO_FREE char *shown = text_shortened(whole, SCREEN_WIDTH);
        enum tone tone = TONE_FAINT;
        if (*shown == '+' || *shown == '-')
            tone = *shown == '+' ? TONE_GOOD : TONE_BAD;
        style_text(out, &plain, tone, shown);
        strbuf_putc(out, '\n');
    }
    strbuf_puts(out, rest.length ? "...\n" : "");
    strbuf_puts(out, is_markdown ? "````\n" : "");
}

static void add_core(struct strbuf *out, const struct style *style,
                     const struct compiler_tuning *tuning)
{
    size_t count = tuning->changed_functions;
    AUTO_FREE char *heading = xasprintf("The Core of %zu function%s changed", count, plural(count));
    style_heading(out, style, heading);
    if (tuning->top_allocator && tuning->top_share >= LEAST_SHARE) {
        AUTO_FREE char *share = human_percent(tuning->top_share);
        style_note(out, style, "Of your functions, %s allocated most in the baseline: about %s.",
                   tuning->top_allocator, share);
    }
    if (tuning->merged_function)
        style_note(out, style,
                   "%s has no Core under its own name. GHC has inlined it into a caller, or named "
                   "it after one.",
                   tuning->merged_function);
    for (size_t i = 0; i < tuning->core_changes.count && i < MOST_FUNCTIONS; i++) {
        const struct core_change *change = &tuning->core_changes.items[i];
        if (i > 0 && change->share < LEAST_SHARE)
            continue;
        AUTO_STRBUF(title);
        strbuf_printf(&title, "%s.%s", change->module, change->function);
        /* A small share says little, as what was inlined here counts under its own name. */
        if (change->share >= LEAST_SHARE) {
            AUTO_FREE char *share = human_percent(change->share);
            strbuf_printf(&title, ", which was on the stack for about %s of the allocation", share);
        } else {
            strbuf_puts(&title, ", with any code that GHC has merged into it");
        }
        strbuf_putc(&title, ':');
        add_paragraph(out, style, title.data);
        add_diff(out, style, change);
    }
    add_paragraph(out, style, "Both dumps are kept. To see all of the difference:");
    AUTO_FREE char *before = words_quote((char *[]){tuning->core_before, NULL});
    AUTO_FREE char *after = words_quote((char *[]){tuning->core_after, NULL});
    strbuf_puts(out, "\n    diff -ruw ");
    text_printable(out, span_of(before));
    strbuf_puts(out, " \\\n        ");
    text_printable(out, span_of(after));
    strbuf_putc(out, '\n');
}

void compiler_tuning_render(struct strbuf *out, const struct style *style,
                            const struct compiler_tuning *tuning)
{
    if (tuning->flags.count)
        add_cure(out, style, tuning);
    else
        add_no_cure(out, style, tuning);
    add_caveats(out, style, tuning);
    if (tuning->flags.count)
        add_pragma(out, style, tuning);
    add_builds(out, style, tuning);
    if (tuning->core_before)
        add_core(out, style, tuning);
}
