/* Results as LNT, Codespeed and gipeda want them. docs/publishing.md gives the mappings. */
#pragma once

#include "ghc-perf/analysis/side.h"
#include "ghc-perf/base/json.h"
#include "ghc-perf/history/origin.h"
#include "ghc-perf/results/metric.h"

/* One metric of one benchmark. */
struct exported {
    const char *benchmark;
    const struct pool *pool;
    const struct column *column;
    const struct metric_info *info;
};

struct exports {
    struct exported *items;
    size_t count, capacity;
};

void exports_deinit(struct exports *exports);
/* The figures that ORIGIN asks for: the headlines, unless it says otherwise. If there are none, the
 * error is ERROR_NOTHING_TO_EXPORT. */
MUST_USE struct error *exports_init(struct exports *exports, const struct side *side,
                                    const struct origin *origin);
/* Of failed runs, and of those that later ones take the place of. */
void warn_of_left_out_runs(const struct side *side, const struct warner *warner);
/* "BENCHMARK/METRIC", for the caller to free. */
char *exported_name(const struct exported *exported);
/* The machine that ORIGIN names, or else the host of the results. */
MUST_USE struct error *origin_machine(const struct origin *origin, const struct side *side,
                                      const char **machine);

typedef struct error *exporter(const struct side *side, const struct origin *origin,
                               const struct warner *warner, struct strbuf *out);
exporter lnt_export, codespeed_export, gipeda_export;

#define LNT_STOCK_SUITE "nts"
MUST_USE struct error *lnt_report(const struct side *side, const struct origin *origin,
                                  const struct warner *warner, json_t **report);
/* Adds to the array METRICS an entry of a schema for each metric of SIDE that it lacks. */
MUST_USE struct error *lnt_add_schema_metrics(json_t *metrics, const struct side *side,
                                              const struct origin *origin);
/* An object of three arrays: run_fields, machine_fields and metrics. */
json_t *lnt_empty_schema(void);
void lnt_write_schema(struct strbuf *out, const char *suite, json_t *schema);

/* An array of results. Whatever Codespeed would refuse or mangle is an error here. */
MUST_USE struct error *codespeed_results(const struct side *side, const struct origin *origin,
                                         json_t **results);
