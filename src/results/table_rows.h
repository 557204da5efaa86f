/* Adds the rows of a TSV or CSV file, and catches what editors and spreadsheets do to them. */
#pragma once

#include "ghc-perf/results/encodings/encoding.h"

struct round_state {
    uint32_t round;        /* counts all the benchmark's rounds; 0 while its batch has none */
    bool empty, had_empty; /* of this round, and of any before it */
};

struct table_rows {
    struct source *source;
    struct results *results;
    ARRAY(struct round_state) benchmarks;
    ARRAY(uint32_t) last_rounds; /* of each label */
    uint32_t rounds;
    bool has_metrics, warned;
};

struct table_rows table_rows_of(struct source *source, struct results *results);
void table_rows_deinit(struct table_rows *rows);
/* *ID gets the label's number. */
MUST_USE struct error *table_rows_add(struct table_rows *rows, struct span line, struct span label,
                                      struct number value, uint32_t *id);
