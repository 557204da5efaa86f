/* ghc-perf compare: a verdict on saved results. */
#include <errno.h>

#include "cli/comparing.h"
#include "cli/history.h"
#include "cli/saving.h"
#include "ghc-perf/base/system/atomic_file.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/history/baselines/own_suite.h"
#include "ghc-perf/render/differential.h"
#include "ghc-perf/results/context.h"

struct options {
    struct compare_plan plan;
    struct report_options report;
    struct note_scope scope;
    enum profile_choice on;
};

/* Returns the ID of the commit that OPERAND names, or NULL if it is a file or no commit. */
static char *commit_named(struct repository *repository, const char *operand)
{
    char *id = NULL;
    if (equal(operand, "-") || path_exists(operand))
        return NULL;
    if (repository->top || !failed(repository_open(repository)))
        failed(git_resolve(repository, operand, &id));
    return id;
}

static struct error *load_commit(struct side *side, const struct repository *repository,
                                 const char *id, struct note_scope scope)
{
    AUTO_STORED_RESULTS(stored);
    TRY(stored_results_load(&stored, repository, id, scope));
    if (stored.broken)
        return error_new("%s is recorded as broken: %s", side->name, stored.broken);
    if (!stored.side.entries.count)
        return error_new("%s has no results in environment '%s', way '%s'; choose others with "
                         "--test-env and --way, or run 'ghc-perf history measure %s'",
                         side->name, scope.env, scope.way, side->name);
    results_merge(&side->results, &stored.side.results, NULL);
    return NULL;
}

/* Adds the ID of each commit to IDS. A file has its path there. */
static struct error *load_sides(struct sides *sides, char **operands, struct note_scope scope,
                                struct strvec *ids)
{
    AUTO_REPOSITORY(repository);
    AUTO_FREE bool *is_commit = xcalloc(sides->count, sizeof *is_commit);
    bool has_commit = false;
    for (size_t i = 0; operands[i]; i++) {
        struct side *side = &sides->items[i];
        AUTO_FREE char *id = commit_named(&repository, operands[i]);
        strvec_add(ids, id ? id : operands[i]);
        side->name = operands[i];
        is_commit[i] = id != NULL;
        has_commit = has_commit || is_commit[i];
        struct error *error =
            id ? load_commit(side, &repository, id, scope) : side_load(side, operands[i]);
        if (repository.top && error_has_errno(error, ENOENT))
            return error_hint(error, "nor is it a commit");
        TRY(error);
    }
    for (size_t i = 0; i < sides->count && has_commit; i++) {
        sides->items[i].of_history = true;
        side_arrange(&sides->items[i]);
        /* A benchmark that a commit's suite has was not removed, even if it has no results. */
        if (i > 0 && is_commit[i])
            side_expect_own_suite(&sides->items[i], &repository, ids->items[i]);
    }
    return NULL;
}

static struct error *write_flamegraph(const struct options *options, const struct sides *sides)
{
    if (sides->count != 2)
        return error_new("--flamegraph compares two sides, but there are %zu", sides->count);
    TRY(check_page_is_ours(options->report.flamegraph));
    AUTO(profile_pair_deinit) struct profile_pair pair = {0};
    TRY(profile_pair_find(&pair, &sides->items[0], &sides->items[1], options->on));
    AUTO_STRBUF(page);
    differential_render(&page, &pair);
    return atomic_file_write(options->report.flamegraph, strbuf_span(&page));
}

static struct error *report(struct options *options, const struct sides *sides, int *status)
{
    if (options->report.flamegraph)
        TRY(write_flamegraph(options, sides));
    return print_comparison(sides, &options->plan, &options->report, status);
}

#define TWO_FILES "give a base and at least one more file: ghc-perf compare before.json after.json"

/* Compares each later command of one file with its first. */
static struct error *compare_commands(struct options *options, const char *path, int *status)
{
    AUTO(side_deinit) struct side whole = {0};
    TRY(side_load(&whole, path));
    if (whole.entries.count < 2)
        return error_new("%s does not hold several commands; " TWO_FILES, path);
    AUTO(sides_deinit) struct sides sides;
    sides_init(&sides, whole.entries.count);
    for (size_t i = 0; i < sides.count; i++)
        side_init_of_entry(&sides.items[i], &whole, &whole.entries.items[i]);
    return report(options, &sides, status);
}

static struct error *compare(void *data, char **operands, int *status)
{
    struct options *options = data;
    if (options->on != CHOICE_NONE && !options->report.flamegraph)
        return error_new("--on chooses the profile for --flamegraph FILE, which is not given");
    size_t count = 0;
    while (operands[count])
        count++;
    if (count == 1 && (equal(*operands, "-") || path_exists(*operands)))
        return compare_commands(options, *operands, status);
    if (count < 2)
        return error_new(TWO_FILES);
    AUTO(sides_deinit) struct sides sides;
    AUTO_STRVEC(ids);
    sides_init(&sides, count);
    TRY(load_sides(&sides, operands, note_scope_or_default(options->scope), &ids));
    sides.same_source = count == 2 && (equal(ids.items[0], ids.items[1]) ||
                                       path_same_file(ids.items[0], ids.items[1]));
    return report(options, &sides, status);
}

static void release(void *options)
{
    compare_plan_deinit(&((struct options *)options)->plan);
}

static const struct option_spec own_options[] = {
    {"flamegraph", 0, "FILE", option_text, offsetof(struct options, report.flamegraph),
     "write how two sides' profiles differ as a flame graph, in one HTML file"},
    {"on", 0, PROFILE_CHOICES, option_choice, offsetof(struct options, on),
     "the kind of profile for --flamegraph; a .prof file has time and allocation"},
    {0},
};

const struct command compare_command = {
    .name = "compare",
    .usage = "[OPTION...] BASE [NEW...]",
    .purpose = "say whether saved results differ",
    .details =
        "Compare each NEW with BASE. They may be any files that 'show' reads, or commits that have "
        "stored results. A file that is given alone must hold several commands, and its first is "
        "the base. Each metric of each"
        " benchmark gets its change, a 95% interval and a verdict. With --fail-above, the exit "
        "status is 1 if the metric has regressed by too much, and 2 if the results are too "
        "incomplete to tell.",
    .groups =
        (const struct option_group[]){{compare_options, offsetof(struct options, plan)},
                                      {layout_options, offsetof(struct options, plan)},
                                      {gate_options, offsetof(struct options, plan)},
                                      {evidence_options, offsetof(struct options, plan)},
                                      {comparison_format_options, offsetof(struct options, report)},
                                      {detail_options, offsetof(struct options, report)},
                                      {own_options, 0},
                                      {note_scope_options, offsetof(struct options, scope)},
                                      {0}},
    .options_size = sizeof(struct options),
    .run = compare,
    .release = release,
};
