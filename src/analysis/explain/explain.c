#include "ghc-perf/analysis/explain/explain.h"

#include <math.h>

#include "analysis/explain/allocators.h"
#include "analysis/explain/differences.h"
#include "analysis/explain/findings.h"
#include "analysis/explain/growth.h"
#include "analysis/explain/headline.h"
#include "ghc-perf/analysis/by_origin.h"
#include "ghc-perf/analysis/compare/compare.h"
#include "ghc-perf/analysis/phases.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/units.h"

/* A profile stands for the timed runs if its own runs took within this factor of their CPU time. */
#define MOST_DISTORTION 2.5
#define LEAST_DISTORTION_SECONDS 0.02

/* BY_NAME is false when each side has only one benchmark, and BENCHMARK is then ignored. */
static struct error *choose_entry(const struct side *side, const char *benchmark, bool by_name,
                                  const struct side_entry **entry)
{
    if (!side->entries.count || !side->entries.items)
        return error_new("%s holds no results", side->name);
    const char *example = side->entries.items[0].name;
    uint32_t id = 0;
    if (benchmark && by_name) {
        id = interner_find(&side->names, span_of(benchmark));
        if (id == NOT_INTERNED)
            return error_new("%s has no benchmark '%s'; give --name one such as '%s'", side->name,
                             benchmark, example);
    } else if (side->entries.count > 1) {
        return error_new("%s holds %zu benchmarks; choose one with --name, such as '%s'",
                         side->name, side->entries.count, example);
    }
    *entry = &side->entries.items[id];
    return NULL;
}

/* Warns of what makes the sides hard to compare. Only the pools that were timed count. */
static void compare_timed_contexts(struct explanation *explanation,
                                   const struct explained_side *sides)
{
    struct side_entry timed[2] = {*explanation->sides[0].entry, *explanation->sides[1].entry};
    for (size_t i = 0; i < COUNT_OF(timed); i++) {
        timed[i].pools.items = &explanation->sides[i].pool;
        timed[i].pools.count = 1;
    }
    compare_contexts(sides[0].side, &timed[0], sides[1].side, &timed[1], &explanation->warnings);
}

static bool has_only_a_heap(const struct evidence *side)
{
    return side->heap_batch && isnan(side->figures.cpu) && isnan(side->figures.wall);
}

/* A .hp file has no times. Those of a run with censuses would blame the program for our pauses. */
static bool is_about_heaps(const struct evidence *first, const struct evidence *last)
{
    if (has_only_a_heap(first) || has_only_a_heap(last))
        return true;
    return first->heap_batch && last->heap_batch &&
           (pool_heap_batch(first->pool) || pool_heap_batch(last->pool));
}

static struct error *keep_only_heaps(struct explanation *explanation)
{
    for (size_t i = 0; i < explanation->side_count; i++) {
        struct evidence *side = &explanation->sides[i];
        if (!side->heap_batch)
            return error_new("%s has no heap profile, and the other side has no times, so they "
                             "cannot be compared",
                             side->name);
        evidence_forget_figures(side);
    }
    return NULL;
}

/* Stopping threads for samples can change how they meet, and with that all of a program's time. */
static bool has_faithful_profile(struct explanation *explanation, const struct evidence *side)
{
    const struct pool *sampled = side->profiles[PROFILE_OF_CPU].pool;
    double cpu = pool_mean(sampled, METRIC_CPU);
    bool is_distorted = fabs(log(cpu / side->figures.cpu)) > log(MOST_DISTORTION) &&
                        fabs(cpu - side->figures.cpu) > LEAST_DISTORTION_SECONDS &&
                        side->figures.capabilities > 1;
    if (is_distorted) {
        AUTO_FREE char *time = human_value(cpu, UNIT_SECONDS);
        strvec_adopt(
            &explanation->warnings,
            xasprintf("%s took %s of CPU time while it was sampled, which is so unlike its "
                      "timed runs that the profile is not used",
                      side->name, time));
    }
    return sampled && !is_distorted;
}

/* A file's pasted reports open a new batch wherever they are of another program or other flags. */
static bool holds_other_reports(const struct evidence *side)
{
    return pool_context(side->pool, KEY_SOURCE_FILE) && pool_context(side->pool, KEY_RTS_SOURCE) &&
           side->entry->pools.count > 1;
}

static void warn_of_phases(struct explanation *explanation, const struct evidence *side)
{
    const struct evidence *sides = explanation->sides;
    const struct evidence *other = side == sides ? &sides[explanation->side_count - 1] : sides;
    if (!side->phases)
        return;
    /* Two sides get this warning from their comparison. */
    AUTO_FREE char *caveat = other == side ? phases_caveat(side->phases, NULL) : NULL;
    if (caveat)
        strvec_adopt(&explanation->warnings, xasprintf("%s %s", side->name, caveat));
    if (side == sides && other->phases && !phases_are_timed_alike(side->phases, other->phases))
        strvec_add(&explanation->warnings,
                   "the phases are not compared, as those of only one side were dumped to files, "
                   "which changes their cost; save both in the same way");
}

static void warn_about(struct explanation *explanation, const struct evidence *side)
{
    if (machine_was_busy(side)) {
        bool overlaps = side->figures.queued > 1.1 * side->figures.delay;
        AUTO_FREE char *time =
            human_value(overlaps ? side->figures.queued : side->figures.delay, UNIT_SECONDS);
        strvec_adopt(&explanation->warnings,
                     xasprintf("busy-machine: %s was queued for a CPU for about %s in each run%s, "
                               "which is not counted against it; 'ghc-perf doctor' shows the load",
                               side->name, time, overlaps ? ", summed over its threads" : ""));
    }
    if (side->heap_misses_peak)
        strvec_adopt(
            &explanation->warnings,
            xasprintf("the heap profile of %s lacks the peak of live data that the runtime "
                      "found%s",
                      side->name, side->heap_batch ? "" : ", so it is not used"));
    warn_of_phases(explanation, side);
    if (holds_other_reports(side))
        strvec_adopt(&explanation->warnings,
                     xasprintf("only the last report of %s is explained, with any like it just "
                               "before; to compare two, give each in a file of its own",
                               side->name));
    if (side->figures.exit_repeats_profiling)
        strvec_adopt(&explanation->warnings,
                     xasprintf("the EXIT time of %s repeats its PROF time, so that much of its "
                               "total is of unknown use",
                               side->name));
}

/* The user's functions are the most useful names, so say how to get them where they are missing. */
static void warn_of_missing_names(struct explanation *explanation)
{
    if (explanation->slow->unnamed > explanation->slow->figures.cpu / 2)
        strvec_add(
            &explanation->warnings,
            "most of the time is under code of yours that has no name in the binary; to have "
            "it named, give the source or --cabal, or build with -g");
}

static void make_accounts(struct explanation *explanation)
{
    bool by_profile = true;
    bool by_origin = true;
    for (size_t i = 0; i < explanation->side_count; i++) {
        const struct evidence *side = &explanation->sides[i];
        by_profile = has_faithful_profile(explanation, side) && by_profile;
        by_origin = by_origin && !profile_lacks_origins(&side->profiles[PROFILE_OF_CPU].profile);
    }
    for (size_t i = 0; i < explanation->side_count; i++) {
        evidence_account(&explanation->sides[i], by_profile, by_origin);
        if (i == 0 || !equal(explanation->sides[0].name, explanation->sides[i].name))
            warn_about(explanation, &explanation->sides[i]);
    }
}

static struct error *compare_heaps(struct explanation *explanation,
                                   const struct explained_side *sides)
{
    const struct batch *base = explanation->sides[0].heap_batch;
    const struct batch *new = explanation->sides[1].heap_batch;
    if (!base || !new)
        return NULL;
    AUTO(heap_difference_deinit) struct heap_difference difference;
    TRY(heap_difference_init(&difference, &sides[0].side->results, base, &sides[1].side->results,
                             new));
    explanation->classes = difference.classes;
    difference.classes = (struct byte_changes){0};
    if (difference.is_mixed)
        strvec_add(&explanation->warnings, MIXED_HEAPS_WARNING);
    return NULL;
}

static struct error *gather_evidence(struct explanation *explanation,
                                     const struct explained_side *sides, const char *benchmark)
{
    size_t count = explanation->side_count;
    bool by_name = sides[0].side->entries.count > 1 || sides[count - 1].side->entries.count > 1;
    for (size_t i = 0; i < count; i++) {
        const struct side_entry *entry = NULL;
        TRY(choose_entry(sides[i].side, benchmark, by_name, &entry));
        TRY(evidence_init(&explanation->sides[i], sides[i].side, entry));
        if (sides[i].setup)
            evidence_set_command(&explanation->sides[i], sides[i].setup);
        if (count == 2 && explanation->sides[i].untimed)
            return error_new("%s is a profile with no timed run, so it cannot be called slower or "
                             "faster; explain it alone, or measure whole runs",
                             sides[i].side->name);
    }
    if (is_about_heaps(&explanation->sides[0], &explanation->sides[count - 1]))
        return keep_only_heaps(explanation);
    if (count == 2)
        compare_timed_contexts(explanation, sides);
    return NULL;
}

static struct error *explain_sides(struct explanation *explanation,
                                   const struct explained_side *sides, const char *benchmark)
{
    TRY(gather_evidence(explanation, sides, benchmark));
    make_accounts(explanation);
    if (explanation->side_count == 2) {
        explanation_compare_sides(explanation);
        explanation_compare_allocation(explanation);
        TRY(compare_heaps(explanation, sides));
    } else {
        bool has_time = explanation->slow->figures.cpu > 0 || explanation->slow->figures.wall > 0;
        explanation->concerns = CONCERN_MEMORY | CONCERN_PAUSES;
        explanation->concerns |= has_time ? CONCERN_TIME : CONCERN_COUNTS;
    }
    explanation->headline = explanation_headline(explanation);
    explanation_list_growth(explanation);
    explanation_add_findings(explanation);
    warn_of_missing_names(explanation);
    return NULL;
}

struct error *explanation_init(struct explanation *explanation, const struct explained_side *sides,
                               size_t count, const char *benchmark)
{
    *explanation = (struct explanation){.side_count = count, .slow = explanation->sides};
    struct error *error = explain_sides(explanation, sides, benchmark);
    if (error)
        explanation_deinit(explanation);
    return error;
}

void explanation_deinit(struct explanation *explanation)
{
    for (size_t i = 0; i < COUNT_OF(explanation->sides); i++)
        evidence_deinit(&explanation->sides[i]);
    for (size_t i = 0; i < explanation->findings.count; i++)
        finding_deinit(&explanation->findings.items[i]);
    free(explanation->findings.items);
    free(explanation->wall_parts.items);
    free(explanation->activities.items);
    free(explanation->functions.items);
    byte_changes_deinit(&explanation->classes);
    byte_changes_deinit(&explanation->allocators);
    free(explanation->headline);
    strvec_deinit(&explanation->warnings);
    *explanation = (struct explanation){0};
}
