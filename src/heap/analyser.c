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
        census_take(&analyser->taker, &copy->snapshot, copy->census, copy->least_bytes);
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

bool analyser_poll(struct analyser *analyser)
{
    if (analyser->is_running && pthread_tryjoin_np(analyser->thread, NULL) != 0)
        return false;
    analyser->is_running = false;
    if (analyser->waiting.is_taken) {
        heap_snapshot_deinit(&analyser->current.snapshot);
        analyser->current = analyser->waiting;
        analyser->waiting = (struct heap_copy){0};
    }
    if (analyser->current.is_taken)
        start(analyser);
    return !analyser->is_running;
}

void analyser_finish(struct analyser *analyser)
{
    while (!analyser_poll(analyser)) {
        pthread_join(analyser->thread, NULL);
        analyser->is_running = false;
    }
}

struct heap_copy *analyser_make_room(struct analyser *analyser, uint64_t bytes)
{
    if (bytes > LARGEST_WAITING_BYTES)
        analyser_finish(analyser);
    if (analyser_poll(analyser))
        return &analyser->current;
    bool is_outranked = analyser->waiting.is_taken && analyser->waiting.least_bytes > bytes;
    return is_outranked ? NULL : &analyser->waiting;
}
