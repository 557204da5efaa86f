/*
 * The kinds of file that people may well give us, and that we know but do not read. For such a
 * file, these return an error that names its kind, and says how to get a file that is read.
 */
#pragma once

#include "ghc-perf/results/encodings/encoding.h"

/* This is asked before any format. */
MUST_USE struct error *unmistakable_file_error(const struct source_file *source);
/* This is asked if no format takes the file. */
MUST_USE struct error *likely_file_error(const struct source_file *source);
