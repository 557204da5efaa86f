/* The encoding of a single record as a line of JSON. records.h says what a record is. */
#pragma once

#include "ghc-perf/base/json.h"
#include "ghc-perf/history/notes/scope.h"
#include "ghc-perf/results/results.h"

/* The texts are borrowed, from JSON if the record was parsed. A text that it lacks is "". */
struct record {
    json_t *json;
    bool is_too_new; /* Its format is that of a later release. */
    struct note_scope scope;
    const char *results; /* as TSV */
    const char *broken;  /* why the commit could not be measured */
    const char *tree;    /* the ID of the tree that was measured */
};

/* Takes the next line that is not blank off *NOTE. Returns false at the end. */
bool record_next_line(struct span *note, struct span *line);
/* On failure RECORD is empty, except that is_too_new may be set. */
MUST_USE struct error *record_parse(struct record *record, struct span line);
void record_deinit(struct record *record);
#define AUTO_RECORD(name) AUTO(record_deinit) struct record name = {0}

/* A NULL environment or way in SCOPE matches any. */
bool record_is_in_scope(const struct record *record, struct note_scope scope);
/* Whether git copied the record to a commit with this TREE from other code. TREE may be NULL. */
bool record_is_copy(const struct record *record, const char *tree);
/* Decodes the record's results into RESULTS. */
MUST_USE struct error *record_read_results(const struct record *record, struct results *results);

/* Returns RESULTS in the form that a record holds, for the caller to free. */
char *record_encode_results(const struct results *results);
/* Appends the record to OUT, as one line. */
void record_write(const struct record *record, struct strbuf *out);
