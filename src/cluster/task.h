/*
 * A task is a piece of work for one node: some benchmarks, or some commits, which are its items.
 * Each attempt at it has a folder that both ends can reach. The submitting ghc-perf writes the
 * items there. The node runs the very same command line, finds that folder in TASK_VARIABLE, does
 * only those items, leaves their results there, and last of all writes its mark.
 */
#pragma once

#include "ghc-perf/base/strvec.h"
#include "ghc-perf/results/results.h"

#define TASK_VARIABLE "GHC_PERF_TASK"
#define TASK_LOG "log"

enum task_mark {
    MARK_NONE,
    MARK_CLEAN,
    MARK_FAILURES, /* The work was done, and some of what it measured failed. */
};

/* Makes the folder of an attempt. */
MUST_USE struct error *task_create(const char *folder, const struct strvec *items);
MUST_USE struct error *task_read_items(const char *folder, struct strvec *items);

/* A task has one set of results for each session, or for each commit. */
MUST_USE struct error *task_save_results(const char *folder, size_t index,
                                         const struct results *results);
MUST_USE struct error *task_load_results(const char *folder, size_t index, struct results *results);

MUST_USE struct error *task_write_mark(const char *folder, enum task_mark mark);
enum task_mark task_read_mark(const char *folder);
