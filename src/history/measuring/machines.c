#include "ghc-perf/history/measuring/machines.h"

#include <ctype.h>

#include "ghc-perf/results/declared.h"

/* Each commit that is examined takes a few runs of git. */
enum { MOST_EXAMINED = 50, MOST_ANCESTORS = 5000 };

/* Returns the model of the CPU on which the side's times were taken, or NULL if it has none. */
static const char *cpu_of(const struct side *side)
{
    for (size_t i = 0; i < side->pools.count; i++)
        if (pool_column(&side->pools.items[i], METRIC_WALL))
            return pool_context(&side->pools.items[i], KEY_CPU);
    return NULL;
}

static char *find_cpu(const struct measurer *measurer, const struct commits *commits)
{
    AUTO_FREE enum commit_state *states = NULL;
    if (failed(records_survey(measurer->repository, commits, measurer->scope, &states)))
        return NULL;
    size_t examined = 0;
    for (size_t i = commits->count; i-- > 0 && examined < MOST_EXAMINED;) {
        if (states[i] != COMMIT_MEASURED)
            continue;
        examined++;
        AUTO_STORED_RESULTS(stored);
        failed(stored_results_load(&stored, measurer->repository, commits->items[i].id,
                                   measurer->scope));
        if (cpu_of(&stored.side))
            return xstrdup(cpu_of(&stored.side));
    }
    return NULL;
}

void machine_rule_init(struct machine_rule *rule, const struct measurer *measurer,
                       const struct commits *commits)
{
    *rule = (struct machine_rule){.measurer = measurer, .cpu = find_cpu(measurer, commits)};
    AUTO_COMMITS(ancestors);
    if (!rule->cpu && !failed(commits_list(&ancestors, measurer->repository, (char *[]){NULL}, 0,
                                           MOST_ANCESTORS)))
        rule->cpu = find_cpu(measurer, &ancestors);
}

void machine_rule_deinit(struct machine_rule *rule)
{
    free(rule->cpu);
    interner_deinit(&rule->others);
}

/* Returns a name such as "local-amd-epyc-7b13", for the caller to free. */
static char *environment_of(const char *env, const char *cpu)
{
    struct strbuf name = {0};
    strbuf_puts(&name, env);
    bool starts_word = true;
    for (; *cpu; cpu++) {
        bool is_plain = isalnum((unsigned char)*cpu);
        if (is_plain)
            strbuf_printf(&name, "%s%c", starts_word ? "-" : "", tolower((unsigned char)*cpu));
        starts_word = !is_plain;
    }
    return strbuf_take(&name);
}

static void copy_steady_figures(const struct side *side, struct results *steady)
{
    const struct results *all = &side->results;
    AUTO_FREE size_t *places = results_batch_places(all);
    for (size_t i = 0; i < all->samples.count; i++) {
        const struct label_info *label = sample_label(all, &all->samples.items[i]);
        const struct batch *batch = &side->pools.batches.items[places[i]];
        bool is_kept =
            label->role == ROLE_BATCH || label->role == ROLE_ROUND || label->role == ROLE_CONTEXT;
        if (label->role == ROLE_FIGURE)
            is_kept = batch_metric_info(batch, label->metric)->flags & METRIC_STEADY;
        if (is_kept)
            results_copy(steady, all, &all->samples.items[i]);
    }
}

struct error *machine_rule_store(struct machine_rule *rule, const char *id, const struct side *side,
                                 const char *broken)
{
    const struct measurer *measurer = rule->measurer;
    const char *cpu = broken ? NULL : cpu_of(side);
    bool is_new;
    if (!rule->cpu)
        rule->cpu = xstrdup_or_null(cpu);
    if (!cpu || equal(cpu, rule->cpu))
        return records_add(measurer->repository, id, measurer->scope, side, broken,
                           measurer->warner, &is_new);

    AUTO_FREE char *env = environment_of(measurer->scope.env, cpu);
    if (interner_add_new(&rule->others, cpu))
        warner_say(
            measurer->warner,
            "the times in environment '%s' are from the CPU %s, so those from %s go in '%s'; "
            "to use like nodes only, give --slurm a --constraint or a --partition",
            measurer->scope.env, rule->cpu, cpu, env);
    struct note_scope scope = {.env = env, .way = measurer->scope.way};
    TRY(records_add(measurer->repository, id, scope, side, NULL, measurer->warner, &is_new));
    AUTO(side_deinit) struct side steady = {0};
    copy_steady_figures(side, &steady.results);
    side_arrange(&steady);
    return records_add(measurer->repository, id, measurer->scope, &steady, NULL, measurer->warner,
                       &is_new);
}
