/* The sentences that the report on a heap profile and its page share. */
#pragma once

#include "ghc-perf/results/heap_profile.h"

/* Says what dropping the path's holder would free. The caller frees the text. */
char *heap_path_effect(const struct heap_path *path);
/* Adds the sentences that say how far the profile can be trusted, and what it cost. */
void heap_notes(const struct heap_profile *profile, struct strvec *notes);
