/*
 * Builds what LNT takes. A report holds one run of a machine at a commit, in LNT's report format 2.
 * It goes to a suite, whose schema lists the metrics that the suite has columns for.
 */
#pragma once

#include "ghc-perf/base/json.h"
#include "ghc-perf/formats/servers/export.h"

/* The suite that every LNT server has. It takes only four of our metrics. */
#define LNT_STOCK_SUITE "nts"

/* The caller owns *REPORT. A warning names the figures that the suite has no column for. */
MUST_USE struct error *lnt_report(const struct side *side, const struct origin *origin,
                                  const struct warner *warner, json_t **report);

/* A schema with no metrics. It is an object of three arrays: run_fields, machine_fields, metrics.
 */
json_t *lnt_empty_schema(void);
/* Adds to a schema's array of METRICS an entry for each metric of SIDE that it lacks. */
MUST_USE struct error *lnt_add_schema_metrics(json_t *metrics, const struct side *side,
                                              const struct origin *origin);
/* Adds SCHEMA to OUT as the YAML file that defines SUITE. */
void lnt_write_schema(struct strbuf *out, const char *suite, json_t *schema);
