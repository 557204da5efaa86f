/* What the readers of other tools' files share. */
#pragma once

#include "ghc-perf/results/encodings/encoding.h"
#include "ghc-perf/results/metric.h"

#define METRIC_USER_TIME PATH_PROCESS "//user_seconds"
#define METRIC_SYSTEM_TIME PATH_PROCESS "//system_seconds"

/* A ticket may hold several kinds of report. If one is the runtime's, only that is read. */
bool import_has_rts_report(struct span text);

/*
 * Calls READ on a copy of SOURCE whose text has been through pasted_plain. Its lines keep their
 * numbers.
 */
MUST_USE struct error *import_pasted(struct source_file *source, struct results *results,
                                     struct error *(*read)(struct source_file *source,
                                                           struct results *results));

/*
 * Opens a batch of BENCHMARK. Its ID is the same at each reading, until the file is written again,
 * so a file that is given twice counts once.
 */
void import_open_batch(struct source_file *source, struct results *results, const char *benchmark);
