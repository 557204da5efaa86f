/* Does several pieces of work side by side, each in a forked copy of this process. */
#pragma once

#include <stddef.h>

#include "ghc-perf/base/error.h"

/* Does the piece at INDEX. Whatever it finds must go to a file, since its memory is its own. */
typedef void worker_function(void *data, size_t index);

/*
 * Does the pieces from 0 to COUNT in that order, and at most MOST at a time. A request to stop is
 * passed on to the workers, and no further one is started. It returns once all have ended.
 */
MUST_USE struct error *workers_run(size_t count, unsigned most, worker_function *work, void *data);
