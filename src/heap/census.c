#include "heap/census.h"

#include "ghc-perf/base/system/clock.h"
#include "heap/main_paths.h"
#include "heap/mark.h"

/* A census is dropped if more than this share of its words, or of its objects, makes no sense. */
#define MOST_DAMAGE 0.001
/* A collection leaves nothing dead, so no more than this may be out of marking's reach. */
#define MOST_UNTRACED_SHARE 0.1
enum { UNTRACED_WORDS_ALLOWED = 1 << 15 };
/* A chain under evaluation hides what built it, so it is described only if this much larger. */
#define LEAD_OF_EVALUATING 4.0

void census_taker_init(struct census_taker *taker, const struct program_code *code,
                       bool is_threaded)
{
    *taker = (struct census_taker){0};
    heap_profile_init(&taker->profile);
    taker->tables = (struct tables){
        .code = code,
        .runtime = {.layout = &code->memory.layout, .is_threaded = is_threaded},
        .profile = &taker->profile,
    };
}

void census_taker_deinit(struct census_taker *taker)
{
    census_leave_unmarked(taker);
    tables_deinit(&taker->tables);
    heap_profile_deinit(&taker->profile);
}

void census_drop(struct census_taker *taker, const char *problem)
{
    taker->dropped++;
    taker->problem = problem;
}

static bool is_evaluating(const struct scan *scan)
{
    return (double)scan->evaluating_words > LEAST_EVALUATING_SHARE * (double)scan->live_words;
}

static bool is_to_be_described(const struct census_taker *taker, const struct scan *scan)
{
    bool hides_more = is_evaluating(scan) && !taker->described_is_evaluating;
    double bytes = (double)(scan->live_words * STG_WORD);
    return bytes > taker->described_bytes * (hides_more ? LEAD_OF_EVALUATING : 1);
}

/* Gives the profile this census's details. Returns NULL, or how marking contradicts the scan. */
static const char *describe(struct census_taker *taker, struct scan *scan)
{
    double started_at = clock_seconds();
    struct heap_profile *profile = &taker->profile;
    AUTO(paths_deinit) struct paths paths;
    paths_init(&paths, tables_class(&taker->tables, "...", HEAP_OTHER));
    struct marking_result marked = mark_heap(scan, &paths);
    if ((double)marked.strays > MOST_DAMAGE * (double)scan->objects)
        return "pointers led to no object";
    if ((double)(marked.traced_words + UNTRACED_WORDS_ALLOWED) <
        (1 - MOST_UNTRACED_SHARE) * (double)scan->live_words)
        return "much of the heap was held by nothing";
    heap_profile_forget_details(profile);
    main_paths_export(&paths, scan->live_words, profile);
    for (size_t i = 0; i < scan->totals.count; i++)
        profile->classes.items[i].count = (double)scan->totals.items[i].count;
    profile->figures[HEAP_OBJECTS] = (double)scan->objects;
    profile->figures[HEAP_TRACED_BYTES] = (double)(marked.traced_words * STG_WORD);
    profile->figures[HEAP_PINNED_BYTES] = (double)(scan->pinned_words * STG_WORD);
    profile->figures[HEAP_PINNED_BYTES_IN_USE] = (double)(marked.pinned_words_in_use * STG_WORD);
    profile->figures[HEAP_ANALYSIS_SECONDS] = taker->scan_seconds + clock_seconds() - started_at;
    taker->described = profile->censuses.count - 1;
    taker->described_bytes = (double)(scan->live_words * STG_WORD);
    taker->described_is_evaluating = is_evaluating(scan);
    return NULL;
}

void census_leave_unmarked(struct census_taker *taker)
{
    if (taker->has_unmarked)
        scan_deinit(&taker->unmarked);
    taker->has_unmarked = false;
}

void census_mark(struct census_taker *taker)
{
    const char *problem = taker->has_unmarked ? describe(taker, &taker->unmarked) : NULL;
    if (problem)
        taker->contradiction = problem;
    census_leave_unmarked(taker);
}

static void add_census(struct heap_profile *profile, const struct scan *scan,
                       struct heap_census census)
{
    census.live_bytes = (double)(scan->live_words * STG_WORD);
    for (uint32_t class = 0; class < scan->totals.count; class ++) {
        double bytes = (double)(scan->totals.items[class].words * STG_WORD);
        if (bytes > 0)
            ARRAY_PUSH(census.shares, (struct heap_share){class, bytes});
    }
    ARRAY_PUSH(profile->censuses, census);
}

void census_take(struct census_taker *taker, struct heap_snapshot *snapshot,
                 struct heap_census census, uint64_t least_bytes)
{
    double started_at = clock_seconds();
    struct scan *scan = &taker->unmarked;
    scan_init(scan, snapshot, &taker->tables);
    taker->scan_seconds = clock_seconds() - started_at;
    if ((double)scan->unread_words > MOST_DAMAGE * (double)scan->live_words) {
        census_drop(taker, "the heap held objects of no known layout");
    } else if (scan->live_words * STG_WORD < least_bytes) {
        census_drop(taker, "less was found than the runtime had counted");
    } else {
        add_census(&taker->profile, scan, census);
        taker->has_unmarked = is_to_be_described(taker, scan);
    }
    if (!taker->has_unmarked)
        scan_deinit(scan);
}

bool census_finish(struct census_taker *taker)
{
    census_mark(taker);
    if (taker->contradiction)
        taker->problem = taker->contradiction;
    if (taker->contradiction || taker->described_bytes == 0)
        return false;
    taker->profile.figures[HEAP_DROPPED_CENSUSES] = taker->dropped;
    heap_profile_describe(&taker->profile, taker->described);
    return true;
}
