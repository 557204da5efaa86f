/*
 * A profile says where a program spent something: CPU time, bytes or events.
 *
 * It is a set of stacks. A stack is a list of frames (frame.h) from the root, which is the
 * outermost caller, to the leaf, which was running. Each stack has an activity (activity.h) and a
 * weight (weight.h). The same frames under two activities are two stacks. The self weight of
 * something is the weight of the samples whose leaf was in it.
 *
 * All zeroes is the empty profile of CPU time.
 */
#pragma once

#include "ghc-perf/base/error.h"
#include "ghc-perf/base/tally.h"
#include "ghc-perf/results/batch.h"
#include "ghc-perf/results/profile/activity.h"
#include "ghc-perf/results/profile/frame.h"
#include "ghc-perf/results/profile/weight.h"

/* Ways of splitting the self weight that the stacks alone do not give. */
enum breakdown {
    BY_GC_PHASE,
    BY_MODULE, /* Code outside any Haskell module goes by its ELF file. */
    BY_PACKAGE,
    BY_PROGRAM, /* By the executable of the process. */
    BY_LINE,    /* Add to this one with profile_add_line. */
    BREAKDOWNS,
};

/* Figures that say how far the profile can be trusted. All but the first four are weights. */
enum quality {
    QUALITY_SAMPLES,
    QUALITY_SQUARED_WEIGHTS, /* Their sum over the samples, where those differ much. */
    QUALITY_LOST,            /* Samples for which the kernel's buffer had no room. */
    QUALITY_HELD,            /* The seconds for which the sampler kept threads stopped. */
    QUALITY_UNNAMED,         /* The leaf has no name. */
    QUALITY_UNSAMPLED,       /* It was counted, but is in no stack. */
    QUALITY_OTHER_PROGRAMS,  /* The process is not a Haskell program. */
    QUALITY_IN_HASKELL,      /* The thread was in Haskell code, or in code called from it. */
    QUALITY_WALKED,          /* That stack was walked, to its end or to the cap on depth. */
    QUALITY_CAPPED,          /* The walk stopped at the cap. */
    QUALITIES,
};

/* A line of source on which samples fell. */
struct source_line {
    struct place place;
    char *function; /* As frame_text_without_place gives it; NULL if the place is not known. */
};

/* A part of the weight of one stack, during which its leaf was on one line. */
struct stack_line {
    uint32_t stack, line; /* Their numbers in the profile. */
    double weight;
};

struct profile {
    enum weight_unit unit;
    char *event;          /* The name of the counter that was sampled, or NULL. */
    bool has_activities;  /* A program in another language has none. */
    bool lost_activities; /* Its rows were sorted or deleted, so has_activities is now false. */
    bool lacks_rows;      /* Some of the rows that it was saved with are gone. */
    struct frame_table frames;
    struct tally stacks; /* Read it with profile_stack. */
    struct tally breakdowns[BREAKDOWNS];
    ARRAY(struct source_line) lines; /* Numbered like the names of breakdowns[BY_LINE]. */
    struct tally stack_lines;        /* Read it with profile_stack_line. */
    double quality[QUALITIES];
    bool has_quality[QUALITIES];
};

struct stack {
    enum activity activity;
    const uint32_t *frames; /* Their numbers in the profile, from the root. */
    size_t depth;           /* At least 1. */
    double weight;
};

void profile_deinit(struct profile *profile);

/* The next three copy what they are given, and return its number. Weights of repeats add up. */
uint32_t profile_add_frame(struct profile *profile, const struct frame *frame);
uint32_t profile_add_stack(struct profile *profile, struct stack stack);
/* Adds self weight to the line that TEXT stands for. */
uint32_t profile_add_line(struct profile *profile, const char *text, const struct source_line *line,
                          double weight);
void profile_add_stack_line(struct profile *profile, struct stack_line part);
void profile_add_quality(struct profile *profile, enum quality quality, double amount);

/* The text of a line, "FILE:N in FUNCTION", which the caller frees. */
char *source_line_text(const struct source_line *line);
void source_line_deinit(struct source_line *line);

/* The stack borrows its frames from the profile. */
struct stack profile_stack(const struct profile *profile, size_t index);
/* Returns the sum of the weights of all its stacks. */
double profile_total_weight(const struct profile *profile);
/* The same of those that end in a frame of the kind FRAME_UNLISTED. */
double profile_unlisted_weight(const struct profile *profile);

static inline size_t profile_stack_count(const struct profile *profile)
{
    return profile->stacks.weights.count;
}

struct stack_line profile_stack_line(const struct profile *profile, size_t index);

static inline size_t profile_stack_line_count(const struct profile *profile)
{
    return profile->stack_lines.weights.count;
}

static inline uint32_t stack_leaf(struct stack stack)
{
    return stack.frames[stack.depth - 1];
}

static inline const struct frame *profile_frame(const struct profile *profile, uint32_t frame)
{
    return &profile->frames.items[frame];
}

static inline const char *profile_frame_text(const struct profile *profile, uint32_t frame)
{
    return interner_text(&profile->frames.texts, frame);
}

static inline const struct weight_unit_info *profile_unit(const struct profile *profile)
{
    return weight_unit_info(profile->unit);
}

/* Whether the weights of the two count the same thing, and so can be added. */
bool profiles_count_the_same(const struct profile *a, const struct profile *b);

/* Whether LABEL is that of a row which holds a stack. */
bool profile_label_is_stack(const struct label_info *label);
/* The unit of the profile that a row with this LABEL belongs to. Its role must be ROLE_PROFILE. */
enum weight_unit profile_label_unit(const struct label_info *label);
/* Writes the profile as rows of the open batch of BENCHMARK. docs/profile.md lists the rows. */
void profile_save(const struct profile *profile, const char *benchmark, struct results *results);
/*
 * Reads the profile that the COUNT BATCHES hold between them. It fails if rows have been moved
 * from one batch to another. Code that uses more than the stacks must also look at lost_activities
 * and lacks_rows. A batch from a .prof file holds two profiles, and this reads that of time.
 */
MUST_USE struct error *profile_load(struct profile *profile, const struct results *results,
                                    const struct batch *const *batches, size_t count);
/* Reads either profile of a BATCH from a .prof file. It is empty if the batch has none in UNIT. */
MUST_USE struct error *profile_load_in_unit(struct profile *profile, const struct results *results,
                                            const struct batch *batch, enum weight_unit unit);
