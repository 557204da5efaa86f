#include "ghc-perf/history/baselines/baseline.h"

#include <sys/utsname.h>

#include "ghc-perf/history/notes/notes.h"

/* The ancestors are searched once in each of these passes, until one finds a baseline. */
enum search_pass {
    PASS_LOCAL,    /* local notes */
    PASS_PLAIN_CI, /* CI's notes, in our own environment or that of the plain native job */
    PASS_ANY_CI,   /* CI's notes, in any environment */
};

/* How well an environment can stand in for this machine's, from worst to best. */
enum env_rank {
    RANK_UNUSABLE,
    RANK_UNRELATED,
    RANK_ARCHITECTURE_OR_SYSTEM,
    RANK_ARCHITECTURE_AND_SYSTEM,
    RANK_PLAIN_NATIVE,
    RANK_EXACT,
};

/*
 * Whether ENV is ARCHITECTURE-linux-DISTRIBUTION, alone or followed by -validate. GHC's other jobs
 * add words such as unreg, int_native or +llvm, and build a compiler that allocates differently.
 */
static bool is_plain_native(struct span env, const char *architecture)
{
    struct span distribution;
    if (!span_eat(&env, architecture) || !span_eat(&env, "-linux-") ||
        !span_split(&env, "-", &distribution))
        return false;
    return !span_find(distribution, "+") && (!env.data || span_is(env, "validate"));
}

static enum env_rank rank_env(struct span env, const struct baseline_search *search,
                              enum search_pass pass)
{
    const char *required = pass == PASS_LOCAL ? search->scope.env : search->ci_env;
    if (required)
        return span_is(env, required) ? RANK_EXACT : RANK_UNUSABLE;
    if (span_is(env, search->scope.env))
        return RANK_EXACT;

    struct utsname system = {0};
    uname(&system);
    if (is_plain_native(env, system.machine))
        return RANK_PLAIN_NATIVE;
    if (pass == PASS_PLAIN_CI)
        return RANK_UNUSABLE;
    bool same_architecture = span_starts(env, system.machine);
    bool same_system = span_find(env, "linux") != NULL;
    if (same_architecture && same_system)
        return RANK_ARCHITECTURE_AND_SYSTEM;
    if (same_architecture || same_system)
        return RANK_ARCHITECTURE_OR_SYSTEM;
    return RANK_UNRELATED;
}

static bool is_steady(struct span metric)
{
    AUTO_FREE char *label = note_metric_parse(metric).label;
    return metric_info(label)->flags & METRIC_STEADY;
}

/* Fills BEST with the highest-ranking environments in which NOTE has something to compare with. */
static void find_best_envs(struct span note, const struct baseline_search *search,
                           enum search_pass pass, struct strvec *best)
{
    enum env_rank best_rank = RANK_UNRELATED;
    for (struct span text; span_line(&note, &text);) {
        struct note_line line;
        if (!note_line_parse(text, &line) || !span_is(line.way, search->scope.way) ||
            interner_find(search->tests, line.test) == NOT_INTERNED)
            continue;
        enum env_rank rank = rank_env(line.env, search, pass);
        if (rank < best_rank)
            continue;
        AUTO_FREE char *env = span_dup(line.env);
        if (strvec_contains(best, env))
            continue;
        /* Only near-deterministic figures carry over from another machine. */
        if (pass != PASS_LOCAL && !is_steady(line.metric))
            continue;
        if (rank > best_rank)
            strvec_deinit(best);
        strvec_adopt(best, TAKE(env));
        best_rank = rank;
    }
}

/* What the search knows about one commit. It visits children before their parents. */
struct visit {
    size_t distance; /* the length of the shortest path from the start, plus 1; 0 until reached */
    bool hidden;     /* It is measured, or is an ancestor of a commit that is. */
};

/* A link to a later parent is slightly longer, so that the line of first parents wins a tie. */
enum { FIRST_PARENT_LINK = 1024, LATER_PARENT_LINK = FIRST_PARENT_LINK + 1 };

/* A candidate is a commit that has been reached, and could still be the baseline. */
static bool is_candidate(const struct visit *visit)
{
    return visit->distance && !visit->hidden;
}

/* Passes what is known of the commit at INDEX on to its parents, and updates *CANDIDATE_COUNT. */
static void reach_parents(const struct commits *commits, struct visit *visits, size_t index,
                          long *candidate_count)
{
    const char *parents = commits->items[index].parents;
    for (struct span rest = span_of(parents), id; span_split(&rest, " ", &id);) {
        uint32_t parent_index = commits_find(commits, id);
        if (parent_index == NO_COMMIT)
            continue;
        struct visit *parent = &visits[parent_index];
        if (is_candidate(parent))
            --*candidate_count;

        bool is_first = id.data == parents;
        size_t distance =
            visits[index].distance + (is_first ? FIRST_PARENT_LINK : LATER_PARENT_LINK);
        if (!parent->distance || distance < parent->distance)
            parent->distance = distance;
        if (visits[index].hidden)
            parent->hidden = true;

        if (is_candidate(parent))
            ++*candidate_count;
    }
}

/* The nearest commit with usable figures that has been found so far. */
struct nearest {
    const struct commit *commit; /* NULL while there is none */
    size_t distance;
    struct strvec envs; /* its best environments, which rank equally */
};

static void nearest_deinit(struct nearest *nearest)
{
    strvec_deinit(&nearest->envs);
}

static void nearest_offer(struct nearest *nearest, const struct commit *commit, size_t distance,
                          const struct strvec *envs)
{
    if (nearest->commit && nearest->distance <= distance)
        return;
    nearest_deinit(nearest);
    *nearest = (struct nearest){.commit = commit, .distance = distance};
    strvec_extend(&nearest->envs, envs->items);
}

static bool is_excluded(const struct commits *commits, size_t index,
                        const struct baseline_search *search, enum search_pass pass)
{
    bool is_start = index == commits->count - 1;
    if (is_start && !search->includes_start)
        return true;
    return pass == PASS_LOCAL && search->skipped &&
           strvec_contains(search->skipped, commits->items[index].id);
}

/* Goes back through COMMITS from the last, until no candidate or no note is left. */
static struct error *search_once(struct nearest *nearest, const struct repository *repository,
                                 const struct commits *commits,
                                 const struct baseline_search *search, enum search_pass pass)
{
    AUTO(note_reader_close) struct note_reader reader = {0};
    uint32_t noted; /* the index of the commit whose note is in the reader */
    const char *ref = pass == PASS_LOCAL ? NOTES_LINES : NOTES_CI_LINES;
    TRY(note_reader_open(&reader, repository, ref, commits, NULL, true));
    TRY(note_reader_next(&reader, &noted));

    AUTO_FREE struct visit *visits = xcalloc(commits->count, sizeof *visits);
    visits[commits->count - 1].distance = 1;
    long candidate_count = 1; /* of the commits that have not been visited yet */
    for (size_t left = commits->count; left && candidate_count && noted != NO_COMMIT; left--) {
        size_t index = left - 1;
        struct visit *visit = &visits[index];
        if (!visit->hidden) {
            candidate_count--;
            AUTO_STRVEC(envs);
            if (index == noted && !is_excluded(commits, index, search, pass))
                find_best_envs(strbuf_span(&reader.note), search, pass, &envs);
            if (envs.count) {
                nearest_offer(nearest, &commits->items[index], visit->distance, &envs);
                visit->hidden = true;
            }
        }
        reach_parents(commits, visits, index, &candidate_count);
        if (index == noted)
            TRY(note_reader_next(&reader, &noted));
    }
    return NULL;
}

static struct error *ambiguous_env(struct nearest *nearest)
{
    strvec_sort(&nearest->envs);
    AUTO_FREE char *names = strvec_join(&nearest->envs, ", ");
    return error_new("CI measured %.*s in several environments that suit this machine equally; "
                     "choose one with --ci-env: %s",
                     SHORT_ID, nearest->commit->id, names);
}

struct error *baseline_find(struct baseline *baseline, const struct repository *repository,
                            const struct baseline_search *search)
{
    AUTO_COMMITS(commits);
    AUTO(nearest_deinit) struct nearest nearest = {0};
    *baseline = (struct baseline){0};
    TRY(commits_list(&commits, repository, (char *[]){(char *)search->start, NULL},
                     COMMITS_ANCESTORS, 0));
    TRY(search_once(&nearest, repository, &commits, search, PASS_LOCAL));
    bool from_ci = !nearest.commit;
    if (!nearest.commit)
        TRY(search_once(&nearest, repository, &commits, search, PASS_PLAIN_CI));
    if (!nearest.commit)
        TRY(search_once(&nearest, repository, &commits, search, PASS_ANY_CI));
    if (!nearest.commit)
        return NULL;
    if (nearest.envs.count > 1)
        return ambiguous_env(&nearest);

    *baseline = (struct baseline){
        .id = xstrdup(nearest.commit->id),
        .subject = xstrdup(nearest.commit->subject),
        .env = xstrdup(nearest.envs.items[0]),
        .from_ci = from_ci,
    };
    struct error *error = baseline_load(baseline, repository, search->scope.way);
    if (error)
        baseline_deinit(baseline);
    return error;
}

struct error *baseline_load(struct baseline *baseline, const struct repository *repository,
                            const char *way)
{
    struct note_scope scope = {.env = baseline->env, .way = way};
    if (!baseline->from_ci)
        return stored_results_load(&baseline->stored, repository, baseline->id, scope);
    AUTO_STRBUF(note);
    TRY(note_read(repository, NOTES_CI_LINES, baseline->id, &note));
    note_lines_read(strbuf_span(&note), scope, true, &baseline->stored.side.results);
    stored_results_arrange(&baseline->stored);
    return NULL;
}

void baseline_deinit(struct baseline *baseline)
{
    free(baseline->id);
    free(baseline->subject);
    free(baseline->env);
    stored_results_deinit(&baseline->stored);
    strvec_deinit(&baseline->tests);
    blocks_deinit(&baseline->blocks);
    *baseline = (struct baseline){0};
}
