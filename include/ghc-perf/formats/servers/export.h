/*
 * Chooses the figures that go to a server of results: LNT, Codespeed or gipeda. An origin
 * (history/origin.h) says which commit and machine the results are of, and which metrics are
 * wanted. docs/publishing.md gives the mapping for each server.
 */
#pragma once

#include "ghc-perf/analysis/side.h"
#include "ghc-perf/history/origin.h"
#include "ghc-perf/results/metric.h"

/* One metric of one benchmark. It borrows from the side. */
struct exported {
    const char *benchmark;
    const struct column *column;
    const struct metric_info *info;
    bool of_compiler; /* The program was GHC itself. */
};

struct exports {
    struct exported *items;
    size_t count, capacity;
};

/*
 * Lists the figures that ORIGIN asks for, which are the headlines unless it says otherwise. If
 * there are none, the error is ERROR_NOTHING_TO_EXPORT.
 */
MUST_USE struct error *exports_init(struct exports *exports, const struct side *side,
                                    const struct origin *origin);
void exports_deinit(struct exports *exports);
/* Warns of runs that failed, and of runs that are left out because later ones differ from them. */
void warn_of_left_out_runs(const struct side *side, const struct warner *warner);
/* Returns "BENCHMARK/METRIC", or "BENCHMARK/compile_time/METRIC". The caller frees it. */
char *exported_name(const struct exported *exported);
/* Finds the machine that ORIGIN names, or else the one host of the results. */
MUST_USE struct error *origin_machine(const struct origin *origin, const struct side *side,
                                      const char **machine);
