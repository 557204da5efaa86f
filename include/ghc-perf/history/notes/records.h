/* Whole results on a commit: each line of a note in NOTES_WHOLE is one record, as JSON. */
#pragma once

#include "ghc-perf/git/commits.h"
#include "ghc-perf/history/notes/lines.h"
#include "ghc-perf/history/notes/store.h"

/* What a commit holds on one scope. */
struct stored_results {
    struct side side;
    struct interner measured; /* the benchmarks that have a whole batch of figures */
    char *broken;             /* why it could not be measured, if nothing else is there; or NULL */
    bool has_copies; /* of another tree's records, as git makes under notes.rewriteRef; not in SIDE
                      */
};

void stored_results_deinit(struct stored_results *stored);
#define AUTO_STORED_RESULTS(name) AUTO(stored_results_deinit) struct stored_results name = {0}
/* For once its results are complete. */
void stored_results_arrange(struct stored_results *stored);
/* Whether that benchmark was measured whole. */
bool stored_results_has(const struct stored_results *stored, const char *benchmark);
/*
 * Adds the records of NOTE that are on the scope, and of a commit with that TREE. A NULL env, way
 * or tree stands for any.
 */
MUST_USE struct error *records_parse(struct span note, struct note_scope scope, const char *tree,
                                     struct stored_results *stored);
/* The records; and the plain lines of any test that has none, as GHC's own driver writes them. */
MUST_USE struct error *stored_results_load(struct stored_results *stored,
                                           const struct repository *repository, const char *id,
                                           struct note_scope scope);

/*
 * Stores SIDE's results on the commit ID, or else why it is BROKEN. *FRESH says whether anything
 * was stored: the same results are never stored twice.
 */
MUST_USE struct error *records_add(const struct repository *repository, const char *id,
                                   struct note_scope scope, const struct side *side,
                                   const char *broken, const struct warner *warner, bool *fresh);

/* KEY is the same for all copies of a batch, or of the reason why a commit is broken. */
typedef bool batch_test(void *data, const char *key);
/* Adds the records of NOTE to KEPT, which may be NULL, with only the batches that pass TEST. */
MUST_USE struct error *records_filter(struct span note, batch_test *test, void *data,
                                      struct strbuf *kept);
/* Adds the lines for NOTES_LINES that go with the records of NOTE. */
void records_lines(struct span note, struct strbuf *lines);
/* Why NOTE says that its commit is broken on the scope, for the caller to free; or NULL. */
char *records_breakage(struct span note, struct note_scope scope, const char *tree);

enum commit_state { COMMIT_UNMEASURED, COMMIT_BROKEN, COMMIT_MEASURED };
/* One for each commit, for the caller to free. */
MUST_USE struct error *records_survey(const struct repository *repository,
                                      const struct commits *commits, struct note_scope scope,
                                      enum commit_state **states);
