#include "cli/history.h"

#include "cli/console.h"
#include "ghc-perf/base/system/atomic_file.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/text.h"
#include "ghc-perf/formats/save.h"
#include "ghc-perf/history/notes/notes.h"

/* The value becomes a field of a line in the notes, so it must not be able to break the line. */
static struct error *set_note_field(const struct option_spec *spec, const char *value, void *field)
{
    AUTO_STRBUF(printable);
    text_printable(&printable, span_of(value));
    if (!equal(strbuf_text(&printable), value) || strchr(value, '"'))
        return error_new("it cannot hold a tab, a quote or another such character");
    return option_text(spec, value, field);
}

const struct option_spec note_scope_options[] = {
    {"test-env", 0, "NAME", set_note_field, offsetof(struct note_scope, env),
     "the machine or setting that results are from (default local)"},
    {"way", 0, "WAY", set_note_field, offsetof(struct note_scope, way),
     "how the program was built (default normal)"},
    {0},
};

struct note_scope note_scope_or_default(struct note_scope scope)
{
    if (!scope.env)
        scope.env = "local";
    if (!scope.way)
        scope.way = "normal";
    return scope;
}

const struct option_spec measurer_options[] = {
    {"suite-file", 0, "FILE", option_text, offsetof(struct measurer_options, suite),
     "the suite to run at each commit (default " DEFAULT_SUITE ")"},
    {"repeat", 'r', "N", option_positive, offsetof(struct measurer_options, repeat),
     "measure N runs, whatever the suite says"},
    {"quiet", 'q', NULL, option_flag, offsetof(struct measurer_options, quiet),
     "no progress; only what went wrong"},
    {0},
};

struct error *measurer_open(struct measurer *measurer, struct repository *repository,
                            const struct measurer_options *options)
{
    *measurer = (struct measurer){
        .repository = repository,
        .scope = note_scope_or_default(options->scope),
        .suite_path = options->suite ? options->suite : DEFAULT_SUITE,
        .repeat = options->repeat,
        .warner = &console_warner,
        .rescue = results_rescue,
        .copy = options->copy,
    };
    if (!options->quiet)
        measurer->narrator = &console_narrator;
    TRY(repository_open(repository));
    return measurer_init(measurer);
}

const struct option_spec history_series_options[] = {
    {"test-name", 0, "REGEX", option_text, offsetof(struct history_series_filter, test_name),
     "only the benchmarks whose names match REGEX"},
    {"metric", 'm', "GLOB", option_list, offsetof(struct history_series_filter, metrics),
     "these metrics, instead of the headline metrics"},
    {0},
};

const struct option_spec history_choice_options[] = {
    {"test-env", 0, "NAME", option_text, offsetof(struct history_choice, filter.env),
     "only this environment"},
    {"way", 0, "WAY", option_text, offsetof(struct history_choice, filter.way), "only this way"},
    {"ci", 0, NULL, option_flag, offsetof(struct history_choice, filter.ci),
     "read " NOTES_CI_LINES ", and not the local notes"},
    {"first-parent", 0, NULL, option_flag, offsetof(struct history_choice, first_parent),
     "leave out the commits of merged branches"},
    {"all", 0, NULL, option_flag, offsetof(struct history_choice, filter.all),
     "every metric and commit, and not only the headlines"},
    {0},
};

void history_series_filter_release(void *options)
{
    strvec_deinit(&((struct history_series_filter *)options)->metrics);
}

/* Says why the timeline has no history series. */
static struct error *no_results(const struct history *history,
                                const struct history_series_filter *filter)
{
    const char *ref = history_series_filter_ref(filter);
    if (history->timeline.breakages.count)
        return error_new("none of these commits has such results, and %.*s is broken: %s", SHORT_ID,
                         interner_text(&history->timeline.broken, 0),
                         history->timeline.breakages.items[0]);
    if (filter->env || filter->way || filter->test_name || filter->metrics.count)
        return error_new(
            "no results in %s match; try without --test-env, --way, --test-name and --metric", ref);
    return git_hint_shallow(
        &history->repository,
        error_new("these commits have no results in %s; run 'ghc-perf history measure', or fetch "
                  "the notes: ghc-perf history sync --no-push",
                  ref));
}

static struct error *fill_history(struct history *history, const struct history_choice *choice,
                                  char **operands, unsigned flags)
{
    const struct history_series_filter *filter = &choice->filter;
    struct timeline *timeline = &history->timeline;
    if (choice->first_parent)
        flags |= COMMITS_FIRST_PARENT;
    TRY(repository_open(&history->repository));
    TRY(commits_list(&history->commits, &history->repository, operands, flags, 0));
    if (!history->commits.count)
        return error_new("the range %s holds no commit; the older end comes first", operands[0]);
    TRY(timeline_load(timeline, &history->repository, &history->commits, filter));
    if (timeline->bad_lines)
        warner_say(&console_warner,
                   "left out %zu line%s of %s: each must have five fields, the last a number",
                   timeline->bad_lines, plural(timeline->bad_lines),
                   history_series_filter_ref(filter));
    TRY(timeline_find_broken(timeline, &history->repository, filter));
    if (!timeline->series.count)
        return no_results(history, filter);
    bool is_range = operands[0] && strstr(operands[0], "..");
    if (is_range)
        TRY(timeline_look_back(timeline, &history->repository, filter));
    return NULL;
}

struct error *history_load(struct history *history, const struct history_choice *choice,
                           char **operands, unsigned flags)
{
    *history = (struct history){0};
    struct error *error = fill_history(history, choice, operands, flags);
    if (error)
        history_deinit(history);
    return error;
}

void history_deinit(struct history *history)
{
    timeline_deinit(&history->timeline);
    commits_deinit(&history->commits);
    repository_deinit(&history->repository);
    *history = (struct history){0};
}
