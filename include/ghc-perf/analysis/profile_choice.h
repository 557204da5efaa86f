/* Choosing among the profiles that results hold. */
#pragma once

#include "ghc-perf/base/error.h"
#include "ghc-perf/results/results.h"

/* What a profile is taken on, in the order of the choices of --on. */
enum profile_choice { CHOICE_NONE, CHOICE_TIME, CHOICE_ALLOCATION, CHOICE_WALL };
#define PROFILE_CHOICES "time|allocation|wall"

/* Removes the rows of all other profiles from RESULTS. It fails if that would leave none. */
MUST_USE struct error *profiles_choose(struct results *results, enum profile_choice choice);
