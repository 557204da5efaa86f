/*
 * One benchmark of a suite. It is made from layers of settings, each a YAML mapping: the suite's
 * defaults, the benchmark's own entry, and a variant. A later layer overrides an earlier one.
 */
#pragma once

#include "ghc-perf/results/context_key.h"
#include "ghc-perf/run/plan.h"
#include "ghc-perf/suite/document.h"
#include "ghc-perf/suite/placeholders.h"

/* Something that the suite says about a metric, such as its unit; see results/declared.h. */
struct declaration {
    const char *metric; /* The metric's whole name, or its last part. */
    enum context_key property;
    const char *value;
    size_t line;
};

struct nofib_program;

struct benchmark {
    const char *name, *command;
    const char *directory; /* Where it runs, starting from the suite's folder. It may be NULL. */
    size_t line;
    size_t family;               /* The variants of one benchmark share this number. */
    struct nofib_program *nofib; /* It is owned, and is NULL unless it is from a nofib tree. */
    struct plan plan;
    struct strvec environment; /* The variables that it sets, each as NAME=VALUE. */
    struct strvec sizes; /* The files to measure: a name, its path, the next name, and so on. */
    ARRAY(struct declaration) declarations;
    struct strvec texts; /* It owns every text that the other fields borrow. */
};

/* What a benchmark is made from. */
struct benchmark_settings {
    const struct document *document;
    const struct node *const *layers; /* Each is a mapping, or NULL. */
    size_t layer_count;
    const struct placeholders *placeholders;
    const char *default_name; /* If it is NULL too, the benchmark is named after its program. */
    const char *name_suffix;
    const char *command; /* That of a benchmark of nofib, which no layer may give; or NULL. */
};

MUST_USE struct error *benchmark_init(struct benchmark *benchmark,
                                      const struct benchmark_settings *settings);
void benchmark_deinit(struct benchmark *benchmark);
/*
 * Returns the variables that it sets as one text, which the caller frees, or NULL if it sets none.
 */
char *benchmark_variables(const struct benchmark *benchmark);
