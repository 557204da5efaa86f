/* What the readers of other tools' files share. */
#pragma once

#include "ghc-perf/results/encodings/encoding.h"

/*
 * Opens a batch of BENCHMARK. Its ID is the same at each reading, until the file is written again,
 * so a file that is given twice counts once.
 */
void import_open_batch(struct source_file *source, struct results *results, const char *benchmark);
