#include "ghc-perf/history/baselines/set.h"

#include "ghc-perf/results/label.h"

/* A benchmark that no commit measured whole must not cost one search for each commit. */
enum { MOST_FRUITLESS_SEARCHES = 20 };

static struct baseline *last_baseline(const struct baseline_set *set)
{
    return &set->items[set->count - 1];
}

/* Fills in the baseline's distance and blocks, from the commits between it and HEAD. */
static struct error *read_commits_since(struct baseline *baseline,
                                        const struct repository *repository, const char *head)
{
    AUTO_STRBUF(messages);
    AUTO_FREE char *range = xasprintf("%s..%s", baseline->id, head);
    TRY(GIT(repository, &messages, "log", "-z", "--no-show-signature", "--format=tformat:%B", range,
            "--"));
    for (struct span rest = strbuf_span(&messages); rest.length;) {
        blocks_parse(&baseline->blocks, span_of(git_take_field(&rest)));
        baseline->distance++;
    }
    return NULL;
}

struct error *baseline_set_add(struct baseline_set *set, const struct repository *repository,
                               const struct commit *commit, const char *env, const char *head)
{
    struct baseline baseline = {
        .id = xstrdup(commit->id),
        .subject = xstrdup(commit->subject),
        .env = xstrdup(env),
    };
    ARRAY_PUSH(*set, baseline);
    return read_commits_since(last_baseline(set), repository, head);
}

void baseline_set_assign(struct baseline_set *set, const struct strvec *tests)
{
    struct baseline *baseline = last_baseline(set);
    for (size_t i = 0; i < tests->count; i++) {
        const char *test = tests->items[i];
        if (interner_has(&set->assigned, test) || !stored_results_has(&baseline->stored, test))
            continue;
        interner_add(&set->assigned, span_of(test));
        ARRAY_PUSH(set->assigned_to, set->count - 1);
        strvec_add(&baseline->tests, test);
    }
}

void baseline_set_drop_last(struct baseline_set *set)
{
    baseline_deinit(last_baseline(set));
    set->count--;
}

/* The state of baseline_set_find, which searches again while some tests have no baseline. */
struct set_search {
    const struct repository *repository;
    struct baseline_search search;
    struct strvec tests;
    struct strvec tried; /* the commits whose local results have been looked at */
    bool is_finished;    /* Another search could find nothing more. */
};

/* Adds each of TESTS that has no baseline yet to UNASSIGNED, encoded as in the notes. */
static void list_unassigned(const struct baseline_set *set, const struct strvec *tests,
                            struct interner *unassigned)
{
    for (size_t i = 0; i < tests->count; i++) {
        if (interner_has(&set->assigned, tests->items[i]))
            continue;
        AUTO_STRBUF(encoded);
        label_encode_part(&encoded, span_of(tests->items[i]));
        interner_add(unassigned, strbuf_span(&encoded));
    }
}

/* Looks for one more baseline, for the tests that have none. */
static struct error *find_another(struct baseline_set *set, struct set_search *state)
{
    AUTO(interner_deinit) struct interner unassigned = {0};
    struct baseline found = {0};
    list_unassigned(set, &state->tests, &unassigned);
    if (unassigned.entries.count) {
        struct baseline_search search = state->search;
        search.tests = &unassigned;
        search.skipped = &state->tried;
        TRY(baseline_find(&found, state->repository, &search));
    }
    if (!found.id) {
        state->is_finished = true;
        return NULL;
    }

    ARRAY_PUSH(*set, found);
    baseline_set_assign(set, &state->tests);
    const struct baseline *baseline = last_baseline(set);
    bool is_useful = baseline->tests.count > 0;
    if (!baseline->from_ci)
        strvec_add(&state->tried, baseline->id);
    else if (!is_useful)
        state->is_finished = true; /* The next search would find the same commit again. */

    /* The nearest baseline stays even if it measured nothing whole. */
    bool is_nearest = set->count == 1;
    if (!is_useful && !is_nearest)
        baseline_set_drop_last(set);
    else if (baseline->from_ci)
        state->search.ci_env = baseline->env; /* All of CI's baselines share one environment. */
    return NULL;
}

static struct error *find_all(struct baseline_set *set, struct set_search *state, const char *head,
                              const struct side *new)
{
    for (size_t i = 0; i < new->entries.count; i++)
        strvec_add(&state->tests, side_entry_benchmark(&new->entries.items[i]));
    TRY(find_another(set, state));
    if (!set->count)
        return NULL;

    /*
     * A benchmark that NEW left out matters if any ancestor has it, so it is looked for too. It had
     * no say in the choice of the nearest baseline.
     */
    for (uint32_t i = 0; i < new->absences.count; i++)
        strvec_add(&state->tests, interner_text(&new->absent, i));
    baseline_set_assign(set, &state->tests);
    while (!state->is_finished && state->tried.count < set->count + MOST_FRUITLESS_SEARCHES)
        TRY(find_another(set, state));

    for (size_t i = 0; i < set->count; i++)
        TRY(read_commits_since(&set->items[i], state->repository, head));
    return NULL;
}

struct error *baseline_set_find(struct baseline_set *set, const struct repository *repository,
                                struct baseline_search search, const char *head,
                                const struct side *new)
{
    *set = (struct baseline_set){0};
    struct set_search state = {.repository = repository, .search = search};
    struct error *error = find_all(set, &state, head, new);
    strvec_deinit(&state.tests);
    strvec_deinit(&state.tried);
    if (error)
        baseline_set_deinit(set);
    return error;
}

void baseline_set_deinit(struct baseline_set *set)
{
    for (size_t i = 0; i < set->count; i++)
        baseline_deinit(&set->items[i]);
    free(set->items);
    free(set->assigned_to.items);
    interner_deinit(&set->assigned);
    *set = (struct baseline_set){0};
}

const struct baseline *baseline_set_lookup(const struct baseline_set *set, const char *test)
{
    uint32_t number = interner_find(&set->assigned, span_of(test));
    if (number == NOT_INTERNED)
        return &set->items[0];
    return &set->items[set->assigned_to.items[number]];
}

bool baseline_set_compares(const struct baseline_set *set, const char *test,
                           const struct baseline *baseline)
{
    if (set->only_assigned && !interner_has(&set->assigned, test))
        return false;
    return baseline_set_lookup(set, test) == baseline;
}

bool baseline_sets_equal(const struct baseline_set *a, const struct baseline_set *b)
{
    if (a->count != b->count)
        return false;
    for (size_t i = 0; i < a->count; i++)
        if (!equal(a->items[i].id, b->items[i].id))
            return false;
    return true;
}
