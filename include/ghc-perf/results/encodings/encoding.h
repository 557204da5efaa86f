/* The three lossless encodings of results. docs/files.md describes them. */
#pragma once

#include <stdio.h>

#include "ghc-perf/base/error.h"
#include "ghc-perf/results/results.h"

/* A file being read. */
struct source {
    const char *path;
    struct span text; /* UTF-8 */
    const char *name; /* for a benchmark that the file does not name */
    const struct warner *warner;
    bool untouched; /* as we wrote it, so no editor's doings are looked for */
    bool lossy; /* set by a reader that passed over something, so the file must not be rewritten */
    uint64_t identity; /* of the file, once it has been needed */
};

/* Puts "PATH:LINE: " before the error, for the line of POSITION. */
MUST_USE struct error *source_error(const struct source *source, const char *position,
                                    struct error *error);

bool json_recognise(struct span text);
MUST_USE struct error *json_read(struct source *source, struct results *results);
void json_write(const struct results *results, FILE *out);

bool tsv_recognise(struct span text);
MUST_USE struct error *tsv_read(struct source *source, struct results *results);
void tsv_write(const struct results *results, FILE *out);

bool csv_recognise(struct span text);
MUST_USE struct error *csv_read(struct source *source, struct results *results);
void csv_write(const struct results *results, FILE *out);
