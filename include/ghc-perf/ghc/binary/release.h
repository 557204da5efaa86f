/* What depends on the release of GHC, such as 9.6, that a version belongs to. */
#pragma once

/* Returns 906 for "9.6.6", and 0 for NULL or for a text that is no version. */
unsigned ghc_release_of(const char *version);
/*
 * Returns the flags with which that GHC names all of a program's code, and leaves the optimised
 * code as it is. The list ends with NULL. The first flag does the most.
 */
char *const *ghc_naming_flags(const char *version);
