#include "ghc-perf/history/baseline.h"

#include <sys/utsname.h>

#include "ghc-perf/history/notes.h"

struct visit {
    size_t distance; /* from the start, plus one; 0 until reached */
    bool covered;    /* a nearer commit is measured */
};

/* CI measures on many platforms; unless one is named, ours is preferred. */
static int rank_env(struct span env, const struct baseline_search *search, bool ci)
{
    struct utsname system;
    if (!ci || search->ci_env)
        return span_is(env, ci ? search->ci_env : search->shelf.env);
    if (span_is(env, search->shelf.env))
        return 4;
    return 1 + (uname(&system) == 0 && span_starts(env, system.machine)) +
           (span_find(env, "linux") != NULL);
}

/* The environment in which NOTE has something to compare, for the caller to free; or NULL. */
static char *usable_env(struct span note, const struct baseline_search *search, bool ci)
{
    struct span best = {0};
    int best_rank = 0;
    struct note_line line;
    for (struct span text; span_line(&note, &text);) {
        if (!note_line_parse(text, &line) || !span_is(line.way, search->shelf.way) ||
            interner_find(search->wanted, line.test) == NOT_INTERNED)
            continue;
        int rank = rank_env(line.env, search, ci);
        AUTO_FREE char *label = rank > best_rank ? note_metric_parse(line.metric).label : NULL;
        if (label && (!ci || (metric_info(label)->flags & METRIC_STEADY))) {
            best = line.env;
            best_rank = rank;
        }
    }
    return best_rank ? span_dup(best) : NULL;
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

static struct error *search_ref(struct baseline *baseline, const struct repository *repository,
                                const struct commits *commits, const struct baseline_search *search,
                                struct strbuf *note)
{
    AUTO(note_reader_close) struct note_reader reader = {0};
    AUTO_FREE struct visit *visits = xcalloc(commits->count, sizeof *visits);
    uint32_t noted;
    size_t nearest = SIZE_MAX;
    TRY(note_reader_open(&reader, repository, baseline->from_ci ? NOTES_CI_LINES : NOTES_LINES,
                         commits, NULL, true));
    TRY(note_reader_next(&reader, &noted));
    visits[commits->count - 1].distance = 1;
    long open = 1;
    for (size_t place = commits->count; open && noted != NO_COMMIT && place-- > 0;) {
        bool candidate = place == noted && !visits[place].covered &&
                         (search->includes_start || place + 1 < commits->count);
        AUTO_FREE char *env =
            candidate ? usable_env(strbuf_span(&reader.note), search, baseline->from_ci) : NULL;
        open -= !visits[place].covered;
        visits[place].covered = visits[place].covered || env;
        if (env && visits[place].distance < nearest) {
            bool from_ci = baseline->from_ci;
            nearest = visits[place].distance;
            baseline_deinit(baseline);
            *baseline =
                (struct baseline){xstrdup(commits->items[place].id),
                                  xstrdup(commits->items[place].subject), TAKE(env), from_ci};
            strbuf_resize(note, 0);
            strbuf_add(note, strbuf_span(&reader.note));
        }
        open += pass_on(commits, visits, place);
        if (place == noted)
            TRY(note_reader_next(&reader, &noted));
    }
    return NULL;
}

struct error *baseline_find(struct baseline *baseline, const struct repository *repository,
                            const struct baseline_search *search)
{
    AUTO_COMMITS(commits);
    AUTO_STRBUF(note);
    *baseline = (struct baseline){0};
    TRY(commits_list(&commits, repository, (char *[]){(char *)search->start, NULL},
                     COMMITS_ANCESTORS, 0));
    TRY(search_ref(baseline, repository, &commits, search, &note));
    if (baseline->id)
        return holding_load(&baseline->holding, repository, baseline->id, search->shelf);
    baseline->from_ci = true;
    TRY(search_ref(baseline, repository, &commits, search, &note));
    if (baseline->id)
        note_lines_read(strbuf_span(&note), (struct shelf){baseline->env, search->shelf.way}, true,
                        &baseline->holding.side.results);
    holding_arrange(&baseline->holding);
    return NULL;
}

void baseline_deinit(struct baseline *baseline)
{
    free(baseline->id);
    free(baseline->subject);
    free(baseline->env);
    holding_deinit(&baseline->holding);
}
