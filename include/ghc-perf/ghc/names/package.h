/* Tells the user's own packages from libraries, by the unit IDs that symbols hold. */
#pragma once

#include <stdbool.h>

/* Whether the unit, such as "shop-0.1-inplace", was built from the user's own sources. */
bool package_is_local(const char *unit);
/* Whether the unit, such as "pandoc-2.17.1.1-4fGh", has the name of PROGRAM, in any case. */
bool package_is_named(const char *unit, const char *program);
