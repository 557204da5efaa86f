#include "ghc-perf/history/measuring/bisect.h"

#include <math.h>

#include "ghc-perf/base/system/signals.h"
#include "ghc-perf/results/declared.h"
#include "ghc-perf/stats/describe.h"

/* We look after every set of rounds, so each look must be stricter than the answer need be. */
#define SURE 0.003
enum { ROUNDS_IN_SET = 10, MOST_SETS = 10, MOST_NOISY_TRIES = 3 };
enum { GOOD, BAD, MIDDLE };
enum finding { FOUND_GOOD, FOUND_BAD, FOUND_BROKEN };

struct search {
    struct bisection *bisection;
    const struct measurer *measurer;
    struct commits ends;
    struct build builds[3]; /* only for a noisy metric, which is measured beside both ends */
    char *bad;
    struct strvec excluded, broken;
    enum stage stage;
    unsigned noisy_tries;
};

static void search_deinit(struct search *search)
{
    for (size_t i = 0; i < COUNT_OF(search->builds); i++)
        build_deinit(&search->builds[i]);
    commits_deinit(&search->ends);
    free(search->bad);
    strvec_deinit(&search->excluded);
    strvec_deinit(&search->broken);
}

static struct error *ensure_measured(const struct measurer *measurer, const struct commits *commits)
{
    AUTO_FREE enum commit_state *states = NULL;
    unsigned troubled = 0;
    TRY(records_survey(measurer->repository, commits, measurer->scope, &states));
    for (size_t i = 0; i < commits->count; i++) {
        bool gap = states[i] == COMMIT_UNMEASURED;
        if (states[i] == COMMIT_MEASURED)
            TRY(measurer_find_gap(measurer, commits->items[i].id, &gap));
        if (gap)
            TRY(measurer_run(measurer, (const struct commit *[]){&commits->items[i]}, 1,
                             &troubled));
    }
    return NULL;
}

/* A near-deterministic metric needs no repeated runs, so it is preferred unless its change is tiny.
 */
static double clarity(const struct history_series *series, bool only_one)
{
    const struct reading *last = &series->readings.items[series->readings.count - 1];
    double size = isnan(last->change) ? 0 : fabsf(last->change);
    if (series->info.flags & METRIC_STEADY)
        return reading_has_changed(series, last) ? (size > 0.02 ? 1e9 : 1) * size : 0;
    return size + only_one;
}

/* A second build of one checkout would do nothing, so the build's times cannot be followed. */
static bool can_follow(const struct search *search, const struct series_filter *filter,
                       const struct history_series *series)
{
    const char *build = search->measurer->suite.build.name;
    return series->readings.count == 2 &&
           (!build || !equal(series->test, build) ||
            (filter->test_name && (series->info.flags & METRIC_STEADY)));
}

static const struct pool *pool_of(const struct search *search, const struct side *side)
{
    for (size_t i = side->entries.count; i-- > 0;) {
        const struct pool *pool =
            side_entry_pool(&side->entries.items[i], search->bisection->label);
        if (pool && equal(pool->benchmark, search->bisection->test) &&
            (!search->stage || stage_of_batch(pool->batches.items[0]) == search->stage))
            return pool;
    }
    return NULL;
}

static const struct column *column_of(const struct search *search, const struct side *side)
{
    const struct pool *pool = pool_of(search, side);
    return pool ? pool_column(pool, search->bisection->label) : NULL;
}

/* In the series' unit: a user's milliseconds are seconds there. NaN if SIDE lacks it. */
static double level_of(const struct search *search, const struct side *side,
                       double (*average)(const double *, size_t))
{
    const struct pool *pool = pool_of(search, side);
    const struct column *column = column_of(search, side);
    if (!pool || !column)
        return NAN;
    bool converted =
        search->bisection->info.unit == UNIT_SECONDS &&
        batch_metric_info(pool->batches.items[0], column->metric)->unit == UNIT_MILLISECONDS;
    return average(column->values.items, column->values.count) / (converted ? 1000 : 1);
}

/* How SECOND differs from the mean of FIRST and OTHER, round by round. False if a run failed. */
static bool differ(const struct search *search, size_t first, size_t other, size_t second,
                   struct difference *difference)
{
    const struct column *columns[] = {column_of(search, &search->builds[first].side),
                                      column_of(search, &search->builds[other].side),
                                      column_of(search, &search->builds[second].side)};
    if (!columns[0] || !columns[1] || !columns[2] ||
        columns[0]->values.count != columns[2]->values.count ||
        columns[1]->values.count != columns[2]->values.count)
        return false;
    size_t count = columns[2]->values.count;
    AUTO_FREE double *between = xcalloc(count, sizeof *between);
    for (size_t i = 0; i < count; i++)
        between[i] = (columns[0]->values.items[i] + columns[1]->values.items[i]) / 2;
    *difference = stats_difference((struct values){between, count},
                                   (struct values){columns[2]->values.items, count}, true);
    return true;
}

/* Measures the first COUNT builds afresh until it is sure how the last differs from the others. */
static struct error *measure_until_sure(struct search *search, size_t count,
                                        struct difference *difference, bool *ran)
{
    struct build *builds[] = {&search->builds[GOOD], &search->builds[BAD], &search->builds[MIDDLE]};
    for (size_t i = 0; i < count; i++)
        results_deinit(&builds[i]->side.results);
    *difference = (struct difference){.chance = 1};
    *ran = true;
    for (unsigned set = 0;
         set < MOST_SETS && *ran && !(difference->chance < SURE) && !signals_received(); set++) {
        TRY(builds_measure(builds, count, search->measurer, search->bisection->test,
                           ROUNDS_IN_SET));
        *ran = differ(search, GOOD, count - 2, count - 1, difference);
    }
    return NULL;
}

/* Stored times are from separate batches, so the ends must be seen to differ side by side. */
static struct error *confirm_ends(struct search *search)
{
    struct bisection *bisection = search->bisection;
    struct difference difference;
    bool ran;
    for (size_t end = GOOD; end <= BAD && !search->noisy_tries; end++)
        TRY(build_init(&search->builds[end], search->measurer, &search->ends.items[end]));
    search->noisy_tries++;
    TRY(measure_until_sure(search, 2, &difference, &ran));
    if (signals_received())
        return NULL;
    if (!ran)
        return error_new(
            "%s does not run at both ends; see %s", bisection->test,
            search
                ->builds[search->builds[GOOD].broken || search->builds[GOOD].failures ? GOOD : BAD]
                .log_path);
    bisection->good = level_of(search, &search->builds[GOOD].side, stats_median);
    bisection->bad = level_of(search, &search->builds[BAD].side, stats_median);
    if (!(difference.chance < SURE))
        free(TAKE(bisection->test));
    return NULL;
}

static struct error *try_series(struct search *search, const struct history_series *series)
{
    struct bisection *bisection = search->bisection;
    bool steady = series->info.flags & METRIC_STEADY;
    if (!steady && search->noisy_tries == MOST_NOISY_TRIES) {
        bisection->untried++;
        return NULL;
    }
    free(TAKE(bisection->label));
    *bisection = (struct bisection){xstrdup(series->test), xstrdup(series->label), series->info,
                                    series->readings.items[0].mean, series->readings.items[1].mean};
    search->stage = series->stage;
    warner_say(search->measurer->narrator, "following %s of %s", series->label, series->test);
    return steady ? NULL : confirm_ends(search);
}

static int clearest_first(const void *a, const void *b)
{
    const struct history_series *left = *(const struct history_series *const *)a;
    const struct history_series *right = *(const struct history_series *const *)b;
    double lead = clarity(left, false) - clarity(right, false);
    return lead != 0 ? (lead < 0) - (lead > 0) : (left > right) - (left < right);
}

static struct error *choose_series(struct search *search, const struct series_filter *filter)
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
    for (size_t i = 0; i < count && !search->bisection->test && !signals_received(); i++)
        if (clarity(choices[i], count == 1) > 0)
            TRY(try_series(search, choices[i]));
    return NULL;
}

static struct error *examine(struct search *search, const struct commits *one,
                             enum finding *finding)
{
    struct bisection *bisection = search->bisection;
    struct difference difference = {.chance = 1};
    bool ran = false;
    if (bisection->info.flags & METRIC_STEADY) {
        AUTO_STORED_RESULTS(stored);
        TRY(ensure_measured(search->measurer, one));
        TRY(stored_results_load(&stored, search->measurer->repository, one->items->id,
                                search->measurer->scope));
        difference.estimate =
            level_of(search, &stored.side, stats_mean) - (bisection->good + bisection->bad) / 2;
        ran = !isnan(difference.estimate);
        difference.chance = fabs(difference.estimate) < fabs(bisection->bad - bisection->good) / 4;
    } else {
        TRY(build_init(&search->builds[MIDDLE], search->measurer, one->items));
        if (!search->builds[MIDDLE].broken)
            TRY(measure_until_sure(search, 3, &difference, &ran));
        build_deinit(&search->builds[MIDDLE]);
    }
    bisection->doubts += ran && !(difference.chance < SURE);
    *finding = !ran                                                              ? FOUND_BROKEN
               : (difference.estimate > 0) == (bisection->bad > bisection->good) ? FOUND_BAD
                                                                                 : FOUND_GOOD;
    return NULL;
}

/* The commits that may still be the culprit, the best to try first. */
static struct error *list_candidates(const struct search *search, struct strvec *ids)
{
    AUTO_STRVEC(words);
    AUTO_STRBUF(out);
    strvec_extend(&words, (char *[]){"rev-list", "--bisect-all", search->bad, "--not", NULL});
    strvec_extend(&words, search->excluded.items);
    strvec_add(&words, "--");
    TRY(git_run(search->measurer->repository, (const char *const *)words.items, span_of(""), &out));
    struct span id;
    struct span rest = strbuf_span(&out);
    for (struct span line; span_line(&rest, &line);)
        if (span_split(&line, " ", &id) && !span_is(id, search->bad))
            strvec_adopt(ids, span_dup(id));
    return NULL;
}

static struct error *narrow(struct search *search, bool *done)
{
    static const char *const words[] = {"like the good end", "like the bad end", "broken"};
    const struct repository *repository = search->measurer->repository;
    AUTO_STRVEC(ids);
    AUTO_COMMITS(one);
    enum finding finding = FOUND_BROKEN;
    size_t next = 0;
    TRY(list_candidates(search, &ids));
    while (next < ids.count && strvec_contains(&search->broken, ids.items[next]))
        next++;
    if ((*done = next == ids.count)) {
        strvec_add(&ids, search->bad);
        return commits_list(&search->bisection->suspects, repository, ids.items, 0, 0);
    }
    TRY(commits_list(&one, repository, (char *[]){ids.items[next], NULL}, 0, 0));
    TRY(examine(search, &one, &finding));
    search->bisection->steps++;
    warner_say(signals_received() ? NULL : search->measurer->narrator, "%.*s is %s", SHORT_ID,
               ids.items[next], words[finding]);
    if (finding == FOUND_BAD)
        memcpy(search->bad, ids.items[next], strlen(search->bad));
    else
        strvec_add(finding == FOUND_GOOD ? &search->excluded : &search->broken, ids.items[next]);
    return NULL;
}

struct error *bisect(struct bisection *bisection, const struct measurer *measurer, const char *good,
                     const char *bad, const struct series_filter *filter)
{
    *bisection = (struct bisection){0};
    AUTO(search_deinit) struct search search = {bisection, measurer};
    TRY(commits_list(&search.ends, measurer->repository,
                     (char *[]){(char *)good, (char *)bad, NULL}, 0, 0));
    if (search.ends.count < 2 ||
        failed(GIT(measurer->repository, NULL, "merge-base", "--is-ancestor",
                   search.ends.items[GOOD].id, search.ends.items[BAD].id)))
        return git_hint_shallow(
            measurer->repository,
            error_new("%s is not an ancestor of %s; give the older commit first", good, bad));
    search.bad = xstrdup(search.ends.items[BAD].id);
    strvec_add(&search.excluded, search.ends.items[GOOD].id);
    TRY(choose_series(&search, filter));
    for (bool done = !bisection->test; !done && !signals_received();)
        TRY(narrow(&search, &done));
    return NULL;
}

void bisection_deinit(struct bisection *bisection)
{
    free(bisection->test);
    free(bisection->label);
    commits_deinit(&bisection->suspects);
}
