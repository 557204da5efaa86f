/* Builds what Codespeed takes: a result, with a mean and a spread, for each figure. */
#pragma once

#include "ghc-perf/base/json.h"
#include "ghc-perf/formats/servers/export.h"

/* The caller owns the array *RESULTS. Whatever Codespeed would refuse or mangle is an error here.
 */
MUST_USE struct error *codespeed_results(const struct side *side, const struct origin *origin,
                                         json_t **results);
