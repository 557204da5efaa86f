/* Choosing among the profiles that results hold. */
#pragma once

#include "ghc-perf/base/error.h"
#include "ghc-perf/results/profile/weight.h"
#include "ghc-perf/results/results.h"

/* What a profile is taken on, in the order of the choices of --on. */
enum profile_choice { CHOICE_NONE, CHOICE_TIME, CHOICE_ALLOCATION, CHOICE_WALL };
#define PROFILE_CHOICES "time|allocation|wall"

/* Whether a profile in UNIT is of the chosen kind. With no choice, every profile is. */
bool profile_choice_allows(enum profile_choice choice, enum weight_unit unit);
/* Removes the rows of all other profiles from RESULTS. It fails if that would leave none. */
MUST_USE struct error *profiles_choose(struct results *results, enum profile_choice choice);
