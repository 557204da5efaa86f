/*
 * Reads numbers that were written for people, with a decimal comma or with digits in groups.
 * "1,234" could be a fraction or a thousand, so it is read only if other numbers of the same file
 * show which mark is the decimal one. The texts given here have no spaces around them.
 */
#pragma once

#include "ghc-perf/base/error.h"
#include "ghc-perf/base/number.h"

enum decimal_mark { DECIMAL_UNKNOWN, DECIMAL_POINT, DECIMAL_COMMA };

/* Whether the caller should look for the file's mark before it reads TEXT. */
bool decimal_needs_mark(struct span text);
/* Returns the only mark with which TEXT is a number, or else DECIMAL_UNKNOWN. */
enum decimal_mark decimal_mark_shown_by(struct span text);
/*
 * Reads TEXT with the file's *MARK. If that is unknown, "1.234" is a fraction and settles it,
 * unless COMMA_IS_LIKELY.
 */
MUST_USE struct error *decimal_parse(struct span text, bool comma_is_likely,
                                     enum decimal_mark *mark, struct number *number);
