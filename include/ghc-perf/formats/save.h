/* Writing results, so that neither they nor what the file held are ever lost. */
#pragma once

#include "ghc-perf/formats/format.h"

struct destination {
    const char *path;            /* "-" is standard output */
    const struct format *format; /* NULL: that of the file appended to, else by the extension */
    bool append;
};

/* Whether saving would work. It changes nothing. */
MUST_USE struct error *destination_check(const struct destination *destination);
MUST_USE struct error *destination_save(const struct destination *destination,
                                        const struct results *results, const struct warner *warner);
/* For when that failed: saves to a new private file, and gives its path, or NULL. */
char *results_rescue(const struct results *results);
