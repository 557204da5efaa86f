#include "ghc-perf/history/baselines/baseline.h"

#include <sys/utsname.h>

#include "ghc-perf/history/notes/notes.h"

struct visit {
    size_t distance; /* from the start, plus one; 0 until reached */
    bool covered;    /* a nearer commit is measured */
};

/* Where a baseline is looked for, in this order. */
enum origin_of_figures { FROM_LOCAL, FROM_PLAIN_CI, FROM_ANY_CI, ORIGINS_OF_FIGURES };

/*
 * Whether ENV is ARCH-linux-DISTRIBUTION or that and -validate, on our architecture. GHC's other
 * jobs add words such as unreg, int_native or +llvm, and build a compiler that allocates otherwise.
 */
static bool is_plain_native(struct span env, const char *machine)
{
    struct span distribution;
    if (!span_eat(&env, machine) || !span_eat(&env, "-linux-") ||
        !span_split(&env, "-", &distribution))
        return false;
    return !span_find(distribution, "+") && (!env.data || span_is(env, "validate"));
}

/* How well ENV stands in for ours: higher is better, and 0 is not at all. */
static int rank_env(struct span env, const struct baseline_search *search,
                    enum origin_of_figures origin)
{
    enum { RANK_PLAIN = 4, RANK_OURS };
    struct utsname system = {0};
    if (origin == FROM_LOCAL || search->ci_env)
        return span_is(env, origin == FROM_LOCAL ? search->scope.env : search->ci_env);
    if (span_is(env, search->scope.env))
        return RANK_OURS;
    uname(&system);
    if (is_plain_native(env, system.machine))
        return RANK_PLAIN;
    if (origin == FROM_PLAIN_CI)
        return 0;
    return 1 + span_starts(env, system.machine) + (span_find(env, "linux") != NULL);
}

static bool is_steady(struct span metric)
{
    AUTO_FREE char *label = note_metric_parse(metric).label;
    return metric_info(label)->flags & METRIC_STEADY;
}

/* Sets BEST to the best environments in which NOTE has something to compare. They rank equally. */
static void find_usable_envs(struct span note, const struct baseline_search *search,
                             enum origin_of_figures origin, struct strvec *best)
{
    int best_rank = 1;
    struct note_line line;
    for (struct span text; span_line(&note, &text);) {
        if (!note_line_parse(text, &line) || !span_is(line.way, search->scope.way) ||
            interner_find(search->wanted, line.test) == NOT_INTERNED)
            continue;
        int rank = rank_env(line.env, search, origin);
        AUTO_FREE char *env = rank >= best_rank ? span_dup(line.env) : NULL;
        if (!env || strvec_contains(best, env) || (origin != FROM_LOCAL && !is_steady(line.metric)))
            continue;
        if (rank > best_rank)
            strvec_deinit(best);
        strvec_adopt(best, TAKE(env));
        best_rank = rank;
    }
}

/* Returns how many more commits are reached, and not covered, than before. */
static long pass_on(const struct commits *commits, struct visit *visits, size_t place)
{
    struct span rest = span_of(commits->items[place].parents);
    long gained = 0;
    for (struct span id; span_split(&rest, " ", &id);) {
        uint32_t found = interner_find(&commits->ids, id);
        struct visit *parent = found == NOT_INTERNED ? NULL : &visits[found];
        if (!parent)
            continue;
        /* A later parent is a hair further, so that the first wins a tie. */
        size_t distance =
            visits[place].distance + (id.data == commits->items[place].parents ? 1024 : 1025);
        gained -= parent->distance && !parent->covered;
        parent->distance =
            parent->distance && parent->distance < distance ? parent->distance : distance;
        parent->covered = parent->covered || visits[place].covered;
        gained += !parent->covered;
    }
    return gained;
}

/* The nearest commit that has usable figures so far. */
struct nearest {
    const struct commit *commit;
    struct strvec envs;
};

static void nearest_deinit(struct nearest *nearest)
{
    strvec_deinit(&nearest->envs);
}

static bool may_serve(const struct commits *commits, size_t place,
                      const struct baseline_search *search, enum origin_of_figures origin)
{
    if (place + 1 == commits->count && !search->includes_start)
        return false;
    return origin != FROM_LOCAL || !search->passed_over ||
           !strvec_contains(search->passed_over, commits->items[place].id);
}

static struct error *search_ref(struct nearest *nearest, const struct repository *repository,
                                const struct commits *commits, const struct baseline_search *search,
                                enum origin_of_figures origin)
{
    AUTO(note_reader_close) struct note_reader reader = {0};
    AUTO_FREE struct visit *visits = xcalloc(commits->count, sizeof *visits);
    uint32_t noted;
    size_t least_distance = SIZE_MAX;
    TRY(note_reader_open(&reader, repository, origin == FROM_LOCAL ? NOTES_LINES : NOTES_CI_LINES,
                         commits, NULL, true));
    TRY(note_reader_next(&reader, &noted));
    visits[commits->count - 1].distance = 1;
    long open = 1;
    for (size_t place = commits->count; open && noted != NO_COMMIT && place-- > 0;) {
        AUTO_STRVEC(envs);
        if (place == noted && !visits[place].covered && may_serve(commits, place, search, origin))
            find_usable_envs(strbuf_span(&reader.note), search, origin, &envs);
        open -= !visits[place].covered;
        visits[place].covered = visits[place].covered || envs.count;
        if (envs.count && visits[place].distance < least_distance) {
            least_distance = visits[place].distance;
            nearest_deinit(nearest);
            *nearest = (struct nearest){.commit = &commits->items[place]};
            strvec_extend(&nearest->envs, envs.items);
        }
        open += pass_on(commits, visits, place);
        if (place == noted)
            TRY(note_reader_next(&reader, &noted));
    }
    return NULL;
}

static struct error *ask_for_env(struct nearest *nearest)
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
    for (enum origin_of_figures origin = FROM_LOCAL; origin < ORIGINS_OF_FIGURES && !nearest.commit;
         origin++) {
        baseline->from_ci = origin != FROM_LOCAL;
        TRY(search_ref(&nearest, repository, &commits, search, origin));
    }
    if (!nearest.commit)
        return NULL;
    if (nearest.envs.count > 1)
        return ask_for_env(&nearest);
    baseline->id = xstrdup(nearest.commit->id);
    baseline->subject = xstrdup(nearest.commit->subject);
    baseline->env = xstrdup(nearest.envs.items[0]);
    return baseline_load(baseline, repository, search->scope.way);
}

struct error *baseline_load(struct baseline *baseline, const struct repository *repository,
                            const char *way)
{
    AUTO_STRBUF(note);
    struct note_scope scope = {baseline->env, way};
    if (!baseline->from_ci)
        return stored_results_load(&baseline->stored, repository, baseline->id, scope);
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
}
