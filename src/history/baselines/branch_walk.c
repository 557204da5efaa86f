#include "history/baselines/branch_walk.h"

static bool waits_at_fork(const struct branch_walk *walk, const char *fork,
                          const struct baseline_set *at_fork, struct metric_change change)
{
    if (!interner_has(&at_fork->served, change.test))
        return true;
    const struct set_member *member = baseline_set_member(at_fork, change.test);
    /* A benchmark that is found only further back may have been removed, and now added again. */
    if (member != at_fork->members.items)
        return true;
    /* Where the fork is not measured itself, a block before it can hide a change too. */
    return !equal(member->baseline.id, fork) && blocks_accept(&member->blocks, walk->scope, change);
}

static void wait_after_blocks(const struct branch_walk *walk, const char *message,
                              struct interner *waiting)
{
    AUTO(blocks_deinit) struct blocks blocks = {0};
    blocks_parse(&blocks, span_of(message));
    for (size_t i = 0; blocks.count && i < walk->worsenings.count; i++)
        if (blocks_accept(&blocks, walk->scope, walk->worsenings.items[i]))
            interner_add(waiting, span_of(walk->worsenings.items[i].test));
}

static struct error *read_messages(struct branch_walk *walk, const char *range)
{
    AUTO_STRBUF(log);
    TRY(GIT(walk->repository, &log, "log", "-z", "--no-show-signature", "--format=tformat:%H%n%B",
            range, "--"));
    for (size_t at = 0; at < log.length; at += strlen(log.data + at) + 1) {
        struct span id = {log.data + at, strcspn(log.data + at, "\n")};
        uint32_t place = interner_find(&walk->commits.ids, id);
        if (place != NOT_INTERNED)
            wait_after_blocks(walk, id.data + id.length, &walk->waiting[place]);
    }
    return NULL;
}

struct error *branch_walk_begin(struct branch_walk *walk, const char *fork,
                                const struct baseline_set *at_fork)
{
    for (size_t i = 0; i < walk->worsenings.count; i++)
        if (waits_at_fork(walk, fork, at_fork, walk->worsenings.items[i]))
            interner_add(&walk->waiting_at_fork, span_of(walk->worsenings.items[i].test));
    AUTO_FREE char *range = xasprintf("%s..%s", fork, walk->head);
    TRY(commits_list(&walk->commits, walk->repository, (char *[]){range, NULL}, 0, 0));
    walk->waiting = xcalloc(walk->commits.count, sizeof *walk->waiting);
    TRY(read_messages(walk, range));
    return records_survey(walk->repository, &walk->commits, walk->scope, &walk->states);
}

static void inherit_from_parents(struct branch_walk *walk, size_t place)
{
    struct span rest = span_of(walk->commits.items[place].parents);
    for (struct span id; span_split(&rest, " ", &id);) {
        uint32_t parent = interner_find(&walk->commits.ids, id);
        const struct interner *tests =
            parent == NOT_INTERNED ? &walk->waiting_at_fork : &walk->waiting[parent];
        for (uint32_t i = 0; i < tests->entries.count; i++)
            interner_add(&walk->waiting[place], span_of(interner_text(tests, i)));
    }
}

/* The environment of CI's figures, if TEST has no local ones to be judged against; else NULL. */
static const char *ci_env_for(const struct branch_walk *walk, const char *test)
{
    const struct baseline *nearest = &baseline_set_member(walk->nearest, test)->baseline;
    return nearest->from_ci ? nearest->env : NULL;
}

/*
 * Makes the commit at PLACE the baseline of the waiting tests that it has measured, and leaves the
 * others waiting. CI_ENV is NULL for local figures.
 */
static struct error *serve_waiting(struct branch_walk *walk, struct baseline_set *set, size_t place,
                                   const char *ci_env)
{
    AUTO_STRVEC(served);
    struct interner unserved = {0};
    struct interner *waiting = &walk->waiting[place];
    const struct commit *commit = &walk->commits.items[place];
    TRY(baseline_set_add(set, walk->repository, commit, ci_env ? ci_env : walk->scope.env,
                         walk->head));
    struct baseline *baseline = &set->members.items[0].baseline;
    baseline->from_ci = ci_env != NULL;
    TRY(baseline_load(baseline, walk->repository, walk->scope.way));
    for (uint32_t i = 0; i < waiting->entries.count; i++) {
        const char *test = interner_text(waiting, i);
        if (!stored_results_has(&baseline->stored, test) || (ci_env && !ci_env_for(walk, test)))
            interner_add(&unserved, span_of(test));
        else if (!equal(baseline_set_member(walk->nearest, test)->baseline.id, commit->id))
            strvec_add(&served, test);
    }
    interner_deinit(waiting);
    *waiting = unserved;
    baseline_set_serve(set, &served);
    if (!served.count)
        baseline_set_drop_last(set);
    return NULL;
}

static struct error *try_commit(struct branch_walk *walk, struct baseline_set *set, size_t place)
{
    const struct interner *waiting = &walk->waiting[place];
    const char *ci_env = NULL;
    if (walk->states[place] == COMMIT_MEASURED && waiting->entries.count)
        TRY(serve_waiting(walk, set, place, NULL));
    for (uint32_t i = 0; i < waiting->entries.count && !ci_env; i++)
        ci_env = ci_env_for(walk, interner_text(waiting, i));
    return ci_env && !set->members.count ? serve_waiting(walk, set, place, ci_env) : NULL;
}

struct error *branch_walk_next(struct branch_walk *walk, struct baseline_set *set)
{
    set->only_served = true;
    /* The last commit is HEAD. */
    while (!set->members.count && walk->next + 1 < walk->commits.count) {
        inherit_from_parents(walk, walk->next);
        TRY(try_commit(walk, set, walk->next++));
    }
    return NULL;
}

bool branch_walk_is_cut_short(const struct branch_walk *walk)
{
    bool has_root = false;
    for (size_t i = 0; i < walk->commits.count; i++)
        has_root = has_root || !*walk->commits.items[i].parents;
    return has_root && walk->repository->shallow && walk->waiting_at_fork.entries.count;
}

void branch_walk_deinit(struct branch_walk *walk)
{
    for (size_t i = 0; walk->waiting && i < walk->commits.count; i++)
        interner_deinit(&walk->waiting[i]);
    free(walk->waiting);
    interner_deinit(&walk->waiting_at_fork);
    commits_deinit(&walk->commits);
    free(walk->states);
    free(walk->worsenings.items);
}
