/* The comparison that `compare` and `ab` print, and their gates. */
#pragma once

#include "cli/reporting.h"
#include "ghc-perf/analysis/compare/compare.h"

/* Fills a struct report_options, with every format that a comparison has. */
extern const struct option_spec comparison_format_options[];

struct sides {
    struct side *items;
    size_t count;
    bool same_source; /* the user named one file for all */
};

void sides_init(struct sides *sides, size_t count);
void sides_deinit(struct sides *sides);
/* Reads PATH, which also names the side. */
MUST_USE struct error *side_load(struct side *side, const char *path);

/* Sets *STATUS to STATUS_NO if a gate trips. */
MUST_USE struct error *print_comparison(const struct sides *sides, struct compare_plan *plan,
                                        const struct report_options *report, int *status);
