#include "ghc-perf/history/branch_walk.h"

/* Where the fork is not measured itself, a block before it can hide the branch's changes too. */
static bool waits_at_fork(const struct branch_walk *walk, const char *fork,
                          const struct baseline_set *at_fork, struct metric_change change)
{
    if (!interner_has(&at_fork->served, change.test))
        return true;
    const struct set_member *member = baseline_set_member(at_fork, change.test);
    return !equal(member->baseline.id, fork) && blocks_accept(&member->blocks, walk->shelf, change);
}

static void wait_after_blocks(const struct branch_walk *walk, const char *message,
                              struct interner *waiting)
{
    AUTO(blocks_deinit) struct blocks blocks = {0};
    blocks_parse(&blocks, span_of(message));
    for (size_t i = 0; blocks.count && i < walk->worsenings.count; i++)
        if (blocks_accept(&blocks, walk->shelf, walk->worsenings.items[i]))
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
    return records_survey(walk->repository, &walk->commits, walk->shelf, &walk->standings);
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

/* Makes COMMIT the baseline of those of WAITING that it has measured, and leaves the rest there. */
static struct error *serve_waiting(const struct branch_walk *walk, struct baseline_set *set,
                                   const struct commit *commit, struct interner *waiting)
{
    AUTO_STRVEC(served);
    struct interner unserved = {0};
    TRY(baseline_set_add(set, walk->repository, commit, walk->shelf.env, walk->head));
    struct holding *holding = &set->members.items[0].baseline.holding;
    TRY(holding_load(holding, walk->repository, commit->id, walk->shelf));
    for (uint32_t i = 0; i < waiting->entries.count; i++) {
        const char *test = interner_text(waiting, i);
        if (!holding_has(holding, test))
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

struct error *branch_walk_next(struct branch_walk *walk, struct baseline_set *set)
{
    set->only_served = true;
    /* The last commit is HEAD. */
    while (!set->members.count && walk->next + 1 < walk->commits.count) {
        size_t place = walk->next++;
        inherit_from_parents(walk, place);
        if (walk->standings[place] == STANDING_MEASURED && walk->waiting[place].entries.count)
            TRY(serve_waiting(walk, set, &walk->commits.items[place], &walk->waiting[place]));
    }
    return NULL;
}

void branch_walk_deinit(struct branch_walk *walk)
{
    for (size_t i = 0; walk->waiting && i < walk->commits.count; i++)
        interner_deinit(&walk->waiting[i]);
    free(walk->waiting);
    interner_deinit(&walk->waiting_at_fork);
    commits_deinit(&walk->commits);
    free(walk->standings);
    free(walk->worsenings.items);
}
