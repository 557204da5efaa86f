/* The kinds of file that people may well give us, and that we know but do not read. */
#pragma once

#include "ghc-perf/results/encodings/encoding.h"

/*
 * If SOURCE is such a file, this returns an error that names its kind, and says how to get a file
 * that is read. HAS_READER tells whether one of our formats would take the file.
 */
MUST_USE struct error *unread_file_error(const struct source_file *source, bool has_reader);
