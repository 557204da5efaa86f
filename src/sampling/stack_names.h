/* The part of the recorder that names a sample's frames, and puts them together as one stack. */
#pragma once

#include "sampling/recorder.h"

/* The functions of a native stack, from the leaf outward. */
struct named_stack {
    uint32_t functions[MOST_FRAMES];
    struct code_role roles[MOST_FRAMES];
    size_t count;
    bool whole;                      /* It reaches the first function of its thread. */
    enum frame_kind missing_callers; /* If it does not, this marker says why. */
};

/* Returns the number of the function at LOCATION. */
uint32_t recorder_find_function(struct recorder *recorder, struct location location);
/* The pointer is good until the next recorder_find_function. */
struct function *recorder_function(const struct recorder *recorder, uint32_t id);
/* Returns the number of a marker's frame in the profile. */
uint32_t recorder_marker(struct recorder *recorder, enum frame_kind marker);

void recorder_name_native_stack(struct recorder *recorder, const struct native_stack *native,
                                struct named_stack *named);
/*
 * Adds the stack of SAMPLE, whose NATIVE part has been named, and returns its number in the
 * profile.
 */
uint32_t recorder_add_stack(struct recorder *recorder, const struct stack_sample *sample,
                            const struct named_stack *native, enum activity activity,
                            double weight);
