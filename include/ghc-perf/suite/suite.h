/* A suite file. docs/suites.md describes it. */
#pragma once

#include "ghc-perf/base/interner.h"
#include "ghc-perf/base/strbuf.h"
#include "ghc-perf/suite/benchmark.h"

#define DEFAULT_SUITE "ghc-perf.yaml"

struct suite {
    struct document document;
    char *folder;           /* where its commands run */
    struct benchmark build; /* its command is NULL if there is none */
    ARRAY(struct benchmark) benchmarks;
    struct interner names;             /* numbers the benchmarks */
    const struct node *unmatched_glob; /* the first that matched nothing, or NULL */
    size_t bulk;
};

/* SUITE must be deinitialised even if these fail. TEXT, which is empty, gets the file's. */
MUST_USE struct error *suite_load(struct suite *suite, const char *path, struct strbuf *text);
MUST_USE struct error *suite_parse(struct suite *suite, const char *path, struct span text,
                                   const char *folder);
/* Finds the benchmarks afresh, for after the build. A glob that matches nothing is then an error.
 */
MUST_USE struct error *suite_rescan(struct suite *suite);
void suite_deinit(struct suite *suite);
/* NULL if there is none. */
struct benchmark *suite_find(const struct suite *suite, const char *name);
/* Where BENCHMARK runs, for the caller to free. */
char *suite_folder_of(const struct suite *suite, const struct benchmark *benchmark);
