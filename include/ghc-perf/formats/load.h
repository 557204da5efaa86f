/* Reading results from anything that holds them. */
#pragma once

#include "ghc-perf/base/strbuf.h"
#include "ghc-perf/formats/format.h"

struct loaded {
    const struct format *format; /* NULL for an empty file */
    bool lossy;
};

/* Reads a file's BYTES, which it may change, into empty RESULTS. SOURCE's text is set here. */
MUST_USE struct error *results_parse(struct source *source, struct strbuf *bytes,
                                     struct results *results, struct loaded *loaded);

/*
 * Adds the results of PATH: a file, "-", or nofib-run's output folder. NAME is for a benchmark
 * that the file does not name; if it is NULL, the file's own name serves.
 */
MUST_USE struct error *results_load(const char *path, const char *name, const struct warner *warner,
                                    struct results *results);
