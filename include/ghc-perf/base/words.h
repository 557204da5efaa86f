/* Commands as a shell quotes them. Nothing is ever expanded. */
#pragma once

#include "ghc-perf/base/error.h"
#include "ghc-perf/base/strvec.h"

/* Splits TEXT at unquoted white space. *SPECIAL gets the first unquoted character that a shell
 * would have acted on (such as > or *), or 0. */
MUST_USE struct error *words_split(const char *text, struct strvec *words, char *special);
/* The NULL-terminated WORDS as one line that a shell splits back into them. */
char *words_quote(char *const *words);
