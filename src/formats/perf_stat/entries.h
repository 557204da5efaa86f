/* The lines of a file that are perf stat's, picked out from any other text. */
#pragma once

#include "formats/perf_stat/line.h"

/* A line, with where it starts in the file. */
struct entry {
    struct perf_line line;
    const char *start;
};

struct entries {
    struct entry *items;
    size_t count, capacity;
};

/* The entries borrow from TEXT. The notes of a count are moved to it from the lines below. */
void entries_init(struct entries *entries, struct span text);
void entries_deinit(struct entries *entries);

/* A label may hold any text, even a line of perf's, so a row of TSV can look like one. */
bool is_tsv_row(struct span line);
