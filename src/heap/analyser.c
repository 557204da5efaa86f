#include "heap/analyser.h"

enum { LARGEST_WAITING_BYTES = 64 << 20 };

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

/*
 * Whether ONE heap makes it pointless to describe the OTHER. A larger one may not, if it is a chain
 * of thunks under evaluation. Only a scan can tell that. But each such thunk has a frame as large
 * as itself, so a heap with little in stacks cannot be one.
 */
static bool supersedes(struct heap_size one, struct heap_size other)
{
    return one.bytes >= other.bytes &&
           (double)one.stack_bytes < LEAST_EVALUATING_SHARE * (double)one.bytes;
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
static bool vacate(struct analyser *analyser, struct heap_size counted)
{
    if (supersedes(counted, analyser->current.counted))
        census_leave_unmarked(&analyser->taker);
    if (analyser->taker.has_unmarked)
        start(analyser);
    return !analyser->is_running;
}

bool analyser_poll(struct analyser *analyser)
{
    if (!is_at_rest(analyser))
        return false;
    if (analyser->waiting.is_taken && vacate(analyser, analyser->waiting.counted)) {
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
    return analyser_poll(analyser) && vacate(analyser, (struct heap_size){0});
}

void analyser_finish(struct analyser *analyser)
{
    while (!analyser_poll(analyser)) {
        pthread_join(analyser->thread, NULL);
        analyser->is_running = false;
    }
}

struct heap_copy *analyser_make_room(struct analyser *analyser, struct heap_size counted)
{
    struct heap_copy *waiting = &analyser->waiting;
    while (!analyser_poll(analyser) || !vacate(analyser, counted)) {
        bool may_overwrite = !waiting->is_taken || supersedes(counted, waiting->counted);
        if (may_overwrite && counted.bytes <= LARGEST_WAITING_BYTES)
            return waiting;
        if (waiting->is_taken && supersedes(waiting->counted, counted))
            return NULL;
        analyser_finish(analyser);
    }
    return &analyser->current;
}
