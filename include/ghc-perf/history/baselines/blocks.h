/*
 * Metric blocks, by which a commit message accepts a change in some figures:
 *
 *     Metric Increase 'runtime/bytes allocated' (test_env='local', way='normal'):
 *         small
 *         large
 *
 * The metrics and the options may be left out. The grammar is that of GHC's perf_notes.py.
 */
#pragma once

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/strbuf.h"
#include "ghc-perf/base/strvec.h"
#include "ghc-perf/history/notes/lines.h"

struct block {
    bool increase;         /* It is a "Metric Increase", and not a "Metric Decrease". */
    struct strvec metrics; /* as they were written; an empty list matches any */
    char *env, *way;       /* NULL matches any */
    struct strvec tests;
};

/* All zeroes is the empty list. */
struct blocks {
    struct block *items;
    size_t count, capacity;
};

/* Adds the blocks of a commit's MESSAGE to BLOCKS. */
void blocks_parse(struct blocks *blocks, struct span message);
void blocks_deinit(struct blocks *blocks);

/* A change in one figure, in one direction. The texts are borrowed. */
struct metric_change {
    const char *test;
    const char *metric; /* our label for it */
    enum stage stage;   /* as note_stage_of_batch gives it */
    bool increase;
};

/* Whether any of BLOCKS accepts CHANGE in SCOPE. */
bool blocks_accept(const struct blocks *blocks, struct note_scope scope,
                   struct metric_change change);
/* Appends the text of the blocks that would accept CHANGES, at most one for each direction. */
void blocks_write(struct strbuf *out, const struct metric_change *changes, size_t count);
