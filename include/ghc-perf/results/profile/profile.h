/* A profile: weights by stack, and totals by other keys. All zeroes is the empty one. */
#pragma once

#include "ghc-perf/results/batch.h"
#include "ghc-perf/results/profile/activity.h"

/* Frames that are no functions. The first three are roots, and say why the true callers are
 * missing. */
#define FRAME_TRUNCATED "[truncated]"
#define FRAME_HASKELL "[unknown Haskell callers]"
#define FRAME_UNKNOWN "[unknown]"
#define FRAME_KERNEL "[kernel]"
/* Between Haskell code and the collection that it set off. */
#define FRAME_TRIGGER "[out of heap]"

/* Weights by name. */
struct tally {
    struct interner names;
    ARRAY(double) weights;
};

void tally_add(struct tally *tally, struct span name, double weight);
double tally_get(const struct tally *tally, const char *name);
/* The names' numbers, heaviest first, for the caller to free. */
uint32_t *tally_order(const struct tally *tally);
void tally_deinit(struct tally *tally);

/* Self weights by each of these, and (TALLY_QUALITY) figures about the profile itself. */
enum tally_kind { TALLY_GC_PHASE, TALLY_MODULE, TALLY_PACKAGE, TALLY_LINE, TALLY_QUALITY, TALLIES };

#define QUALITY_SAMPLES "samples"
#define QUALITY_LOST "lost samples"
#define QUALITY_UNNAMED "unnamed"               /* the weight whose leaf has no name */
#define QUALITY_OTHER_PROGRAMS "other programs" /* the weight of processes that are not Haskell */
#define QUALITY_UNSAMPLED "unsampled"           /* weight that was counted, but is in no stack */
/* With Haskell stacks: the weight in or under Haskell code, and the parts whose stack was walked
 * (to its end or to the cap), and was capped. */
#define QUALITY_IN_HASKELL "in Haskell"
#define QUALITY_WALKED "walked"
#define QUALITY_CAPPED "capped"

struct profile {
    const char *event; /* what the weights count; NULL for CPU seconds */
    bool has_activities;
    struct interner frames;
    struct tally stacks; /* a key is an activity, then frames from the root, each a uint32_t */
    struct tally tallies[TALLIES];
};

struct stack {
    enum activity activity;
    const uint32_t *frames; /* from the root */
    size_t depth;
    double weight;
};

void profile_deinit(struct profile *profile);

/* KEY is as in profile.stacks, with COUNT numbers in all. */
void profile_add(struct profile *profile, const uint32_t *key, size_t count, double weight);
struct stack profile_stack(const struct profile *profile, size_t index);

static inline size_t profile_stack_count(const struct profile *profile)
{
    return profile->stacks.weights.count;
}

static inline const char *profile_frame(const struct profile *profile, uint32_t frame)
{
    return interner_text(&profile->frames, frame);
}

/* Writes the profile as rows of the open batch of BENCHMARK. */
void profile_save(const struct profile *profile, const char *benchmark, struct results *results);
/* Adds a batch's rows to the profile, which borrows from the batch. */
void profile_load(struct profile *profile, const struct results *results,
                  const struct batch *batch);
