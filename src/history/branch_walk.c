#include "ghc-perf/history/branch_walk.h"

struct error *branch_walk_begin(struct branch_walk *walk, const char *fork,
                                const struct baseline_set *at_fork, const struct side *new)
{
    for (size_t i = 0; i < new->entries.count; i++) {
        const char *test = side_entry_benchmark(&new->entries.items[i]);
        size_t limit = SIZE_MAX;
        if (interner_has(&at_fork->served, test))
            limit = blocks_count_naming(&baseline_set_member(at_fork, test)->blocks, test);
        if (!limit)
            continue;
        strvec_add(&walk->tests, test);
        ARRAY_PUSH(walk->limits, limit);
    }
    if (!walk->tests.count)
        return NULL;
    AUTO_FREE char *range = xasprintf("%s..%s", fork, walk->head);
    TRY(commits_list(&walk->commits, walk->repository, (char *[]){range, NULL}, 0, 0));
    return records_survey(walk->repository, &walk->commits, walk->shelf, &walk->standings);
}

static struct error *try_commit(struct branch_walk *walk, struct baseline_set *set,
                                const struct commit *commit)
{
    AUTO_STRVEC(served);
    bool loaded = false;
    TRY(baseline_set_add(set, walk->repository, commit, walk->shelf.env, walk->head));
    struct set_member *member = &set->members.items[set->members.count - 1];
    for (size_t i = 0; i < walk->tests.count; i++) {
        const char *test = walk->tests.items[i];
        size_t later_blocks = blocks_count_naming(&member->blocks, test);
        if (later_blocks >= walk->limits.items[i] || interner_has(&set->served, test))
            continue;
        if (!loaded)
            TRY(holding_load(&member->baseline.holding, walk->repository, commit->id, walk->shelf));
        loaded = true;
        if (!holding_has(&member->baseline.holding, test))
            continue;
        walk->limits.items[i] = later_blocks;
        if (!equal(baseline_set_member(walk->nearest, test)->baseline.id, commit->id))
            strvec_add(&served, test);
    }
    baseline_set_serve(set, &served);
    if (!served.count)
        baseline_set_drop_last(set);
    return NULL;
}

static bool is_over(const struct branch_walk *walk)
{
    for (size_t i = 0; i < walk->limits.count; i++)
        if (walk->limits.items[i])
            return false;
    return true;
}

struct error *branch_walk_next(struct branch_walk *walk, struct baseline_set *set)
{
    set->only_served = true;
    /* The last commit is HEAD. */
    for (size_t i = 0; i + 1 < walk->commits.count && !is_over(walk); i++)
        if (walk->standings[i] == STANDING_MEASURED)
            TRY(try_commit(walk, set, &walk->commits.items[i]));
    return NULL;
}

void branch_walk_deinit(struct branch_walk *walk)
{
    commits_deinit(&walk->commits);
    free(walk->standings);
    strvec_deinit(&walk->tests);
    free(walk->limits.items);
}
