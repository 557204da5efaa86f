#include "render/heap/notes.h"

#include <math.h>

#include "ghc-perf/results/units.h"

/* Pinned blocks get a sentence if they are this share of the heap. */
#define NOTABLE_SHARE 0.01

char *heap_path_effect(const struct heap_path *path)
{
    bool is_known =
        path->holder >= 0 && path->holder < (double)path->steps.count && path->freed >= 0;
    if (!is_known)
        return xstrdup("");
    const char *holder = path->steps.items[(size_t)path->holder];
    if (path->freed < path->bytes / 2)
        return xasprintf("Other paths lead to much of it too, so dropping the %s may free little.",
                         holder);
    AUTO_FREE char *freed = human_value(path->freed, UNIT_BYTES);
    return xasprintf("Dropping all that the %s holds would free at least %s.", holder, freed);
}

static void add_pinned_note(const struct heap_profile *profile, double live, struct strvec *notes)
{
    double held = profile->figures[HEAP_PINNED_BYTES];
    double used = profile->figures[HEAP_PINNED_BYTES_IN_USE];
    if (!(held > NOTABLE_SHARE * live))
        return;
    AUTO_FREE char *held_text = human_value(held, UNIT_BYTES);
    AUTO_FREE char *used_text = human_value(used, UNIT_BYTES);
    const char *cause = " One live object keeps its whole block, so they are fragmented; copy what "
                        "lives long to unpinned memory, such as a ShortByteString.";
    strvec_adopt(notes, xasprintf("Pinned blocks hold %s, of which %s is in use.%s", held_text,
                                  used_text, used < held / 2 && held > live / 10 ? cause : ""));
}

static void add_cost_note(const struct heap_profile *profile, struct strvec *notes)
{
    double total = 0;
    double longest = 0;
    for (size_t i = 0; i < profile->censuses.count; i++) {
        total += profile->censuses.items[i].pause_seconds;
        longest = fmax(longest, profile->censuses.items[i].pause_seconds);
    }
    AUTO_FREE char *total_text = human_value(total, UNIT_SECONDS);
    AUTO_FREE char *longest_text = human_value(longest, UNIT_SECONDS);
    strvec_adopt(notes, xasprintf("Censuses held the program for %s in all, and %s at most. The "
                                  "pauses of their collections include that.",
                                  total_text, longest_text));
}

void heap_notes(const struct heap_profile *profile, struct strvec *notes)
{
    if (profile->figures[HEAP_IN_MUTATOR_TIME] > 0)
        strvec_add(notes,
                   "The times of the censuses are CPU time outside GC, and not elapsed time.");
    if (!heap_profile_has_paths(profile)) {
        strvec_add(notes, "These censuses are the runtime's own, so they have no paths, and keep "
                          "its names for classes.");
        return;
    }
    double live = heap_profile_census(profile, HEAP_DESCRIBED)->live_bytes;
    double traced = profile->figures[HEAP_TRACED_BYTES];
    AUTO_FREE char *rest = human_value(live - traced, UNIT_BYTES);
    add_pinned_note(profile, live, notes);
    /* It is rounded down, so that 100.0% means every byte. */
    strvec_adopt(notes, xasprintf("%.1f%% of the live bytes were traced to a root; %s were not.",
                                  floor(1000 * traced / live) / 10, rest));
    if (profile->figures[HEAP_DROPPED_CENSUSES] > 0)
        strvec_adopt(notes, xasprintf("Censuses that failed their checks, and are left out: %.0f.",
                                      profile->figures[HEAP_DROPPED_CENSUSES]));
    add_cost_note(profile, notes);
}
