/*
 * The results that are stored on a commit.
 *
 * Each line of the commit's note in NOTES_WHOLE is a record. It holds either one addition of
 * results, with all their context, or the reason why the commit is broken, which means that it
 * could not be built or measured. notes.h gives an overview of the storage.
 *
 * Under notes.rewriteRef, git copies notes to the commit that a rebase or an amendment makes,
 * whatever its code. A record therefore names the tree that was measured. On a commit with another
 * tree it is a copied record, and does not count.
 */
#pragma once

#include "ghc-perf/analysis/side.h"
#include "ghc-perf/git/commits.h"
#include "ghc-perf/history/notes/lines.h"

/* What one commit holds in one scope. All zeroes is nothing. */
struct stored_results {
    struct side side;
    struct interner measured; /* the benchmarks that have a whole batch with figures */
    char *broken;    /* why the commit is broken; NULL if it is not, or if it has results */
    bool has_copies; /* The commit has copied records, which were left out. */
};

/*
 * Fills STORED, which must be empty, from the commit ID. It reads the records, and the lines of any
 * test that has no record, such as those that GHC's own driver writes.
 */
MUST_USE struct error *stored_results_load(struct stored_results *stored,
                                           const struct repository *repository, const char *id,
                                           struct note_scope scope);
void stored_results_deinit(struct stored_results *stored);
#define AUTO_STORED_RESULTS(name) AUTO(stored_results_deinit) struct stored_results name = {0}
/* Arranges the side and fills `measured`. Call it after adding results directly to the side. */
void stored_results_arrange(struct stored_results *stored);
/* Whether BENCHMARK was measured whole. */
bool stored_results_has(const struct stored_results *stored, const char *benchmark);

/*
 * Adds to STORED the records of NOTE that are in SCOPE, without arranging them. TREE is that of the
 * note's commit. A NULL environment, way or tree matches any.
 */
MUST_USE struct error *records_parse(struct span note, struct note_scope scope, const char *tree,
                                     struct stored_results *stored);
/* Returns why NOTE's commit is broken in SCOPE, for the caller to free, or NULL if it is not. */
char *records_breakage(struct span note, struct note_scope scope, const char *tree);

/*
 * Stores the results of SIDE on the commit ID or, if BROKEN is not NULL, that reason instead. The
 * same results are never stored twice, and *ADDED says whether anything was new.
 */
MUST_USE struct error *records_add(const struct repository *repository, const char *id,
                                   struct note_scope scope, const struct side *side,
                                   const char *broken, const struct warner *warner, bool *added);

enum commit_state { COMMIT_UNMEASURED, COMMIT_BROKEN, COMMIT_MEASURED };
/* Sets *STATES to an array with the state of each of COMMITS in SCOPE. The caller frees it. */
MUST_USE struct error *records_survey(const struct repository *repository,
                                      const struct commits *commits, struct note_scope scope,
                                      enum commit_state **states);
