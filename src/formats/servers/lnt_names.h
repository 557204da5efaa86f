/* The names in an LNT report that both its writer and its reader know. */
#pragma once

#define LNT_COMPILE_PREFIX "compile_"
/* Fields of the run that hold JSON: our metric for each of LNT's, and the unit and direction of
 * each user's metric. */
#define LNT_LABELS "ghc_perf_labels"
#define LNT_DECLARATIONS "ghc_perf_declarations"
#define LNT_DECLARED_UNIT "unit"
#define LNT_DECLARED_DIRECTION "direction"

/* Our metric for a column of the stock suite or of lld's; "" for any other. */
const char *lnt_known_metric(const char *name);
