/* Reads results from a file in any format of format.h, which is told by the file's contents. */
#pragma once

#include "ghc-perf/base/strbuf.h"
#include "ghc-perf/formats/format.h"

/* What reading showed about a file. */
struct loaded {
    const struct format *format; /* NULL for an empty file. */
    bool lossy;                  /* It holds more than the results, such as a title or comments. */
};

/* Reads a file's BYTES into empty RESULTS. It decodes BYTES in place, and sets SOURCE's text. */
MUST_USE struct error *results_parse(struct source_file *source, struct strbuf *bytes,
                                     struct results *results, struct loaded *loaded);

/*
 * Adds the results of PATH: a file, "-", nofib-run's output folder, or a folder of GHC's timings.
 * NAME is for a benchmark that the file does not name; if it is NULL, the file's own name serves.
 */
MUST_USE struct error *results_load(const char *path, const char *name, const struct warner *warner,
                                    struct results *results);
