/*
 * Changing the two notes refs safely. Three things keep results from being lost:
 *
 * - Writers in ghc-perf take turns, by a lock on the folder ghc-perf/store in the git folder.
 * - A ref is moved only if it still has the value that was read, as other programs ignore the lock.
 * - An addition is first saved in a journal, so the next writer completes it if this one is killed.
 */
#pragma once

#include "ghc-perf/git/repository.h"

struct notes_tips;

/* An open store holds the lock. All zeroes is a closed one. */
struct store {
    const struct repository *repository;
    char *folder;
    int lock;
};

/* Waits for the lock, and then completes any addition that an earlier writer left unfinished. */
MUST_USE struct error *store_open(struct store *store, const struct repository *repository);
void store_close(struct store *store);
/*
 * Appends to both notes of the commit ID. RECORD is one line for NOTES_WHOLE, with its newline.
 * LINES go to NOTES_LINES, and may be empty.
 */
MUST_USE struct error *store_append(struct store *store, const char *id, struct span record,
                                    struct span lines);
/*
 * Moves both refs together, from BEFORE to AFTER. If another program has moved either of them
 * meanwhile, this does nothing and sets *LOST_RACE, and the caller should start again.
 */
MUST_USE struct error *store_move(const struct store *store, const struct notes_tips *before,
                                  const struct notes_tips *after, bool *lost_race);
