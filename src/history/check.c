#include "ghc-perf/history/check.h"

#include <math.h>

#include "ghc-perf/results/context.h"
#include "ghc-perf/results/label.h"

/* One test may hold figures of both stages, which must never be compared with each other. */
#define COMPILE_MARK " (compile time)"
/* Between separate batches, where history has not yet shown how much a time moves by itself. */
#define UNLEARNT_THRESHOLD 0.1
enum { COMMITS_TO_LEARN_FROM = 200 };

/* Adds the batches of FROM that are WANTED. */
static void add_by_stage(struct side *side, const struct side *from, const bool *wanted,
                         bool steady_only)
{
    const struct results *results = &from->results;
    AUTO_FREE size_t *batch_of = results_batch_places(results);
    for (size_t i = 0; i < results->samples.count; i++) {
        const struct batch *batch = &from->pools.batches.items[batch_of[i]];
        const struct label_info *label = sample_label(results, &results->samples.items[i]);
        if (!wanted[batch_of[i]] || label->role == ROLE_PROFILE ||
            (steady_only && label->role == ROLE_FIGURE &&
             !(metric_info(label->metric)->flags & METRIC_STEADY)))
            continue;
        AUTO_FREE char *name =
            xasprintf("%s%s", batch->benchmark,
                      stage_of_batch(batch) == STAGE_COMPILE_TIME ? COMPILE_MARK : "");
        results_add(&side->results, results_label_of(&side->results, name, label->metric, NULL),
                    sample_number(&results->samples.items[i]));
    }
    side->by_name_only = true;
}

/* Where some of a benchmark's batches were interleaved with the other side's, those alone count. */
static bool *choose_batches(const struct side *side, const struct side *other)
{
    const struct batches *own = &side->pools.batches;
    bool *wanted = xcalloc(own->count, sizeof *wanted);
    AUTO_FREE bool *shares = xcalloc(side->results.benchmarks.entries.count, sizeof *shares);
    AUTO(interner_deinit) struct interner ids = {0};
    for (size_t i = 0; i < other->pools.batches.count; i++)
        if (other->pools.batches.items[i].id)
            interner_add(&ids, span_of(other->pools.batches.items[i].id));
    for (size_t i = 0; i < own->count; i++) {
        wanted[i] =
            own->items[i].id && interner_find(&ids, span_of(own->items[i].id)) != NOT_INTERNED;
        shares[own->items[i].benchmark_id] |= wanted[i];
    }
    for (size_t i = 0; i < own->count; i++)
        wanted[i] = wanted[i] || !shares[own->items[i].benchmark_id];
    return wanted;
}

static void arrange_sides(struct check *check, const struct side *new)
{
    const struct side *base = &check->baseline.holding.side;
    AUTO_FREE bool *of_base = choose_batches(base, new);
    AUTO_FREE bool *of_new = choose_batches(new, base);
    for (const struct fallback *each = check->fallbacks.items;
         each && each < check->fallbacks.items + check->fallbacks.count; each++) {
        const struct batches *older = &each->baseline.holding.side.pools.batches;
        AUTO_FREE bool *wanted = xcalloc(older->count, sizeof *wanted);
        for (size_t i = 0; i < older->count; i++)
            wanted[i] = strvec_contains(&each->tests, older->items[i].benchmark);
        for (size_t i = 0; i < base->pools.batches.count; i++)
            of_base[i] = of_base[i] &&
                         !strvec_contains(&each->tests, base->pools.batches.items[i].benchmark);
        add_by_stage(&check->sides[0], &each->baseline.holding.side, wanted, false);
    }
    add_by_stage(&check->sides[0], base, of_base, false);
    add_by_stage(&check->sides[1], new, of_new, check->baseline.from_ci);
    side_arrange(&check->sides[0]);
    side_arrange(&check->sides[1]);
}

static struct span test_of(const char *benchmark, enum stage *stage)
{
    struct span test = span_of(benchmark);
    *stage = span_ends(test, COMPILE_MARK) ? STAGE_COMPILE_TIME : STAGE_RUNTIME;
    return span_head(test, test.length - (*stage == STAGE_COMPILE_TIME ? strlen(COMPILE_MARK) : 0));
}

struct lessons {
    struct commits commits;
    struct timeline timeline;
    struct interner keys; /* of the series that have shown their noise */
    ARRAY(double) thresholds;
};

static void lessons_deinit(struct lessons *lessons)
{
    timeline_deinit(&lessons->timeline);
    commits_deinit(&lessons->commits);
    interner_deinit(&lessons->keys);
    free(lessons->thresholds.items);
}

static struct error *learn(struct lessons *lessons, const struct repository *repository,
                           const struct check *check)
{
    TRY(commits_list(&lessons->commits, repository, (char *[]){check->baseline.id, NULL},
                     COMMITS_ANCESTORS | COMMITS_FIRST_PARENT, COMMITS_TO_LEARN_FROM));
    TRY(timeline_load(&lessons->timeline, repository, &lessons->commits,
                      &(struct series_filter){check->shelf.env, check->shelf.way, .all = true}));
    for (size_t i = 0; i < lessons->timeline.series.count; i++) {
        const struct history_series *series = &lessons->timeline.series.items[i];
        AUTO_FREE char *key = xasprintf("%s\t%s", series->test, series->label);
        uint32_t id =
            isnan(series->noise) ? NOT_INTERNED : interner_add(&lessons->keys, span_of(key));
        if (id == lessons->thresholds.count)
            ARRAY_PUSH(lessons->thresholds, series->threshold);
        else if (id != NOT_INTERNED)
            lessons->thresholds.items[id] = fmax(lessons->thresholds.items[id], series->threshold);
    }
    return NULL;
}

static double drift_of(const void *data, const char *benchmark, const char *metric)
{
    const struct lessons *lessons = data;
    enum stage stage;
    AUTO_FREE char *key = xasprintf("%.*s\t%s", SPAN_ARG(test_of(benchmark, &stage)), metric);
    uint32_t id = interner_find(&lessons->keys, span_of(key));
    return id < lessons->thresholds.count ? lessons->thresholds.items[id] : UNLEARNT_THRESHOLD;
}

static struct error *read_blocks(const struct repository *repository, const char *range,
                                 struct blocks *blocks, size_t *count)
{
    AUTO_STRBUF(messages);
    TRY(GIT(repository, &messages, "log", "-z", "--no-show-signature", "--format=tformat:%B", range,
            "--"));
    for (size_t at = 0; at < messages.length; at += strlen(messages.data + at) + 1, ++*count)
        blocks_parse(blocks, span_of(messages.data + at));
    return NULL;
}

static void apply_blocks(struct check *check, const struct blocks *blocks)
{
    struct comparison *comparison = &check->comparison;
    ARRAY(struct metric_change) refused = {0};
    check->accepted = xcalloc(comparison->rows.count, sizeof *check->accepted);
    for (size_t i = 0; i < comparison->rows.count; i++) {
        struct compare_row *row = &comparison->rows.items[i];
        struct metric_change change = {.metric = row->rule->metric,
                                       .increase = row->judgement.difference.estimate > 0};
        struct span test = test_of(row->benchmark, &change.stage);
        change.test = interner_text(&check->tests, interner_add(&check->tests, test));
        if (interner_find(&check->sides[0].names, test) == NOT_INTERNED &&
            interner_find(&check->sides[1].names, test) == NOT_INTERNED)
            row->benchmark = change.test;
        if (row->judgement.verdict != VERDICT_REGRESSED)
            continue;
        const struct blocks *since = blocks;
        for (size_t j = 0; j < check->fallbacks.count; j++)
            since = strvec_contains(&check->fallbacks.items[j].tests, change.test)
                        ? &check->fallbacks.items[j].blocks
                        : since;
        check->accepted[i] = blocks_accept(since, check->shelf, change);
        if (!check->accepted[i])
            ARRAY_PUSH(refused, change);
    }
    check->unaccepted = refused.count;
    blocks_write(&check->block, refused.items, refused.count);
    free(refused.items);
}

static struct error *judge(struct check *check, const struct repository *repository,
                           const struct check_plan *plan, const struct side *new)
{
    AUTO(lessons_deinit) struct lessons lessons = {0};
    AUTO(blocks_deinit) struct blocks blocks = {0};
    AUTO_FREE char *range = xasprintf("%s..%s", check->baseline.id, plan->head);
    struct compare_plan compare = plan->compare;
    check->sides[0].name = check->names[0] = xasprintf("%.*s", SHORT_ID, check->baseline.id);
    check->sides[1].name = check->names[1] = xstrdup(new->name);
    arrange_sides(check, new);
    if (!check->baseline.from_ci)
        TRY(learn(&lessons, repository, check));
    compare.drift = drift_of;
    compare.drift_data = &lessons;
    TRY(comparison_init(&check->comparison, &compare, check->sides, 2));
    TRY(read_blocks(repository, range, &blocks, &check->distance));
    apply_blocks(check, &blocks);
    return NULL;
}

static bool is_served(const struct check *check, const char *test)
{
    bool served = holding_has(&check->baseline.holding, test);
    for (size_t i = 0; i < check->fallbacks.count; i++)
        served = served || strvec_contains(&check->fallbacks.items[i].tests, test);
    return served;
}

/* A benchmark that failed at the baseline, or was left out there, must not pass for a new one. */
static struct error *find_fallback(struct check *check, const struct repository *repository,
                                   struct baseline_search search, const char *head,
                                   const struct side *new, bool *found)
{
    AUTO(interner_deinit) struct interner missing = {0};
    for (size_t i = 0; i < new->pools.count; i++)
        if (!is_served(check, new->pools.items[i].benchmark))
            interner_add(&missing,
                         interner_span(&new->results.benchmarks,
                                       new->pools.items[i].batches.items[0]->benchmark_id));
    *found = false;
    if (!missing.entries.count)
        return NULL;
    search.wanted = &missing;
    ARRAY_PUSH(check->fallbacks, (struct fallback){{0}});
    struct fallback *fallback = &check->fallbacks.items[check->fallbacks.count - 1];
    TRY(baseline_find(&fallback->baseline, repository, &search));
    for (size_t i = 0;
         i < new->pools.count && fallback->baseline.from_ci == check->baseline.from_ci; i++)
        if (!is_served(check, new->pools.items[i].benchmark) &&
            holding_has(&fallback->baseline.holding, new->pools.items[i].benchmark))
            strvec_add(&fallback->tests, new->pools.items[i].benchmark);
    *found = fallback->tests.count > 0;
    AUTO_FREE char *range = *found ? xasprintf("%s..%s", fallback->baseline.id, head) : NULL;
    return *found ? read_blocks(repository, range, &fallback->blocks, &fallback->distance) : NULL;
}

struct error *check_init(struct check *check, const struct repository *repository,
                         const struct check_plan *plan, const struct side *new)
{
    AUTO_FREE char *chosen = NULL;
    *check = (struct check){.shelf = plan->shelf};
    for (size_t i = 0; i < new->entries.count; i++) {
        const struct pool *latest = side_entry_latest(&new->entries.items[i]);
        if (batch_context(pool_last_batch(latest), KEY_FAILED_RUN))
            strvec_add(&check->failures, new->entries.items[i].name);
    }
    if (plan->baseline)
        TRY(error_at(git_resolve(repository, plan->baseline, &chosen), "--baseline"));
    struct baseline_search search = {plan->shelf, plan->ci_env, chosen ? chosen : plan->head,
                                     chosen || plan->head_is_older, &new->results.benchmarks};
    TRY(baseline_find(&check->baseline, repository, &search));
    if (!check->baseline.id)
        return NULL;
    for (bool found = true; found;)
        TRY(find_fallback(check, repository, search, plan->head, new, &found));
    TRY(judge(check, repository, plan, new));
    if (chosen && !equal(chosen, check->baseline.id))
        strvec_adopt(&check->comparison.warnings,
                     xasprintf("%s has no results, so its nearest measured ancestor serves",
                               plan->baseline));
    return NULL;
}

void check_deinit(struct check *check)
{
    comparison_deinit(&check->comparison);
    for (size_t i = 0; i < COUNT_OF(check->sides); i++) {
        side_deinit(&check->sides[i]);
        free(check->names[i]);
    }
    for (size_t i = 0; i < check->fallbacks.count; i++) {
        baseline_deinit(&check->fallbacks.items[i].baseline);
        strvec_deinit(&check->fallbacks.items[i].tests);
        blocks_deinit(&check->fallbacks.items[i].blocks);
    }
    free(check->fallbacks.items);
    baseline_deinit(&check->baseline);
    interner_deinit(&check->tests);
    free(check->accepted);
    strbuf_deinit(&check->block);
    strvec_deinit(&check->failures);
}
