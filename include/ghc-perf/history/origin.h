/* What git knows of where results are from. */
#pragma once

#include "ghc-perf/formats/export.h"

/*
 * Fills in what ORIGIN lacks, from the commit that it names or else HEAD. Without a repository, or
 * for the full name of a commit that is not in it, it stays as it is. TEXTS keeps what it then
 * borrows.
 */
MUST_USE struct error *origin_complete(struct origin *origin, struct strvec *texts);
