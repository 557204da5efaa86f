/* What git knows of where results are from. */
#pragma once

#include "ghc-perf/base/error.h"
#include "ghc-perf/base/strvec.h"

/* Where results are from, and which of them to send. Texts are borrowed, and NULL if not known. */
struct origin {
    const char *commit, *order, *date, *branch, *project, *machine, *executable;
    const char *suite;     /* LNT's; NULL for its stock one */
    struct strvec metrics; /* globs */
    bool all;
};

/*
 * Fills in what ORIGIN lacks, from the commit that it names or else HEAD. Without a repository, or
 * for the full name of a commit that is not in it, it stays as it is. TEXTS keeps what it then
 * borrows.
 */
MUST_USE struct error *origin_complete(struct origin *origin, struct strvec *texts);
