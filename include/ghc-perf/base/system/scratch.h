/*
 * Temporary folders that do not outlast us, even if we are killed. Each has a small helper process
 * that removes it once we are gone. If the helper is killed too, the folder is removed when
 * ghc-perf next makes one in the same place.
 */
#pragma once

#include <sys/types.h>

#include "ghc-perf/base/error.h"

/* All zeroes stands for no folder, and is safe to remove. */
struct scratch {
    char *path;   /* It is absolute. */
    int lock;     /* A lock on the folder, which shows that it is in use. */
    int lifeline; /* The helper takes the closing of this pipe to mean that we are gone. */
    pid_t helper;
};

/* Makes a private folder in PARENT. */
MUST_USE struct error *scratch_create(struct scratch *scratch, const char *parent);
void scratch_remove(struct scratch *scratch);
