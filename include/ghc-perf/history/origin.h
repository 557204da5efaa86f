/*
 * The origin of results: the commit, branch, project and machine under which a server such as LNT
 * or Codespeed files them. The user gives some of that as options, and git knows the rest.
 */
#pragma once

#include "ghc-perf/base/error.h"
#include "ghc-perf/base/strvec.h"

/* The texts are borrowed, and each is NULL if it is not known. */
struct origin {
    const char *commit;
    const char *order; /* the text by which LNT sorts commits */
    const char *date;  /* the commit's date, by which Codespeed sorts them */
    const char *branch, *project, *machine, *executable;
    const char *suite; /* LNT's test suite, or NULL for its stock one */
    /* These two choose the metrics that are sent. */
    struct strvec metrics; /* globs */
    bool all;
};

/*
 * Fills in what ORIGIN lacks, from the commit that it names or else from HEAD. The new texts are
 * added to TEXTS, which must outlive ORIGIN. It is no error if there is no repository, or if ORIGIN
 * names by its full ID a commit that the repository lacks.
 */
MUST_USE struct error *origin_complete(struct origin *origin, struct strvec *texts);
