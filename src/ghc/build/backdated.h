/* Finds sources that have been replaced by files with older dates, as by cp -p, mv or tar. */
#pragma once

#include "ghc-perf/base/system/file.h"

/*
 * Whether the cabal package NAME in FOLDER has such a source that came after the last build, whose
 * stamp is BUILT.
 */
bool has_backdated_source(const char *folder, const char *name, struct file_stamp built);
