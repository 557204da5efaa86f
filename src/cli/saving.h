/* The options that say where results go, and saving by them. */
#pragma once

#include "cli/command.h"
#include "ghc-perf/formats/save.h"
#include "ghc-perf/run/plan.h"

/* They fill a struct destination. */
extern const struct option_spec destination_options[];

/* Refuses to let an output of the plan, the results or the flame graph's PAGE overwrite an input or
 * each other. */
MUST_USE struct error *check_paths(const struct plan *plan, const char *program, char *const *words,
                                   const struct destination *destination, const char *page);
/* Whether any run gave figures, or samples. */
bool has_figures(const struct results *results);
/* Saves what was measured. If that fails, it goes to another file, which the error names. */
MUST_USE struct error *save_measurements(const struct destination *destination,
                                         const struct results *results);
/* Refuses to let a page of ours replace a file that is not one. */
MUST_USE struct error *check_page_is_ours(const char *path);
