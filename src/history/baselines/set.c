#include "ghc-perf/history/baselines/set.h"

#include "ghc-perf/results/label.h"

/* A benchmark that is never whole must not cost a search for each commit. */
enum { MOST_SEARCHES_IN_VAIN = 20 };

static struct error *read_blocks(struct set_member *member, const struct repository *repository,
                                 const char *head)
{
    AUTO_STRBUF(messages);
    AUTO_FREE char *range = xasprintf("%s..%s", member->baseline.id, head);
    TRY(GIT(repository, &messages, "log", "-z", "--no-show-signature", "--format=tformat:%B", range,
            "--"));
    for (size_t at = 0; at < messages.length; at += strlen(messages.data + at) + 1) {
        blocks_parse(&member->blocks, span_of(messages.data + at));
        member->distance++;
    }
    return NULL;
}

/* The names are encoded, as they are in the notes. */
static void list_unserved(const struct baseline_set *set, const struct strvec *tests,
                          struct interner *unserved)
{
    for (size_t i = 0; i < tests->count; i++) {
        AUTO_STRBUF(encoded);
        label_encode_part(&encoded, span_of(tests->items[i]));
        if (!interner_has(&set->served, tests->items[i]))
            interner_add(unserved, strbuf_span(&encoded));
    }
}

void baseline_set_serve(struct baseline_set *set, const struct strvec *tests)
{
    struct set_member *member = &set->members.items[set->members.count - 1];
    for (size_t i = 0; i < tests->count; i++) {
        const char *test = tests->items[i];
        if (interner_has(&set->served, test) || !stored_results_has(&member->baseline.stored, test))
            continue;
        interner_add(&set->served, span_of(test));
        ARRAY_PUSH(set->servers, set->members.count - 1);
        strvec_add(&member->tests, test);
    }
}

void baseline_set_drop_last(struct baseline_set *set)
{
    struct set_member *member = &set->members.items[--set->members.count];
    baseline_deinit(&member->baseline);
    strvec_deinit(&member->tests);
    blocks_deinit(&member->blocks);
}

/* Looks for one more baseline, and sets *MORE to whether another look could find anything. */
static struct error *find_member(struct baseline_set *set, const struct repository *repository,
                                 struct baseline_search *search, const struct strvec *tests,
                                 struct strvec *visited, bool *more)
{
    AUTO(interner_deinit) struct interner unserved = {0};
    struct baseline_search own = *search;
    own.wanted = &unserved;
    own.passed_over = visited;
    list_unserved(set, tests, &unserved);
    *more = unserved.entries.count > 0;
    if (!*more)
        return NULL;
    ARRAY_PUSH(set->members, (struct set_member){0});
    struct set_member *member = &set->members.items[set->members.count - 1];
    TRY(baseline_find(&member->baseline, repository, &own));
    baseline_set_serve(set, tests);
    bool found = member->baseline.id != NULL;
    bool kept = member->tests.count || (found && set->members.count == 1);
    *more = found && (!member->baseline.from_ci || member->tests.count);
    if (found && !member->baseline.from_ci)
        strvec_add(visited, member->baseline.id);
    if (kept && member->baseline.from_ci)
        search->ci_env = member->baseline.env;
    if (!kept)
        baseline_set_drop_last(set);
    return NULL;
}

struct error *baseline_set_find(struct baseline_set *set, const struct repository *repository,
                                struct baseline_search search, const char *head,
                                const struct side *new)
{
    AUTO_STRVEC(tests);
    AUTO_STRVEC(visited);
    bool more = true;
    *set = (struct baseline_set){0};
    for (size_t i = 0; i < new->entries.count; i++)
        strvec_add(&tests, side_entry_benchmark(&new->entries.items[i]));
    TRY(find_member(set, repository, &search, &tests, &visited, &more));
    if (!set->members.count)
        return NULL;
    /* A benchmark that was left out matters if any ancestor has it. */
    for (uint32_t i = 0; i < new->absences.count; i++)
        strvec_add(&tests, interner_text(&new->absent, i));
    baseline_set_serve(set, &tests);
    while (more && visited.count < set->members.count + MOST_SEARCHES_IN_VAIN)
        TRY(find_member(set, repository, &search, &tests, &visited, &more));
    for (size_t i = 0; i < set->members.count; i++)
        TRY(read_blocks(&set->members.items[i], repository, head));
    return NULL;
}

struct error *baseline_set_add(struct baseline_set *set, const struct repository *repository,
                               const struct commit *commit, const char *env, const char *head)
{
    struct baseline baseline = {
        .id = xstrdup(commit->id), .subject = xstrdup(commit->subject), .env = xstrdup(env)};
    ARRAY_PUSH(set->members, (struct set_member){.baseline = baseline});
    return read_blocks(&set->members.items[set->members.count - 1], repository, head);
}

void baseline_set_deinit(struct baseline_set *set)
{
    while (set->members.count)
        baseline_set_drop_last(set);
    free(set->members.items);
    free(set->servers.items);
    interner_deinit(&set->served);
    *set = (struct baseline_set){0};
}

const struct set_member *baseline_set_member(const struct baseline_set *set, const char *test)
{
    uint32_t id = interner_find(&set->served, span_of(test));
    return &set->members.items[id == NOT_INTERNED ? 0 : set->servers.items[id]];
}

bool baseline_set_assigns(const struct baseline_set *set, const char *test,
                          const struct set_member *member)
{
    return baseline_set_member(set, test) == member &&
           (!set->only_served || interner_has(&set->served, test));
}

bool baseline_sets_equal(const struct baseline_set *a, const struct baseline_set *b)
{
    for (size_t i = 0; i < a->members.count && i < b->members.count; i++)
        if (!equal(a->members.items[i].baseline.id, b->members.items[i].baseline.id))
            return false;
    return a->members.count == b->members.count;
}
