/*
 * Adding to a commit's two notes. Our writers take turns by a lock, a ref moves only if no one
 * else has moved it, and a journal lets the next writer complete what a dead one began.
 */
#pragma once

#include "ghc-perf/git/repository.h"
#include "ghc-perf/history/notes/notes.h"

struct store {
    const struct repository *repository;
    char *folder;
    int lock;
};

/* Waits for the lock, and clears up after any writer that died. STORE must be closed even if this
 * fails. */
MUST_USE struct error *store_open(struct store *store, const struct repository *repository);
void store_close(struct store *store);
/* RECORD is one line for NOTES_WHOLE, and LINES, which may be empty, go to NOTES_LINES. */
MUST_USE struct error *store_append(struct store *store, const char *id, struct span record,
                                    struct span lines);
/*
 * Moves both refs together, from BEFORE to AFTER. If another program has moved one meanwhile,
 * nothing is done, and *OVERTAKEN is set.
 */
MUST_USE struct error *store_move(const struct store *store, const struct notes_tips *before,
                                  const struct notes_tips *after, bool *overtaken);
