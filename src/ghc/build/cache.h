/*
 * The folders in which sources are built. Each is kept in the user's cache, so that the next build
 * of the same source with the same flags has little to do.
 */
#pragma once

#include "ghc-perf/base/error.h"

struct build_folder {
    char *path;
    int lock; /* No other ghc-perf builds in the folder while this is open. */
};

/*
 * Opens the folder for building SOURCE, an absolute path, in the way that the text KEY stands for.
 * It also removes the folders of sources that are gone.
 */
MUST_USE struct error *build_folder_open(struct build_folder *folder, const char *source,
                                         const char *key);
void build_folder_close(struct build_folder *folder);
