/* The options that say where results go, and the checks that keep other files from harm. */
#pragma once

#include "cli/command.h"
#include "ghc-perf/formats/save.h"
#include "ghc-perf/run/invocation.h"

/* They fill a struct destination. */
extern const struct option_spec output_options[], saving_options[];

/*
 * Refuses to let the results, the flame graph's PAGE or a file that the plan writes overwrite an
 * input or each other. INVOCATION and PAGE may be NULL.
 */
MUST_USE struct error *check_paths(const struct plan *plan, const struct invocation *invocation,
                                   const struct destination *destination, const char *page);
/* Refuses to let a web page of ours replace any other kind of file. */
MUST_USE struct error *check_page_is_ours(const char *path);

/* Whether any run gave figures or stack samples. */
bool has_figures(const struct results *results);
/* Saves what was measured. If that fails, the results go to another file, which the error names. */
MUST_USE struct error *save_measurements(const struct destination *destination,
                                         const struct results *results);
