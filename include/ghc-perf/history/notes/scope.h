/*
 * The scope of stored results says where and how they were measured. A commit may hold results in
 * many scopes, and results are compared only within one.
 */
#pragma once

/* Both texts are borrowed. The terms are those of GHC's test suite. */
struct note_scope {
    const char *env; /* the machine or setting, from --test-env */
    const char *way; /* how the program was built, from --way */
};
