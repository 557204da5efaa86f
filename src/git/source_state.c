#include "ghc-perf/git/source_state.h"

#include <inttypes.h>
#include <time.h>
#include <unistd.h>

#include "ghc-perf/base/system/file.h"
#include "ghc-perf/results/context.h"
#include "git/checkout_diff.h"

/* Adds to TRACKED those of PATHS that git tracks, relative to the top of the checkout. */
static void find_tracked(const struct repository *repository, const struct strvec *paths,
                         struct strvec *tracked)
{
    AUTO(interner_deinit) struct interner wanted = {0};
    for (size_t i = 0; i < paths->count; i++) {
        AUTO_FREE char *path = path_absolute(paths->items[i]);
        const char *within = path_within(path, repository->top);
        if (within && *within)
            interner_add(&wanted, span_of(within + strlen("/")));
    }
    AUTO_STRBUF(listing);
    if (!wanted.entries.count || failed(GIT(repository, &listing, "ls-files", "-z")))
        return;
    for (struct span rest = strbuf_span(&listing); rest.length;) {
        const char *name = git_take_field(&rest);
        if (interner_has(&wanted, name))
            strvec_add(tracked, name);
    }
}

void source_state_read(struct source_state *state, const struct repository *repository,
                       const struct strvec *written)
{
    AUTO(checkout_diff_deinit) struct checkout_diff diff = {0};
    AUTO_FREE char *commit = NULL;
    *state = (struct source_state){0};
    if (repository->bare || failed(git_resolve(repository, "HEAD", &commit)))
        return;
    find_tracked(repository, written, &state->outputs);
    if (failed(checkout_diff_read(&diff, repository, commit, &state->outputs, NULL)))
        return;
    state->commit = TAKE(commit);
    state->changes = TAKE(diff.hash);
    strvec_extend(&state->added, diff.added.items);
}

void source_state_deinit(struct source_state *state)
{
    free(state->commit);
    free(state->changes);
    strvec_deinit(&state->added);
    strvec_deinit(&state->outputs);
}

void source_state_record(const struct source_state *state, struct results *results,
                         const char *benchmark)
{
    if (!state->commit)
        return;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    AUTO_FREE char *time = xasprintf("%" PRIu64, source_time_of(now.tv_sec, now.tv_nsec));
    results_add_context(results, benchmark, KEY_SOURCE_COMMIT, state->commit);
    results_add_context(results, benchmark, KEY_SOURCE_CHANGES, state->changes);
    results_add_context(results, benchmark, KEY_SOURCE_TIME, time);
    for (size_t i = 0; i < state->added.count; i++)
        results_add_context(results, benchmark, KEY_SOURCE_ADDED, state->added.items[i]);
    for (size_t i = 0; i < state->outputs.count; i++)
        results_add_context(results, benchmark, KEY_SOURCE_OUTPUT, state->outputs.items[i]);
}

/* The kernel dates files by a coarse clock, which can be a tick behind the one that we read. */
void source_state_settle(const struct source_state *state)
{
    enum { TICKS_TO_WAIT = 2, NANOSECONDS_PER_MICROSECOND = 1000 };
    struct timespec tick;
    if (state->commit && clock_getres(CLOCK_REALTIME_COARSE, &tick) == 0)
        usleep((useconds_t)(TICKS_TO_WAIT * tick.tv_nsec / NANOSECONDS_PER_MICROSECOND));
}
