/* One benchmark of a suite, made from layers of settings: defaults, its own, and a variant's. */
#pragma once

#include "ghc-perf/results/context_key.h"
#include "ghc-perf/run/plan.h"
#include "ghc-perf/suite/document.h"
#include "ghc-perf/suite/placeholders.h"

struct declaration {
    const char *metric;        /* whole, or its last part */
    enum context_key property; /* see results/declared.h */
    const char *value;
    size_t line;
};

struct benchmark {
    const char *name, *command;
    const char *directory; /* under the suite's folder, or NULL */
    size_t line;
    struct plan plan;
    struct strvec environment; /* NAME=VALUE */
    struct strvec sizes;       /* names and paths, in turns */
    ARRAY(struct declaration) declarations;
    struct strvec texts; /* owns all that the above borrow */
};

/* Whether KEY, in any letter case and with _ for -, is NAME. */
bool key_is(const struct node *key, const char *name);
/* The value of that key in a map, or NULL. */
const struct node *map_find(const struct node *map, const char *name);

struct benchmark_source {
    const struct document *document;
    const struct node *const *layers; /* maps, or NULL; a later one overrides an earlier */
    size_t layer_count;
    const struct placeholders *placeholders;
    const char *default_name, *name_suffix;
};

/* BENCHMARK must be deinitialised even if this fails. */
MUST_USE struct error *benchmark_init(struct benchmark *benchmark,
                                      const struct benchmark_source *source);
void benchmark_deinit(struct benchmark *benchmark);
/* The variables that it sets, as one text for the caller to free; NULL if it sets none. */
char *benchmark_variables(const struct benchmark *benchmark);
