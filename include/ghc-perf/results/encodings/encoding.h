/*
 * The three lossless encodings of results: JSON, TSV and CSV. docs/files.md describes them.
 *
 * This is the plain form of each. People's TSV and CSV files may have been through a spreadsheet,
 * so they are read by formats/spreadsheet/, which accepts the plain forms too.
 */
#pragma once

#include <stdio.h>

#include "ghc-perf/base/error.h"
#include "ghc-perf/results/results.h"

/* A file that is being read. */
struct source_file {
    const char *path;
    struct span text; /* Its contents, in UTF-8. */
    const char *name; /* The name for a benchmark that the file does not name. */
    const struct warner *warner;
    /* A reader sets this if it passed over something, so that the file must not be rewritten. */
    bool lossy;
    uint64_t identity; /* The base of its imported batches' IDs; 0 until the first is needed. */
};

/* Puts "PATH:LINE: " before ERROR, for the line that holds POSITION. It passes NULL through. */
MUST_USE struct error *source_file_error(const struct source_file *source, const char *position,
                                         struct error *error);
/* Gives the warning MESSAGE, after "PATH:LINE: " for the line that holds POSITION. */
void source_file_warn(const struct source_file *source, const char *position, const char *message);

/* The readers add the file's samples to RESULTS. */
MUST_USE struct error *json_read(struct source_file *source, struct results *results);
void json_write(const struct results *results, FILE *out);

/* Reads TSV as tsv_write wrote it, such as the text of a note or a message between processes. */
MUST_USE struct error *tsv_read(struct source_file *source, struct results *results);
void tsv_write(const struct results *results, FILE *out);
/* These two pass results between processes of ours. The file appears whole, or not at all. */
MUST_USE struct error *tsv_save(const char *path, const struct results *results);
MUST_USE struct error *tsv_load(const char *path, struct results *results);

void csv_write(const struct results *results, FILE *out);
