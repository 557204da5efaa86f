#include "sampling/watch/turns.h"

#include <math.h>

/*
 * A program may add capabilities at any time, so the search for them never ends. Most searches read
 * only the newest threads. The gap between full ones doubles, until those read no more than
 * THREADS_PER_SEARCH on average.
 */
enum { SHALLOW_DEPTH = 4, FULL_DEPTH = 1 << 21, THREADS_PER_SEARCH = 5 };
/* Once the process has allocated so many bytes, a capability with under this share is idle. */
#define BYTES_TO_JUDGE_BY 100e6
#define IDLE_SHARE 0.001

void turns_deinit(struct turns *turns)
{
    free(turns->capabilities.items);
    free(turns->progress.items);
}

void turns_forget_capabilities(struct turns *turns)
{
    size_t round = turns->round;
    turns_deinit(turns);
    *turns = (struct turns){.round = round};
}

static void search(struct turns *turns, const struct watch_visit *visit, size_t most)
{
    const struct watched_process *process = visit->process;
    size_t depth = turns->shallow_searches_left ? SHALLOW_DEPTH : FULL_DEPTH;
    size_t threads = stg_add_capabilities(visit->memory, process->youngest, process->base, most,
                                          depth, &turns->capabilities);
    if (turns->shallow_searches_left) {
        turns->shallow_searches_left--;
        return;
    }
    size_t doubled = 2 * turns->search_gap + 1;
    size_t longest = threads / THREADS_PER_SEARCH;
    turns->search_gap = doubled < longest ? doubled : longest;
    turns->shallow_searches_left = turns->search_gap;
}

bool turns_find_capabilities(struct turns *turns, const struct watch_visit *visit, size_t most)
{
    size_t seen = turns->capabilities.seen;
    if (seen < most)
        search(turns, visit, most);
    if (!turns->capabilities.count)
        ARRAY_PUSH(turns->capabilities, 0);
    if (turns->capabilities.seen == seen)
        return false;
    /* The turns start again from the first capability, on which a program starts its work. */
    turns->next = 0;
    return true;
}

void turns_read_progress(struct turns *turns, const struct stg_memory *memory,
                         unsigned count_offset)
{
    if (!count_offset || turns->capabilities.count < 2)
        return;
    while (turns->progress.count < turns->capabilities.count)
        ARRAY_PUSH(turns->progress, (struct progress){0});
    turns->bytes = 0;
    for (size_t i = 0; i < turns->capabilities.count; i++) {
        struct progress *progress = &turns->progress.items[i];
        uint64_t base = turns->capabilities.items[i];
        if (!base)
            continue;
        double count = (double)stg_word(memory, base + count_offset) * STG_WORD;
        if (!progress->is_known)
            *progress = (struct progress){.is_known = true, .first = count};
        progress->bytes = fmax(progress->bytes, count - progress->first);
        turns->bytes += progress->bytes;
    }
}

/* The one that has allocated most has at least the mean, so it is always busy. */
static bool is_busy(const struct turns *turns, size_t number)
{
    if (turns->bytes < BYTES_TO_JUDGE_BY || number >= turns->progress.count)
        return true;
    const struct progress *progress = &turns->progress.items[number];
    double least_share = fmin(IDLE_SHARE, 0.5 / (double)turns->progress.count);
    return !progress->is_known || progress->bytes >= least_share * turns->bytes;
}

size_t turns_busy_count(const struct turns *turns)
{
    size_t count = 0;
    for (size_t number = 0; number < turns->capabilities.count; number++)
        count += is_busy(turns, number);
    return count;
}

size_t turns_take(struct turns *turns)
{
    for (;;) {
        if (turns->next >= turns->capabilities.count) {
            turns->next = 0;
            turns->round++;
        }
        size_t number = turns->next++;
        if (is_busy(turns, number))
            return number;
    }
}
