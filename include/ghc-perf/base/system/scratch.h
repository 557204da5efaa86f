/*
 * Temporary folders that do not outlast us, even if we are killed. A small helper process removes
 * one once we are gone. If that is killed too, the next folder made in the same place does it.
 */
#pragma once

#include <sys/types.h>

#include "ghc-perf/base/error.h"

/* All zeroes is none. */
struct scratch {
    char *path;   /* absolute */
    int lock;     /* held for as long as the folder is in use */
    int lifeline; /* the pipe whose closing tells the helper that we are gone */
    pid_t helper;
};

/* Makes a private folder in PARENT. SCRATCH must be removed even if this fails. */
MUST_USE struct error *scratch_create(struct scratch *scratch, const char *parent);
void scratch_remove(struct scratch *scratch);
