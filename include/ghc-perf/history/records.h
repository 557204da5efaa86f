/* Whole results on a commit: each line of a note in NOTES_WHOLE is one record, as JSON. */
#pragma once

#include "ghc-perf/history/commits.h"
#include "ghc-perf/history/lines.h"
#include "ghc-perf/history/store.h"

/* What a commit holds on one shelf. */
struct holding {
    struct side side;
    struct interner measured; /* the benchmarks that have figures */
    char *broken;             /* why it could not be measured, if nothing else is there; or NULL */
};

void holding_deinit(struct holding *holding);
#define AUTO_HOLDING(name) AUTO(holding_deinit) struct holding name = {0}
/* For once its results are complete. */
void holding_arrange(struct holding *holding);
/* Whether it has figures of that benchmark. */
bool holding_has(const struct holding *holding, const char *benchmark);
/* Adds the records of NOTE that are on the shelf; a NULL env or way stands for any. */
MUST_USE struct error *records_parse(struct span note, struct shelf shelf, struct holding *holding);
/* The records; and the plain lines of any test that has none, as GHC's own driver writes them. */
MUST_USE struct error *holding_load(struct holding *holding, const struct repository *repository,
                                    const char *id, struct shelf shelf);

/*
 * Stores SIDE's results on the commit ID, or else why it is BROKEN. *FRESH says whether anything
 * was stored: the same results are never stored twice.
 */
MUST_USE struct error *records_add(const struct repository *repository, const char *id,
                                   struct shelf shelf, const struct side *side, const char *broken,
                                   const struct warner *warner, bool *fresh);

/* Adds to NOTE the results of the note OTHER that it lacks, and their perf notes to LINES. */
MUST_USE struct error *records_merge(struct strbuf *note, struct span other, struct strbuf *lines);

enum standing { STANDING_UNMEASURED, STANDING_BROKEN, STANDING_MEASURED };
/* One for each commit, for the caller to free. */
MUST_USE struct error *records_survey(const struct repository *repository,
                                      const struct commits *commits, struct shelf shelf,
                                      enum standing **standings);
