/*
 * Finds the changes that cabal would overlook: any to a C header, and a source that has been
 * replaced by a file with an older date, as by cp -p, mv or tar.
 */
#pragma once

#include "ghc-perf/base/system/file.h"

/*
 * Whether the cabal package NAME in FOLDER has such a source that came after the last build, whose
 * stamp is BUILT.
 */
bool has_overlooked_source(const char *folder, const char *name, struct file_stamp built);
