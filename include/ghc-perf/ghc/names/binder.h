/*
 * A binder is the name that the optimiser knows a binding by. GHC makes many from the source's own
 * names: $wplough is the worker of plough, $splough a specialisation, and $fEqField_$c== a method
 * of an instance. It also invents some, such as lvl3 for an expression that it has floated out.
 */
#pragma once

#include "ghc-perf/base/span.h"

/* Returns BINDER without the prefixes of workers and specialisations. */
struct span binder_without_prefixes(struct span binder);
/* Also takes a method out of the name of its instance. */
struct span binder_in_source(struct span binder);
bool binder_is_specialisation(struct span binder);
bool binder_is_method(struct span binder);
/* Whether BINDER is such as GHC gives to loops and to the parts of a function: go, main5, f_go. */
bool binder_has_loop_name(struct span binder);
/* Whether BINDER may not be one that the user wrote. Names such as zip3 are in doubt too. */
bool binder_may_be_generated(struct span binder);
/* Whether BINDER is one that GHC invents. */
bool binder_is_invented(struct span binder);
