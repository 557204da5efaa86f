/*
 * Saves results so that neither they nor what the file held are ever lost. A file is replaced all
 * at once or not at all, and processes that append to one file take turns.
 */
#pragma once

#include "ghc-perf/formats/format.h"

/* Where and how results are saved, as -o, --to and --append say. */
struct destination {
    const char *path; /* "-" is standard output. */
    /* If this is NULL, a file that is appended to keeps its format; others go by their extension.
     */
    const struct format *format;
    bool append;
};

/* Checks that saving would work, and changes nothing. */
MUST_USE struct error *destination_check(const struct destination *destination);
MUST_USE struct error *destination_save(const struct destination *destination,
                                        const struct results *results, const struct warner *warner);
/*
 * Saves RESULTS to a new private file, for when destination_save has failed. Returns its path for
 * the caller to free, or NULL if that fails too.
 */
char *results_rescue(const struct results *results);
