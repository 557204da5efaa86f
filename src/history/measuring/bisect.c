#include "ghc-perf/history/measuring/bisect.h"

#include <math.h>

#include "ghc-perf/base/system/signals.h"
#include "ghc-perf/history/measuring/catch_up.h"
#include "ghc-perf/results/declared.h"
#include "ghc-perf/results/parts.h"
#include "ghc-perf/stats/describe.h"
#include "history/measuring/benchmarks.h"

/*
 * A difference is sure once its chance of being noise is below this. It is tested after every set
 * of rounds, so each test must be stricter than the final answer need be.
 */
#define MOST_CHANCE_OF_NOISE 0.003
/* A steady metric that changed by more than this is preferred to any noisy one. */
#define CLEAR_STEADY_CHANGE 0.02
#define STEADY_PREFERENCE 1e9

enum { ROUNDS_IN_SET = 10, MOST_SETS = 10, MOST_NOISY_TRIES = 3 };

/* The indices of the two ends, and of the commit between them that is being examined. */
enum { GOOD, BAD, MIDDLE, BUILDS };

enum outcome { LIKE_GOOD, LIKE_BAD, BROKEN };

struct search {
    struct bisection *bisection;
    const struct measurer *measurer;
    struct commits ends;
    struct build builds[BUILDS]; /* Only a noisy metric needs them. */
    char *bad;                   /* The oldest commit that is known to be like the bad end. */
    struct strvec good;          /* The commits that are like the good end. */
    struct strvec broken;
    struct stored_results stored_ends[BAD + 1]; /* They are loaded when first needed. */
    enum stage stage;                           /* Of the history series that is followed. */
    unsigned noisy_tries;
};

static void search_deinit(struct search *search)
{
    for (size_t i = 0; i < COUNT_OF(search->builds); i++)
        build_deinit(&search->builds[i]);
    commits_deinit(&search->ends);
    for (size_t i = 0; i < COUNT_OF(search->stored_ends); i++)
        stored_results_deinit(&search->stored_ends[i]);
    free(search->bad);
    strvec_deinit(&search->good);
    strvec_deinit(&search->broken);
}

/*
 * Scores how clearly a history series moved between the ends, where 0 is not at all. A steady
 * metric needs no repeated runs, so it is preferred unless its change is tiny.
 */
static double clarity(const struct history_series *series)
{
    const struct reading *last = history_series_last(series);
    double size = isnan(last->change) ? 0 : fabsf(last->change);
    if (!(series->info.flags & METRIC_STEADY))
        return size;
    if (!reading_has_changed(series, last))
        return 0;
    return size > CLEAR_STEADY_CHANGE ? STEADY_PREFERENCE * size : size;
}

static bool can_follow(const struct search *search, const struct history_series_filter *filter,
                       const struct history_series *series)
{
    if (series->readings.count != 2)
        return false;
    /*
     * A second build of one checkout would do nothing, so the build's times cannot be followed. Its
     * steady metrics can, if the user asks for it by name.
     */
    if (equal_or_null(series->test, search->measurer->suite.build.name))
        return filter->test_name && (series->info.flags & METRIC_STEADY);
    return true;
}

/* Returns the pool of SIDE that has the figures being followed, or NULL. */
static const struct pool *pool_of(const struct search *search, const struct side *side)
{
    for (size_t i = side->entries.count; i-- > 0;) {
        const struct pool *pool =
            side_entry_pool(&side->entries.items[i], search->bisection->label);
        if (!pool || !equal(pool->benchmark, search->bisection->test))
            continue;
        if (search->stage == STAGE_EITHER ||
            note_stage_of_batch(pool->batches.items[0]) == search->stage)
            return pool;
    }
    return NULL;
}

static const struct column *column_of(const struct search *search, const struct side *side)
{
    const struct pool *pool = pool_of(search, side);
    return pool ? pool_column(pool, search->bisection->label) : NULL;
}

/*
 * Returns the AVERAGE of SIDE's figures, or NaN if it has none. It is in the unit of the history
 * series, where a user's milliseconds have become seconds.
 */
static double level_of(const struct search *search, const struct side *side,
                       double (*average)(const double *, size_t))
{
    const struct pool *pool = pool_of(search, side);
    const struct column *column = column_of(search, side);
    if (!pool || !column)
        return NAN;
    bool in_milliseconds =
        search->bisection->info.unit == UNIT_SECONDS &&
        batch_metric_info(pool->batches.items[0], column->metric)->unit == UNIT_MILLISECONDS;
    return average(column->values.items, column->values.count) / (in_milliseconds ? 1000 : 1);
}

static bool is_sure(const struct difference *difference)
{
    return difference->chance < MOST_CHANCE_OF_NOISE;
}

/*
 * Compares, round by round, the BAD build with the good one, or the MIDDLE build with the mean of
 * both ends. Returns false if a run failed.
 */
static bool compare_build(const struct search *search, size_t examined,
                          struct difference *difference)
{
    size_t other_end = examined == MIDDLE ? BAD : GOOD;
    const struct column *first = column_of(search, &search->builds[GOOD].side);
    const struct column *second = column_of(search, &search->builds[other_end].side);
    const struct column *own = column_of(search, &search->builds[examined].side);
    if (!first || !second || !own)
        return false;
    size_t count = own->values.count;
    if (first->values.count != count || second->values.count != count)
        return false;
    AUTO_FREE double *reference = xcalloc(count, sizeof *reference);
    for (size_t i = 0; i < count; i++)
        reference[i] = (first->values.items[i] + second->values.items[i]) / 2;
    *difference = stats_difference((struct values){reference, count},
                                   (struct values){own->values.items, count}, true);
    return true;
}

/* The benchmark of the suite that gives the test: itself, or the one that it is a part of. */
static const char *owner_of_test(const struct search *search)
{
    const struct suite *suite = &search->builds[BAD].suite;
    const char *test = search->bisection->test;
    for (size_t i = 0; !suite_find(suite, test) && i < suite->benchmarks.count; i++) {
        const struct benchmark *benchmark = &suite->benchmarks.items[i];
        if (benchmark->plan.harness && is_named_as_part(test, benchmark->name))
            return benchmark->name;
    }
    return test;
}

/*
 * Measures the builds up to EXAMINED afresh, until it is sure how that one differs from the others
 * or the sets run out. *RAN is false if a run failed.
 */
static struct error *measure_until_sure(struct search *search, size_t examined,
                                        struct difference *difference, bool *ran)
{
    struct build *builds[] = {&search->builds[GOOD], &search->builds[BAD], &search->builds[MIDDLE]};
    size_t count = examined + 1;
    for (size_t i = 0; i < count; i++)
        results_deinit(&builds[i]->side.results);
    *difference = (struct difference){.chance = 1};
    *ran = true;
    for (unsigned set = 0; set < MOST_SETS && !signals_received(); set++) {
        TRY(benchmarks_run(builds, count, search->measurer, owner_of_test(search), ROUNDS_IN_SET));
        *ran = compare_build(search, examined, difference);
        if (!*ran || is_sure(difference))
            break;
    }
    return NULL;
}

/*
 * Stored times are from separate batches, so the ends must be seen to differ when interleaved. If
 * they do not, this clears the bisection's test.
 */
static struct error *confirm_ends(struct search *search)
{
    struct bisection *bisection = search->bisection;
    struct difference difference;
    bool ran;
    if (!search->noisy_tries) {
        TRY(build_init(&search->builds[GOOD], search->measurer, &search->ends.items[GOOD]));
        TRY(build_init(&search->builds[BAD], search->measurer, &search->ends.items[BAD]));
    }
    search->noisy_tries++;
    TRY(measure_until_sure(search, BAD, &difference, &ran));
    if (signals_received())
        return NULL;
    if (!ran) {
        const struct build *good = &search->builds[GOOD];
        const struct build *failing = good->broken || good->failures ? good : &search->builds[BAD];
        return error_new("%s does not run at both ends; see %s", bisection->test,
                         failing->log.path);
    }
    bisection->good = level_of(search, &search->builds[GOOD].side, stats_median);
    bisection->bad = level_of(search, &search->builds[BAD].side, stats_median);
    if (!is_sure(&difference))
        free(TAKE(bisection->test));
    return NULL;
}

/* Clears the bisection's test if its ends differ by no more than a harness itself may add. */
static struct error *rule_out_jitter(struct search *search, const char *metric)
{
    struct bisection *bisection = search->bisection;
    const struct measurer *measurer = search->measurer;
    struct stored_results *stored = search->stored_ends;
    for (size_t end = GOOD; end <= BAD; end++)
        if (!stored[end].side.entries.count)
            TRY(stored_results_load(&stored[end], measurer->repository, search->ends.items[end].id,
                                    measurer->scope));
    double jitter = pools_jitter(pool_of(search, &stored[GOOD].side),
                                 pool_of(search, &stored[BAD].side), metric);
    if (jitter > 0 && fabs(bisection->bad - bisection->good) <= jitter)
        free(TAKE(bisection->test));
    return NULL;
}

static struct error *try_history_series(struct search *search, const struct history_series *series)
{
    struct bisection *bisection = search->bisection;
    bool steady = series->info.flags & METRIC_STEADY;
    if (!steady && search->noisy_tries == MOST_NOISY_TRIES) {
        bisection->untried++;
        return NULL;
    }
    free(TAKE(bisection->label));
    *bisection = (struct bisection){
        .test = xstrdup(series->test),
        .label = xstrdup(series->label),
        .info = series->info,
        .good = series->readings.items[GOOD].mean,
        .bad = series->readings.items[BAD].mean,
    };
    search->stage = series->stage;
    TRY(rule_out_jitter(search, series->label));
    if (!bisection->test)
        return NULL;
    warner_say(search->measurer->narrator, "following %s of %s", series->label, series->test);
    return steady ? NULL : confirm_ends(search);
}

static int clearest_first(const void *a, const void *b)
{
    const struct history_series *left = *(const struct history_series *const *)a;
    const struct history_series *right = *(const struct history_series *const *)b;
    double lead = clarity(left) - clarity(right);
    if (lead == 0)
        return (int)(left - right);
    return lead > 0 ? -1 : 1;
}

static struct error *choose_history_series(struct search *search,
                                           const struct history_series_filter *filter)
{
    AUTO(timeline_deinit) struct timeline timeline = {0};
    TRY(ensure_measured(search->measurer, &search->ends));
    TRY(timeline_load(&timeline, search->measurer->repository, &search->ends, filter));
    AUTO_FREE const struct history_series **choices =
        xcalloc(timeline.series.count, sizeof(struct history_series *));
    size_t count = 0;
    for (size_t i = 0; i < timeline.series.count; i++)
        if (can_follow(search, filter, &timeline.series.items[i]))
            choices[count++] = &timeline.series.items[i];
    if (!count && !signals_received())
        return error_new("the two ends have no such benchmark and metric in common, or one is "
                         "broken; 'ghc-perf history show GOOD BAD' lists theirs");
    qsort(choices, count, sizeof(struct history_series *), clearest_first);
    for (size_t i = 0; i < count && !search->bisection->test && !signals_received(); i++) {
        /* A lone noisy metric is worth measuring again even if its stored figures are equal. */
        bool lone_and_noisy = count == 1 && !(choices[i]->info.flags & METRIC_STEADY);
        if (clarity(choices[i]) > 0 || lone_and_noisy)
            TRY(try_history_series(search, choices[i]));
    }
    return NULL;
}

/* OFFSET is how far a commit lies above the midpoint of the ends. Only its sign matters. */
static enum outcome nearer_end(const struct bisection *bisection, double offset)
{
    bool bad_is_higher = bisection->bad > bisection->good;
    return (offset > 0) == bad_is_higher ? LIKE_BAD : LIKE_GOOD;
}

/* ONE is a list of just the commit to examine. */
static struct error *examine_steady(struct search *search, const struct commits *one,
                                    enum outcome *outcome)
{
    struct bisection *bisection = search->bisection;
    const struct measurer *measurer = search->measurer;
    AUTO_STORED_RESULTS(stored);
    TRY(ensure_measured(measurer, one));
    TRY(stored_results_load(&stored, measurer->repository, one->items->id, measurer->scope));
    double midpoint = (bisection->good + bisection->bad) / 2;
    double offset = level_of(search, &stored.side, stats_mean) - midpoint;
    *outcome = isnan(offset) ? BROKEN : nearer_end(bisection, offset);
    bool nearer_to_midpoint = fabs(offset) < fabs(bisection->bad - bisection->good) / 4;
    if (nearer_to_midpoint)
        bisection->undecided++;
    return NULL;
}

static struct error *examine_noisy(struct search *search, const struct commit *commit,
                                   enum outcome *outcome)
{
    struct difference difference = {.chance = 1};
    bool ran = false;
    TRY(build_init(&search->builds[MIDDLE], search->measurer, commit));
    if (!search->builds[MIDDLE].broken)
        TRY(measure_until_sure(search, MIDDLE, &difference, &ran));
    build_deinit(&search->builds[MIDDLE]);
    *outcome = ran ? nearer_end(search->bisection, difference.estimate) : BROKEN;
    if (ran && !is_sure(&difference))
        search->bisection->undecided++;
    return NULL;
}

/* Lists the older commits that may still be the cause, with the best one to examine first. */
static struct error *list_candidates(const struct search *search, struct strvec *ids)
{
    AUTO_STRVEC(words);
    AUTO_STRBUF(out);
    strvec_extend(&words, (char *[]){"rev-list", "--bisect-all", search->bad, "--not", NULL});
    strvec_extend(&words, search->good.items);
    strvec_add(&words, "--");
    TRY(git_run(search->measurer->repository, (const char *const *)words.items, span_of(""), &out));
    struct span id;
    struct span rest = strbuf_span(&out);
    for (struct span line; span_line(&rest, &line);)
        if (span_split(&line, " ", &id) && !span_is(id, search->bad))
            strvec_adopt(ids, span_dup(id));
    return NULL;
}

static void record_outcome(struct search *search, const char *id, enum outcome outcome)
{
    static const char *const descriptions[] = {
        [LIKE_GOOD] = "like the good end", [LIKE_BAD] = "like the bad end", [BROKEN] = "broken"};
    search->bisection->steps++;
    if (!signals_received())
        warner_say(search->measurer->narrator, "%.*s is %s", SHORT_ID, id, descriptions[outcome]);
    if (outcome == LIKE_BAD) {
        free(search->bad);
        search->bad = xstrdup(id);
    } else {
        strvec_add(outcome == LIKE_GOOD ? &search->good : &search->broken, id);
    }
}

/* Examines one more commit. If only broken ones are left, it lists the suspects and sets *DONE. */
static struct error *take_step(struct search *search, bool *done)
{
    const struct repository *repository = search->measurer->repository;
    AUTO_STRVEC(ids);
    TRY(list_candidates(search, &ids));
    size_t next = 0;
    while (next < ids.count && strvec_contains(&search->broken, ids.items[next]))
        next++;
    *done = next == ids.count;
    if (*done) {
        strvec_add(&ids, search->bad);
        return commits_list(&search->bisection->suspects, repository, ids.items, 0, 0);
    }
    AUTO_COMMITS(one);
    enum outcome outcome = BROKEN;
    TRY(commits_list(&one, repository, (char *[]){ids.items[next], NULL}, 0, 0));
    if (search->bisection->info.flags & METRIC_STEADY)
        TRY(examine_steady(search, &one, &outcome));
    else
        TRY(examine_noisy(search, &one.items[0], &outcome));
    record_outcome(search, ids.items[next], outcome);
    return NULL;
}

static struct error *run_search(struct search *search, const char *good, const char *bad,
                                const struct history_series_filter *filter)
{
    const struct repository *repository = search->measurer->repository;
    struct commits *ends = &search->ends;
    TRY(commits_list(ends, repository, (char *[]){(char *)good, (char *)bad, NULL}, 0, 0));
    if (ends->count < 2 || failed(GIT(repository, NULL, "merge-base", "--is-ancestor",
                                      ends->items[GOOD].id, ends->items[BAD].id)))
        return git_hint_shallow(
            repository,
            error_new("%s is not an ancestor of %s; give the older commit first", good, bad));
    search->bad = xstrdup(ends->items[BAD].id);
    strvec_add(&search->good, ends->items[GOOD].id);
    TRY(choose_history_series(search, filter));
    bool done = !search->bisection->test;
    while (!done && !signals_received())
        TRY(take_step(search, &done));
    return NULL;
}

struct error *bisect(struct bisection *bisection, const struct measurer *measurer, const char *good,
                     const char *bad, const struct history_series_filter *filter)
{
    *bisection = (struct bisection){0};
    AUTO(search_deinit) struct search search = {.bisection = bisection, .measurer = measurer};
    struct error *error = run_search(&search, good, bad, filter);
    if (error)
        bisection_deinit(bisection);
    return error;
}

void bisection_deinit(struct bisection *bisection)
{
    free(bisection->test);
    free(bisection->label);
    commits_deinit(&bisection->suspects);
    *bisection = (struct bisection){0};
}
