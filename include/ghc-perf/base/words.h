/* Splits a command into words, and joins them again, by a shell's quoting. Nothing is expanded. */
#pragma once

#include "ghc-perf/base/error.h"
#include "ghc-perf/base/strvec.h"

/*
 * Splits TEXT at unquoted white space, and adds the words to WORDS. *SPECIAL gets the first
 * unquoted character that a shell would have acted on, such as > or *, or else 0.
 */
MUST_USE struct error *words_split(const char *text, struct strvec *words, char *special);
/* Joins the NULL-terminated WORDS into a line that a shell splits into them. The caller frees it.
 */
char *words_quote(char *const *words);
