/* The names in an LNT report that both its writer and its reader know. */
#pragma once

/* It starts the name of each metric of the compiler. */
#define LNT_COMPILE_PREFIX "compile_"

/* A field of the run, whose text is a JSON object that gives our metric for each of LNT's. */
#define LNT_LABELS "ghc_perf_labels"
/* A field of the run, whose text is a JSON object with these two keys for each user's metric. */
#define LNT_DECLARATIONS "ghc_perf_declarations"
#define LNT_DECLARED_UNIT "unit"
#define LNT_DECLARED_DIRECTION "direction"

/* Our metric for a column of the stock suite or of lld's suite; "" for any other column. */
const char *lnt_known_metric(const char *name);
