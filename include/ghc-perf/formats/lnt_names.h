/* The names in an LNT report that both its writer and its reader know. */
#pragma once

#define LNT_COMPILE_PREFIX "compile_"
/* Fields of the run, each the text of a JSON object. */
#define LNT_LABELS "ghc_perf_labels"             /* our metric for each of LNT's */
#define LNT_DECLARATIONS "ghc_perf_declarations" /* the unit and direction of each user's metric   \
                                                  */

/* Our metric for a column of the stock suite or of lld's; "" for any other. */
const char *lnt_known_metric(const char *name);
