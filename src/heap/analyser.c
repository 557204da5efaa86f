#include "heap/analyser.h"

enum { LARGEST_WAITING_BYTES = 64 << 20 };
#define LEAST_STACK_SHARE 0.1

static void *analyse(void *data)
{
    struct analyser *analyser = data;
    struct heap_copy *copy = &analyser->current;
    image_load(&analyser->image);
    if (copy->is_taken && copy->problem)
        census_drop(&analyser->taker, copy->problem);
    else if (copy->is_taken)
        census_take(&analyser->taker, &copy->snapshot, copy->census, copy->counted.bytes);
    else
        census_mark(&analyser->taker);
    copy->is_taken = false;
    return NULL;
}

static void start(struct analyser *analyser)
{
    image_refresh(&analyser->image);
    analyser->is_running = pthread_create(&analyser->thread, NULL, analyse, analyser) == 0;
    if (!analyser->is_running)
        analyse(analyser);
}

void analyser_init(struct analyser *analyser, pid_t pid, struct stg_layout layout, bool is_threaded)
{
    *analyser = (struct analyser){0};
    image_init(&analyser->image, pid, layout);
    census_taker_init(&analyser->taker, &analyser->image.code, is_threaded);
    start(analyser);
}

void analyser_deinit(struct analyser *analyser)
{
    analyser_finish(analyser);
    census_taker_deinit(&analyser->taker);
    image_deinit(&analyser->image);
    heap_snapshot_deinit(&analyser->current.snapshot);
    heap_snapshot_deinit(&analyser->waiting.snapshot);
}

static double large_share(const struct stg_generations *counted)
{
    return (double)counted->large_bytes / (double)counted->bytes;
}

/*
 * Whether a heap that is so COUNTED makes it pointless to describe an EARLIER one. One with far
 * more in large objects may be a chain of thunks that has turned into a stack, which is not
 * described.
 */
static bool supersedes(const struct stg_generations *counted, const struct heap_copy *earlier)
{
    return counted->bytes > earlier->counted.bytes &&
           large_share(counted) < large_share(&earlier->counted) + LEAST_STACK_SHARE;
}

static bool is_at_rest(struct analyser *analyser)
{
    if (analyser->is_running && pthread_tryjoin_np(analyser->thread, NULL) == 0)
        analyser->is_running = false;
    return !analyser->is_running;
}

/*
 * Call it at rest.
 * Returns whether the current copy may be overwritten by one that is so COUNTED.
 */
static bool vacate(struct analyser *analyser, const struct stg_generations *counted)
{
    if (supersedes(counted, &analyser->current))
        census_leave_unmarked(&analyser->taker);
    if (analyser->taker.has_unmarked)
        start(analyser);
    return !analyser->is_running;
}

bool analyser_poll(struct analyser *analyser)
{
    if (!is_at_rest(analyser))
        return false;
    if (analyser->waiting.is_taken && vacate(analyser, &analyser->waiting.counted)) {
        heap_snapshot_deinit(&analyser->current.snapshot);
        analyser->current = analyser->waiting;
        analyser->waiting = (struct heap_copy){0};
    }
    if (!analyser->is_running && analyser->current.is_taken)
        start(analyser);
    return !analyser->is_running;
}

bool analyser_clear(struct analyser *analyser)
{
    return analyser_poll(analyser) && vacate(analyser, &(struct stg_generations){0});
}

void analyser_finish(struct analyser *analyser)
{
    while (!analyser_poll(analyser)) {
        pthread_join(analyser->thread, NULL);
        analyser->is_running = false;
    }
}

struct heap_copy *analyser_make_room(struct analyser *analyser,
                                     const struct stg_generations *counted)
{
    struct heap_copy *waiting = &analyser->waiting;
    while (!analyser_poll(analyser) || !vacate(analyser, counted)) {
        if (waiting->is_taken && waiting->counted.bytes >= counted->bytes)
            return NULL;
        bool may_overwrite = !waiting->is_taken || supersedes(counted, waiting);
        if (may_overwrite && counted->bytes <= LARGEST_WAITING_BYTES)
            return waiting;
        analyser_finish(analyser);
    }
    return &analyser->current;
}
