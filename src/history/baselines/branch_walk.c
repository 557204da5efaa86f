#include "history/baselines/branch_walk.h"

/* Whether the baselines AT_START, of the branch point START, could fail to show REGRESSION. */
static bool is_pending_at_start(const struct branch_walk *walk, const char *start,
                                const struct baseline_set *at_start,
                                struct metric_change regression)
{
    if (!interner_has(&at_start->assigned, regression.test))
        return true;
    /* A benchmark that is found only further back may have been removed, and then added again. */
    const struct baseline *baseline = baseline_set_lookup(at_start, regression.test);
    if (baseline != &at_start->items[0])
        return true;
    /* If the branch point itself is not measured, a block before it can hide a change too. */
    return !equal(baseline->id, start) && blocks_accept(&baseline->blocks, walk->scope, regression);
}

/* Adds to PENDING each test of which a block in MESSAGE accepts a regression. */
static void add_accepted_tests(const struct branch_walk *walk, struct span message,
                               struct interner *pending)
{
    AUTO(blocks_deinit) struct blocks blocks = {0};
    blocks_parse(&blocks, message);
    if (!blocks.count)
        return;
    for (size_t i = 0; i < walk->regressions.count; i++) {
        struct metric_change regression = walk->regressions.items[i];
        if (blocks_accept(&blocks, walk->scope, regression))
            interner_add(pending, span_of(regression.test));
    }
}

/* Makes each test pending at the commits of RANGE that accept a regression of it. */
static struct error *read_messages(struct branch_walk *walk, const char *range)
{
    AUTO_STRBUF(log);
    TRY(GIT(walk->repository, &log, "log", "-z", "--no-show-signature", "--format=tformat:%H%n%B",
            range, "--"));
    for (struct span rest = strbuf_span(&log); rest.length;) {
        struct span message = span_of(git_take_field(&rest));
        struct span id = {0};
        span_split(&message, "\n", &id);
        uint32_t index = commits_find(&walk->commits, id);
        if (index != NO_COMMIT)
            add_accepted_tests(walk, message, &walk->pending[index]);
    }
    return NULL;
}

struct error *branch_walk_begin(struct branch_walk *walk, const char *start,
                                const struct baseline_set *at_start)
{
    for (size_t i = 0; i < walk->regressions.count; i++) {
        struct metric_change regression = walk->regressions.items[i];
        if (is_pending_at_start(walk, start, at_start, regression))
            interner_add(&walk->pending_at_start, span_of(regression.test));
    }
    AUTO_FREE char *range = xasprintf("%s..%s", start, walk->head);
    TRY(commits_list(&walk->commits, walk->repository, (char *[]){range, NULL}, 0, 0));
    walk->pending = xcalloc(walk->commits.count, sizeof *walk->pending);
    TRY(read_messages(walk, range));
    return records_survey(walk->repository, &walk->commits, walk->scope, &walk->states);
}

/* A test that is pending after any parent is pending at the commit INDEX too. */
static void inherit_from_parents(struct branch_walk *walk, size_t index)
{
    struct span parents = span_of(walk->commits.items[index].parents);
    for (struct span id; span_split(&parents, " ", &id);) {
        uint32_t parent = commits_find(&walk->commits, id);
        const struct interner *tests =
            parent == NO_COMMIT ? &walk->pending_at_start : &walk->pending[parent];
        for (uint32_t i = 0; i < tests->entries.count; i++)
            interner_add(&walk->pending[index], interner_span(tests, i));
    }
}

/* CI's environment if the nearest baseline of TEST is from CI, and NULL if it is a local one. */
static const char *ci_env_for(const struct branch_walk *walk, const char *test)
{
    const struct baseline *nearest = baseline_set_lookup(walk->nearest, test);
    return nearest->from_ci ? nearest->env : NULL;
}

/*
 * Makes the commit at INDEX the baseline of the pending tests that it has measured, which are then
 * no longer pending. It uses CI's figures of CI_ENV, or the local ones if that is NULL. SET stays
 * empty unless this calls for a comparison that has not been made yet.
 */
static struct error *assign_pending(struct branch_walk *walk, struct baseline_set *set,
                                    size_t index, const char *ci_env)
{
    const struct commit *commit = &walk->commits.items[index];
    const char *env = ci_env ? ci_env : walk->scope.env;
    TRY(baseline_set_add(set, walk->repository, commit, env, walk->head));
    struct baseline *baseline = &set->items[0];
    baseline->from_ci = ci_env != NULL;
    TRY(baseline_load(baseline, walk->repository, walk->scope.way));

    struct interner *pending = &walk->pending[index];
    struct interner still_pending = {0};
    AUTO_STRVEC(to_compare);
    for (uint32_t i = 0; i < pending->entries.count; i++) {
        const char *test = interner_text(pending, i);
        /* CI's figures stand in only for a test that has no local baseline. */
        bool is_usable = !baseline->from_ci || ci_env_for(walk, test);
        bool is_compared_already = equal(baseline_set_lookup(walk->nearest, test)->id, commit->id);
        if (!is_usable || !stored_results_has(&baseline->stored, test))
            interner_add(&still_pending, span_of(test));
        else if (!is_compared_already)
            strvec_add(&to_compare, test);
    }
    interner_deinit(pending);
    *pending = still_pending;

    if (to_compare.count)
        baseline_set_assign(set, &to_compare);
    else
        baseline_set_drop_last(set);
    return NULL;
}

/* Tries the commit's local figures as a baseline, and then CI's. */
static struct error *visit_commit(struct branch_walk *walk, struct baseline_set *set, size_t index)
{
    inherit_from_parents(walk, index);
    const struct interner *pending = &walk->pending[index];
    if (walk->states[index] == COMMIT_MEASURED && pending->entries.count)
        TRY(assign_pending(walk, set, index, NULL));
    if (set->count)
        return NULL;
    for (uint32_t i = 0; i < pending->entries.count; i++) {
        const char *ci_env = ci_env_for(walk, interner_text(pending, i));
        if (ci_env)
            return assign_pending(walk, set, index, ci_env);
    }
    return NULL;
}

struct error *branch_walk_next(struct branch_walk *walk, struct baseline_set *set)
{
    set->only_assigned = true;
    /* The last commit is HEAD, which cannot be its own baseline. */
    while (!set->count && walk->next + 1 < walk->commits.count) {
        TRY(visit_commit(walk, set, walk->next));
        walk->next++;
    }
    return NULL;
}

bool branch_walk_is_cut_short(const struct branch_walk *walk)
{
    if (!walk->repository->shallow || !walk->pending_at_start.entries.count)
        return false;
    /* Where a shallow clone ends, git shows a commit as having no parents. */
    for (size_t i = 0; i < walk->commits.count; i++)
        if (!*walk->commits.items[i].parents)
            return true;
    return false;
}

void branch_walk_deinit(struct branch_walk *walk)
{
    if (walk->pending)
        for (size_t i = 0; i < walk->commits.count; i++)
            interner_deinit(&walk->pending[i]);
    free(walk->pending);
    interner_deinit(&walk->pending_at_start);
    commits_deinit(&walk->commits);
    free(walk->states);
    free(walk->regressions.items);
}
